"""The methods. Each returns its trace, whose last row is the result."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf

from app.clustering.criteria import kapur, li, otsu
from app.clustering.histogram import Histogram
from app.clustering.kmeans import coarse_lloyd, lloyd
from app.clustering.optimal import optimal
from app.clustering.palette import MAX_LEVELS, Palette, Row
from app.clustering.paper import refine, split
from app.clustering.stages import Stage

# On pages the paper's rule can stop at three levels, which turns black text pale.
FEWEST_AUTOMATIC_LEVELS = 8


@dataclass(frozen=True)
class Task:
    """What a method is asked: the histogram, and when to stop adding levels."""

    histogram: Histogram
    coarse: Callable[[], Histogram]  # of the picture's 2×2 means; only `dong` pays for it
    n: int | None
    target_psnr: float | None
    min_gain: float
    max_levels: int = MAX_LEVELS


def _arora(task: Task) -> list[Row]:
    return split(task.histogram, task.n, task.min_gain, task.max_levels)


def _paper(task: Task) -> list[Row]:
    trace = _arora(task)
    return trace + refine(task.histogram, trace[-1].palette)


def _kmeans(task: Task) -> list[Row]:
    trace = _arora(task)
    return trace + lloyd(task.histogram, trace[-1].palette)


def _dong(task: Task) -> list[Row]:
    trace = _arora(task)
    trace += coarse_lloyd(task.histogram, task.coarse(), trace[-1].palette)
    return trace + lloyd(task.histogram, trace[-1].palette)


def _optimal(task: Task) -> list[Row]:
    target_psnr = inf if task.target_psnr is None else task.target_psnr
    return _searched("optimal", lambda histogram, n: optimal(histogram, n, target_psnr), task)


def _searched(stage: Stage, search: Callable[[Histogram, int], Palette], task: Task) -> list[Row]:
    """One row from an exact search. If nothing says how many levels, the paper's method runs first to tell."""
    if task.n or task.target_psnr is not None:
        trace, n = [], task.n or MAX_LEVELS
    else:
        trace = _paper(task)
        n = max(trace[-1].palette.n, FEWEST_AUTOMATIC_LEVELS)
    return [*trace, Row.measure(stage, task.histogram, search(task.histogram, min(n, task.max_levels)))]


METHODS: dict[str, Callable[[Task], list[Row]]] = {
    "optimal": _optimal,
    "paper": _paper,
    "arora": _arora,
    "kmeans": _kmeans,
    "dong": _dong,
    "otsu": partial(_searched, "otsu", otsu),
    "kapur": partial(_searched, "kapur", kapur),
    "li": partial(_searched, "li", li),
}
