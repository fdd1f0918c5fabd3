"""Bins for values that are too many to count one by one: floats, and integers that span more than 16 bits.

The bins are even, from the least value to the greatest. But one far outlier would then leave all other
values in a single bin. So if there are outliers, half of the bins are even over the bulk of the values,
and the others grow wider and wider towards either end.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, ulp

import numpy as np

from app.imaging.picture import strips
from app.imaging.values.scale import Scale
from app.jit import Array, at, kernel, reads

MOST_BINS = 65_536
FINEST = 1e-120  # of the whole span; the square of a narrower bin's gray would overflow


@dataclass(frozen=True)
class Bins:
    """Places are counted in *widths* of an even bin, from the value `origin`."""

    origin: float
    width: float
    edges: Array  # bin i holds the values in [edges[i], edges[i + 1])
    places: Array  # the first whole place in each bin
    guesses: Array  # for each place from 0 on: the bin that holds most of it

    def locate(self, pixels: Array) -> Iterator[tuple[slice, Array, Array]]:
        """A strip at a time: its rows, its values as floats, and the bin of each."""
        for rows in strips(len(pixels)):
            values = pixels[rows].astype(np.float64, copy=False)
            yield rows, values, _locate(values, self.edges, self.guesses, self.origin, self.width)


def lay_bins(scale: Scale, cuts: Sequence[float] = ()) -> Bins:
    """The bins for a scale, split further at `cuts` so that given classes hold exactly."""
    return _lay_bins(scale, tuple(cuts))


@lru_cache(1)  # every page of a stack asks for the same
def _lay_bins(scale: Scale, cuts: tuple[float, ...]) -> Bins:
    low, high = float(scale.low), float(scale.high)
    origin, end = map(float, scale.bulk if scale.bulk and scale.has_outliers else (low, high))
    even = MOST_BINS // 2 if scale.has_outliers else MOST_BINS
    width = max((end - origin) / (even - 1), (high - low) * FINEST, ulp(origin) if scale.is_float else 1)
    places = np.arange(even, dtype=np.float64)
    if scale.has_outliers:
        places = places[: ceil((end - origin) / width) + 1]
        below, above = _widening((origin - low) / width), _widening((high - origin) / width - places[-1])
        places = np.concatenate([-below[::-1], places, places[-1] + above])
    centres = origin + width * places
    edges = np.concatenate([[low], centres[1:] - width / 2, [max(centres[-1], high) + max(width / 2, ulp(high))]])
    edges = np.maximum.accumulate(edges if scale.is_float else np.ceil(edges))
    if inside := [cut for cut in cuts if low < cut < edges[-1]]:
        split = edges.searchsorted(inside)
        edges, places = np.insert(edges, split, inside), np.insert(places, split, places[split - 1])
    guesses = edges.searchsorted(origin + width * np.arange(even), "right").clip(1, len(places)) - 1
    return Bins(origin, width, edges, places, guesses)


def _widening(distance: float) -> Array:
    """Whole places from 1 to `distance`, each further from the one before."""
    return np.unique(np.geomspace(1, distance, MOST_BINS // 4).round()) if distance >= 1 else np.zeros(0)


@kernel(f"({reads('float64')}, float64[::1], int64[::1], float64, float64)")
def _locate(values: Array, edges: Array, guesses: Array, origin: float, width: float) -> Array:
    bins = np.empty(values.shape, np.int32)
    last_place, last_bin, per_value = len(guesses) - 1.0, len(edges) - 2, 1 / width
    for y in range(values.shape[0]):
        for x in range(values.shape[1]):
            value = values[y, x]
            place = (value - origin) * per_value + 0.5
            found = guesses[at(int(min(place, last_place)) if place > 0 else 0)]
            if not edges[at(found)] <= value < edges[at(found + 1)]:
                found = max(0, min(int(np.searchsorted(edges, value, "right")) - 1, last_bin))
            bins[y, x] = found
    return bins
