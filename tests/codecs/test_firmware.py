"""The formats that firmware reads, checked by Pillow or against bytes worked out here."""

import re
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from tests.pictures import photo, saved
from tests.support import grays, post, problem, render

PHOTO = saved(photo())
NOISE = saved(np.random.default_rng(0).integers(0, 256, (480, 800), np.uint8))
RAMP = np.array([[0, 85, 170, 255, 85], [255, 255, 0, 0, 170]], np.uint8)


@pytest.mark.parametrize(("n", "depth"), [(2, 1), (3, 4), (16, 4), (17, 8)])
def test_bmp_rows_are_padded(client, n, depth):
    picture = photo(37, 20)
    data = render(client, picture, n=n, format="bmp")
    assert data[28] == depth
    assert np.array_equal(Image.open(BytesIO(data)).convert("L"), grays(client, picture, n=n))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"n": 4}, "1b40 f080"),
        ({"n": 4, "bit_order": "lsb"}, "e401 0f02"),
        ({"n": 4, "invert": "true"}, "e480 0f40"),
        ({"n": 16}, "012310 330020"),
        ({"levels": [0, 255]}, "30 c8"),
    ],
)
def test_raw_bytes(client, options, expected):
    assert render(client, RAMP, format="raw", **options) == bytes.fromhex(expected)


def test_lvgl_bytes(client):
    expected = "1908 0000 0500 0200 0200 0000  000000ff 555555ff aaaaaaff ffffffff  1b40 f080"
    assert render(client, RAMP, format="lvgl", n=4) == bytes.fromhex(expected)


@pytest.mark.parametrize("dither", ["auto", "diffusion", "atkinson", "ordered"])
def test_max_bytes_dithers_less_or_names_the_smallest_size(client, dither):
    options = {"levels": [0, 85, 170, 255], "dither": dither}
    full = len(render(client, PHOTO, **options))
    detail = problem(post(client, "render", PHOTO, max_bytes=100, **options), 422, "does_not_fit")
    smallest = int(re.search(r"\d+", detail)[0])
    assert smallest < full * 0.9
    for limit in (smallest, (smallest + full) // 2, full - 1, full):
        assert 0.8 * limit < len(render(client, PHOTO, max_bytes=limit, **options)) <= limit


def test_trmnl_never_gets_90000_bytes(client):
    problem(post(client, "render", NOISE, device="trmnl"), 422, "does_not_fit")
