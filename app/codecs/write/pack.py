"""Remapping and packing in one pass, and the palette that the display formats share."""

from collections.abc import Sequence

import numpy as np

from app.imaging.remap import ClassMap
from app.jit import Array, at, inline, kernel, reads
from app.options import Options


def depth_for(codes: int, depths: Sequence[int] = (1, 2, 4, 8)) -> int:
    return next(depth for depth in depths if codes <= 1 << depth)


def pack(
    picture: ClassMap, codes: Sequence[int], depth: int, margin: int = 0, align: int = 1, lsb: bool = False
) -> Array:
    """Rows of each class's code, after `margin` zero bytes and padded to a multiple of `align` bytes."""
    height, width = picture.pixels.shape
    rows = np.zeros((height, margin + -(-width * depth // (8 * align)) * align), np.uint8)
    table = np.array(codes, np.uint16).take(picture.classes, mode="clip")
    _pack(picture.pixels, table, depth, lsb, rows, margin)
    return rows


def display_palette(picture: ClassMap, options: Options, room: int = 0) -> tuple[list[int], list[int]]:
    """The grays that a display knows, and each class's place among them.

    A panel keeps all its grays, and so its bit depth, even when the picture uses only some.
    Missing pixels get the background if the palette has `room` for it, or else the nearest gray.
    """
    on_panel = options.levels and set(picture.grays) <= set(options.panel_grays)
    grays = list(options.panel_grays if on_panel else picture.grays)
    codes = [grays.index(gray) for gray in picture.grays]
    if picture.has_missing:
        if len(grays) < room and not options.device and options.background not in grays:
            grays.append(options.background)
        codes.append(min(range(len(grays)), key=lambda code: abs(grays[code] - options.background)))
    return grays, codes


def display_depth(picture: ClassMap, options: Options, depths: Sequence[int] = (1, 2, 4, 8)) -> int:
    """The depth follows the levels asked for, so that a blank frame is as long as any other."""
    return depth_for(options.n or len(display_palette(picture, options)[0]), depths)


def bgra_palette(grays: list[int], depth: int, alpha: int) -> bytes:
    return b"".join(bytes([gray, gray, gray, alpha]) for gray in grays).ljust(4 << depth, b"\0")


@inline
def _pack_row(source: Array, table: Array, depth: int, lsb: bool, target: Array) -> None:
    per_byte = 8 // depth
    whole = len(source) // per_byte
    for index in range(whole):
        byte = 0
        for place in range(per_byte):
            byte |= table[source[at(index * per_byte + place)]] << _shift(place, depth, lsb)
        target[index] = byte
    for place in range(len(source) - whole * per_byte):
        target[whole] |= table[source[whole * per_byte + place]] << _shift(place, depth, lsb)


@inline
def _shift(place: int, depth: int, lsb: bool) -> int:
    return place * depth if lsb else 8 - depth - place * depth


@kernel(*(f"({reads(dtype)}, uint16[::1], int64, boolean, uint8[:, ::1], int64)" for dtype in ("uint8", "uint16")))
def _pack(pixels: Array, table: Array, depth: int, lsb: bool, rows: Array, margin: int) -> None:
    for y in range(len(pixels)):
        source, target = pixels[y], rows[y, margin:]
        # With a constant depth, the compiler unrolls each byte.
        if depth == 1:
            _pack_row(source, table, 1, lsb, target)
        elif depth == 2:
            _pack_row(source, table, 2, lsb, target)
        elif depth == 4:
            _pack_row(source, table, 4, lsb, target)
        elif depth == 8:
            _pack_row(source, table, 8, lsb, target)
        else:
            for x in range(len(source)):
                code = table[source[x]]
                target[at(2 * x)], target[at(2 * x + 1)] = code >> 8, code & 0xFF
