"""JPEG 2000, HEIF and AVIF, whose deep grays Pillow stretches to 16 bits or cuts to 8."""

import struct
from dataclasses import replace

import imagecodecs
import numpy as np

from app.codecs.read.page import Page, max_value_of
from app.codecs.read.pillow import describe, open_page
from app.errors import UnsupportedImageError
from app.imaging.picture import check_size

CODESTREAM = b"\xff\x4f\xff\x51"


def read_jpeg2000(data: bytes, page: int, max_pixels: int) -> Page:
    right, bottom, left, top, bands, precision = struct.unpack_from(">8x4I16xHB", data, data.index(CODESTREAM))
    check_size((right - left, bottom - top), max_pixels)
    if bands > 4:
        raise UnsupportedImageError(f"This JPEG 2000 file has {bands} bands: send one band, or an RGB picture.")
    image = open_page(data, "JPEG2000", page, max_pixels)
    source = describe(image)
    depth, unsigned = (precision & 0x7F) + 1, precision < 0x80
    if image.mode not in ("L", "LA", "I;16") or (depth == 8 and unsigned):
        return source
    max_value = max_value_of(depth, unsigned)
    return replace(source, load=lambda _: imagecodecs.jpeg2k_decode(data), bit_depth=depth, max_value=max_value)


def read_heif(data: bytes, page: int, max_pixels: int) -> Page:
    image = open_page(data, "HEIF", page, max_pixels)
    source = describe(image)
    if source.bit_depth == 8:
        return source
    depth = image.info["bit_depth"]
    return replace(
        source,
        load=lambda wanted: np.asarray(source.load(wanted)) >> (16 - depth),
        bit_depth=depth,
        max_value=max_value_of(depth),
    )


def read_avif(data: bytes, page: int, max_pixels: int) -> Page:
    image = open_page(data, "AVIF", page, max_pixels)
    source = describe(image)
    flags = data[data.index(b"av1C") + 6]
    if image.mode != "L" or getattr(image, "n_frames", 1) > 1 or not flags & 0x40:
        return source
    depth = 12 if flags & 0x20 else 10
    return replace(source, load=lambda _: imagecodecs.avif_decode(data), bit_depth=depth, max_value=max_value_of(depth))
