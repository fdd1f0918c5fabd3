"""What a few rows and columns tell of a page's strokes."""

from math import isqrt

import numpy as np
from PIL import Image, ImageFilter

from app.imaging.components import runs
from app.imaging.windows import closing, highest
from app.jit import Array

LINES = 32  # rows, and as many columns
SKEW = 0.25  # of light writing; dark writing has less than 0
THINNEST = 2.0  # pixels
QUANTILE = 0.4  # below the median, as a slanting cut is longer than its stroke is wide


def is_light_on_dark(gray: Array) -> bool:
    """Whether the page is dark, and what stands out most from its surroundings is light, as chalk on a board is."""
    rows = _some_rows(gray)
    if rows.mean() >= 128:
        return False
    surroundings = Image.fromarray(rows).filter(ImageFilter.BoxBlur((_widest_stroke(gray) // 2, 0)))
    contrast = rows - np.asarray(surroundings, np.float32)
    cubes = contrast * contrast * contrast
    return bool(cubes.sum() > SKEW * np.abs(cubes).sum())


def stroke_width(gray: Array) -> float:
    """In pixels: the usual length of the dark dips, at half their depth."""
    lengths, depths = np.hstack([_dips(_some_rows(side), _widest_stroke(gray)) for side in (gray, gray.T)])
    if not len(lengths):
        return THINNEST
    # Noise makes far more dips than ink does, so deep ones count for far more. Long ones are rarely strokes.
    below = np.bincount(lengths, np.square(np.square(depths, dtype=float)) / lengths).cumsum()
    return max(THINNEST, float(np.interp(QUANTILE * below[-1], below, np.arange(len(below)) + 0.5)))


def _some_rows(gray: Array) -> Array:
    return gray[:: max(1, len(gray) // LINES)].copy()


def _widest_stroke(gray: Array) -> int:
    """As a radius. It has a limit because each window's time grows with its size."""
    return min(max(8, isqrt(gray.size) // 40), 48)


def _dips(lines: Array, radius: int) -> Array:
    """The length and the depth of each."""
    depth = closing(lines, radius, rows=0) - lines
    rows, starts, stops = runs(depth > highest(depth, radius, rows=0) // 2).T
    return np.stack([stops - starts, depth[rows, (starts + stops) // 2]])
