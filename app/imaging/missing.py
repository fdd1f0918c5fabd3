"""Pixels that hold no data."""

import numpy as np

from app.imaging.picture import strips
from app.jit import Array

FILL_VALUE = 1e300  # floats beyond this mark missing data, and would overflow any difference


def find_missing(pixels: Array, nodata: float | None) -> Array | None:
    """Where the pixels equal `nodata` or are no numbers; None if nowhere."""
    is_float = pixels.dtype.kind == "f"
    if nodata is None and not is_float:
        return None
    missing = np.zeros(pixels.shape, bool)
    with np.errstate(over="ignore", invalid="ignore"):  # `nodata` may be beyond float32
        for rows in strips(len(pixels)):
            if is_float:
                missing[rows] = ~(np.abs(pixels[rows]) < FILL_VALUE)
            if nodata is not None:
                missing[rows] |= pixels[rows] == nodata
    return missing if missing.any() else None


def either(one: Array | None, other: Array | None) -> Array | None:
    """Where either of two masks is set, if anywhere."""
    if one is None or other is None:
        return other if one is None else one
    return np.asarray(one | other)
