"""PNM in its own values: Pillow stretches an unusual maximum, one pixel at a time."""

import re
from dataclasses import replace

import numpy as np

from app.codecs.read import pillow
from app.codecs.read.page import ImageFile, Page, Raster, Wanted
from app.codecs.read.pillow import describe, open_page

TEXT_KINDS, BINARY_KINDS = (b"P2", b"P3"), (b"P5", b"P6")


def open_file(data: bytes, max_pixels: int) -> ImageFile:
    return pillow.open_file(data, max_pixels, "PPM", read_pnm)


def read_pnm(data: bytes, page: int, max_pixels: int) -> Page:
    image = open_page(data, "PPM", page, max_pixels)
    source = describe(image)
    if not data.startswith(TEXT_KINDS + BINARY_KINDS):
        return source
    offset = image.tile[0].offset
    max_value = int(_without_comments(data[:offset]).split()[3])
    shape = image.height, image.width, len(image.getbands())
    count = shape[0] * shape[1] * shape[2]

    def load(_: Wanted) -> Raster:
        if data.startswith(TEXT_KINDS):
            samples = np.fromstring(_without_comments(data[offset:]), np.uint16, sep=" ")[:count]
        else:
            samples = np.frombuffer(data, ">u2" if max_value > 255 else "u1", count, offset)
        return samples.clip(max=max_value).astype(np.min_scalar_type(max_value), copy=False).reshape(shape)

    return replace(source, load=load, bit_depth=max_value.bit_length(), max_value=max_value)


def _without_comments(text: bytes) -> bytes:
    return re.sub(rb"#[^\r\n]*", b"", text)
