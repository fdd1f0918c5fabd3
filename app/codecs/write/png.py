"""The three PNG formats."""

import struct
from collections.abc import Sequence
from itertools import count

from zlib_ng.zlib_ng import crc32

from app.codecs.write.deflate import compress
from app.codecs.write.pack import depth_for, display_palette, pack
from app.imaging.remap import ClassMap
from app.options import Options

SIGNATURE = b"\x89PNG\r\n\x1a\n"
GRAY, INDEXED = 0, 3
MISSING_LABEL = 255


def write_png(picture: ClassMap, options: Options) -> bytes:
    if picture.white > 255:
        clear = next(gray for gray in count() if gray not in picture.grays)
        key = {b"tRNS": struct.pack(">H", clear)} if picture.has_missing else {}
        return _png(picture, [*picture.grays, clear], 16, GRAY, key)
    if picture.has_missing and not options.device:
        n = len(picture.grays)
        chunks = _palette([*picture.grays, options.background]) | {b"tRNS": b"\xff" * n + b"\0"}
        return _png(picture, range(n + 1), depth_for(n + 1), INDEXED, chunks)
    grays, codes = display_palette(picture, options)
    depth = depth_for(len(grays))
    if grays == list(range(0, 256, 255 // (2**depth - 1))):
        return _png(picture, codes, depth, GRAY, {})
    return _png(picture, codes, depth, INDEXED, _palette(grays))


def write_png8(picture: ClassMap, options: Options) -> bytes:
    return _png(picture, [*picture.grays, options.background], 8, GRAY, {})


def write_labels(picture: ClassMap, options: Options) -> bytes:
    return _png(picture, [*range(len(picture.grays)), MISSING_LABEL], 8, GRAY, {})


def _palette(grays: list[int]) -> dict[bytes, bytes]:
    return {b"PLTE": bytes(gray for gray in grays for _ in "RGB")}


def _png(picture: ClassMap, codes: Sequence[int], depth: int, colour_type: int, extra: dict[bytes, bytes]) -> bytes:
    height, width = picture.pixels.shape
    chunks = {
        b"IHDR": [struct.pack(">IIBB3x", width, height, depth, colour_type)],
        **{name: [body] for name, body in extra.items()},
        b"IDAT": compress(pack(picture, codes, depth, margin=1), depth),
        b"IEND": [],
    }
    pieces = [SIGNATURE]
    for name, parts in chunks.items():
        checksum = crc32(name)
        for part in parts:
            checksum = crc32(part, checksum)
        pieces += [sum(map(len, parts)).to_bytes(4), name, *parts, checksum.to_bytes(4)]
    return b"".join(pieces)
