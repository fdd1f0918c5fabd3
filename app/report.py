"""The reports, in the file's own values. The HTTP answers and `--json` are these models."""

from math import inf, sqrt
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from app.clustering.palette import Row, Stage
from app.imaging.remap import ClassMap
from app.imaging.steps import Steps
from app.options.model import Method

Number = int | float


def decibels(psnr: float) -> float | None:
    return None if psnr == inf else round(psnr, 4)


class Levels(BaseModel):
    n: int
    thresholds: list[Number] = Field(description="A pixel in [thresholds[i], thresholds[i + 1]) is in class i.")
    levels: list[Number]
    psnr: float | None = Field(description="In dB; null when nothing was lost.")

    @classmethod
    def of(cls, steps: Steps, row: Row, **more: Any) -> Self:
        facts: dict[str, Any] = {
            "n": row.palette.n,
            "thresholds": steps.thresholds(row.palette.thresholds),
            "levels": steps.levels(row.palette.levels),
            "psnr": decibels(row.psnr),
        }
        return cls(**facts | more)


class Iteration(Levels):
    stage: Stage


class Report(Levels):
    method: Method | Literal["fixed"]
    width: int
    height: int
    bit_depth: int
    pages: int
    range: list[Number] | None = Field(
        None, exclude_if=lambda value: value is None, description="Deep images only: what shows as black and white."
    )
    counts: list[int] = Field(description="The pixels in each class.")
    rmse: float
    trace: list[Iteration]

    @classmethod
    def describe(cls, steps: Steps, trace: list[Row], classes: ClassMap, **more: Any) -> Self:
        picture, histogram = steps.picture, steps.histogram
        rmse = sqrt(classes.squared_error / histogram.total) * steps.width
        return cls.of(
            steps,
            trace[-1],
            psnr=decibels(histogram.psnr(classes.squared_error)),
            rmse=round(rmse, 4) if steps.width >= 1 else float(f"{rmse:.8g}"),  # reflectances are tiny
            width=picture.size[0],
            height=picture.size[1],
            bit_depth=picture.bit_depth,
            range=list(picture.range) if picture.is_deep else None,
            counts=classes.counts,
            trace=[Iteration.of(steps, row, stage=row.stage) for row in trace],
            **more,
        )


class CurvePoint(BaseModel):
    n: int
    psnr: float | None


class Analysis(Report):
    histogram: list[int] = Field(description="256 bins; over `range` for a deep image.")
    curve: list[CurvePoint] = Field(description="The optimal PSNR for each number of levels.")


class MethodResult(Levels):
    method: Method
    milliseconds: float


class Comparison(BaseModel):
    results: list[MethodResult]
