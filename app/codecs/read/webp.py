"""WebP."""

from app.codecs.read import pillow
from app.codecs.read.page import ImageFile


def open_file(data: bytes, max_pixels: int) -> ImageFile:
    return pillow.open_file(data, max_pixels, "WEBP")
