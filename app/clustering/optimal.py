"""The least squared error that any n integer levels can reach, by dynamic programming.

The best k classes over the first j occupied grays are the best k - 1 over the first i, plus the class
[i, j). A class's cost is Monge, so the best i rises with both j and k, and a layer of m grays takes
O(m log m) steps. This is the problem of multi-level Otsu and of Jenks breaks, solved exactly.
"""

from collections.abc import Iterator
from itertools import islice, pairwise
from math import inf

import numpy as np

from app.clustering.histogram import Histogram
from app.clustering.palette import Palette
from app.jit import Array, at, inline, kernel

NO_BOUND = 2**62


def optimal(histogram: Histogram, n: int, target_psnr: float = inf) -> Palette:
    """The best palette of at most `n` levels, or of the fewest that reach `target_psnr`.

    >>> optimal(Histogram(np.array([4, 1, 0, 0, 0, 2, 2, 2])), 2)
    Palette(thresholds=(0, 4, 8), levels=(0, 6))
    """
    grays = histogram.occupied
    if n >= len(grays) and target_psnr == inf:
        return Palette.nearest(histogram, grays.tolist())
    layers = []
    bound = _good_error(histogram, n) if target_psnr == inf else NO_BOUND
    for error, starts in islice(_layers(histogram, bound), n):
        layers.append(starts)
        if histogram.psnr(error) >= target_psnr:
            break
    stops = [len(grays)]
    for starts in reversed(layers):
        stops.append(int(starts[stops[-1]]))
    classes = pairwise([*grays[stops[:0:-1]].tolist(), histogram.length])
    return Palette.nearest(histogram, [histogram.mean(start, stop) for start, stop in classes])


def curve(histogram: Histogram, most: int) -> list[float]:
    """The best PSNR for 1, 2, ... `most` levels."""
    psnrs = [histogram.psnr(error) for error, _ in islice(_layers(histogram), most)]
    return psnrs + [inf] * (most - len(psnrs))


def _good_error(histogram: Histogram, n: int) -> int:
    """The error of a quick guess: classes of equal weight, by the cube root of the counts (Panter and Dite)."""
    weights = np.cbrt(histogram.counts).cumsum()
    inner = weights.searchsorted(weights[-1] * np.arange(1, n) / n)
    guess = Palette.of_classes(histogram, inner.tolist())
    return histogram.squared_error(guess.thresholds, guess.levels)


def _layers(histogram: Histogram, bound: int = NO_BOUND) -> Iterator[tuple[int, Array]]:
    """For 1, 2, ... classes: the least error, and where the last class starts for each prefix.

    A prefix whose error passes `bound` is part of no solution within it, and is given up.
    """
    counts, sums, squares = histogram.prefix_sums.take(np.append(histogram.occupied, histogram.length), 1)
    costs, starts, reach = np.zeros(len(counts), np.int64), np.zeros(len(counts), np.uint16), 0
    for classes in range(1, len(counts)):
        costs, starts, reach = _add_class(counts, sums, squares, costs, starts, reach, classes, bound)
        yield int(costs[-1] + squares[-1]) if reach == len(counts) - 1 else NO_BOUND, starts


@inline
def _cost(count: int, total: int) -> int:
    """A class's squared error at its rounded mean, less its sum of squares, which no split changes."""
    level = int(total / count + 0.5)
    return level * (level * count - 2 * total)


@kernel("(int64[::1], int64[::1], int64[::1], int64[::1], uint16[::1], int64, int64, int64)")
def _add_class(
    counts: Array,
    sums: Array,
    squares: Array,
    costs_before: Array,
    starts_before: Array,
    reach_before: int,
    classes: int,
    bound: int,
) -> tuple[Array, Array, int]:
    """The next layer's costs and starts, and its reach: the longest prefix that is within the bound."""
    grays = reach = len(counts) - 1
    costs, starts = np.zeros_like(costs_before), np.full(grays + 1, grays - 1, np.uint16)
    stride = 1
    while 2 * stride <= grays - classes + 1:
        stride *= 2
    # Solve ever closer prefixes, each bracketed by two that are solved.
    while stride:
        for stop in range(classes - 1 + stride, reach + 1, 2 * stride):
            first = max(classes - 1, starts_before[min(stop, reach_before)])
            if stop - stride >= classes:
                first = max(first, starts[stop - stride])
            last = min(stop - 1, reach_before, starts[min(stop + stride, grays)])
            best, best_start = 1, first  # costs are never positive
            count, total = counts[stop], sums[stop]
            for start in range(first, last + 1):
                cost = costs_before[at(start)] + _cost(count - counts[at(start)], total - sums[at(start)])
                if cost < best:
                    best, best_start = cost, start
            costs[stop], starts[stop] = best, best_start
            if best + squares[stop] > bound:
                reach = stop - 1
                break
        stride //= 2
    return costs, starts, reach
