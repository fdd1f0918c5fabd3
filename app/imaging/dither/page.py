"""Telling a page from a photo, and finding its parts.

A page has *grounds*: flat regions such as paper, cards and bars. What stands on them is *ink* if it
is thin, and a *picture* if it is thick. A photo's white sky is flat too, so flatness proves nothing:
a page also has lines of text, or an even margin all round.
"""

from dataclasses import dataclass

import numpy as np

from app.imaging.count import count
from app.imaging.dither.regions import NO_GROUND, find_boxes, find_grounds, grow, nearest_grounds
from app.jit import Array

LEAST_GROUND_SHARE = 0.05
MOST_NOISE = 12  # grays on either side of a ground's tone
MARK_CONTRAST = 40
PICTURE_RADIUS = 7  # a picture holds a square of this radius without any ground; a glyph does not
PICTURE_FRINGE = 3
LIGHT_PAPER, DARK_PAPER = 208, 48


@dataclass(frozen=True)
class Page:
    tones: Array  # of the ground that is under, or nearest to, each pixel
    is_ground: Array
    is_picture: Array
    paper: int  # the tone of the ground that the page is printed on
    tolerance: int  # how far a pixel may be from its ground's tone


def find_page(gray: Array) -> Page | None:
    main_tone, noise, share = _spike(count(gray.reshape(-1)))
    if share < LEAST_GROUND_SHARE or noise > MOST_NOISE:
        return None
    tolerance = max(4, noise * 3 // 2 + 1)
    grounds = find_grounds(gray, main_tone, noise, tolerance)
    is_ground = grounds != NO_GROUND
    if np.count_nonzero(is_ground) < LEAST_GROUND_SHARE * gray.size:
        return None
    tones = nearest_grounds(grounds)
    contrast = np.maximum(gray, tones) - np.minimum(gray, tones)
    if not (_has_even_margin(gray, is_ground, tones) or _has_text(contrast >= MARK_CONTRAST)):
        return None
    paper = _paper(count(tones[is_ground]), tolerance)
    # The insides of letters, and the glow that sharpening leaves round them, are no picture.
    like_ground = contrast <= tolerance
    if paper >= LIGHT_PAPER:
        like_ground |= (tones == paper) & (gray > paper)
    is_picture = grow(~grow(like_ground, PICTURE_RADIUS), PICTURE_RADIUS + PICTURE_FRINGE) & ~is_ground
    return Page(tones, is_ground, is_picture, paper, tolerance)


def _spike(counts: Array) -> tuple[int, int, float]:
    """The histogram's highest spike: its gray, its half-width at a tenth of its height, and its share."""
    tone = int(counts.argmax())
    low = np.flatnonzero(np.concatenate([[0], counts, [0]]) < counts[tone] / 10) - 1
    noise = int(max(tone - low[low < tone].max(), low[low > tone].min() - tone)) - 1
    return tone, noise, counts[max(tone - noise, 0) : tone + noise + 1].sum() / counts.sum()


def _has_even_margin(gray: Array, is_ground: Array, tones: Array) -> bool:
    """Ground all round, at the same tone on every side; a sky is shaded."""
    drifts = []
    for side in ((0, slice(None)), (-1, slice(None)), (slice(None), 0), (slice(None), -1)):
        if is_ground[side].mean() < 0.8:
            return False
        drifts.append((gray[side] - tones[side].astype(int))[is_ground[side]].mean())
    return bool(np.ptp(drifts) < 1.5)


def _has_text(is_mark: Array) -> bool:
    """Marks that stand side by side on one line, as glyphs do and leaves or birds do not."""
    left, top, right, bottom = find_boxes(is_mark.view(np.uint8)).T
    width, height = right - left + 1, bottom - top + 1
    marks = np.count_nonzero(np.maximum(width, height) >= 5)
    readings = (bottom, left, right, height), (left, top, bottom, width), (right, top, bottom, width)
    return any(_neighbours_on_a_line(*reading) >= max(3, marks / 6) for reading in readings)


def _neighbours_on_a_line(line: Array, start: Array, end: Array, size: Array) -> int:
    order = np.lexsort((start, line))
    order = order[size[order] >= 5]
    one, other = order[:-1], order[1:]
    smaller, larger = np.minimum(size[one], size[other]), np.maximum(size[one], size[other])
    close = start[other] - end[one] <= 2 * larger
    return int(np.count_nonzero((line[one] == line[other]) & close & (larger <= 2 * smaller)))


def _paper(areas: Array, tolerance: int) -> int:
    """The lightest large ground, so that cards may cover more of the page than the paper does."""
    light = areas[LIGHT_PAPER:]
    if light.sum() >= areas.sum() / 10:
        return LIGHT_PAPER + int(np.flatnonzero(light >= light.max() / 8)[-1])
    return int(areas.argmax())
