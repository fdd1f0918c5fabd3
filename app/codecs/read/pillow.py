"""Any format that Pillow reads right. The other readers start from here and mend what it misreads."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, PngImagePlugin
from PIL.ImageFile import ImageFile as PillowFile

from app.codecs.read.page import ImageFile, Page, Raster, Wanted, check_page, max_value_of
from app.errors import TooLargeError
from app.imaging.picture import check_size

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY  # editors write megabytes of XMP
warnings.filterwarnings("ignore", module="PIL")  # about metadata, which is the uploader's to mend

Reader = Callable[[bytes, int, int], Page]

DEEP_MODES = {"I;16": 16, "I;16B": 16, "F": 32}
ANIMATIONS = ("GIF", "PNG", "WEBP", "AVIF")
ANIMATION_ALLOWANCE = 8  # times the pixel limit, for the frames that lead up to the one asked for


def open_page(data: bytes, format: str, page: int, max_pixels: int) -> PillowFile:
    Image.MAX_IMAGE_PIXELS = max_pixels  # GIF and APNG allocate while they open and seek
    image = Image.open(BytesIO(data), formats=[format])
    check_size(image.size, max_pixels)
    if page > 1:
        check_page(page, _pages(image))
        if format in ANIMATIONS and page * image.width * image.height > ANIMATION_ALLOWANCE * max_pixels:
            raise TooLargeError("Reaching that frame takes too many pixels: ask for an earlier `page`.")
        # A HEIF file opens on its primary image, which counts as page 1 wherever it is stored.
        image.seek([frame for frame in range(page) if frame != image.tell()][page - 2])
    return image


def open_file(data: bytes, max_pixels: int, format: str, read: Reader | None = None) -> ImageFile:
    def page(number: int) -> Page:
        return read(data, number, max_pixels) if read else describe(open_page(data, format, number, max_pixels))

    return ImageFile(_pages(open_page(data, format, 1, max_pixels)), page, format in ANIMATIONS)


def describe(image: Image.Image) -> Page:
    depth = DEEP_MODES.get(image.mode, 8)

    def load(_: Wanted) -> Raster:
        image.load()
        return np.asarray(image) if depth > 8 else image

    profile = image.info.get("icc_profile")
    return Page(image.size, load, _orientation(image), profile, depth, max_value_of(depth))


def _pages(image: Image.Image) -> int:
    return getattr(image, "n_frames", 1)


def _orientation(image: Image.Image) -> int:
    """From EXIF alone, as browsers take it. HEIF and TIFF come out of Pillow upright."""
    with suppress(Exception):  # malformed EXIF leaves the pixels fine
        exif = Image.Exif()
        exif.load(image.info.get("exif") or bytes.fromhex(image.info["Raw profile type exif"].split(None, 2)[2]))
        return range(1, 9).index(exif[ExifTags.Base.Orientation]) + 1
    return 1
