"""Converting many files on all CPUs. A bad file is named, and the rest go on."""

import json
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from secrets import token_hex

from tqdm import tqdm

from app.batch.paths import Route, plan
from app.codecs.write.formats import WRITERS
from app.cpus import usable_cpus
from app.errors import FewtoneError
from app.options import Options
from app.pipeline import Job, render
from app.report import Report
from app.settings import Settings


def convert(inputs: list[str], output: str, options: Options, settings: Settings, as_json: bool) -> bool:
    """Whether every file was converted."""
    routes = plan(inputs, output, WRITERS[options.format].suffix)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # lets the files in hand be finished
    pool, failures = ThreadPoolExecutor(settings.threads or usable_cpus()), 0
    try:
        outcomes = pool.map(lambda route: _convert_one(route, options, settings.max_pixels), routes)
        progress = tqdm(outcomes, total=len(routes), unit="file", disable=len(routes) == 1 or None)
        for outcome, route in zip(progress, routes, strict=True):
            if isinstance(outcome, str):
                failures += 1
                tqdm.write(f"fewtone: {str(route.input)!r}: {outcome}", sys.stderr)
            if as_json:
                result = (
                    {"error": outcome}
                    if isinstance(outcome, str)
                    else {"output": str(route.output), **outcome.model_dump()}
                )
                tqdm.write(json.dumps({"input": str(route.input), **result}))
    finally:
        pool.shutdown(cancel_futures=True)
    return not failures


def _convert_one(route: Route, options: Options, max_pixels: int) -> Report | str:
    """The report, or what went wrong."""
    if route.problem:
        return route.problem
    try:
        rendition = render(Job.open(route.input.read_bytes(), options, max_pixels))
        _write_whole(route.output, rendition.data)
    except (FewtoneError, OSError) as error:
        return str(error)
    return rendition.report


def _write_whole(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        path.write_bytes(data)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".fewtone-{token_hex(8)}")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
