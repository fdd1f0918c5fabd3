"""From steps to classes, by threshold or by dithering, and what that loses."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from app.clustering.palette import Palette
from app.imaging.count import count
from app.imaging.dither.methods import DITHERS
from app.imaging.dither.tables import nearest_classes
from app.imaging.picture import rescale
from app.imaging.steps import Steps
from app.jit import Array, kernel, reads
from app.options.model import Dither

IDENTITY = np.arange(256, dtype=np.uint8)


@dataclass(frozen=True)
class ClassMap:
    """A pixel's class is `classes[pixels[y, x]]`; the writers look it up while they pack."""

    pixels: Array
    classes: Array
    grays: list[int]  # what each class looks like, from 0 to `white`
    white: int
    has_missing: bool  # missing pixels are in one more class, after the last
    counts: list[int]
    squared_error: int


def remapper(steps: Steps, palette: Palette, dither: Dither) -> Callable[[float], ClassMap]:
    """A function from the strength of the dithering, 0 to 1, to the picture's classes."""
    if dither == "none" or palette.n == 1:
        return lambda _: _by_threshold(steps, palette)
    picture, levels = steps.picture, np.array(palette.levels)
    content = np.ascontiguousarray(steps.pixels[picture.content])
    dither_content = DITHERS[dither](content, levels)

    def dithered(strength: float) -> ClassMap:
        classes = dither_content(strength)
        if classes.shape != steps.pixels.shape:  # padding stays flat; the last pixel is always part of it
            padding = steps.pixels[-1, -1]
            classes, inner = np.full_like(steps.pixels, nearest_classes(levels)[padding]), classes
            classes[picture.content] = inner
        present = picture.present(classes)
        error = _squared_error(picture.present(steps.pixels), present, levels)
        return _class_map(steps, palette, classes, IDENTITY, count(present)[: palette.n].tolist(), error)

    return dithered


def _by_threshold(steps: Steps, palette: Palette) -> ClassMap:
    histogram = steps.histogram
    stops = [*palette.thresholds[1:-1], 256**steps.pixels.itemsize]
    classes = IDENTITY[: palette.n].repeat(np.diff([0, *stops]))
    counts = [histogram.count(start, stop) for start, stop in pairwise(palette.thresholds)]
    error = histogram.squared_error(palette.thresholds, palette.levels)
    return _class_map(steps, palette, steps.pixels, classes, counts, error)


def _class_map(
    steps: Steps, palette: Palette, pixels: Array, classes: Array, counts: list[int], error: int
) -> ClassMap:
    picture, grays, white = steps.picture, list(palette.levels), 255
    if picture.missing is not None:
        pixels, classes = classes[pixels], IDENTITY
        pixels[picture.missing] = palette.n
    if picture.is_deep:
        white = 65_535
        grays = rescale(steps.values.take(palette.levels), *picture.range, white).tolist()
    return ClassMap(pixels, classes, grays, white, picture.missing is not None, counts, error)


@kernel(f"({reads('uint8', 1)}, {reads('uint8', 1)}, int64[::1])")
def _squared_error(grays: Array, classes: Array, levels: Array) -> int:
    total = 0
    for index in range(len(grays)):
        total += (grays[index] - levels[classes[index]]) ** 2
    return total
