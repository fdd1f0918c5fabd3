"""Connected regions and distances, for finding the parts of a page."""

import numpy as np

from app.jit import Array, at, inline, kernel, reads, wide

NO_GROUND = -1
FAR = 255

SEED_SIDE = 12  # of a flat square that starts a ground; thicker than the strokes of a heading
LEAST_AREA = 200
FLAT_SHARE = 0.8


@inline
def _flood(values: Array, start: int, low: int, high: int, seen: Array, queue: Array) -> int:
    """Put in `queue` the unseen pixels from `low` to `high` that connect to `start`; return how many."""
    width, flat = values.shape[1], values.reshape(-1)
    queue[0], seen[start], done, size = start, True, 0, 1
    while done < size:
        pixel = queue[at(done)]
        done += 1
        x = np.uint32(pixel) % np.uint32(width)
        left, right = pixel - (x > 0), pixel + (x < width - 1)
        for other in (left, right, pixel - width, pixel + width):
            if at(other) < at(len(flat)) and not seen[at(other)] and low <= flat[at(other)] <= high:
                queue[at(size)], seen[at(other)] = other, True
                size += 1
    return size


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


@kernel(f"({reads('uint8')}, int64, int64, int64)")
def find_grounds(gray: Array, main_tone: int, noise: int, tolerance: int) -> Array:
    """The tone of the flat region that each pixel belongs to, or NO_GROUND.

    A band of a smooth gradient also floods, but its grays spread evenly instead of sitting on one tone.
    """
    height, width = gray.shape
    grounds = np.full(height * width, NO_GROUND, np.int16)
    seen, queue = np.zeros(height * width, np.bool_), np.empty(height * width, np.int32)
    flat, counts = gray.reshape(-1), np.zeros(256, np.int64)
    for y in range(0, height, 4):
        for x in range(0, width, 4):
            if seen[y * width + x]:
                continue
            is_main = abs(gray[y, x] - main_tone) <= tolerance
            tone = _flat_tone(gray, y, x, 4 if is_main else SEED_SIDE, 3 * noise + 1)
            if tone == NO_GROUND:
                continue
            tone = main_tone if is_main else tone
            area = _flood(gray, y * width + x, tone - tolerance, tone + tolerance, seen, queue)
            if not is_main:
                counts[:] = 0
                for pixel in queue[:area]:
                    counts[flat[pixel]] += 1
                tone = tone if noise else int(counts.argmax())
                on_tone = counts[max(tone - noise, 0) : tone + noise + 1].sum()
                if area < LEAST_AREA * (1 + noise) or on_tone < FLAT_SHARE * area:
                    continue
            for pixel in queue[:area]:
                grounds[at(pixel)] = tone
    return grounds.reshape(height, width)


@kernel("(uint8[:, ::1],)")
def find_boxes(mask: Array) -> Array:
    """The left, top, right and bottom of each connected region of a mask, up to 4,096 regions."""
    height, width = mask.shape
    seen, queue = np.zeros(height * width, np.bool_), np.empty(height * width, np.int32)
    flat, boxes, found = mask.reshape(-1), np.empty((4096, 4), np.int64), 0
    for start in range(len(flat)):
        if flat[start] and not seen[start] and found < len(boxes):
            left, right, last = width, 0, start
            for pixel in queue[: _flood(mask, start, 1, 1, seen, queue)]:
                left, right, last = min(left, pixel % width), max(right, pixel % width), max(last, pixel)
            boxes[found] = left, start // width, right, last // width
            found += 1
    return boxes[:found]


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
