"""Undoing PNG's filters, which store each byte as its difference from a prediction.

Most predictions need the finished byte to the left, so a row is one long chain of waits. The loops here keep several
chains going at once: a pixel's channels or, for gray, two rows.
"""

import numpy as np

from app.jit import Array, at, inline, kernel, wide

NONE, SUB, UP, AVERAGE, PAETH = range(5)


@inline
def _paeth(stored: int, left: int, above: int, corner: int) -> int:
    """Predicts by whichever of the three neighbours is nearest to left + above − corner."""
    low, high, tipping = min(left, above), max(left, above), 3 * corner - left - above
    # These are two choices, made with masks: a branch would be guessed wrong for every other byte.
    prediction = corner ^ (corner ^ low) & (high - tipping - 1) >> 63
    prediction ^= (prediction ^ high) & (tipping - low - 1) >> 63
    return (stored + prediction) & 255


@inline
def _paeth_byte(row: Array, above: Array, x: int, before: tuple[int, int]) -> tuple[int, int]:
    """Takes and returns the byte's value and the one above it, which are the next one's left and corner."""
    over = wide(above[at(x)])
    row[at(x)] = value = _paeth(wide(row[at(x)]), before[0], over, before[1])
    return value, over


@inline
def _paeth_row(row: Array, above: Array, step: int, chains: int) -> None:
    for start in range(0, step, chains):
        first = second = third = fourth = (0, 0)
        for x in range(start, len(row), step):
            first = _paeth_byte(row, above, x, first)
            if chains > 1:
                second = _paeth_byte(row, above, x + 1, second)
            if chains > 2:
                third = _paeth_byte(row, above, x + 2, third)
            if chains > 3:
                fourth = _paeth_byte(row, above, x + 3, fourth)


@inline
def _two_gray_paeth_rows(row: Array, below: Array, above: Array) -> None:
    upper, lower = (0, 0), 0
    for x in range(len(row)):
        corner = upper[0]
        upper = _paeth_byte(row, above, x, upper)
        below[x] = lower = _paeth(wide(below[x]), lower, upper[0], corner)


@inline
def _undo(kind: int, row: Array, above: Array, step: int) -> None:
    rest, above_rest = row[step:], above[step:]
    if kind == SUB:
        for x in range(len(rest)):
            rest[x] += row[x]
    elif kind == UP:
        for x in range(len(row)):
            row[x] += above[x]
    elif kind == AVERAGE:
        for x in range(step):
            row[x] += above[x] >> 1
        for x in range(len(rest)):
            rest[x] += (row[x] + above_rest[x]) >> 1
    # With a constant number of chains, the compiler keeps them in registers.
    elif kind == PAETH and step % 4 == 0:
        _paeth_row(row, above, step, 4)
    elif kind == PAETH and step % 3 == 0:
        _paeth_row(row, above, step, 3)
    elif kind == PAETH and step == 2:
        _paeth_row(row, above, 2, 2)
    elif kind == PAETH:
        _paeth_row(row, above, 1, 1)


@kernel("(uint8[:, ::1], int64)")
def unfilter(stored: Array, step: int) -> Array:
    """The rows' bytes, in the memory of `stored`, whose rows each start with their filter. A pixel has `step` bytes."""
    height, length = stored.shape[0], stored.shape[1] - 1
    rows = stored.reshape(-1)[: height * length].reshape(height, length)
    above = np.zeros(length, np.uint8)
    for y in range(height):
        row = stored[y, 1:]
        if step == 1 and y + 1 < height and stored[y, 0] == stored[y + 1, 0] == PAETH:
            _two_gray_paeth_rows(row, stored[y + 1, 1:], above)
            stored[y + 1, 0] = NONE
        else:
            _undo(stored[y, 0], row, above, step)
        # By way of `above`, as the row's old and new places overlap.
        for x in range(length):
            above[x] = row[x]
        finished = rows[y]
        for x in range(length):
            finished[x] = above[x]
    return rows
