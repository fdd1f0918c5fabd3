"""Converting files on all CPUs. A bad file is named, and the rest go on."""

import asyncio
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from math import ceil
from pathlib import Path

from app.batch.inputs import Input, find, named
from app.batch.outputs import Outputs
from app.batch.progress import Progress
from app.batch.reports import Outcome, Printer, Style, print_passed_over
from app.batch.run import Run
from app.batch.shared import shared_fit, slice_spacing
from app.batch.tasks import Task, explain
from app.batch.write import write
from app.codecs.read.formats import load_decoders
from app.cpus import usable_cpus
from app.errors import FewtoneError, InvalidOptionsError
from app.jobs.pool import Pool
from app.options import Options
from app.pipeline import Fit
from app.report import Rendition
from app.settings import Settings

WORKERS_A_FILE = 4  # at most: each takes time to start, and few files have the pages for more
PARTS_A_WORKER = 2  # of a file's later pages. Each part opens the file anew


@dataclass(frozen=True)
class Order:
    """What the user asks for."""

    inputs: list[str]
    output: str | None
    mask: str | None
    options: Options
    shared: bool
    style: Style | None


def convert(order: Order, settings: Settings) -> bool:
    """Whether every file was converted. Raises `FewtoneError` if none can be."""
    outputs = Outputs(order.inputs, order.output, order.options.file_type)
    mask = None if order.mask is None else named(order.mask)
    if mask and not mask.format:
        raise InvalidOptionsError(f"The mask {mask.name!r}: {mask.problem or 'This is not a supported image.'}")
    found = find(order.inputs, Path(order.output) if order.output else None, mask)
    inputs = outputs.claim_first_pages(found.inputs, mask)
    load_decoders({each.format for each in (*inputs, mask) if each and each.format})  # once, for all workers

    workers = min(settings.threads or usable_cpus(), WORKERS_A_FILE * len(inputs))
    seconds = settings.work_seconds if "work_seconds" in settings.model_fields_set else None
    printer = Printer(order.style, 1 if order.options.page == "all" else order.options.page)
    with closing(Progress()) as progress:
        pool = Pool(workers, settings.work_bytes, seconds)
        run = Run(pool, workers, progress, printer, order.options, mask, settings.max_pixels)
        asyncio.run(_convert_all(run, order, inputs, outputs))
    print_passed_over(found)
    return not printer.has_failures


async def _convert_all(run: Run, order: Order, inputs: list[Input], outputs: Outputs) -> None:
    async with run.pool:
        fit = None
        if order.shared:
            fit, inputs = await shared_fit(run, inputs)
            run.printer.slice_spacing = await slice_spacing(run, inputs) if order.style == "csv" else None
        async for _, outcomes in run.each("Converting", inputs, lambda task: _File(run, task, fit, outputs).convert()):
            run.printer.print(outcomes)


@dataclass(frozen=True)
class _File:
    """Turns one input into its results, of which there is one for each page of a document."""

    run: Run
    task: Task
    fit: Fit | None
    outputs: Outputs

    async def convert(self) -> list[Outcome]:
        first, pages = await self.run.pool.run(partial(self.task.render_first, self.fit))
        if pages > 1 and self.outputs.takes_one_page:
            raise InvalidOptionsError(f"It has {pages} pages, and this output takes one: add --page 1 or --page all.")
        outcome, later = self._deliver(first, 1, pages), range(2, pages + 1)
        size = max(ceil(len(later) / (PARTS_A_WORKER * self.run.workers)), 1)
        parts = [self._convert_part(later[start : start + size], pages) for start in range(0, len(later), size)]
        return [outcome, *(each for part in await asyncio.gather(*parts) for each in part)]

    async def _convert_part(self, part: range, pages: int) -> list[Outcome]:
        try:
            results = await self.run.pool.run(partial(self.task.render_pages, part, self.fit))
        except FewtoneError as error:
            results = [explain(error)] * len(part)
        return [self._deliver(result, page, pages) for page, result in zip(part, results, strict=True)]

    def _deliver(self, result: Rendition | str, page: int, pages: int) -> Outcome:
        outcome = partial(Outcome, self.task.input.name, page=page if pages > 1 else None)
        if isinstance(result, str):
            return outcome(result)
        if name := self.outputs.name(self.task.input, page, pages):
            if page > 1 and (conflict := self.outputs.claim_later_page(name)):
                return outcome(conflict)
            try:
                write(name, result.data)
            except OSError as error:
                if isinstance(error, BrokenPipeError) and self.outputs.takes_one_page:
                    raise
                return outcome(f"{name!r} cannot be written: {error.strerror}.")
        return outcome(result.report, output=name)
