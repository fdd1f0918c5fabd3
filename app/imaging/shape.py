"""Sizing, turning, tone and padding: the picture that the levels are chosen for."""

from dataclasses import replace

import numpy as np
from PIL import Image

from app.errors import InvalidOptionsError, NoDataError
from app.imaging.layout import Layout
from app.imaging.missing import either, find_missing
from app.imaging.picture import Picture, Size, extremes, rescale
from app.imaging.resample import resample
from app.imaging.turn import turn
from app.jit import Array
from app.options import Options


def _mark_missing(picture: Picture, nodata: float | None) -> Picture:
    pixels, top = picture.pixels, picture.max_value
    if nodata is not None and pixels.dtype.kind != "f" and (nodata % 1 or (top and not 0 <= nodata <= top)):
        scale = f" from 0 to {top}" if top else ""
        raise InvalidOptionsError(f"`nodata` must be a whole number{scale}, as this image's values are.")
    missing = picture.missing if nodata is None else either(picture.missing, find_missing(pixels, nodata))
    if missing is not None and missing.all():
        raise NoDataError("Every pixel is NaN or `nodata`: check the image, or the `nodata` value.")
    low, high = extremes(pixels, missing) if picture.is_deep else (0, 255)
    # Data that stays under a quarter of its scale, such as a CT slice, would show as black.
    if top and 4 * high >= top:
        low, high = 0, top
    if missing is not None:
        pixels[missing] = low
    return replace(picture, missing=missing, range=(low, high))


def shape(picture: Picture, layout: Layout, options: Options) -> Picture:
    picture = _mark_missing(picture, options.nodata)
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
        strip = source[rows].astype(np.float64) if picture.is_deep else source[rows]
        return strip if absent is None else strip * ~absent[rows]

    resampled = resample(values, picture.size, kept, size)
    if absent is None:
        for strip, mixed in resampled:
            pixels[strip] = _storable(mixed.clip(low, high, out=mixed), pixels)
        return replace(picture, pixels=pixels)

    # Dividing by the weight of the pixels that have data keeps the missing ones out of their neighbours.
    missing = np.empty(size[::-1], bool)
    weights = resample(lambda rows: (~absent[rows]).astype(np.float64), picture.size, kept, size)
    for (strip, mixed), (_, weight) in zip(resampled, weights, strict=True):
        pixels[strip] = _storable((mixed / np.maximum(weight, 0.5)).clip(low, high), pixels)
        missing[strip] = weight < 0.5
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
