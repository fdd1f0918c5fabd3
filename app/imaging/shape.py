"""Sizing, turning, tone and padding: the picture that the levels are chosen for."""

from dataclasses import replace

import numpy as np
from PIL import Image

from app.errors import NoDataError
from app.imaging.layout import Layout
from app.imaging.picture import Picture, Size, bands, rescale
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
    order = -1 if layout.degrees % 180 else 1  # turning comes after, when there are fewer pixels
    (width, height), (across, down) = layout.content[::order], layout.kept[::order]
    if (width, height) == picture.size and across == down == 1:
        return picture
    whole_width, whole_height = picture.size
    left, top = whole_width * (1 - across) / 2, whole_height * (1 - down) / 2
    if layout.scale == 1:  # a plain crop stays on the pixel grid
        left, top = round(whole_width - width) // 2, round(whole_height - height) // 2
    box = (left, top, min(left + whole_width * across, whole_width), min(top + whole_height * down, whole_height))

    def resample(array: Array) -> Array:
        return np.asarray(Image.fromarray(array).resize((width, height), Image.Resampling.LANCZOS, box))

    if not picture.is_deep and picture.missing is None:
        return replace(picture, pixels=resample(picture.pixels))

    # Pillow resamples deep grays as float32, which holds them best between 0 and 1.
    present = picture.present(picture.pixels)
    low, high = float(present.min()), float(present.max())
    unit: Array = np.empty(picture.pixels.shape, np.float32)
    for band in bands(whole_height):
        unit[band] = ((picture.pixels[band].astype(np.float64) - low) / (high - low or 1)).clip(0, 1)
    unit, missing = resample(unit), None
    if picture.missing is not None:  # missing pixels are 0 here, and must not darken their neighbours
        weight = resample((~picture.missing).astype(np.float32))
        unit, missing = unit / np.maximum(weight, 0.5), weight < 0.5
        if missing.all():
            raise NoDataError("No pixel with data is left after sizing: ask for a larger result.")
        unit[missing] = 0
    pixels = np.empty(unit.shape, picture.pixels.dtype)
    for band in bands(height):
        pixels[band] = _storable(low + unit[band].clip(0, 1).astype(np.float64) * (high - low), pixels)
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
    return values if like.dtype.kind == "f" else np.floor(values + 0.5)
