"""Drawing a page's background: the chosen fills, cleared round text, and outlined where two look alike."""

import numpy as np

from app.imaging.page.cells import SIDE
from app.imaging.page.fills import choose_fills
from app.imaging.page.find import Page
from app.imaging.page.strokes import FAINTEST, draw_ink
from app.jit import Array, at, inline, kernel, wide

CLEARING = 3  # pixels round a letter that are kept free of pattern
SAME_FILL = 16  # grays


def paint(page: Page, gray: Array, levels: Array) -> Array:
    """The grays to give an ordered dither. Where they are levels, it leaves them as they are."""
    fills, behind_text = (table.ravel() for table in choose_fills(page, levels))
    clearings = page.text.boxes + np.array([-1, -1, 1, 1]) * CLEARING * (page.cells.side // SIDE)
    canvas = _fill(page.sources, fills, levels.astype(np.uint8)[behind_text], clearings)

    # An outline takes the next level towards the middle of the range.
    lines = levels[np.arange(len(levels)) + np.where(np.arange(len(levels)) < len(levels) / 2, 1, -1)].astype(np.uint8)
    palette = page.cells.colours.reshape(len(page.cells.colours), -1)
    alike = int(np.diff(levels).max()) // 8
    numbers = page.regions.numbers.ravel()
    _outline(canvas, page.sources, page.ink, numbers, palette, fills, lines[behind_text], page.cells.tolerance, alike)

    draw_ink(canvas, page, gray, behind_text, levels)
    return canvas


@kernel("(int32[:, ::1], uint8[::1], uint8[::1], int64[:, ::1])")
def _fill(sources: Array, fills: Array, cleared: Array, clearings: Array) -> Array:
    height, width = sources.shape
    canvas = np.empty((height, width), np.uint8)
    for y in range(height):
        for x in range(width):
            canvas[y, x] = fills[at(sources[y, x])]
    for box in range(len(clearings)):
        left, top, right, bottom = clearings[box]
        own = fills[sources[(top + bottom) // 2, (left + right) // 2]]
        for y in range(max(top, 0), min(bottom, height)):
            for x in range(max(left, 0), min(right, width)):
                source = at(sources[at(y), at(x)])
                if abs(wide(fills[source]) - own) < SAME_FILL:
                    canvas[at(y), at(x)] = cleared[source]
    return canvas


@inline
def _has_border(ink: Array, y: int, x: int) -> bool:
    strongest = 0
    for row in range(y - 1, y + 2):
        for column in range(x - 1, x + 2):
            strongest = max(strongest, abs(ink[row, column]))
    return strongest >= FAINTEST


@kernel("(uint8[:, ::1], int32[:, ::1], int8[:, ::1], int32[::1], int16[:, ::1], uint8[::1], uint8[::1], int64, int64)")
def _outline(
    canvas: Array, sources: Array, ink: Array, regions: Array, palette: Array, fills: Array, lines: Array,
    tolerance: int, alike: int,
) -> None:  # fmt: skip
    """Draw a line between two regions that differ in colour but not in fill, unless they have a border already."""
    for y in range(1, canvas.shape[0] - 1):
        for x in range(1, canvas.shape[1] - 1):
            here = at(sources[y, x])
            for there in (at(sources[y, x - 1]), at(sources[y - 1, x])):
                if regions[here] != regions[there] and abs(wide(fills[here]) - fills[there]) <= alike:
                    step = 0
                    for plane in range(len(palette)):
                        step = max(step, abs(palette[plane, here] - palette[plane, there]))
                    if step > tolerance and not _has_border(ink, y, x):
                        canvas[y, x] = lines[here]
