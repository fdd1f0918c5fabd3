"""The picture as the core sees it: at most 65,536 steps, each standing for some of the file's values."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ulp

import numpy as np

from app.clustering.histogram import Histogram
from app.errors import InvalidOptionsError
from app.imaging.count import count, halved_counts
from app.imaging.picture import Picture, strips
from app.jit import Array, at, kernel, reads

MOST_STEPS = 65_536


@dataclass
class Steps:
    picture: Picture
    pixels: Array  # each pixel's step
    edges: Array  # step i holds the values in [edges[i], edges[i + 1])
    values: Array  # the value that step i is reported as
    width: float  # of one step
    pinned: list[int]  # the steps of the levels or the inner thresholds that were given

    def __post_init__(self) -> None:
        low, high = self.picture.range
        counts = count(self.picture.present(self.pixels))[: len(self.values)]
        self.histogram = Histogram(counts, max((high - low) / self.width, 1e-100) if high > low else 1)

    def coarse_histogram(self) -> Histogram:
        return Histogram(halved_counts(self.pixels, self.picture.missing)[: len(self.values)])

    def levels(self, steps: Sequence[int]) -> list[float]:
        return self._numbers(self.values, steps)

    def thresholds(self, steps: Sequence[int]) -> list[float]:
        return self._numbers(self.edges, steps)

    def _numbers(self, table: Array, steps: Sequence[int]) -> list[float]:
        numbers: list[float] = table.take(steps).tolist()
        return numbers if self.picture.pixels.dtype.kind == "f" else [*map(int, numbers)]


def to_steps(picture: Picture, levels: Sequence[float] = (), inner_thresholds: Sequence[float] = ()) -> Steps:
    """Given levels or thresholds each get a step of their own, so that they hold exactly."""
    name, pins = ("levels", levels) if levels else ("thresholds", inner_thresholds)
    is_float = picture.pixels.dtype.kind == "f"
    if not is_float and any(pin % 1 for pin in pins):
        raise InvalidOptionsError(f"`{name}` must be whole numbers, as this image's values are.")
    lowest, highest = (0 if levels else 1, picture.max_value) if picture.max_value else (-(2**62), 2**62)
    if is_float:
        lowest, highest = -(10**300), 10**300
    if pins and not lowest <= pins[0] <= pins[-1] <= highest:
        ends = "" if levels else ", apart from the first and the last"
        raise InvalidOptionsError(f"`{name}` must lie from {lowest:g} to {highest:g} for this image{ends}.")
    if picture.max_value:
        edges = np.arange(picture.max_value + 2)
        return Steps(picture, picture.pixels, edges, edges[:-1], 1, [*map(int, pins)])
    return _spread(picture, pins, are_levels=bool(levels))


def _spread(picture: Picture, pins: Sequence[float], are_levels: bool) -> Steps:
    is_float = picture.pixels.dtype.kind == "f"
    low, high = min([picture.range[0], *pins]), max([picture.range[1], *pins])
    if pins and not are_levels and pins[0] == low:  # the first class needs room, even if it is empty
        low -= max((high - low) / MOST_STEPS, 2 * ulp(low)) if is_float else 1
    length = MOST_STEPS if is_float else min(int(high - low) + 1, MOST_STEPS)
    width = max((high - low) / max(length - 1, 1), ulp(low) if is_float else 1)
    values = low + width * np.arange(length, dtype=np.float64)
    edges = np.concatenate([[low], values[1:] - width / 2, [max(values[-1], high) + max(width / 2, ulp(high))]])
    if not is_float:
        values, edges = np.floor(values + 0.5), np.ceil(edges)

    pinned = _distinct(np.searchsorted(edges, pins, "right") - 1, 0 if are_levels else 1, length - 1)
    if not are_levels:
        for step, pin in zip(pinned, pins, strict=True):
            edges[:step], edges[step:] = edges[:step].clip(max=pin), edges[step:].clip(min=pin)
            edges[step] = pin

    pixels = np.empty(picture.pixels.shape, np.uint16)
    least, greatest = np.full(length, np.inf), np.full(length, -np.inf)
    for strip in strips(len(pixels)):
        _locate(picture.pixels[strip].astype(np.float64), edges, width, pixels[strip], least, greatest)
    # A step that holds one value is reported as that value, so that "lossless" is true to the digit.
    values = np.where(least <= greatest, values.clip(least, greatest), values)
    if are_levels:
        values[pinned] = pins
    return Steps(picture, pixels, edges, values, width, pinned)


def _distinct(steps: Array, first: int, last: int) -> list[int]:
    """Move rising steps apart, as little as makes them distinct and keeps them from `first` to `last`."""
    order = np.arange(len(steps))
    slack = np.maximum.accumulate(steps - order).clip(first, last - len(steps) + 1)
    return [*map(int, slack + order)]


@kernel(f"({reads('float64')}, float64[::1], float64, uint16[:, ::1], float64[::1], float64[::1])")
def _locate(values: Array, edges: Array, width: float, steps: Array, least: Array, greatest: Array) -> None:
    low, last, per_value = edges[0], len(edges) - 2, 1 / width
    for y in range(values.shape[0]):
        for x in range(values.shape[1]):
            value = values[y, x]
            step = max(0, min(int((value - low) * per_value + 0.5), last))
            if not edges[at(step)] <= value < edges[at(step + 1)]:
                step = max(0, min(int(np.searchsorted(edges, value, "right")) - 1, last))
            steps[y, x] = step
            least[at(step)] = min(least[at(step)], value)
            greatest[at(step)] = max(greatest[at(step)], value)
