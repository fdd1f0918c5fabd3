"""Decoding a PNG's pixels through kornia-rs, which is over twice as quick as Pillow."""

import zlib

import numpy as np
from kornia_rs import io as kornia
from PIL import Image

from app.codecs.read.damage import blaming_the_file
from app.codecs.read.png_chunks import CHANNELS, END, GRAY, GRAY_ALPHA, PALETTE, RGBA, SIGNATURE, Header, chunk
from app.jit import Array

KORNIA_MODES = {1: "mono", 3: "rgb", 4: "rgba"}
# Each pass of an interlaced picture: its first column and row, and its steps across and down.
PASSES = (0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)


def stored_samples(header: Header, pixels: list[memoryview]) -> Array:
    """The stored values or palette indices in these IDAT chunks, as rows × columns × channels.

    kornia-rs takes only gray, RGB and RGBA of 8 or 16 bits. PNG's filters know nothing but the bytes in a pixel,
    so any other layout is passed off as one of those that has as many.
    """
    width, height, depth, colour_type, interlaced = header
    if depth < 8 and interlaced:
        return _interlaced_bits(header, pixels)
    if depth < 8:
        packed = _decode(Header((width * depth + 7) // 8, height, 8, GRAY, False), pixels)
        return np.array(Image.frombytes("P", (width, height), packed.data, "raw", f"P;{depth}"))[..., None]
    if colour_type == GRAY_ALPHA and depth == 8:
        pairs = _decode(header._replace(depth=16, colour_type=GRAY), pixels)
        return pairs.astype(">u2").view(np.uint8)
    if colour_type == GRAY_ALPHA:
        return _decode(header._replace(depth=8, colour_type=RGBA), pixels).view(">u2").astype(np.uint16)
    return _decode(header._replace(colour_type=GRAY) if colour_type == PALETTE else header, pixels)


def _decode(header: Header, pixels: list[memoryview]) -> Array:
    decode = kornia.decode_image_png_u16 if header.depth == 16 else kornia.decode_image_png_u8
    data, mode = b"".join([SIGNATURE, header.chunk(), *pixels, END]), KORNIA_MODES[CHANNELS[header.colour_type]]
    with blaming_the_file():
        return np.asarray(decode(data, (header.height, header.width), mode))


def _interlaced_bits(header: Header, pixels: list[memoryview]) -> Array:
    """Each pass is a small picture of its own."""
    samples = np.empty((header.height, header.width, 1), np.uint8)
    rest, inflater = b"".join(whole[8:-4] for whole in pixels), zlib.decompressobj()
    for left, top, across, down in PASSES:
        part = samples[top::down, left::across]
        if part.size:
            height, width, _ = part.shape
            with blaming_the_file():
                rows = inflater.decompress(rest, height * (1 + (width * header.depth + 7) // 8))
            rest, stored = inflater.unconsumed_tail, chunk(b"IDAT", zlib.compress(rows, 0))
            part[:] = stored_samples(Header(width, height, header.depth, GRAY, False), [memoryview(stored)])
    return samples
