"""Sizing, turning, tone and padding: the picture that the levels are chosen for."""

from dataclasses import replace

import numpy as np
from PIL import Image

from app.errors import NoDataError
from app.imaging.layout import Layout
from app.imaging.picture import Picture, Size, extremes, rescale
from app.imaging.resample import resample
from app.imaging.turn import turn
from app.jit import Array
from app.options import Options


def shape(picture: Picture, layout: Layout, options: Options) -> Picture:
    picture = _turn(_resize(picture, layout), layout.degrees)
    if picture.is_deep and options.is_for_display:
        picture = Picture(rescale(picture.pixels, *picture.range), picture.missing)
    if options.has_tone:
        picture = _tone(picture, options)
    return _pad(picture, layout.canvas, options.background)


def _resize(picture: Picture, layout: Layout) -> Picture:
    size, kept = layout.content, layout.kept
    if layout.degrees % 180:  # turning comes after, when there are fewer pixels
        size, kept = size[::-1], kept[::-1]
    if size == picture.size and kept == (1, 1):
        return picture
    source, absent = picture.pixels, picture.missing
    pixels = np.empty(size[::-1], source.dtype)
    low, high = extremes(source, absent)  # the filter overshoots at edges; no value may be invented

    def values(rows: slice) -> Array:
        band = source[rows].astype(np.float64) if picture.is_deep else source[rows]
        return band if absent is None else band * ~absent[rows]

    resampled = resample(values, picture.size, kept, size)
    if absent is None:
        for band, mixed in resampled:
            pixels[band] = _storable(mixed.clip(low, high, out=mixed), pixels)
        return replace(picture, pixels=pixels)

    # Dividing by the weight of the pixels that have data keeps the missing ones out of their neighbours.
    missing = np.empty(size[::-1], bool)
    weights = resample(lambda rows: (~absent[rows]).astype(np.float64), picture.size, kept, size)
    for (band, mixed), (_, weight) in zip(resampled, weights, strict=True):
        pixels[band] = _storable((mixed / np.maximum(weight, 0.5)).clip(low, high), pixels)
        missing[band] = weight < 0.5
    if missing.all():
        raise NoDataError("No pixel with data is left after sizing: ask for a larger result.")
    return replace(picture, pixels=pixels, missing=missing)


def _turn(picture: Picture, degrees: int) -> Picture:
    missing = None if picture.missing is None else turn(picture.missing, degrees)
    return replace(picture, pixels=turn(picture.pixels, degrees), missing=missing)


def _tone(picture: Picture, options: Options) -> Picture:
    ramp = np.interp(np.arange(256), [options.black_point, options.white_point], [0, 1])
    curve = (255 * ramp ** (1 / options.gamma) + 0.5).astype(np.uint8)
    return replace(picture, pixels=np.asarray(Image.fromarray(picture.pixels).point(curve.tolist())))


def _pad(picture: Picture, canvas: Size, background: int) -> Picture:
    if canvas == picture.size:
        return picture
    (width, height), (low, high) = picture.size, picture.range
    left, top = (canvas[0] - width) // 2, (canvas[1] - height) // 2
    content = slice(top, top + height), slice(left, left + width)

    def framed(array: Array, fill: Array | bool) -> Array:
        frame = np.full(canvas[::-1], fill, array.dtype)
        frame[content] = array
        return frame

    pixels = framed(picture.pixels, _storable(np.array(low + (high - low) * background / 255), picture.pixels))
    missing = None if picture.missing is None else framed(picture.missing, False)
    return replace(picture, pixels=pixels, missing=missing, content=content)


def _storable(values: Array, like: Array) -> Array:
    return values if like.dtype.kind == "f" else np.rint(values)
