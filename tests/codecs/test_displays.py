"""What panels get, checked by Pillow or against bytes worked out here."""

import re
import struct
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from tests.pictures import even_levels, photo, saved
from tests.support import grays, post, problem, render

PHOTO, BLANK = saved(photo()), saved(np.full((9, 9), 255, np.uint8))
NOISE = saved(np.random.default_rng(0).integers(0, 256, (480, 800), np.uint8))
RAMP = np.array([[0, 85, 170, 255, 85], [255, 255, 0, 0, 170]], np.uint8)

PNG_PANELS = {  # width, height, grays, bit depth, colour type
    "trmnl": (800, 480, 4, 2, 0),
    "trmnl-x": (1872, 1404, 16, 4, 0),
    "kindle-basic": (600, 800, 16, 8, 0),
    "kindle-11": (1072, 1448, 16, 8, 0),
    "kindle-paperwhite-2": (758, 1024, 16, 8, 0),
    "kindle-paperwhite-4": (1072, 1448, 16, 8, 0),
    "kindle-paperwhite-5": (1236, 1648, 16, 8, 0),
    "kindle-oasis-3": (1264, 1680, 16, 8, 0),
    "kindle-scribe": (1860, 2480, 16, 8, 0),
    "kobo-clara": (1072, 1448, 16, 4, 0),
    "kobo-libra": (1264, 1680, 16, 4, 0),
    "kobo-sage": (1440, 1920, 16, 4, 0),
    "kobo-elipsa": (1404, 1872, 16, 4, 0),
    "remarkable-2": (1404, 1872, 16, 4, 0),
    "inkplate-6": (800, 600, 8, 4, 3),
    "inkplate-10": (1200, 825, 8, 4, 3),
}
RAW_PANELS = {  # width, height, and how Pillow unpacks the bytes
    "waveshare-7in5-v2": (800, 480, "1", "1;I"),
    "waveshare-4in2-v2": (400, 300, "1", "1"),
    "m5paper": (960, 540, "L", "L;4I"),
    "ssd1322": (256, 64, "L", "L;4"),
    "ssd1327": (128, 128, "L", "L;4"),
}


def test_every_listed_preset_is_checked_here(client):
    assert {device["name"] for device in client.get("/v1/devices").json()} == {*PNG_PANELS, *RAW_PANELS, "trmnl-bmp"}


@pytest.mark.parametrize("device", PNG_PANELS)
@pytest.mark.parametrize(
    ("picture", "options"), [(PHOTO, {}), (BLANK, {}), (PHOTO, {"n": 2})], ids=["photo", "blank", "n=2"]
)
def test_png_panels(client, device, picture, options):
    width, height, n, depth, colour_type = PNG_PANELS[device]
    data = render(client, picture, device=device, **options)
    assert struct.unpack_from(">IIBB", data, 16) == (width, height, depth, colour_type)
    used = {gray for _, gray in Image.open(BytesIO(data)).convert("L").getcolors()}
    assert {255} <= used <= set(even_levels(options.get("n", n)))


@pytest.mark.parametrize("device", RAW_PANELS)
@pytest.mark.parametrize("options", [{}, {"n": 2}])
def test_raw_panels(client, device, options):
    width, height, mode, packing = RAW_PANELS[device]
    data = render(client, PHOTO, device=device, **options)
    assert len(data) == width * height // (8 if mode == "1" else 2)
    if device == "ssd1327":
        data = bytes(byte >> 4 | byte << 4 & 0xF0 for byte in data)
    shown = Image.frombytes(mode, (width, height), data, "raw", packing).convert("L")
    assert np.array_equal(shown, grays(client, PHOTO, device=device, **options))


@pytest.mark.parametrize("picture", [PHOTO, BLANK], ids=["photo", "blank"])
def test_trmnl_bmp(client, picture):
    data = render(client, picture, device="trmnl-bmp")
    assert len(data) == 48_062
    assert struct.unpack_from("<2sI4xIIiiHHII8xI", data) == (b"BM", 48_062, 62, 40, 800, 480, 1, 1, 0, 48_000, 2)
    assert data[54:62] == b"\0\0\0\0\xff\xff\xff\0"
    assert np.array_equal(Image.open(BytesIO(data)).convert("L"), grays(client, picture, device="trmnl-bmp"))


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
