"""The `auto` dither: paper clean, cards in a regular pattern, ink crisp, pictures diffused."""

from collections.abc import Callable
from functools import partial

import numpy as np

from app.imaging.dither.diffusion import floyd_steinberg
from app.imaging.dither.ordered import ordered
from app.imaging.dither.tables import GRAYS, nearest_classes
from app.imaging.page.find import DARK_PAPER, LIGHT_PAPER, Page, find_page
from app.imaging.page.ink import DIFFUSED, PATTERNED, plan_page
from app.jit import Array

NEAR_A_LEVEL = 10  # grays; a ground this close to a level looks better flat than patterned


def auto(gray: Array, levels: Array, chroma: Callable[[], list[Array]] | None = None) -> Callable[[float], Array]:
    page = find_page(gray)
    if page is None:
        return partial(floyd_steinberg, gray, levels)
    plan, target = plan_page(page, levels, _ground_classes(page, levels))

    def render(strength: float) -> Array:
        classes = plan.astype(np.uint8)
        for treatment, dither in ((DIFFUSED, floyd_steinberg), (PATTERNED, ordered)):
            if (where := plan == treatment).any():
                np.copyto(classes, dither(target, levels, strength), where=where)
        return classes

    return render


def _ground_classes(page: Page, levels: Array) -> Array:
    """For a ground of each tone: its class, or PATTERNED."""
    nearest = nearest_classes(levels).astype(np.int16)
    flat = np.abs(levels[nearest] - GRAYS) <= NEAR_A_LEVEL
    is_paper = np.abs(GRAYS - page.paper) <= page.tolerance
    if page.paper >= LIGHT_PAPER:
        paper_class, is_paper = len(levels) - 1, is_paper | (page.paper < GRAYS)
        flat[:DARK_PAPER] = True  # headings and bars
    else:
        paper_class = 0 if page.paper <= DARK_PAPER else nearest[page.paper]
    # A pale card must not vanish into the paper.
    return np.where(is_paper, paper_class, np.where(flat & (nearest != paper_class), nearest, PATTERNED))
