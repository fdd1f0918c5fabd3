"""Image work runs off the event loop, bounded by the CPUs and by the pixels in flight."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from time import perf_counter

from fastapi import Request, Response

from app.api.metrics import PIXELS_IN_FLIGHT, QUEUED, WORKING
from app.api.upload import read_upload
from app.cpus import usable_cpus
from app.errors import ClientLeftError
from app.pipeline import Job
from app.settings import Settings


class Workers:
    def __init__(self, settings: Settings) -> None:
        self._pool = ThreadPoolExecutor(settings.threads or usable_cpus(), "fewtone")
        self._max_pixels = self._free_pixels = settings.max_pixels
        self._freed = threading.Condition()
        self._head_of_line = threading.Lock()  # so that small pictures cannot starve a large one

    async def run(self, request: Request, answer: Callable[[Job], Response]) -> Response:
        data, options = await read_upload(request)
        seconds = request.state.seconds
        left = asyncio.ensure_future(request.receive())  # after the body, only a disconnect can come
        arrived = perf_counter()

        def check_client() -> None:
            if left.done():
                raise ClientLeftError

        def work() -> Response:
            QUEUED.dec()
            check_client()
            job = Job.open(data, options, self._max_pixels)
            with self._reserve(job.pixels):
                check_client()
                seconds["queue"] = perf_counter() - arrived
                response = answer(job)
            seconds.update(job.seconds)
            return response

        QUEUED.inc()
        try:
            return await asyncio.get_running_loop().run_in_executor(self._pool, work)
        finally:
            left.cancel()

    @contextmanager
    def _reserve(self, pixels: int) -> Iterator[None]:
        with self._head_of_line, self._freed:
            self._freed.wait_for(lambda: pixels <= self._free_pixels)
            self._free_pixels -= pixels
        PIXELS_IN_FLIGHT.inc(pixels)
        try:
            with WORKING.track_inprogress():
                yield
        finally:
            PIXELS_IN_FLIGHT.dec(pixels)
            with self._freed:
                self._free_pixels += pixels
                self._freed.notify()
