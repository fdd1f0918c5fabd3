"""A gray picture, in its file's own values."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from app.errors import TooLargeError
from app.jit import Array

Size = tuple[int, int]  # width, height

MAX_SIDE = 65_535
BAND_ROWS = 256


@dataclass(frozen=True)
class Picture:
    pixels: Array
    missing: Array | None = None  # where there is no data; `pixels` holds some value of the range there
    bit_depth: int = 8
    ceiling: int | None = 255  # the greatest value that the file can hold, if its scale starts at 0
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


def bands(height: int) -> Iterator[slice]:
    """Rows in bands, so that temporary arrays stay small and in the CPU's cache."""
    return (slice(top, min(top + BAND_ROWS, height)) for top in range(0, height, BAND_ROWS))


def extremes(pixels: Array, missing: Array | None) -> tuple[float, float]:
    """The least and the greatest value that is not missing."""
    blocks = (pixels[band] if missing is None else pixels[band][~missing[band]] for band in bands(len(pixels)))
    lows, highs = zip(*((block.min().item(), block.max().item()) for block in blocks if block.size), strict=True)
    return min(lows), max(highs)


def rescale(values: Array, low: float, high: float, white: int = 255) -> Array:
    """Show `low` as 0 and `high` as `white`."""
    shown = np.empty(values.shape, np.uint8 if white == 255 else np.uint16)
    for band in bands(len(values)):
        inside = np.clip(values[band].astype(np.float64), low, high)
        shown[band] = (inside - low) / (high - low or 1) * white + 0.5
    return shown
