"""The tone that most of a page has, its noise, and the uneven light of a scan."""

from typing import NamedTuple

import numpy as np

from app.imaging.count import count
from app.imaging.picture import strips
from app.jit import Array

SAMPLES_A_SIDE = 48
FIT_REACHES = (14, 9, 6, 6)  # grays from the surface so far, within which a sample counts as paper


class Spike(NamedTuple):
    tone: int
    noise: int  # the half-width, in grays, at a tenth of the height
    share: float  # of the pixels


def highest_spike(gray: Array) -> Spike:
    counts = count(gray.reshape(-1))
    if counts[254] > counts[255] / 10:  # white holds all the noise that was clipped
        counts[255] = min(counts[254:])
    start = max(int(np.convolve(counts, np.ones(5), "same").argmax()) - 2, 0)
    tone = start + int(counts[start : start + 5].argmax())

    def half_width(height: float) -> int:
        flanks = [np.flatnonzero(flank < height * counts[tone]) for flank in (counts[tone::-1], counts[tone:])]
        return min((int(below[0]) - 1 for below in flanks if len(below)), default=255)

    # A card may lean on the spike's foot. Noise alone is about twice as wide there as at half height.
    noise = min(half_width(0.1), 2 * half_width(0.5) or 255)
    return Spike(tone, noise, counts[max(tone - noise, 0) : tone + noise + 1].sum() / counts.sum())


def evenly_lit(gray: Array, tone: int) -> Array:
    """The picture with its paper at `tone` everywhere, if a quadratic surface fits most of it as paper."""
    down, across = (np.linspace(-1, 1, side) for side in gray.shape)
    rows, columns = (np.linspace(0, side - 1, SAMPLES_A_SIDE).astype(int) for side in gray.shape)
    x, y = (axis.ravel() for axis in np.meshgrid(across[columns], down[rows]))
    terms = np.stack([np.ones_like(x), y, y * y, x, x * x, x * y], axis=1)
    drift = gray[np.ix_(rows, columns)].ravel() - float(tone)
    weights = np.zeros(6)
    for reach in FIT_REACHES:
        is_paper = np.abs(drift - terms @ weights) <= reach
        if is_paper.mean() < 0.35:
            return gray
        weights = np.linalg.lstsq(terms[is_paper], drift[is_paper])[0]
    if np.ptp((terms @ weights)[is_paper]) < 4:
        return gray
    by_row, by_column = np.polyval(weights[2::-1], down), across * (weights[3] + weights[4] * across)
    even = np.empty_like(gray)
    for strip in strips(len(gray)):
        surface = by_row[strip, None] + by_column + weights[5] * down[strip, None] * across
        even[strip] = (gray[strip] - surface + 0.5).clip(0, 255)
    return even
