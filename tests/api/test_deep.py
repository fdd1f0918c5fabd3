"""Deep images: clustered at their own depth, and reported in their own values."""

from io import BytesIO

import ckwrap
import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.codecs.test_read import KINDS
from tests.pictures import clouds, saved
from tests.support import METHODS, answer, grays, post, problem, psnr, quantize, tiff

FIELD = clouds(96, 64, np.random.default_rng(3)).astype(float)
UNIT = (FIELD - FIELD.min()) / np.ptp(FIELD)
SOURCES = {
    "uint16": (UNIT * 60_000).astype(np.uint16),
    "dim uint16": (900 + UNIT * 2000).astype(np.uint16),
    "int8": (UNIT * 200 - 100).astype(np.int8),
    "int16": (UNIT * 3000 - 1024).astype(np.int16),
    "narrow int32": (UNIT * 500 + 10**9).astype(np.int32),
    "wide uint32": (UNIT * 4e9).astype(np.uint32),
    "float16": FIELD.astype(np.float16),
    "float32": (FIELD * 1e-6).astype(np.float32),
    "float64": FIELD * 40 + 273.15,
}
CT = SOURCES["int16"]


@pytest.mark.parametrize("name", SOURCES)
def test_optimal_matches_ckwrap(client, name):
    source = SOURCES[name]
    report, labels = quantize(client, tiff(source), n=5, format="labels")
    values = source.astype(float)
    exact = ckwrap.ckmeans(values.ravel() - values.min(), 5).withinss.sum() / source.size
    result = np.take(report["levels"], labels)
    error = np.mean((values - result) ** 2)
    step = max(np.ptp(values) / 65535, source.dtype.kind != "f")
    assert exact * (1 - 1e-9) <= error <= exact * (1 + 1e-6) + step**2 / 4
    assert report["rmse"] == pytest.approx(np.sqrt(error), rel=1e-3)
    assert report["range"] == ([0, 65535] if name == "uint16" else [source.min(), source.max()])
    assert report["psnr"] == psnr(values, result, np.ptp(report["range"]))
    assert report["bit_depth"] == 8 * source.itemsize


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", SOURCES)
def test_labels_are_the_digitized_source(client, name, method):
    report, labels = quantize(client, tiff(SOURCES[name]), method=method, format="labels")
    assert np.array_equal(labels, np.digitize(SOURCES[name], report["thresholds"][1:-1]))
    assert report["counts"] == np.bincount(np.ravel(labels)).tolist()


@pytest.mark.parametrize("name", SOURCES)
def test_one_slices_thresholds_give_the_next_ones_classes(client, name):
    thresholds = quantize(client, tiff(SOURCES[name]), n=6)[0]["thresholds"]
    following = SOURCES[name].clip(*np.quantile(SOURCES[name].astype(float), [0.45, 0.8]).astype(SOURCES[name].dtype))
    report, labels = quantize(client, tiff(following), thresholds=thresholds, format="labels")
    assert report["thresholds"][1:-1] == thresholds[1:-1]
    assert np.array_equal(labels, np.digitize(following, thresholds[1:-1]))
    assert (report["n"], report["counts"][0]) == (6, 0)
    assert np.digitize(report["levels"], report["thresholds"]).tolist() == [1, 2, 3, 4, 5, 6]


floats = st.floats(-1e200, 1e200) | st.floats(-2, 2)


@settings(max_examples=150)
@given(
    arrays(np.float64, (3, 4), elements=floats), st.lists(floats, min_size=3, max_size=6, unique=True), st.booleans()
)
def test_any_floats_are_classed_exactly(client, source, pins, use_them):
    options = {"thresholds": sorted(pins)} if use_them else {"n": 3}
    report, labels = quantize(client, tiff(source, photometric="minisblack"), format="labels", **options)
    assert np.array_equal(labels, np.digitize(source, report["thresholds"][1:-1]))
    assert not use_them or report["thresholds"][1:-1] == sorted(pins)[1:-1]


def test_a_few_floats_come_back_to_the_digit(client):
    report, _ = quantize(client, tiff(np.array([[0.1, 0.3, 0.3, 0.7, 1.0]])))
    assert (report["levels"], report["psnr"]) == ([0.1, 0.3, 0.7, 1.0], None)


def test_given_levels_may_lie_beyond_the_data(client):
    report, labels = quantize(client, tiff(CT), levels=[-2000, 0, 1000, 9000], format="labels")
    assert report["levels"] == [-2000, 0, 1000, 9000]
    assert np.array_equal(labels, np.abs(CT[..., None] - np.array(report["levels"])).argmin(axis=2))


@pytest.mark.parametrize(
    ("kind", "depth"),
    [("12-bit JPEG", 12), ("12-bit AVIF", 12), ("12-bit JPEG 2000", 12), ("12-bit PGM", 12), ("10-bit HEIC", 10)],
)
def test_values_are_not_stretched(client, kind, depth):
    report, _ = quantize(client, KINDS[kind], n=4)
    assert (report["bit_depth"], report["range"]) == (depth, [0, 2**depth - 1])
    assert 2**depth / 2 < report["levels"][-1] < 2**depth


def test_signed_jpeg2000_keeps_its_sign(client):
    assert quantize(client, imagecodecs.jpeg2k_encode(CT))[0]["range"] == [CT.min(), CT.max()]


def test_a_ct_slice_shows_from_black_to_white(client):
    source = SOURCES["dim uint16"]
    report, image = quantize(client, saved(source), n=4)
    shown = (np.take(report["levels"], np.digitize(source, report["thresholds"][1:-1])) - 900) / 2000
    assert np.abs(np.asarray(image) - shown * 65535).max() <= 0.5
    assert np.abs(grays(client, saved(source), levels=[*range(256)]) - UNIT * 255).max() < 1


@pytest.mark.parametrize("options", [{"format": "png8", "levels": [0, 255]}, {"gamma": 2}, {"device": "trmnl"}])
def test_tone_and_a_displays_levels_give_an_8_bit_report(client, options):
    report, _ = quantize(client, tiff(CT), **options)
    assert (report["bit_depth"], report["thresholds"][-1], "range" in report) == (8, 256, False)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("source", "fill", "options"),
    [
        (CT, -32768, {"nodata": -32768}),
        (SOURCES["dim uint16"], 65535, {"nodata": 65535}),
        (SOURCES["float32"], np.finfo("f4").min, {"nodata": "-3.4028235e+38"}),
        (SOURCES["float64"], np.nan, {}),
        ((1 + UNIT * 250).astype(np.uint8), 0, {"nodata": 0}),
    ],
)
def test_padding_without_data_changes_nothing(client, source, fill, options, method):
    plain, labels = quantize(client, tiff(source), method=method, format="labels")
    padded = np.pad(source, 10, constant_values=fill)
    report, padded_labels = quantize(client, tiff(padded), method=method, format="labels", **options)
    assert all(report[name] == plain[name] for name in ("levels", "thresholds", "counts", "psnr"))
    assert np.array_equal(padded_labels, np.pad(labels, 10, constant_values=255))


@pytest.mark.parametrize("source", [SOURCES["uint16"] | 1, (1 + UNIT * 250).astype(np.uint8)])
def test_missing_pixels_are_clear_in_png_and_background_elsewhere(client, source):
    data = saved(np.pad(source, 1))
    alpha = imagecodecs.png_decode(answer(client, "render", data, nodata=0, n=256).content)[..., -1]
    assert np.array_equal(alpha > 0, np.pad(source, 1) > 0)
    assert grays(client, data, nodata=0, background=7)[0, 0] == 7
    assert np.asarray(quantize(client, data, nodata=0, n=4, background=7, format="bmp")[1].convert("L"))[0, 0] == 7


def test_missing_pixels_keep_a_label_of_their_own(client):
    assert quantize(client, tiff(SOURCES["uint16"] | 1), n=256, nodata=0)[0]["n"] == 255


def test_sizing_keeps_the_depth_and_keeps_nodata_out(client):
    source = np.pad(np.full((40, 40), -700, np.int16), 20, constant_values=-9999)
    source[30, 30] = -701
    report, labels = quantize(client, tiff(source), nodata=-9999, width=20, format="labels")
    assert report["levels"] == [-700]
    assert np.array_equal(labels, np.pad(np.zeros((10, 10)), 5, constant_values=255))


def test_a_map_has_its_own_nodata_and_overviews(client):
    file = BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(np.pad(CT, 4, constant_values=-9999), extratags=[(42113, "s", 0, "-9999")])
        writer.write(CT[::2, ::2], subfiletype=1)
    report, _ = quantize(client, file.getvalue())
    assert (report["pages"], report["range"]) == (1, [CT.min(), CT.max()])


def test_no_data_at_all(client):
    problem(post(client, "render", tiff(np.full((5, 5), np.nan))), 422, "no_data")
    problem(post(client, "render", np.zeros((5, 5), np.uint8), nodata=0), 422, "no_data")
    assert "0 to 255" in problem(post(client, "render", np.zeros((5, 5), np.uint8), nodata=-9999), 422)


def test_the_histogram_of_a_deep_image_spans_its_range(client):
    histogram = answer(client, "analyze", tiff(np.array([[-50, -50, 205, 460]], np.int16))).json()["histogram"]
    assert {index: count for index, count in enumerate(histogram) if count} == {0: 2, 128: 1, 255: 1}
