"""Going between pixels and cells, and growing or shrinking what is marked on either."""

import numpy as np

from app.jit import Array


def pool(combine: np.ufunc, pixels: Array, side: int) -> Array:
    """Each square of pixels combined into one value. The last ones may be smaller."""
    for _ in ("rows", "columns"):
        pooled = pixels[::side].copy("K")
        for offset in range(1, side):
            part = pixels[offset::side]
            combine(pooled[: len(part)], part, out=pooled[: len(part)])
        pixels = pooled.T
    return np.ascontiguousarray(pixels)


def by_pixel(cells: Array, side: int, shape: tuple[int, ...]) -> Array:
    """Each cell's value in all of its pixels."""
    height, width = shape
    return cells.repeat(side, axis=1)[:, :width].repeat(side, axis=0)[:height]


def grow(values: Array, radius: int) -> Array:
    """A dilation: the greatest value within `radius` of each place."""
    for _ in range(radius):
        rows = values.copy()
        np.maximum(rows[1:], values[:-1], out=rows[1:])
        np.maximum(rows[:-1], values[1:], out=rows[:-1])
        values = rows.copy()
        np.maximum(values[:, 1:], rows[:, :-1], out=values[:, 1:])
        np.maximum(values[:, :-1], rows[:, 1:], out=values[:, :-1])
    return values


def shrink(mask: Array, radius: int) -> Array:
    """An erosion: the places that have nothing but the mask within `radius`."""
    return ~grow(~mask, radius)


def thick_parts(mask: Array, radius: int) -> Array:
    """An opening: the parts of a mask that hold a square of this radius."""
    return grow(shrink(mask, radius), radius)
