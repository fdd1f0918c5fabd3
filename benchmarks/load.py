"""The service under load, on loopback: throughput, a flood, stalled uploads and a long mixed run."""

import os
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import MIB, Server, as_form, exchange, table
from tests.pictures import saved


def run(inputs):
    table("Load", ["Case", "Result"], [*_throughput(inputs), *_flood(inputs), *_soak(inputs)])


def _drive(server, requests, clients, retry=False):
    """Send the requests from a number of clients; the statuses, the seconds of each, and in all."""
    pending, statuses, seconds = iter(requests), [], []

    def client(_):
        with closing(server.connect()) as connection:
            for target, *body in pending:
                for _ in range(60 if retry else 1):
                    start = time.perf_counter()
                    status, _ = exchange(connection, "POST", f"/v1/{target}", *body)  # a reset ends the benchmark
                    statuses.append(status)
                    seconds.append(time.perf_counter() - start)
                    if status != 503 or not retry:
                        break
                    time.sleep(1)

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(client, range(clients)))
    return Counter(statuses), seconds, time.perf_counter() - start


def _throughput(inputs):
    rates, cpus = [], sorted(os.sched_getaffinity(0))
    for cores in (1, 2):
        with Server(cpus[:cores]) as server:
            _drive(server, [("render?n=16", inputs.jpeg(2))] * 20, 8)
            statuses, seconds, total = _drive(server, [("render?n=16", inputs.jpeg(2))] * 400 * cores, 8)
        rates.append(statuses[200] / total)
        result = (
            f"{rates[-1]:.0f} requests/s ({rates[-1] / rates[0]:.2f}×), p99 {1000 * np.quantile(seconds, 0.99):.0f} ms"
        )
        yield f"2 MP JPEGs from 8 clients, {cores} core{'s' * (cores - 1)}", result
    yield "Start until healthy", f"{server.start_seconds:.1f} s"


def _flood(inputs):
    jpeg = next(
        (data for quality in range(94, 101) if len(data := inputs.jpeg(12, quality)) > 7.5e6), None
    ) or inputs.jpeg(12, 100)
    for retry in (False, True):
        with Server() as server, closing(server.connect()) as health:
            cpu, waits, done = server.cpu(), [], threading.Event()

            def watch(health=health, waits=waits, done=done):
                while not done.wait(0.02):
                    start = time.perf_counter()
                    exchange(health, "GET", "/healthz")
                    waits.append(time.perf_counter() - start)

            (watcher := threading.Thread(target=watch, daemon=True)).start()
            with server.watching_memory(0.1) as growth:
                statuses, _, total = _drive(server, [("render?n=16", *as_form(jpeg))] * 200, 90, retry)
            done.set()
            watcher.join()
            over_idle = growth[0] / MIB
            yield (
                f"200 uploads of {len(jpeg) / 1e6:.1f} MB from 90 clients{', which retry' * retry}",
                f"{_tally(statuses)}; {(server.cpu() - cpu) / total:.1f} cores busy; "
                f"{over_idle:.0f} MiB over idle; `/healthz` within {1000 * max(waits):.0f} ms",
            )
    with Server() as server, ExitStack() as stack:
        for _ in range(50):
            stalled = stack.enter_context(closing(server.connect()))
            stalled.request("POST", "/v1/render", jpeg[:MIB], {"Content-Length": str(len(jpeg))})
        statuses, _, total = _drive(server, [("render?n=16", inputs.jpeg(2))], 1)
        yield "A 2 MP JPEG beside 50 stalled uploads", f"{_tally(statuses)} in {1000 * total:.0f} ms"


def _soak(inputs):
    image = inputs.mosaic(320, 240)
    png, deep = saved(image), saved(np.asarray(image.convert("L")) * np.float32(0.1), "TIFF")
    mix = [
        ("quantize", *as_form(png)),
        ("render?device=ssd1327", saved(image, "JPEG")),
        ("analyze?n=4", saved(image, "WEBP")),
        ("compare", saved(image, "GIF")),
        ("render?n=3&format=labels", deep),
        ("render?n=2", *as_form(saved(inputs.mosaic(800, 500), "BMP"))),
        ("render", png[:-9000]),
        ("render", deep[:-9000]),
        ("render", b"text"),
        ("render?nn=1", png),
    ]
    with TemporaryDirectory() as folder, Server(TMPDIR=folder) as server:
        readings, statuses = [], Counter()
        for _ in range(4):
            statuses += _drive(server, mix * 500, 8)[0]
            time.sleep(0.2)
            files = sum(process.num_fds() for process in server.processes())
            readings.append((round(server.memory() / MIB), files, len(list(Path(folder).iterdir()))))
    memory, files, temporary = (", ".join(map(str, series)) for series in zip(*readings, strict=True))
    yield (
        "20,000 mixed requests, read after each 5,000",
        f"{_tally(statuses)}; MiB {memory}; open files {files}; temporary files {temporary}",
    )


def _tally(statuses):
    return ", ".join(f"{count:,} × {status}" for status, count in sorted(statuses.items()))
