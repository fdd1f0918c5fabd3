"""From a page's raster to the upright gray picture, with the pixels that the file marks as missing."""

import numpy as np

from app.codecs.read.formats import blaming_the_file
from app.codecs.read.luma import luma_of
from app.codecs.read.page import Page, Wanted
from app.imaging.missing import find_missing
from app.imaging.picture import Picture, strips
from app.imaging.turn import upright
from app.jit import Array


def read_picture(page: Page, wanted: Wanted) -> Picture:
    """Decode a page. It may come out smaller than `page.size`, but no smaller than `wanted.scale` asks for."""
    with blaming_the_file():
        raster = page.load(wanted)
        if isinstance(raster, np.ndarray):
            raster = np.atleast_3d(raster)
            if raster.shape[2] <= 2 and not 0 < (page.max_value or 0) <= 255:
                pixels = _deep_grays(raster, page, wanted.background)
                return Picture(pixels, find_missing(pixels, page.nodata), page.bit_depth, page.max_value)
        pixels = luma_of(raster, page, wanted.background)
    return Picture(pixels, find_missing(pixels, page.nodata))


def _deep_grays(samples: Array, source: Page, background: int) -> Array:
    gray, max_value = samples[..., 0], source.max_value
    if samples.shape[2] == 2 and not max_value:  # with no scale to blend on, clear means missing
        gray = np.where(samples[..., 1] > 0, gray, np.nan)
    elif samples.shape[2] == 2 and max_value:
        for strip in strips(len(gray)):
            opacity = samples[strip, :, 1] / max_value
            gray[strip] = gray[strip] * opacity + background / 255 * max_value * (1 - opacity) + 0.5
    dtype = np.dtype("u2" if max_value else "f4" if gray.dtype == "f2" else gray.dtype.newbyteorder("="))
    if source.orientation == 1:
        return np.require(gray, dtype, ["C", "W"])
    return upright(gray.shape, dtype, source.orientation, gray.__getitem__)
