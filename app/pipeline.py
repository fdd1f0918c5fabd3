"""The way a picture travels: bytes → decode → shape → steps → method → remap → encode → bytes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from math import prod
from time import perf_counter
from typing import Self, TypeVar

import numpy as np

from app.clustering.methods import METHODS, Task
from app.clustering.optimal import curve
from app.clustering.palette import MAX_LEVELS, Palette, Row
from app.codecs.read.formats import open_file
from app.codecs.read.gray import read_picture
from app.codecs.read.page import Page, Wanted
from app.codecs.write.formats import WRITERS, encode
from app.errors import InvalidOptionsError
from app.imaging.layout import Layout
from app.imaging.picture import check_size, rescale
from app.imaging.remap import ClassMap, remapper
from app.imaging.shape import shape
from app.imaging.steps import Steps, to_steps
from app.options import Options
from app.report import Analysis, Comparison, CurvePoint, MethodResult, Report, decibels

AnyReport = TypeVar("AnyReport", bound=Report)

CURVE_LEVELS = 32
# These choose one method or shape one picture, where a comparison has five methods and no picture.
NOT_FOR_COMPARISON = (
    *("method", "target_psnr", "levels", "thresholds"),
    *("device", "dither", "format", "bit_order", "invert", "max_bytes"),
)


@dataclass
class Job:
    """A picture whose header has been read, so that its cost is known before it is paid."""

    source: Page | None
    pages: int
    pixels: int
    layout: Layout
    options: Options
    seconds: dict[str, float] = field(default_factory=dict)  # spent on each stage

    @classmethod
    def open(cls, data: bytes, options: Options, max_pixels: int, mask: bytes | None = None) -> Self:
        file = open_file(data, max_pixels)
        source = file.page(options.page)
        layout = Layout.plan(source.size, options)
        check_size(layout.canvas, max_pixels, "The result asked for")
        return cls(source, file.pages, max(prod(source.size), prod(layout.canvas)), layout, options)

    @property
    def memory(self) -> int:
        """The most bytes that the work should take, beside the upload."""
        return 25 * self.pixels

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        start = perf_counter()
        yield
        self.seconds[name] = perf_counter() - start


@dataclass(frozen=True)
class Rendition:
    report: Report
    data: bytes
    media_type: str


def render(job: Job) -> Rendition:
    steps = _prepare(job)
    with job.stage("cluster"):
        trace = _cluster(steps, job.options)
    with job.stage("encode"):
        classes, data = encode(remapper(steps, trace[-1].palette, job.options.dither), job.options)
    return Rendition(_report(Report, job, steps, trace, classes), data, WRITERS[job.options.format].media_type)


def analyze(job: Job) -> Analysis:
    steps, options = _prepare(job), job.options
    with job.stage("cluster"):
        trace = _cluster(steps, options)
        psnrs = curve(steps.histogram, CURVE_LEVELS)
    remap = remapper(steps, trace[-1].palette, options.dither)
    classes = encode(remap, options)[0] if options.max_bytes else remap(1)
    bins = np.bincount(rescale(steps.values, *steps.picture.range), steps.histogram.counts, 256)
    points = [CurvePoint(n=n, psnr=decibels(psnr)) for n, psnr in enumerate(psnrs, 1)]
    return _report(Analysis, job, steps, trace, classes, histogram=bins.astype(int).tolist(), curve=points)


def compare(job: Job) -> Comparison:
    if unusable := [f"`{name}`" for name in NOT_FOR_COMPARISON if name in job.options.model_fields_set]:
        raise InvalidOptionsError(f"A comparison runs every method and makes no picture: drop {', '.join(unusable)}.")
    steps = _prepare(job)

    def run(method: str, task: Task) -> MethodResult:
        start = perf_counter()
        row = METHODS[method](task)[-1]
        return MethodResult.of(steps, row, method=method, milliseconds=round(1000 * (perf_counter() - start), 4))

    with job.stage("cluster"):
        task = _task(steps, job.options)
        paper = run("paper", task)
        task = replace(task, n=task.n or paper.n)
        return Comparison(results=[paper if method == "paper" else run(method, task) for method in METHODS])


def _prepare(job: Job) -> Steps:
    options, layout = job.options, job.layout
    with job.stage("decode"):
        assert job.source
        scale = float(layout.scale) if options.nodata is None else 1  # it is matched before sizing
        picture = read_picture(job.source, Wanted(scale, options.background))
        job.source = None  # it holds the decoder's own copy of the pixels
    with job.stage("shape"):
        picture = shape(picture, layout, options)
        return to_steps(picture, options.levels or (), options.thresholds[1:-1] if options.thresholds else ())


def _task(steps: Steps, options: Options) -> Task:
    keeps_a_class_for_missing = options.nodata is not None or steps.picture.missing is not None
    most = MAX_LEVELS - keeps_a_class_for_missing
    return Task(steps.histogram, steps.coarse_histogram, options.n, options.target_psnr, options.min_gain, most)


def _cluster(steps: Steps, options: Options) -> list[Row]:
    task = _task(steps, options)
    if not (options.levels or options.thresholds):
        return METHODS[options.method](task)
    palette = (Palette.nearest if options.levels else Palette.of_classes)(task.histogram, steps.pinned)
    if palette.n > task.max_levels:
        raise InvalidOptionsError(
            f"With NaN or `nodata`, give `levels` or `thresholds` for at most {task.max_levels} classes."
        )
    return [Row.measure("fixed", task.histogram, palette)]


def _report(
    kind: type[AnyReport], job: Job, steps: Steps, trace: list[Row], classes: ClassMap, **more: object
) -> AnyReport:
    method = "fixed" if trace[-1].stage == "fixed" else job.options.method
    return kind.describe(steps, trace, classes, method=method, pages=job.pages, **more)
