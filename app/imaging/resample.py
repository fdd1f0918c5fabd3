"""Lanczos resampling at any depth. Both passes mix whole rows, which the CPU does many pixels at a time."""

from collections.abc import Callable, Iterator

import numpy as np

from app.imaging.picture import Size
from app.jit import Array, kernel, reads

LOBES = 3
STRIP_ROWS = 64


def resample(
    rows: Callable[[slice], Array], source: Size, kept: tuple[float, float], size: Size
) -> Iterator[tuple[slice, Array]]:
    """Bands of the result, in floats. `rows` gives the source's rows as uint8 or float64."""
    (lefts, across), (tops, down) = map(_taps, source, kept, size)
    for top in range(0, size[1], STRIP_ROWS):
        strip = slice(top, top + STRIP_ROWS)
        first, last = tops[strip][[0, -1]]
        needed = rows(slice(first, last + down.shape[1]))
        precision = np.result_type(needed, np.float32)
        mixed = _mix_rows(needed, tops[strip] - first, down[strip].astype(precision))
        columns = np.ascontiguousarray(mixed[:, lefts[0] : lefts[-1] + across.shape[1]].T)
        across = across.astype(precision, copy=False)
        yield strip, _mix_rows(columns, lefts - lefts[0], across).T


def _taps(length: int, kept: float, count: int) -> tuple[Array, Array]:
    """For each of `count` results over the middle share `kept`: its first source pixel, and the weights."""
    step, start = length * kept / count, length * (1 - kept) / 2
    if abs(step - 1) < 1e-9:  # a plain crop stays on the pixel grid
        return (length - count) // 2 + np.arange(count), np.ones((count, 1))
    stretch = max(step, 1)
    centres = start + (np.arange(count) + 0.5) * step
    taps = min(int(2 * LOBES * stretch) + 1, length)
    firsts = np.ceil(centres - 0.5 - LOBES * stretch).astype(np.int64).clip(0, length - taps)
    distances = ((firsts + 0.5 - centres)[:, None] + np.arange(taps)) / stretch
    weights = np.interp(np.abs(distances), *_LANCZOS)
    return firsts, weights / weights.sum(axis=1, keepdims=True)


_DISTANCES = np.linspace(0, LOBES, 1024 * LOBES + 1)
_LANCZOS = _DISTANCES, np.sinc(_DISTANCES) * np.sinc(_DISTANCES / LOBES)


@kernel(
    f"({reads('uint8')}, int64[::1], float32[:, ::1])",
    f"({reads('float32')}, int64[::1], float32[:, ::1])",
    f"({reads('float64')}, int64[::1], float64[:, ::1])",
)
def _mix_rows(rows: Array, firsts: Array, weights: Array) -> Array:
    mixed = np.zeros((len(firsts), rows.shape[1]), weights.dtype)
    for y in range(len(firsts)):
        total = mixed[y]
        for tap in range(weights.shape[1]):
            row, weight = rows[firsts[y] + tap], weights[y, tap]
            for x in range(len(row)):
                total[x] += weight * row[x]
    return mixed
