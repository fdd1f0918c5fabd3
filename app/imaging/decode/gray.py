"""From a source's raster to the upright gray picture, with its missing pixels and its range."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from app.errors import InvalidOptionsError, NoDataError
from app.imaging.decode.colour import changes_grays, luma_converter
from app.imaging.decode.formats import blaming_the_file
from app.imaging.decode.source import Raster, Source
from app.imaging.picture import Picture, bands, rescale
from app.imaging.turn import upright
from app.jit import Array

MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
FILL_VALUE = 1e300  # floats beyond this mark missing data, and would overflow any difference


def decode(source: Source, share: float, background: int, nodata: float | None) -> Picture:
    """Decode at least `share` of the source's width and height."""
    with blaming_the_file():
        raster = source.load(share)
        if isinstance(raster, np.ndarray):
            raster = np.atleast_3d(raster)
            if raster.shape[2] <= 2 and not 0 < (source.ceiling or 0) <= 255:
                return _deep_picture(source, _deep_grays(raster, source, background), nodata)
        pixels = _luma(raster, source, background)
    return Picture(pixels, _blank_missing(pixels, source, nodata, 255))


def _luma(raster: Raster, source: Source, background: int) -> Array:
    if isinstance(raster, Image.Image):
        mode, shape = raster.mode, (raster.height, raster.width)
    else:
        mode, shape = MODES[raster.shape[2]], (raster.shape[0], raster.shape[1])
        if (mode, source.ceiling, source.orientation) == ("L", 255, 1) and not changes_grays(source.profile, mode):
            return np.require(raster[..., 0], requirements=["C", "W"])
    crop = _cropper(raster, source.ceiling)
    convert = luma_converter(mode, source.profile, background)
    return upright(shape, np.dtype(np.uint8), source.orientation, lambda band: np.asarray(convert(crop(band))))


def _cropper(raster: Raster, ceiling: int | None) -> Callable[[slice], Image.Image]:
    """A way to get bands of the raster as 8-bit images."""
    if isinstance(raster, Image.Image):
        return lambda band: raster.crop((0, band.start, raster.width, band.stop))
    if not ceiling:
        np.nan_to_num(raster, copy=False, posinf=0, neginf=0)
    white = ceiling or max(float(raster[..., :3].max()), 1)  # float colour runs from 0 to 1, or beyond

    def crop(band: slice) -> Image.Image:
        samples = raster[band]
        if ceiling == 65_535:
            samples = (samples >> 8).astype(np.uint8)
        elif ceiling != 255:
            samples = rescale(samples, 0, white)
        return Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples)

    return crop


def _deep_grays(samples: Array, source: Source, background: int) -> Array:
    if samples.shape[2] == 2 and not source.ceiling:  # with no scale to blend on, clear means missing
        samples = np.where(samples[..., 1:] > 0, samples[..., :1], np.nan)
    dtype = np.dtype(np.uint16) if source.ceiling else samples.dtype.newbyteorder("=")

    def flatten(band: slice) -> Array:
        gray = samples[band, :, 0]
        if samples.shape[2] == 1 or not source.ceiling:
            return gray
        opacity = samples[band, :, 1] / source.ceiling
        blend: Array = gray * opacity + background / 255 * source.ceiling * (1 - opacity) + 0.5
        return blend

    return upright(samples.shape[:2], np.dtype("f4") if dtype == "f2" else dtype, source.orientation, flatten)


def _deep_picture(source: Source, pixels: Array, nodata: float | None) -> Picture:
    missing = _blank_missing(pixels, source, nodata, source.ceiling)
    present = pixels if missing is None else pixels[~missing]
    low, high = present.min().item(), present.max().item()
    # Data that stays under a quarter of its scale, such as a CT slice, would show as black.
    if source.ceiling and 4 * high >= source.ceiling:
        low, high = 0, source.ceiling
    if missing is not None:
        pixels[missing] = low
    return Picture(pixels, missing, source.bit_depth, source.ceiling, (low, high))


def _blank_missing(pixels: Array, source: Source, nodata: float | None, ceiling: int | None) -> Array | None:
    """Where the picture has no data, if anywhere. Those pixels become 0."""
    is_float = pixels.dtype.kind == "f"
    if nodata is not None and not is_float and (nodata % 1 or (ceiling and not 0 <= nodata <= ceiling)):
        scale = f" from 0 to {ceiling}" if ceiling else ""
        raise InvalidOptionsError(f"`nodata` must be a whole number{scale}, as this image's values are.")
    marks = {nodata, source.nodata} - {None}
    if not marks and not is_float:
        return None
    missing = np.zeros(pixels.shape, bool)
    with np.errstate(over="ignore", invalid="ignore"):  # a mark may be beyond float32
        for band in bands(len(pixels)):
            if is_float:
                missing[band] = ~(np.abs(pixels[band]) < FILL_VALUE)
            for mark in marks:
                missing[band] |= pixels[band] == mark
    if missing.all():
        raise NoDataError("Every pixel is NaN or `nodata`: check the image, or the `nodata` value.")
    pixels[missing] = 0
    return missing if missing.any() else None
