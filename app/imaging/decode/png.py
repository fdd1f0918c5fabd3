"""PNG through libpng, which is quicker than Pillow and keeps 16-bit alpha and every kind of tRNS."""

from dataclasses import replace

import imagecodecs

from app.imaging.decode.pillow import describe, open_page
from app.imaging.decode.source import Source, ceiling_of

BIT_DEPTH_OFFSET = 24
EXIF_REACH = 2**17


def read_png(data: bytes, page: int, max_pixels: int) -> Source:
    image = open_page(data, "PNG", page, max_pixels)
    # Some writers put the EXIF after the pixels, where Pillow finds it only by decoding them.
    _, found, exif = data[-EXIF_REACH:].rpartition(b"eXIf")
    if found:
        image.info.setdefault("exif", exif)
    source = describe(image)
    if page > 1 or image.mode == "P":  # libpng knows no animation, and would expand the palette
        return source
    depth = max(data[BIT_DEPTH_OFFSET], 8)
    return replace(source, load=lambda _: imagecodecs.png_decode(data), bit_depth=depth, ceiling=ceiling_of(depth))
