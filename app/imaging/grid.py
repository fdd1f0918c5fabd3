"""Where a picture's pixels lie in the world, kept true through sizing, cropping and turning."""

from dataclasses import dataclass, replace
from math import hypot
from typing import Literal, Self

# a, b, c, d, e, f in x = a·column + b·row + c and y = d·column + e·row + f, from the picture's top left corner.
Affine = tuple[float, float, float, float, float, float]

# A TIFF tag as its number, type, count and value.
Tag = tuple[int, int, int, object]

METRES_AN_INCH = 0.0254


@dataclass(frozen=True)
class Grid:
    """A map's place on the earth, a specimen's pixel spacing, or a printed page's resolution."""

    kind: Literal["map", "specimen", "print"]
    transform: Affine
    unit: str | None  # of lengths, such as "m", "mm", "µm" or "inch"; None where areas would be wrong, as in degrees
    unit_size: float = 1  # one step of x or y in `unit`, for a map in feet
    slice_spacing: float | None = None  # in `unit`, if the file's pages are evenly spaced slices
    crs: tuple[Tag, ...] = ()  # a map's GeoTIFF keys, which must say that a pixel is an area
    # Column, row, 0, x, y and z of each point that pins a map with no transform of its own, as a radar scene is.
    # `transform` then leads to these columns and rows.
    control_points: tuple[float, ...] = ()

    @property
    def spacing(self) -> tuple[float, float]:
        """A pixel's width and height."""
        a, b, _, d, e, _ = self.transform
        return hypot(a, d), hypot(b, e)

    @property
    def pixel_area(self) -> float:
        """In `unit` squared."""
        a, b, _, d, e, _ = self.transform
        return abs(a * e - b * d) * self.unit_size**2

    @property
    def pixels_a_metre(self) -> tuple[int, int] | None:
        """A printed page's resolution, as PNG and BMP record it."""
        across, down = (round(1 / (side * METRES_AN_INCH)) for side in self.spacing)
        return (across, down) if self.kind == "print" and 0 < min(across, down) <= max(across, down) < 2**31 else None

    def moved(self, old_from_new: Affine) -> Self:
        """The grid of a new picture, given the old column and row as a function of the new ones."""
        a, b, c, d, e, f = self.transform
        p, q, r, s, t, u = old_from_new
        across = a * p + b * s, a * q + b * t, a * r + b * u + c
        down = d * p + e * s, d * q + e * t, d * r + e * u + f
        return replace(self, transform=(*across, *down))
