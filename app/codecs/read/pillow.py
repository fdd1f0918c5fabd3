"""Reading through Pillow, for the formats and layouts that it reads right."""

from collections.abc import Callable
from io import BytesIO

import numpy as np
from PIL import Image
from PIL.ImageFile import ImageFile as PillowFile

from app.codecs.read.colour import GRAY_MODES
from app.codecs.read.damage import blaming_the_file
from app.codecs.read.metadata import read_exif
from app.codecs.read.page import Page, Raster, Wanted, max_value_of
from app.errors import TooLargeError
from app.imaging.picture import Size, check_size

Image.MAX_IMAGE_PIXELS = None  # each reader checks sizes against the service's own limit

DEEP_MODES = {"I;16": 16, "I;16B": 16, "F": 32}
ANIMATION_ALLOWANCE = 8  # times the pixel limit, for the frames that lead up to the one asked for


def open_image(data: bytes, format: str) -> PillowFile:
    """Read the header of a file in the format that Pillow calls `format`."""
    with blaming_the_file():
        return Image.open(BytesIO(data), formats=[format])


def open_page(data: bytes, format: str, number: int, max_pixels: int) -> PillowFile:
    """Read the header of one page, counted from 1."""
    image = open_image(data, format)
    with blaming_the_file():
        image.seek(number - 1)
    check_size(image.size, max_pixels)
    return image


def describe(image: Image.Image, load: Callable[[Wanted], Raster] | None = None) -> Page:
    """The page of an opened image. Unless given another `load`, it decodes that image."""
    depth = DEEP_MODES.get(image.mode, 8)
    return Page(
        image.size,
        load or (lambda wanted: raster_of(image, wanted)),
        read_exif(image.info.get("exif"))[0],  # from EXIF alone, as browsers take it
        image.info.get("icc_profile"),
        depth,
        max_value_of(depth),
        bands=3 if image.mode == "P" else len(image.getbands()),
    )


def raster_of(image: Image.Image, wanted: Wanted) -> Raster:
    """Decode an image."""
    with blaming_the_file():
        image.load()
    if wanted.bands and image.mode in ("1", "P"):
        image = image.convert("L" if image.mode in GRAY_MODES else "RGBA")
    return np.asarray(image) if wanted.bands or image.mode in DEEP_MODES else image


def check_reach(number: int, size: Size, max_pixels: int) -> None:
    """Refuse an animation's frame if the frames that lead up to it are too much work."""
    if number * size[0] * size[1] > ANIMATION_ALLOWANCE * max_pixels:
        raise TooLargeError("Reaching that frame takes too many pixels: ask for an earlier `page`.")


class Frames:
    """An animation's frames. Each builds on the ones before, so one open image goes through them in turn."""

    def __init__(self, data: bytes, format: str, max_pixels: int) -> None:
        self._data, self._format, self._max_pixels = data, format, max_pixels
        self._image: PillowFile | None = None

    def load(self, number: int, wanted: Wanted) -> Raster:
        """Decode a frame, counted from 1."""
        if number == 1:  # not kept open, which would hold a still picture's pixels for as long as its file
            return raster_of(open_image(self._data, self._format), wanted)
        image = self._image = self._image or open_image(self._data, self._format)
        check_reach(number, image.size, self._max_pixels)
        with blaming_the_file():
            image.seek(number - 1)
            frame = image.copy()
        return raster_of(frame, wanted)
