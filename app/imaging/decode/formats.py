"""The formats that are accepted, recognised by their first bytes. Nothing else reaches a decoder."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from PIL import Image

from app.errors import DamagedImageError, FewtoneError, TooLargeError, UnsupportedImageError
from app.imaging.decode.deep import read_avif, read_heif, read_jpeg2000
from app.imaging.decode.jpeg import read_jpeg
from app.imaging.decode.pillow import describe, open_page
from app.imaging.decode.png import read_png
from app.imaging.decode.pnm import read_pnm
from app.imaging.decode.source import Source, check_page
from app.imaging.decode.tiff import read_tiff
from app.imaging.picture import check_size

# Their remarks on damaged files quote the file, and the uploader gets an error of its own.
for library in ("imagecodecs", "pyvips", "tifffile", "PIL"):
    logging.getLogger(library).setLevel(logging.CRITICAL)

Reader = Callable[[bytes, int, int], Source]

SIGNATURE_BYTES = 64


class Format(NamedTuple):
    name: str
    suffixes: str
    signature: bytes
    read: Reader


def _plain(name: str) -> Reader:
    return lambda data, page, max_pixels: describe(open_page(data, name, page, max_pixels))


FORMATS = (
    Format("JPEG", ".jpg .jpeg .jpe .jfif .mpo", rb"\xff\xd8\xff", read_jpeg),
    Format("PNG", ".png .apng", rb"\x89PNG", read_png),
    Format("WebP", ".webp", rb"RIFF....WEBP", _plain("WEBP")),
    Format("AVIF", ".avif .avifs", rb"....ftyp(avi[fs]|m[is]f1(....){1,8}avi[fs])", read_avif),
    Format("HEIC", ".heic .heif .hif", rb"....ftyp(he[iv][cxms]|m[is]f1)", read_heif),
    Format("GIF", ".gif", rb"GIF8[79]a", _plain("GIF")),
    Format("BMP", ".bmp", rb"BM.{12}[\x0c-\x7c]\0\0\0", _plain("BMP")),
    Format("TIFF", ".tif .tiff", rb"II[*+]\0|MM\0[*+]", read_tiff),
    Format("PNM", ".pbm .pgm .ppm .pnm .pfm", rb"P[1-6f]\s+[\d#]", read_pnm),
    Format("JPEG 2000", ".jp2 .j2k .j2c .jpf .jpx", rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51", read_jpeg2000),
)


def recognise(data: bytes) -> Format | None:
    head = data[:SIGNATURE_BYTES]
    return next((each for each in FORMATS if re.match(each.signature, head, re.DOTALL)), None)


def open_source(data: bytes, page: int, max_pixels: int) -> Source:
    """Read the header and check the size, before any pixel is decoded."""
    format = recognise(data)
    if not format:
        names = ", ".join(each.name for each in FORMATS)
        raise UnsupportedImageError(f"This is not a supported image. Send one of: {names}.")
    with blaming_the_file():
        source = format.read(data, page, max_pixels)
        if min(source.size) < 1:
            raise ValueError("no pixels")
    check_page(page, source.pages)
    check_size(source.size, max_pixels)
    return source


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
