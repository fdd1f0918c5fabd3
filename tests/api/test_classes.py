"""What may and may not change the classes: padding, formats, outliers, `cuts`, `grays`, `valid` and `window`."""

import ckwrap
import numpy as np
import pytest

from tests.pictures import clouds, photo
from tests.support import METHODS, answer, grays, post, problem, quantize, render, tiff

FIELD = clouds(96, 64, np.random.default_rng(5)).astype(float)
CT = (FIELD * 400).astype(np.int16)
DIM = np.asarray(photo(96, 64).convert("L")) // 3 + 40
CLASS_FACTS = ("thresholds", "levels", "counts", "psnr")


def class_facts(client, picture, **options):
    report = answer(client, "quantize", picture, **options).json()
    return [report[name] for name in CLASS_FACTS]


@pytest.mark.parametrize("picture", [DIM, tiff(CT)], ids=["8-bit", "deep"])
@pytest.mark.parametrize(("background", "level"), [(255, -1), (0, 0)])
def test_padding_takes_no_part_and_shows_as_the_nearest_level(client, picture, background, level):
    padded = {"width": 96, "height": 200, "fit": "pad", "background": background}
    assert class_facts(client, picture, n=2, **padded) == class_facts(client, picture, n=2)
    plain = grays(client, picture, n=2)
    expected = np.pad(plain, ((68, 68), (0, 0)), constant_values=np.unique(plain)[level])
    assert np.array_equal(grays(client, picture, n=2, **padded), expected)


@pytest.mark.parametrize("format", ["png8", "labels", "tiff", "bmp", "raw", "lvgl"])
@pytest.mark.parametrize("options", [{"n": 4}, {"thresholds": [-1000, 100, 200, 2000]}, {"cuts": [100, 200]}])
def test_a_format_never_changes_the_classes(client, format, options):
    assert class_facts(client, tiff(CT), format=format, **options) == class_facts(client, tiff(CT), **options)


@pytest.mark.parametrize(("source", "cuts"), [(CT, [-200, 200]), (DIM, [70.5]), (FIELD, [-0.25, 0.1, 99])])
def test_cuts_are_the_inner_thresholds(client, source, cuts):
    report, labels = quantize(client, tiff(source), cuts=cuts, format="labels")
    assert np.array_equal(labels, np.digitize(source, cuts))
    assert class_facts(client, tiff(source), thresholds=report["thresholds"]) == [report[name] for name in CLASS_FACTS]


@pytest.mark.parametrize(("source", "thresholds"), [(CT, [-200, 200]), (DIM, [60, 80, 100]), (DIM, [0, 80])])
def test_thresholds_that_no_report_could_give_are_refused(client, source, thresholds):
    assert "`cuts`" in problem(post(client, "render", tiff(source), thresholds=thresholds), 422, "invalid_options")


@pytest.mark.parametrize("picture", [DIM, tiff(CT)], ids=["8-bit", "deep"])
@pytest.mark.parametrize(("n", "even"), [(2, [0, 255]), (4, [0, 85, 170, 255])])
def test_even_grays_keep_the_classes(client, picture, n, even):
    report, image = quantize(client, picture, n=n, grays="even")
    plain, labels = quantize(client, picture, n=n, format="labels")
    assert (report["grays"], report["levels"], "grays" in plain) == (even, plain["levels"], False)
    assert np.array_equal(image.convert("L"), np.take(even, labels))


@pytest.mark.parametrize("options", [{}, {"n": 2}, {"n": 16}])
def test_in_even_grays_a_blank_page_stays_white(client, options):
    blank = np.full((2, 8), 251, np.uint8)
    assert np.all(np.asarray(quantize(client, blank, grays="even", **options)[1].convert("L")) == 255)
    assert set(render(client, blank, grays="even", format="raw", **options)) == {255}


@pytest.mark.parametrize(
    ("source", "outliers"),
    [
        (FIELD.astype("f4"), [-3.4e38]),
        (FIELD.astype("f4"), [-9999]),
        (FIELD, [1e30, -1e20]),
        (CT.astype("i4"), [2**31 - 1]),
    ],
)
def test_outliers_take_a_class_each_and_leave_the_others_theirs(client, source, outliers):
    marked = source.copy()
    marked[0, : len(outliers)] = outliers
    report, labels = quantize(client, tiff(marked), n=5 + len(outliers), format="labels")
    values, labels = marked.astype(float).ravel(), np.ravel(labels)
    assert np.array_equal(labels, np.digitize(values, report["thresholds"][1:-1]))
    error = np.sum((values - np.take(report["levels"], labels)) ** 2)
    assert error == pytest.approx(ckwrap.ckmeans(values[len(outliers) :], 5).withinss.sum(), rel=1e-4)
    assert report["rmse"] == pytest.approx(np.sqrt(error / values.size), rel=1e-5)
    assert np.diff(np.unique(grays(client, tiff(marked), n=5 + len(outliers)))).min() > 10


@pytest.mark.parametrize("method", METHODS)
def test_every_method_reports_the_true_error_beside_an_outlier(client, method):
    marked = np.where(FIELD < -2, -1e25, FIELD)
    report, labels = quantize(client, tiff(marked), n=6, method=method, format="labels")
    assert np.array_equal(labels, np.digitize(marked, report["thresholds"][1:-1]))
    assert report["rmse"] == pytest.approx(np.sqrt(np.mean((marked - np.take(report["levels"], labels)) ** 2)))


@pytest.mark.parametrize("options", [{"levels": [0, 1, 2, 3, 10**6]}, {"n": 5}])
def test_a_hot_pixel_merges_no_other_values(client, options):
    report, _ = quantize(client, tiff(np.array([[0, 1, 1, 2, 3, 10**6]], np.uint32)), **options)
    assert (report["levels"], report["counts"], report["psnr"]) == ([0, 1, 2, 3, 10**6], [1, 2, 1, 1, 1], None)


@pytest.mark.parametrize(("source", "ends"), [(CT, [0, 80]), (DIM, [60, 90]), (FIELD.astype("f4"), [-0.3, 0.7])])
def test_valid_leaves_values_out_and_window_clips_them(client, source, ends):
    inside = (source >= ends[0]) & (source <= ends[1])
    report, labels = quantize(client, tiff(source), n=3, valid=ends, format="labels")
    assert report["levels"] == quantize(client, tiff(source[inside][None]), n=3)[0]["levels"]
    assert np.array_equal(labels, np.where(inside, np.digitize(source, report["thresholds"][1:-1]), 255))

    report, labels = quantize(client, tiff(source), n=3, window=ends, format="labels")
    clipped = source.astype(float).clip(*ends)
    assert np.array_equal(labels, np.digitize(clipped, report["thresholds"][1:-1]))
    assert report["range"] == ends
    shown = np.interp(clipped, ends, [0, 255])
    assert np.abs(grays(client, tiff(source), window=ends, levels=[*range(256)]) - shown).max() <= 0.501


def test_no_valid_value_and_an_impossible_window_are_named(client):
    problem(post(client, "render", tiff(CT), valid=[9000, 9001]), 422, "no_data")
    problem(post(client, "render", DIM, valid=[250, 255], width=9, blur=1, trim=True), 422, "no_data")
    assert "`window`" in problem(post(client, "render", DIM, window=[300, 400]), 422)
    assert "`window`" in problem(post(client, "render", tiff(CT), window=[40_000, 50_000]), 422)
