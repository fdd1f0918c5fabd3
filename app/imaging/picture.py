"""A gray picture, in its file's own values."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from app.errors import TooLargeError
from app.imaging.grid import Grid
from app.jit import Array

Size = tuple[int, int]  # width, height

MAX_SIDE = 65_535
STRIP_ROWS = 256


@dataclass(frozen=True)
class Picture:
    pixels: Array  # rows × columns, contiguous and writable
    missing: Array | None = None  # True where there is no data
    bit_depth: int = 8
    max_value: int | None = 255  # the greatest value that the file can hold, if its scale starts at 0
    window: tuple[float, float] | None = None  # the values that the file wants a display to show
    inverted: bool = False  # whether greater values show darker
    grid: Grid | None = None
    # For a colour picture, if asked for: makes Cb and Cr, each like `pixels`, with 128 for gray.
    chroma: Callable[[], list[Array]] | None = None
    range: tuple[float, float] = (0, 255)  # the values that show as black and as white
    content: tuple[slice, slice] = (slice(None), slice(None))  # the part that is not padding

    @property
    def size(self) -> Size:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def is_deep(self) -> bool:
        return bool(self.pixels.dtype != np.uint8)

    def present(self, array: Array) -> Array:
        """The entries of a picture-sized array where the picture has data, in a row."""
        return array.reshape(-1) if self.missing is None else array[~self.missing]


def check_size(size: Size, max_pixels: int, what: str = "The image") -> None:
    width, height = size
    if width * height > max_pixels or max(size) > MAX_SIDE:
        raise TooLargeError(
            f"{what} is {min(width, 10**12)}×{min(height, 10**12)} pixels. Keep it within "
            f"{max_pixels:,} pixels, and {MAX_SIDE:,} a side."
        )


def strips(height: int) -> Iterator[slice]:
    """Rows in strips, so that temporary arrays stay small and in the CPU's cache."""
    return (slice(top, min(top + STRIP_ROWS, height)) for top in range(0, height, STRIP_ROWS))


def extremes(pixels: Array, missing: Array | None) -> tuple[float, float]:
    """The least and the greatest value that is not missing."""
    blocks = (pixels[strip] if missing is None else pixels[strip][~missing[strip]] for strip in strips(len(pixels)))
    lows, highs = zip(*((block.min().item(), block.max().item()) for block in blocks if block.size), strict=True)
    return min(lows), max(highs)


def rescale(values: Array, low: float, high: float, white: int = 255) -> Array:
    """Show `low` as 0 and `high` as `white`."""
    shown = np.empty(values.shape, np.uint8 if white == 255 else np.uint16)
    for strip in strips(len(values)):
        inside = np.clip(values[strip].astype(np.float64), low, high)
        shown[strip] = (inside - low) / (high - low or 1) * white + 0.5
    return shown
