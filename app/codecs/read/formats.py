"""The formats that are accepted, recognised by their first bytes. Nothing else reaches a decoder."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from PIL import Image

from app.codecs.read import pillow
from app.codecs.read.deep import read_avif, read_heif, read_jpeg2000
from app.codecs.read.jpeg import open_jpeg
from app.codecs.read.page import ImageFile, Page, check_page
from app.codecs.read.png import read_png
from app.codecs.read.pnm import read_pnm
from app.codecs.read.tiff import open_file as open_tiff
from app.errors import DamagedImageError, FewtoneError, TooLargeError, UnsupportedImageError
from app.imaging.picture import check_size

# Their remarks on damaged files quote the file, and the uploader gets an error of its own.
for library in ("imagecodecs", "pyvips", "tifffile", "PIL"):
    logging.getLogger(library).setLevel(logging.CRITICAL)

Reader = Callable[[bytes, int], ImageFile]

SIGNATURE_BYTES = 64


class Format(NamedTuple):
    name: str
    suffixes: str
    signature: bytes
    read: Reader


def _pillow(name: str, read: Callable[[bytes, int, int], Page] | None = None) -> Reader:
    return lambda data, max_pixels: pillow.open_file(data, max_pixels, name, read)


FORMATS = (
    Format("JPEG", ".jpg .jpeg .jpe .jfif .mpo", rb"\xff\xd8\xff", open_jpeg),
    Format("PNG", ".png .apng", rb"\x89PNG", _pillow("PNG", read_png)),
    Format("WebP", ".webp", rb"RIFF....WEBP", _pillow("WEBP")),
    Format("AVIF", ".avif .avifs", rb"....ftyp(avi[fs]|m[is]f1(....){1,8}avi[fs])", _pillow("AVIF", read_avif)),
    Format("HEIC", ".heic .heif .hif", rb"....ftyp(he[iv][cxms]|m[is]f1)", _pillow("HEIF", read_heif)),
    Format("GIF", ".gif", rb"GIF8[79]a", _pillow("GIF")),
    Format("BMP", ".bmp", rb"BM.{12}[\x0c-\x7c]\0\0\0", _pillow("BMP")),
    Format("TIFF", ".tif .tiff", rb"II[*+]\0|MM\0[*+]", open_tiff),
    Format("PNM", ".pbm .pgm .ppm .pnm .pfm", rb"P[1-6f]\s+[\d#]", _pillow("PPM", read_pnm)),
    Format(
        "JPEG 2000", ".jp2 .j2k .j2c .jpf .jpx", rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51", _pillow("JPEG2000", read_jpeg2000)
    ),
)


def recognise(data: bytes) -> Format | None:
    head = data[:SIGNATURE_BYTES]
    return next((each for each in FORMATS if re.match(each.signature, head, re.DOTALL)), None)


def open_file(data: bytes, max_pixels: int) -> ImageFile:
    """Open a file of any format. Each page's size is checked before any of its pixels is decoded."""
    format = recognise(data)
    if not format:
        names = ", ".join(each.name for each in FORMATS)
        raise UnsupportedImageError(f"This is not a supported image. Send one of: {names}.")
    with blaming_the_file():
        file = format.read(data, max_pixels)

    def checked_page(number: int) -> Page:
        check_page(number, file.pages)
        with blaming_the_file():
            page = file.page(number)
            if min(page.size) < 1:
                raise ValueError("no pixels")
        check_size(page.size, max_pixels)
        return page

    return replace(file, page=checked_page)


@contextmanager
def blaming_the_file() -> Iterator[None]:
    """Decoders raise nearly any exception on a damaged file."""
    try:
        yield
    except FewtoneError:
        raise
    except (Image.DecompressionBombError, MemoryError) as error:
        raise TooLargeError("The image has too many pixels to decode: send a smaller one.") from error
    except Exception as error:
        if str(error).startswith("Unsupported BMP"):
            raise UnsupportedImageError(f"{error}: save it as a 24- or 32-bit BMP, or as PNG.") from error
        raise DamagedImageError("The image is damaged or truncated: export or upload it again.") from error
