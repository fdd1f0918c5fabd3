"""Where the picture goes: the geometry that `width`, `height`, `fit` and `rotate` ask for."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from app.imaging.picture import Size
from app.options import Options


@dataclass(frozen=True)
class Layout:
    degrees: int
    scale: Fraction
    kept: tuple[float, float]  # the share of the turned picture's width and height, about its centre
    content: Size
    canvas: Size

    @classmethod
    def plan(cls, size: Size, options: Options) -> Self:
        box = options.width, options.height
        if options.rotate == "auto":
            degrees = 90 if all(box) and min(_scales(size[::-1], box)) > min(_scales(size, box)) else 0
        else:
            degrees = int(options.rotate)
        width, height = size[::-1] if degrees % 180 else size
        scales = _scales((width, height), box)
        scale = {"inside": min([*scales, Fraction(1)]), "pad": min(scales), "cover": max(scales)}[options.fit]
        scaled = max(round(width * scale), 1), max(round(height * scale), 1)
        if options.fit == "inside":
            return cls(degrees, scale, (1, 1), scaled, scaled)
        assert options.width and options.height
        canvas = options.width, options.height
        if options.fit == "pad":
            return cls(degrees, scale, (1, 1), scaled, canvas)
        return cls(degrees, scale, (float(scales[0] / scale), float(scales[1] / scale)), canvas, canvas)


def _scales(size: Size, box: tuple[int | None, int | None]) -> list[Fraction]:
    return [Fraction(side, own) for side, own in zip(box, size, strict=True) if side] or [Fraction(1)]
