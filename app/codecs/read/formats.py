"""The formats that are accepted, recognised by their first bytes. Nothing else reaches a decoder.

Importing this module loads no decoder. To add a format, write a module with an `open_file` and give it a row.
"""

import logging
import re
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from app.codecs.read.strangers import refusal

if TYPE_CHECKING:
    from app.codecs.read.page import ImageFile

# Their remarks on damaged files quote the file, and the uploader gets an error of its own.
for library in ("imagecodecs", "tifffile", "PIL"):
    logging.getLogger(library).setLevel(logging.CRITICAL)

SIGNATURE_BYTES = 132


class Format(NamedTuple):
    name: str
    suffixes: str
    signature: bytes  # a regular expression for the file's first bytes
    module: str  # in this folder, with `open_file(data: bytes, max_pixels: int) -> ImageFile`


FORMATS = (
    # First, as its preamble may be another format's header. Old files have none; a form upload starts with --.
    Format("DICOM", ".dcm .dicom .ima", rb"(?!--).{128}DICM|[\2\x08]\0[\0-\x18]\0(UL|CS|UI|OB|[\2-@]\0\0\0)", "dicom"),
    Format("JPEG", ".jpg .jpeg .jpe .jfif .mpo", rb"\xff\xd8\xff", "jpeg"),
    Format("PNG", ".png .apng", rb"\x89PNG", "png"),
    Format("WebP", ".webp", rb"RIFF....WEBP", "webp"),
    Format("AVIF", ".avif .avifs", rb"....ftyp(avi[fs]|m[is]f1(....){1,8}avi[fs])", "avif"),
    Format("HEIC", ".heic .heif .hif", rb"....ftyp(he[iv][cxms]|m[is]f1)", "heic"),
    Format("JPEG XL", ".jxl", rb"\xff\x0a|\0\0\0\x0cJXL ", "jpegxl"),
    Format("GIF", ".gif", rb"GIF8[79]a", "gif"),
    Format("BMP", ".bmp", rb"BM.{12}[\x0c-\x7c]\0\0\0", "bmp"),
    Format("TIFF", ".tif .tiff", rb"II[*+]\0|MM\0[*+]", "tiff"),
    Format("PNM", ".pbm .pgm .ppm .pnm .pfm", rb"P[1-6f]\s+[\d#]", "pnm"),
    Format("JPEG 2000", ".jp2 .j2k .j2c .jpf .jpx", rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51", "jpeg2000"),
    Format("PDF", ".pdf", rb"(\xef\xbb\xbf)?\s*%PDF-", "pdf"),
    Format("ZIP", ".zip .cbz", rb"PK(\x03\x04|\x05\x06)", "archive"),
)
FORMAT_OF_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes.split()}


def recognise(data: bytes) -> Format | None:
    """The format of a file that starts with `data`, which needs to hold only `SIGNATURE_BYTES`."""
    head = data[:SIGNATURE_BYTES]
    return next((each for each in FORMATS if re.match(each.signature, head, re.DOTALL)), None)


def load_decoders(formats: Iterable[Format] = FORMATS) -> None:
    """Import the formats' modules now, so that no request waits for one."""
    for format in formats:
        import_module(f"{__package__}.{format.module}")


def open_file(data: bytes, max_pixels: int) -> "ImageFile":
    """Open a file of any format. Each page's size is checked before any of its pixels is decoded."""
    from app.codecs.read.checked import open_checked  # loads NumPy and Pillow

    format = recognise(data)
    if not format:
        raise refusal(data, [each.name for each in FORMATS])
    reader = import_module(f"{__package__}.{format.module}")
    return open_checked(reader.open_file, format.name, data, max_pixels)
