"""A histogram of any length, which gives the mean, deviation and error of a range in O(1)."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf, isqrt, log10

import numpy as np

from app.jit import Array


class Histogram:
    """Pixel counts by gray. Ranges are half-open, and all rounding is half up, in exact integers.

    `peak` is the distance from black to white, which the PSNR is relative to.
    """

    def __init__(self, counts: Array, peak: float | None = None) -> None:
        self.counts = counts
        self.length = len(counts)
        self.peak = self.length - 1 if peak is None else peak
        self.occupied = np.flatnonzero(counts)
        grays = np.arange(self.length)
        self.prefix_sums = np.zeros((3, self.length + 1), np.int64)
        np.cumsum([counts, counts * grays, counts * grays * grays], axis=1, out=self.prefix_sums[:, 1:])
        # A memoryview yields Python integers, which are quick to fetch and cannot overflow.
        self._counts, self._sums, self._squares = (row.data for row in self.prefix_sums)
        self.total = self._counts[-1]

    def count(self, start: int, stop: int) -> int:
        return self._counts[stop] - self._counts[start]

    def mean(self, start: int, stop: int, if_empty: int = -1) -> int:
        count = self._counts[stop] - self._counts[start]
        return (2 * (self._sums[stop] - self._sums[start]) + count) // (2 * count) if count else if_empty

    def deviation(self, start: int, stop: int) -> int:
        count = self.count(start, stop)
        total = self._sums[stop] - self._sums[start]
        squares = self._squares[stop] - self._squares[start]
        return (isqrt(4 * (count * squares - total * total)) + count) // (2 * count)

    def squared_error(self, thresholds: Sequence[int], levels: Sequence[int]) -> int:
        counts, sums = self._counts, self._sums
        return self._squares[-1] + sum(
            level * (level * (counts[stop] - counts[start]) - 2 * (sums[stop] - sums[start]))
            for (start, stop), level in zip(pairwise(thresholds), levels, strict=True)
        )

    def psnr(self, squared_error: int) -> float:
        return 10 * log10(self.peak**2 * self.total / squared_error) if squared_error else inf
