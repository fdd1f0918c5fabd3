import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.pictures import photo, saved
from tests.support import grays

IMAGE = photo(300, 200).convert("L")
PIXELS = np.asarray(IMAGE)


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ({"width": 150}, (150, 100)),
        ({"height": 50}, (75, 50)),
        ({"width": 100, "height": 100}, (100, 67)),
        ({"width": 9000}, (300, 200)),
        ({"width": 1}, (1, 1)),
        ({"width": 600, "height": 400, "fit": "pad"}, (600, 400)),
    ],
)
def test_sizing_agrees_with_pillows_lanczos(client, options, size):
    expected = np.clip(IMAGE.convert("F").resize(size, Image.Resampling.LANCZOS), PIXELS.min(), PIXELS.max())
    assert np.abs(grays(client, IMAGE, **options) - expected).max() < 0.51


@pytest.mark.parametrize("size", [(70, 90), (400, 30), (200, 200)])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_cover_turns_clockwise_then_crops_the_middle(client, size, degrees):
    expected = ImageOps.fit(IMAGE.rotate(-degrees, expand=True), size, Image.Resampling.LANCZOS)
    result = grays(client, IMAGE, width=size[0], height=size[1], fit="cover", rotate=degrees)
    assert np.abs(result - expected).mean() < 0.5


def test_auto_turns_only_when_that_fits_better(client):
    assert np.array_equal(grays(client, IMAGE, width=200, height=300, rotate="auto"), np.rot90(PIXELS, -1))
    assert np.array_equal(grays(client, IMAGE, width=300, height=300, rotate="auto"), PIXELS)


@pytest.mark.parametrize("dither", ["none", "auto", "diffusion", "atkinson", "ordered"])
def test_padding_stays_clean(client, dither):
    options = {"width": 300, "height": 301, "fit": "pad", "background": 190, "gamma": 3, "dither": dither}
    result = grays(client, IMAGE, levels=[0, 85, 170, 255], **options)
    assert (result[:50] == 170).all()
    assert (result[250:] == 170).all()


def test_tone(client):
    ramp = np.array([[0, 50, 75, 150, 255]], np.uint8)
    assert grays(client, ramp, black_point=50, white_point=150, gamma=2).tolist() == [[0, 0, 128, 255, 255]]


@pytest.mark.parametrize("period", [2.7, 3.6, 4.6, 6])
def test_a_screentone_in_a_jpeg_shrinks_without_moire(client, period):
    wave = np.cos(2 * np.pi * np.arange(1600) / period)
    screentone = (128 + 50 * (wave + wave[:400, None])).astype(np.uint8)
    assert grays(client, saved(screentone, "JPEG", quality=95), width=256)[4:-4, 4:-4].std() < 2.5


@pytest.mark.parametrize(
    ("focus", "left"), [("left", 0), ("center", 100), ("right", 200), ("0.3,0.9", 40), ("0.1,0", 0)]
)
def test_focus_says_what_cover_keeps(client, focus, left):
    result = grays(client, IMAGE, width=100, height=200, fit="cover", focus=focus)
    assert np.array_equal(result, PIXELS[:, left : left + 100])


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_focus_is_on_the_turned_picture(client, degrees):
    turned = np.rot90(PIXELS, -degrees // 90)
    result = grays(client, IMAGE, width=turned.shape[1], height=50, fit="cover", focus="top", rotate=degrees)
    assert np.array_equal(result, turned[:50])


def test_margins_are_cut_before_sizing(client):
    framed = np.pad(PIXELS // 2, 40, constant_values=255)
    assert np.array_equal(grays(client, framed, trim=True, width=150), grays(client, PIXELS // 2, width=150))
