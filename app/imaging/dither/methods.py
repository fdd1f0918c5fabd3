"""The dithers. Each takes a picture and its levels, and gives the classes at any strength."""

from collections.abc import Callable
from functools import partial

from app.imaging.dither.auto import auto
from app.imaging.dither.diffusion import atkinson, floyd_steinberg
from app.imaging.dither.ordered import ordered
from app.jit import Array

DITHERS: dict[str, Callable[[Array, Array], Callable[[float], Array]]] = {
    "auto": auto,
    "diffusion": partial(partial, floyd_steinberg),
    "atkinson": partial(partial, atkinson),
    "ordered": partial(partial, ordered),
}
