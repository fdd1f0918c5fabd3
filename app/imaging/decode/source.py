"""What each format's reader provides: the facts of the header, and a way to get the pixels."""

from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image

from app.errors import InvalidOptionsError
from app.imaging.picture import Size
from app.jit import Array

# An array is rows × columns, or × samples: gray or RGB, then alpha.
Raster = Image.Image | Array


@dataclass(frozen=True)
class Source:
    stored_size: Size
    load: Callable[[float], Raster]  # takes the share of the width and height that is needed
    pages: int = 1
    orientation: int = 1  # as EXIF numbers them
    profile: bytes | None = None
    bit_depth: int = 8  # of the samples that `load` returns
    ceiling: int | None = 255  # their greatest possible value; None if signed, 32-bit or float
    nodata: float | None = None  # as the file itself declares it

    @property
    def size(self) -> Size:
        width, height = self.stored_size
        return (height, width) if self.orientation > 4 else (width, height)


def ceiling_of(bit_depth: int, unsigned: bool = True) -> int | None:
    return (1 << bit_depth) - 1 if unsigned and bit_depth <= 16 else None


def check_page(page: int, pages: int) -> None:
    if page > pages:
        raise InvalidOptionsError(f"`page` must be at most {pages}: the file has no more pages.")
