"""The uncompressed formats that firmware reads: BMP, raw rows and LVGL."""

import struct

from app.codecs.write.pack import bgra_palette, display_depth, display_palette, pack
from app.imaging.remap import ClassMap
from app.options import Options

BMP_HEADERS = 14 + 40
LVGL_MAGIC = 0x19
LVGL_INDEXED = {1: 0x07, 2: 0x08, 4: 0x09, 8: 0x0A}


def write_bmp(picture: ClassMap, options: Options) -> bytes:
    depth = display_depth(picture, options, (1, 4, 8))
    grays, codes = display_palette(picture, options, room=1 << depth)
    rows = pack(picture, codes, depth, align=4)[::-1].tobytes()
    palette = bgra_palette(grays, depth, alpha=0)
    height, width = picture.pixels.shape
    offset = BMP_HEADERS + len(palette)
    file_header = struct.pack("<2sI4xI", b"BM", offset + len(rows), offset)
    info_header = struct.pack("<IiiHH4xI8xI4x", 40, width, height, 1, depth, len(rows), 1 << depth)
    return file_header + info_header + palette + rows


def write_raw(picture: ClassMap, options: Options) -> bytes:
    grays, codes = display_palette(picture, options)
    if options.invert:
        codes = [len(grays) - 1 - code for code in codes]
    return pack(picture, codes, display_depth(picture, options), lsb=options.bit_order == "lsb").tobytes()


def write_lvgl(picture: ClassMap, options: Options) -> bytes:
    depth = display_depth(picture, options)
    grays, codes = display_palette(picture, options, room=1 << depth)
    rows = pack(picture, codes, depth)
    height, width = picture.pixels.shape
    header = struct.pack("<BB2xHHH2x", LVGL_MAGIC, LVGL_INDEXED[depth], width, height, rows.shape[1])
    return header + bgra_palette(grays, depth, alpha=255) + rows.data
