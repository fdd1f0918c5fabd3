"""PNG's compression, which is most of a request: the filter and the deflate are chosen on a sample.

Photos are smallest, and quickest, with the Up filter and run-length matches alone. Text and patterns
need real matches, which are slow only on the photos that do not need them.
"""

from collections.abc import Callable

import imagecodecs
import numpy as np
from zlib_ng import zlib_ng

from app.jit import Array, kernel

UP = 2
SAMPLE_RUNS = 6
RUN_ROWS = 6
WORTH_MATCHING = 0.93  # of the size with run lengths alone


def compress(rows: Array) -> list[bytes]:
    """The zlib stream of `rows`, whose first column is left for the filter type. They are overwritten."""
    up, deflate = _choose(rows)
    if up:
        _filter_up(rows)
    return deflate(rows)


def _runs(rows: Array) -> list[bytes]:
    stream = zlib_ng.compressobj(1, strategy=zlib_ng.Z_RLE)
    return [stream.compress(rows.data), stream.flush()]


def _matches(rows: Array) -> list[bytes]:
    return [bytes(imagecodecs.deflate_encode(rows, 6))]  # type: ignore[arg-type]  # it takes any buffer


def _choose(rows: Array) -> tuple[bool, Callable[[Array], list[bytes]]]:
    if len(rows) <= SAMPLE_RUNS * RUN_ROWS:
        plain, filtered = rows, rows.copy()
        _filter_up(filtered)
    else:
        starts = 1 + (2 * np.arange(SAMPLE_RUNS) + 1) * (len(rows) - RUN_ROWS) // (2 * SAMPLE_RUNS)
        picks = (starts[:, None] + np.arange(RUN_ROWS)).ravel()
        plain = rows[picks]
        filtered = plain - rows[picks - 1]

    def size(up: bool, deflate: Callable[[Array], list[bytes]]) -> float:
        return sum(map(len, deflate(filtered if up else plain))) / (WORTH_MATCHING if deflate is _matches else 1)

    sizes = {choice: size(*choice) for choice in ((True, _runs), (False, _matches))}
    if sizes[True, _runs] > sizes[False, _matches] * WORTH_MATCHING:  # no photo: try the other two
        sizes |= {choice: size(*choice) for choice in ((False, _runs), (True, _matches))}
    return min(sizes, key=sizes.__getitem__)


@kernel("(uint8[:, ::1],)")
def _filter_up(rows: Array) -> None:
    for y in range(len(rows) - 1, 0, -1):
        row, above = rows[y], rows[y - 1]
        for x in range(len(row)):
            row[x] -= above[x]
        row[0] = UP
