"""JPEG: luma alone where the colours are not needed, and scaled while it decodes."""

import struct
from dataclasses import replace
from math import ceil

import imagecodecs
import numpy as np
from PIL import Image

from app.codecs.read import pillow
from app.codecs.read.colour import srgb_transform
from app.codecs.read.page import ImageFile, Page, Raster, Wanted, max_value_of
from app.codecs.read.pillow import describe, open_page

FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
LOSSLESS_FRAME = 0xC3
END_MARKER = b"\xff\xd9"


# A JPEG shrinks by crude averaging while it decodes. The proper filter needs this much to work with,
# or screentones turn into moiré.
OVERSAMPLING = 2


def open_file(data: bytes, max_pixels: int) -> ImageFile:
    if _frame_header(data)[1] != 8:
        return ImageFile(1, lambda _: read_jpeg(data, 1, max_pixels))
    return pillow.open_file(data, max_pixels, "JPEG", read_jpeg)


def read_jpeg(data: bytes, page: int, max_pixels: int) -> Page:
    marker, bit_depth, height, width = _frame_header(data)
    if bit_depth != 8:
        return Page(
            (width, height),
            lambda _: imagecodecs.jpeg8_decode(_require_end(data)),
            bit_depth=bit_depth,
            max_value=max_value_of(bit_depth),
        )
    if END_MARKER not in data[-4096:]:
        data += bytes(8)  # some cameras omit the end marker, and the decoder reads a little ahead
    image = open_page(data, "JPEG", page, max_pixels)
    source = describe(image)

    def load(wanted: Wanted) -> Raster:
        share = min(wanted.scale * OVERSAMPLING, 1)
        if marker != LOSSLESS_FRAME:
            mode = "L" if image.mode == "RGB" and not srgb_transform("RGB", source.profile) else image.mode
            image.draft(mode, (ceil(image.width * share), ceil(image.height * share)))
        image.decodermaxblock = len(data)
        return _load_gray(image) if image.mode == "L" else source.load(wanted)

    return replace(source, load=load)


def _load_gray(image: Image.Image) -> Raster:
    """Let Pillow decode into an array's memory, which spares a copy of the picture."""
    pixels = np.empty(image.size[::-1], np.uint8)
    image.im = shared = Image.fromarray(pixels).im
    image.load()
    return pixels if image.im is shared else image


def _frame_header(data: bytes) -> tuple[int, int, int, int]:
    """The first frame's marker, bit depth, height and width."""
    position = 2
    for _ in range(len(data) // 256 + 256):
        position = data.index(b"\xff", position) + 1
        if data[position] in FRAME_MARKERS:
            return struct.unpack_from(">B2xBHH", data, position)
        if data[position] not in (0x00, 0xFF):
            position += 1 + int.from_bytes(data[position + 1 : position + 3])
    raise ValueError("no frame header")


def _require_end(data: bytes) -> bytes:
    """Unlike Pillow, imagecodecs fills a truncated JPEG with gray."""
    if END_MARKER not in data[-4096:]:
        raise ValueError("truncated")
    return data
