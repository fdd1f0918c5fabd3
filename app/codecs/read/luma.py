"""The 8-bit gray of any raster: Rec. 601 luma, with transparency on the background."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from app.codecs.read.colour import srgb_converter, srgb_transform
from app.codecs.read.page import Page, Raster
from app.imaging.picture import rescale
from app.imaging.turn import upright
from app.jit import Array, at, inline, kernel, reads

MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}


def luma_of(raster: Raster, source: Page, background: int) -> Array:
    if isinstance(raster, Image.Image):
        shape, samples = raster.size[::-1], _image_bands(raster, source)
    else:
        shape, samples = (raster.shape[0], raster.shape[1]), _array_bands(raster, source)
        if raster.shape[2] == 1 and source.orientation == 1:  # gray already: spare the copy
            return np.require(samples(slice(None))[..., 0], requirements=["C", "W"])

    def rows(strip: slice) -> Array:
        block = samples(strip)
        return block[..., 0] if block.shape[2] == 1 else _luma(np.ascontiguousarray(block), background)

    return upright(shape, np.dtype(np.uint8), source.orientation, rows)


def _image_bands(image: Image.Image, source: Page) -> Callable[[slice], Array]:
    convert = srgb_converter(image.mode, srgb_transform(image.mode, source.profile))
    return lambda strip: convert(image.crop((0, strip.start, image.width, strip.stop)))


def _array_bands(array: Array, source: Page) -> Callable[[slice], Array]:
    mode = MODES[array.shape[2]]
    transform = srgb_transform(mode, source.profile)
    convert = srgb_converter(mode, transform) if transform else None
    if not source.max_value:
        np.nan_to_num(array, copy=False, posinf=0, neginf=0)
    white = source.max_value or max(float(array[..., :3].max()), 1)  # float colour runs from 0 to 1, or beyond

    def samples(strip: slice) -> Array:
        block = array[strip]
        if source.max_value == 65_535:
            block = (block >> 8).astype(np.uint8)
        elif source.max_value != 255:
            block = rescale(block, 0, white)
        return convert(Image.fromarray(block[..., 0] if mode == "L" else block)) if convert else block

    return samples


@inline
def _mix(samples: Array, bands: int, background: int, grays: Array) -> None:
    for index in range(len(grays)):
        first = index * bands
        gray = np.uint32(samples[at(first)])
        if bands > 2:
            weighted = 19595 * gray + 38470 * samples[at(first + 1)] + 7471 * samples[at(first + 2)]
            gray = np.uint32(weighted + 32768) >> np.uint32(16)
        if bands != 3:
            alpha = samples[at(first + bands - 1)]
            gray = np.uint32(gray * alpha + background * (255 - alpha) + 127) // np.uint32(255)
        grays[index] = gray


@kernel(f"({reads('uint8', 3)}, int64)")
def _luma(samples: Array, background: int) -> Array:
    height, width, bands = samples.shape
    grays, flat = np.empty(height * width, np.uint8), samples.reshape(-1)
    # With a constant number of bands, the compiler takes many pixels at a time.
    if bands == 2:
        _mix(flat, 2, background, grays)
    elif bands == 3:
        _mix(flat, 3, background, grays)
    else:
        _mix(flat, 4, background, grays)
    return grays.reshape(height, width)
