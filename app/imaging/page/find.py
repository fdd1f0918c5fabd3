"""Telling a page from a photo, and finding its parts.

A page has *grounds*: flat regions such as paper, cards and bars. What stands on them is *ink* if it
is thin, and a *picture* if it is thick. A photo's white sky is flat too, so flatness proves nothing:
a page also has lines of text, or an even margin all round.
"""

from dataclasses import dataclass

import numpy as np

from app.imaging.count import count
from app.imaging.page.paper_tone import evenly_lit, highest_spike
from app.imaging.page.regions import NO_GROUND, complete, find_boxes, find_grounds, grow, nearest_grounds
from app.jit import Array

LEAST_GROUND_SHARE = 0.05
MOST_NOISE = 12  # grays on either side of a ground's tone
MARK_CONTRAST = 40
ALIGNED_SHARE = 0.42  # of the marks; text has half or more, the windows of a street a third at most
PICTURE_RADIUS = 9  # a picture holds a square of this radius without any ground; a glyph does not
PICTURE_FRINGE = 3
GLOW_REACH = 6
MARGINS = ((0, slice(None)), (-1, slice(None)), (slice(None), 0), (slice(None), -1))
WHITE_PAPER, LIGHT_PAPER, DARK_PAPER = 232, 208, 48


@dataclass(frozen=True)
class Page:
    gray: Array  # evenly lit
    tones: Array  # of the ground that is under, or nearest to, each pixel
    is_ground: Array
    is_picture: Array
    paper: int  # the tone of the ground that the page is printed on
    tolerance: int  # how far a pixel may be from its ground's tone


def find_page(original: Array) -> Page | None:
    gray, spike = original, highest_spike(original)
    if spike.noise > 1 and spike.tone >= LIGHT_PAPER:
        gray = evenly_lit(original, spike.tone)
    main_tone, noise, share = spike if gray is original else highest_spike(gray)
    if share < LEAST_GROUND_SHARE or noise > MOST_NOISE:
        return None
    tolerance = max(4, noise * 3 // 2 + 1)
    grounds = find_grounds(gray, main_tone, noise, tolerance)
    is_ground = grounds != NO_GROUND
    if np.count_nonzero(is_ground) < LEAST_GROUND_SHARE * gray.size:
        return None
    tones = nearest_grounds(grounds)
    contrast = np.maximum(gray, tones) - np.minimum(gray, tones)
    paper = _paper(tones, is_ground)
    is_light = paper >= LIGHT_PAPER
    if not is_light and noise > 1:  # dark pages come from screens; this is a night sky
        return None
    if not (_has_even_margin(original, is_ground & (tones >= LIGHT_PAPER), tones) or _has_text(contrast, is_ground)):
        return None
    # The insides of letters, and the glow that sharpening leaves round them, are no picture.
    like_ground = contrast <= tolerance
    if is_light:
        like_ground |= (tones == paper) & (gray > paper) & grow(is_ground, GLOW_REACH)
    thick = grow(~grow(like_ground, PICTURE_RADIUS), PICTURE_RADIUS + PICTURE_FRINGE)
    stands_out = ~(is_ground | like_ground & grow(is_ground, 2))
    is_picture = complete(thick & stands_out, stands_out.view(np.uint8))
    return Page(gray, tones, is_ground, is_picture, paper, tolerance)


def _has_even_margin(gray: Array, is_paper: Array, tones: Array) -> bool:
    """Paper all round, at the same tone on every side; a sky is shaded."""
    drifts = []
    for side in MARGINS:
        if is_paper[side].mean() < 0.8:
            return False
        drifts.append((gray[side] - tones[side].astype(int))[is_paper[side]].mean())
    return bool(np.ptp(drifts) < 1.5)


def _has_text(contrast: Array, is_ground: Array) -> bool:
    """Marks on a ground that stand side by side on one line, as glyphs do and leaves or birds do not."""
    boxes = find_boxes(((contrast >= MARK_CONTRAST) & grow(is_ground, PICTURE_RADIUS)).view(np.uint8))
    around = (boxes + np.array([-2, -2, 2, 2])).clip(0, np.tile(contrast.shape[::-1], 2) - 1)
    corners_on_ground = is_ground[around[:, [1, 1, 3, 3]], around[:, [0, 2, 0, 2]]].sum(axis=1)
    left, top, right, bottom = boxes[corners_on_ground >= 2].T
    width, height = right - left + 1, bottom - top + 1
    marks = np.count_nonzero(np.maximum(width, height) >= 5)
    readings = (bottom, left, right, height), (left, top, bottom, width), (right, top, bottom, width)
    return any(_neighbours_on_a_line(*reading) >= max(3, ALIGNED_SHARE * marks) for reading in readings)


def _neighbours_on_a_line(line: Array, start: Array, end: Array, size: Array) -> int:
    order = np.lexsort((start, line))
    order = order[size[order] >= 5]
    one, other = order[:-1], order[1:]
    smaller, larger = np.minimum(size[one], size[other]), np.maximum(size[one], size[other])
    close = start[other] - end[one] <= 2 * larger
    return int(np.count_nonzero((line[one] == line[other]) & close & (larger <= 2 * smaller)))


def _paper(tones: Array, is_ground: Array) -> int:
    """The lightest ground with a fair share of the margins, as cards may cover more of the page."""
    areas = count(tones[::4, ::4][is_ground[::4, ::4]])  # every ground starts on this grid
    if areas[LIGHT_PAPER:].sum() < areas.sum() / 10:
        return int(areas.argmax())
    margins = count(np.concatenate([tones[side][is_ground[side]] for side in MARGINS]))
    light = (margins if margins[WHITE_PAPER:].any() else areas)[LIGHT_PAPER:]
    return LIGHT_PAPER + int(np.flatnonzero(light >= light.max() / 3)[-1])
