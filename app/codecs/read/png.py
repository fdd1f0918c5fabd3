"""PNG through libvips, which is quicker than Pillow and keeps 16-bit alpha and every kind of tRNS.

imagecodecs would do the same, but leaks the whole picture whenever a file is damaged.
"""

from dataclasses import replace

import numpy as np
import pyvips

from app.codecs.read import pillow
from app.codecs.read.page import ImageFile, Page, max_value_of
from app.codecs.read.pillow import describe, open_page
from app.imaging.picture import strips
from app.jit import Array

pyvips.cache_set_max(0)  # it would keep uploads

BIT_DEPTH_OFFSET = 24
EXIF_REACH = 2**17


def open_file(data: bytes, max_pixels: int) -> ImageFile:
    return pillow.open_file(data, max_pixels, "PNG", read_png)


def read_png(data: bytes, page: int, max_pixels: int) -> Page:
    image = open_page(data, "PNG", page, max_pixels)
    # Some writers put the EXIF after the pixels, where Pillow finds it only by decoding them.
    _, found, exif = data[-EXIF_REACH:].rpartition(b"eXIf")
    if found:
        image.info.setdefault("exif", exif)
    source = describe(image)
    if page > 1 or image.mode == "P":  # libvips knows no animation, and would expand the palette
        return source
    depth = max(data[BIT_DEPTH_OFFSET], 8)
    return replace(source, load=lambda _: _load(data), bit_depth=depth, max_value=max_value_of(depth))


def _load(data: bytes) -> Array:
    image = pyvips.Image.pngload_buffer(data, access="sequential", fail_on="error", unlimited=True)
    width, region = image.width, pyvips.Region.new(image)  # a region decodes on this thread
    samples = np.empty((image.height, width, image.bands), np.uint16 if image.format == "ushort" else np.uint8)
    for strip in strips(len(samples)):
        rows = region.fetch(0, strip.start, width, strip.stop - strip.start)
        samples[strip] = np.frombuffer(rows, samples.dtype).reshape(samples[strip].shape)
    return samples
