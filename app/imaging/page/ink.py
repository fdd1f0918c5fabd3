"""The class of each pixel of a page that is not dithered: its grounds, and the ink on them.

Ink is redrawn rather than rounded. A stroke's core takes a level that stands out from its ground,
however pale or thin the stroke is, and the pixels beside it keep their share of that.
"""

import numpy as np

from app.imaging.dither.tables import GRAYS, between, nearest_classes
from app.imaging.page.find import MARK_CONTRAST, Page
from app.jit import Array, at, inline, kernel, reads, wide

DIFFUSED, PATTERNED = -1, -2

FAINTEST_INK = 16
RINGING = 6  # what is this many times fainter than ink nearby is JPEG's or the resampler's doing
CELL = 8
WEIGHT = 1.15  # a stroke that falls between two pixels should keep both rather than neither


def plan_page(page: Page, levels: Array, ground_classes: Array) -> tuple[Array, Array]:
    """Each pixel's class, or DIFFUSED or PATTERNED; and the grays to dither for those."""
    lower, _ = between(levels)
    lean = np.diff(levels)[lower] / 4  # thin strokes never reach their ink's tone
    # Row 0 is for ink that is darker than its ground, row 1 for lighter.
    cores = np.stack([nearest_classes(levels, GRAYS - lean), nearest_classes(levels, GRAYS + lean)])
    behind = np.where(ground_classes == PATTERNED, [lower + 1, lower], ground_classes)
    ink = np.where(page.is_ground | page.is_picture, 0, page.gray.astype(np.int16) - page.tones)
    tables = ground_classes, behind, cores, nearest_classes(levels), levels
    return _plan(page.gray, page.tones, page.is_picture, ink, *(t.astype(np.int64) for t in tables))


@inline
def _strongest_nearby(ink: Array) -> Array:
    """For each cell: the strongest ink in it and the cells around it."""
    height, width = ink.shape
    cells = np.zeros((height // CELL + 3, width // CELL + 3), np.int16)
    for y in range(height):
        for x in range(width):
            if ink[y, x]:
                row, column = y // CELL + 1, x // CELL + 1
                cells[row, column] = max(cells[row, column], abs(ink[y, x]))
    nearby = np.zeros_like(cells)
    for row in range(len(cells) - 2):
        for column in range(cells.shape[1] - 2):
            for other in range(9):
                nearby[row, column] = max(nearby[row, column], cells[row + other // 3, column + other % 3])
    return nearby


@inline
def _is_rule(ink: Array, y: int, x: int) -> bool:
    """Whether a pixel is part of a straight, even line, which ringing never is."""
    height, width = ink.shape
    across = down = abs(ink[y, x]) >= FAINTEST_INK // 2
    for step in range(-6, 7):
        across = across and abs(ink[y, min(max(x + step, 0), width - 1)] - ink[y, x]) <= 2
        down = down and abs(ink[min(max(y + step, 0), height - 1), x] - ink[y, x]) <= 2
    return bool(across or down)


@inline
def _surroundings(ink: Array, tones: Array, y: int, x: int) -> tuple[int, int, int]:
    """In the 3×3 around a pixel: the strongest ink, and the darkest and lightest ground."""
    core, darkest, lightest = 0, 255, 0
    for row in range(max(y - 1, 0), min(y + 2, ink.shape[0])):
        for column in range(max(x - 1, 0), min(x + 2, ink.shape[1])):
            other, tone = ink[at(row), at(column)], wide(tones[at(row), at(column)])
            core = other if abs(other) > abs(core) else core
            darkest, lightest = min(darkest, tone), max(lightest, tone)
    return core, darkest, lightest


@kernel(
    f"({reads('uint8')}, uint8[:, ::1], boolean[:, ::1], int16[:, ::1],"
    " int64[::1], int64[:, ::1], int64[:, ::1], int64[::1], int64[::1])"
)
def _plan(
    gray: Array,
    tones: Array,
    is_picture: Array,
    ink: Array,
    ground_classes: Array,
    behind: Array,
    cores: Array,
    nearest: Array,
    levels: Array,
) -> tuple[Array, Array]:
    height, width = gray.shape
    plan, target = np.empty((height, width), np.int16), np.empty((height, width), np.uint8)
    for y in range(height):
        for x in range(width):
            tone, ground = tones[y, x], ground_classes[tones[y, x]]
            plan[y, x] = DIFFUSED if is_picture[y, x] else ground
            target[y, x] = gray[y, x] if is_picture[y, x] else tone if ground == PATTERNED else levels[ground]

    nearby = _strongest_nearby(ink)
    for y in range(height):
        for x in range(width):
            if not ink[y, x]:
                continue
            tone, value = wide(tones[y, x]), wide(gray[y, x])
            core, darkest, lightest = _surroundings(ink, tones, y, x)
            if darkest < value < lightest:  # the soft edge between two grounds
                plan[y, x] = nearest[value]
                continue
            strongest = nearby[y // CELL, x // CELL]
            if (abs(core) * RINGING < strongest or abs(core) < FAINTEST_INK) and not _is_rule(ink, y, x):
                if strongest < FAINTEST_INK < 2 * abs(core):  # a shadow or a tint
                    plan[y, x], target[y, x] = DIFFUSED, value
                continue
            if abs(ink[y, x]) * RINGING < abs(core):
                continue
            side = int(core > 0)
            ground = behind[side, tone]
            full = cores[side, min(max(tone + core, 0), 255)]
            # Text must not take the level of the dots around it.
            apart = 2 if ground_classes[tone] == PATTERNED and abs(core) >= MARK_CONTRAST else 1
            full = min(max(full, ground + apart), len(levels) - 1) if side else max(min(full, ground - apart), 0)
            share = min(max(ink[y, x] / core * (WEIGHT if abs(full - ground) < 3 else 1), 0), 1)
            plan[y, x] = nearest[int(levels[ground] + share * (levels[full] - levels[ground]) + 0.5)]
            if plan[y, x] != ground and ground_classes[tone] == PATTERNED:  # keep the pattern off the glyph
                for row in range(max(y - 1, 0), min(y + 2, height)):
                    for column in range(max(x - 1, 0), min(x + 2, width)):
                        if plan[row, column] == PATTERNED:
                            plan[row, column] = ground
    return plan, target
