"""From a source's raster to the upright gray picture, with its missing pixels and its range."""

import numpy as np

from app.errors import InvalidOptionsError, NoDataError
from app.imaging.decode.formats import blaming_the_file
from app.imaging.decode.luma import luma_of
from app.imaging.decode.source import Source
from app.imaging.picture import Picture, bands, extremes
from app.imaging.turn import upright
from app.jit import Array

FILL_VALUE = 1e300  # floats beyond this mark missing data, and would overflow any difference


def decode(source: Source, share: float, background: int, nodata: float | None) -> Picture:
    """Decode at least `share` of the source's width and height."""
    with blaming_the_file():
        raster = source.load(share)
        if isinstance(raster, np.ndarray):
            raster = np.atleast_3d(raster)
            if raster.shape[2] <= 2 and not 0 < (source.ceiling or 0) <= 255:
                return _deep_picture(source, _deep_grays(raster, source, background), nodata)
        pixels = luma_of(raster, source, background)
    return Picture(pixels, _blank_missing(pixels, source, nodata, 255))


def _deep_grays(samples: Array, source: Source, background: int) -> Array:
    gray, ceiling = samples[..., 0], source.ceiling
    if samples.shape[2] == 2 and not ceiling:  # with no scale to blend on, clear means missing
        gray = np.where(samples[..., 1] > 0, gray, np.nan)
    elif samples.shape[2] == 2 and ceiling:
        for band in bands(len(gray)):
            opacity = samples[band, :, 1] / ceiling
            gray[band] = gray[band] * opacity + background / 255 * ceiling * (1 - opacity) + 0.5
    dtype = np.dtype("u2" if ceiling else "f4" if gray.dtype == "f2" else gray.dtype.newbyteorder("="))
    if source.orientation == 1:
        return np.require(gray, dtype, ["C", "W"])
    return upright(gray.shape, dtype, source.orientation, gray.__getitem__)


def _deep_picture(source: Source, pixels: Array, nodata: float | None) -> Picture:
    missing = _blank_missing(pixels, source, nodata, source.ceiling)
    low, high = extremes(pixels, missing)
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
