"""Connected regions and distances, for finding the parts of a page."""

import numpy as np

from app.jit import Array, at, inline, kernel, reads, wide

NO_GROUND = -1
FAR = 255

SEED_SIDE = 12  # of a flat square that starts a ground; thicker than the strokes of a heading
LEAST_AREA, LEAST_MAIN_AREA = 200, 50
SURE_SHARE = 0.05  # of the picture; so much of the main tone needs no other proof
FLAT_SHARE = 0.8
MOST_BOXES = 4096
GOOD_SHARE = 0.3


@kernel(f"({reads('uint8')}, int64, int64, int64, int64, boolean[:, ::1], uint16[:, ::1])")
def _flood(values: Array, y: int, x: int, low: int, high: int, seen: Array, runs: Array) -> Array:
    """The unseen pixels from `low` to `high` that connect to (x, y), as runs of row, start and stop."""
    height, width = values.shape
    found, done = 0, -1
    first_row, last_row, start, stop = y, y, x, x + 1
    while True:
        for y in range(first_row, last_row + 1, 2):
            x = start if 0 <= y < height else stop
            while x < stop:
                if not seen[at(y), at(x)] and low <= values[at(y), at(x)] <= high:
                    left = x
                    while left and not seen[at(y), at(left - 1)] and low <= values[at(y), at(left - 1)] <= high:
                        left -= 1
                    while x < width and low <= values[at(y), at(x)] <= high and not seen[at(y), at(x)]:
                        x += 1
                    seen[y, left:x] = True
                    runs[found, 0], runs[found, 1], runs[found, 2] = y, left, x
                    found += 1
                x += 1
        done += 1
        if done == found:
            return runs[:found]
        y, start, stop = wide(runs[done, 0]), wide(runs[done, 1]), wide(runs[done, 2])
        first_row, last_row = y - 1, y + 1


@inline
def _flood_buffers(height: int, width: int) -> tuple[Array, Array]:
    return np.zeros((height, width), np.bool_), np.empty((height * (width // 2 + 1), 3), np.uint16)


@inline
def _flat_tone(gray: Array, top: int, left: int, side: int, spread: int) -> int:
    """The mean of a square whose grays lie within `spread`, or NO_GROUND."""
    if top + side > gray.shape[0] or left + side > gray.shape[1]:
        return NO_GROUND
    low, high, total = 255, 0, 0
    for y in range(top, top + side):
        for x in range(left, left + side):
            value = wide(gray[at(y), at(x)])
            low, high, total = min(low, value), max(high, value), total + value
        if high - low > spread:
            return NO_GROUND
    return (2 * total + side * side) // (2 * side * side)


@inline
def _has_crisp_edges(gray: Array, runs: Array, tone: int, tolerance: int) -> bool:
    """Whether a region mostly ends in a step, as a card does, rather than fading, as a sky does."""
    soft = crisp = 0
    for run in range(len(runs)):
        y = wide(runs[run, 0])
        for x in range(runs[run, 1], runs[run, 2], 3):
            for row, column in ((y - 3, x), (y + 3, x), (y, x - 3), (y, x + 3)):
                if 0 <= row < gray.shape[0] and 0 <= column < gray.shape[1]:
                    beyond = abs(gray[at(row), at(column)] - tone) - tolerance
                    soft, crisp = soft + (0 < beyond <= 5), crisp + (beyond > 5)
    return 4 * soft <= crisp


@inline
def _ground_tone(gray: Array, runs: Array, seed_tone: int, is_main: bool, noise: int, tolerance: int) -> int:
    """The tone of a flooded region, or NO_GROUND if it is only a smooth part of a picture."""
    area = 0
    for run in range(len(runs)):
        area += wide(runs[run, 2]) - runs[run, 1]
    if is_main and area >= SURE_SHARE * gray.size:
        return seed_tone
    if area < (LEAST_MAIN_AREA if is_main else LEAST_AREA * (1 + noise)):
        return NO_GROUND
    counts = np.zeros(256, np.int64)
    for run in range(len(runs)):
        for x in range(runs[run, 1], runs[run, 2]):
            counts[gray[runs[run, 0], at(x)]] += 1
    tone = seed_tone if is_main or noise else int(counts.argmax())
    on_tone = counts[max(tone - noise, 0) : tone + noise + 1].sum() / area
    is_ground = (on_tone >= FLAT_SHARE and noise <= 1) or _has_crisp_edges(gray, runs, tone, tolerance)
    return tone if is_ground and on_tone >= 0.5 else NO_GROUND


@kernel(f"({reads('uint8')}, int64, int64, int64)")
def find_grounds(gray: Array, main_tone: int, noise: int, tolerance: int) -> Array:
    """The tone of the flat region that each pixel belongs to, or NO_GROUND."""
    height, width = gray.shape
    grounds = np.full((height, width), NO_GROUND, np.int16)
    seen, buffer = _flood_buffers(height, width)
    for y in range(0, height, 4):
        for x in range(0, width, 4):
            # The main tone needs a smaller square, so that it also starts between lines of text.
            tone = NO_GROUND if seen[y, x] else _flat_tone(gray, y, x, 4, 3 * noise + 1)
            if tone == NO_GROUND:
                continue
            is_main = abs(tone - main_tone) <= max(4, noise // 2)
            tone = main_tone if is_main else _flat_tone(gray, y, x, SEED_SIDE, 3 * noise + 1)
            if tone == NO_GROUND:
                continue
            runs = _flood(gray, y, x, tone - tolerance, tone + tolerance, seen, buffer)
            tone = _ground_tone(gray, runs, tone, is_main, noise, tolerance)
            for run in range(len(runs)):
                grounds[runs[run, 0], runs[run, 1] : runs[run, 2]] = tone
    return grounds


@kernel("(uint8[:, ::1],)")
def find_boxes(mask: Array) -> Array:
    """The left, top, right and bottom of a mask's first connected regions."""
    seen, buffer = _flood_buffers(mask.shape[0], mask.shape[1])
    boxes, found = np.empty((MOST_BOXES, 4), np.int64), 0
    for y in range(mask.shape[0]):
        for x in range(mask.shape[1]):
            if mask[y, x] and not seen[y, x]:
                runs = _flood(mask, y, x, 1, 1, seen, buffer)
                left, right, bottom = x, x, y
                for run in range(len(runs)):
                    left, right = min(left, runs[run, 1]), max(right, runs[run, 2] - 1)
                    bottom = max(bottom, runs[run, 0])
                boxes[found] = left, y, right, bottom
                found += 1
                if found == MOST_BOXES:
                    return boxes
    return boxes[:found]


@kernel("(boolean[:, ::1], uint8[:, ::1])")
def complete(parts: Array, mask: Array) -> Array:
    """`parts`, with all of each region of the mask that they cover a good share of."""
    whole = parts.copy()
    seen, buffer = _flood_buffers(mask.shape[0], mask.shape[1])
    for y in range(0, mask.shape[0], 4):
        for x in range(0, mask.shape[1], 4):
            if parts[y, x] and not seen[y, x]:
                runs, area, covered = _flood(mask, y, x, 1, 1, seen, buffer), 0, 0
                for run in range(len(runs)):
                    for part in parts[runs[run, 0], runs[run, 1] : runs[run, 2]]:
                        area, covered = area + 1, covered + part
                for run in range(len(runs) if covered >= GOOD_SHARE * area else 0):
                    whole[runs[run, 0], runs[run, 1] : runs[run, 2]] = True
    return whole


@kernel("(int16[:, ::1],)")
def nearest_grounds(grounds: Array) -> Array:
    """The tone of the ground that is nearest to each pixel, by city-block distance."""
    height, width = grounds.shape
    keys = np.empty((height, width), np.uint16)  # the distance above the tone, so that the least wins
    for y in range(height):
        for x in range(width):
            keys[y, x] = FAR << 8 if grounds[y, x] == NO_GROUND else grounds[y, x]
    for sweep in range(2):
        for step in range(height):
            y = height - 1 - step if sweep else step
            row, before = keys[y], keys[(y + 1 if sweep else y - 1) if step else y]
            for x in range(width):
                row[x] = min(row[x], before[x] + 256)
            carried = FAR << 8
            for place in range(width):
                x = width - 1 - place if sweep else place
                carried = min(carried + 256, row[at(x)])
                row[at(x)] = carried
    return keys.astype(np.uint8)


def grow(mask: Array, radius: int) -> Array:
    """Where a square of this radius touches the mask."""
    grown = mask.copy()
    for view in (grown, grown.T):
        reached = 0
        while reached < radius:
            step = min(reached + 1, radius - reached)
            view[step:] |= view[:-step]
            view[:-step] |= view[step:]
            reached += step
    return grown
