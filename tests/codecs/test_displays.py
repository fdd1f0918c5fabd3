"""Whatever chooses the classes, a preset's bytes are ones that its panel draws rightly."""

import re
from base64 import b64decode
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.panels import INDEXED, PANELS, TrmnlPanel
from tests.pictures import photo, saved
from tests.support import METHODS, ROOT, answer, grays, post, problem, render, tiff

PHOTO = saved(photo())
RAMP = np.tile(np.linspace(0, 255, 800).round().astype(np.uint8), (480, 1))
TRMNL_FIRMWARE = [name for name, panel in PANELS.items() if isinstance(panel, TrmnlPanel)]
WIDTH, HEIGHT = 96, 48  # within the smallest panel
BLACK, WHITE = np.s_[4:10, 5:12], np.s_[4:10, 13:20]  # at odd places, so that a wrong bit order shows


def shown(client, picture, device, **options):
    """The report, and the frame that the panel draws."""
    report = answer(client, "quantize", picture, device=device, **options).json()
    return report, PANELS[device].draw(b64decode(report["image"]["base64"]))


def card(rng):
    """A photo with a black and a white patch."""
    pixels = np.array(photo(WIDTH, HEIGHT, rng.integers(1000)).convert("L"))
    pixels[BLACK], pixels[WHITE] = 0, 255
    return pixels


def ways_to_choose_classes(panel, rng):
    def rising(count):
        return sorted(rng.choice(np.arange(5, 250, 5), count, replace=False).tolist())

    def some():
        return int(rng.integers(2, panel.n + 1))

    pixels = card(rng)
    for options in (
        {},
        {"n": some()},
        {"n": 256},
        *({"method": method} for method in METHODS),
        {"method": rng.choice(METHODS), "n": rng.integers(2, 20)},
        {"min_gain": 0.01},
        {"target_psnr": rng.integers(15, 60)},
        {"levels": rising(some())},
        {"thresholds": [0, *rising(some() - 1), 256]},
        {"cuts": rising(some() - 1)},
        {"grays": "even", "method": "optimal", "n": some()},
        {"document": "true"},
        {"nodata": pixels[-1, -1]},
    ):
        yield pixels, options
    yield tiff(pixels.astype(np.int16) * 9 - 1000), rng.choice([{}, {"method": "optimal"}, {"cuts": [0]}])


def test_every_preset_is_checked_here_and_in_the_manual(client):
    assert [device["name"] for device in client.get("/v1/devices").json()] == [*PANELS]
    manual = (ROOT / "docs" / "displays.md").read_text()
    for name, panel in PANELS.items():
        assert re.search(rf"^\| [^|]*`{name}`[^|]*\| {panel.width}×{panel.height} \| {panel.n} \|", manual, re.M), name


@pytest.mark.parametrize(("seed", "device"), [*enumerate(PANELS)])
def test_every_way_to_choose_classes_gives_the_panels_codes(client, seed, device):
    panel, rng = PANELS[device], np.random.default_rng(seed)
    left, top = (panel.width - WIDTH) // 2, (panel.height - HEIGHT) // 2
    for picture, options in ways_to_choose_classes(panel, rng):
        options |= rng.choice([{}, {"dither": "none"}])
        # Unenlarged, the picture is quick to work on, and its patches stay where they are.
        report, frame = shown(client, picture, device, fit="inside", **options)
        written, content = report.get("grays", report["levels"]), frame[top : top + HEIGHT, left : left + WIDTH]
        assert written == [gray for gray in panel.grays if gray in written], options
        counts = np.bincount(content.ravel(), minlength=256)
        counts[written[-1]] -= content.size - sum(report["counts"])  # missing pixels
        assert counts[written].tolist() == report["counts"], options
        for patch, gray in ((BLACK, written[0]), (WHITE, written[-1])):
            # A dither carries some error in over the patch's edge.
            assert np.mean(content[patch] == gray) >= (1 if "dither" in options else 0.6), options
        assert {frame[0, 0], frame[-1, -1]} == {written[-1]}, options


@pytest.mark.parametrize("device", PANELS)
def test_a_photo_fills_the_panel(client, device):
    panel = PANELS[device]
    frame = Image.fromarray(panel.draw(render(client, PHOTO, device=device, fit="cover")))
    original = Image.fromarray(
        grays(client, PHOTO, width=panel.width // 8, height=panel.height // 8, fit="cover").astype("u1")
    )
    difference = np.asarray(frame.resize((8, 8), Image.BOX), int) - np.asarray(original.resize((8, 8), Image.BOX))
    assert np.abs(difference).mean() < 3


@pytest.mark.parametrize("device", PANELS)
def test_a_blank_picture_stays_white(client, device):
    for options in ({}, {"method": "optimal"}, {"document": "true"}):
        assert shown(client, np.full((9, 9), 255, np.uint8), device, fit="inside", **options)[1].min() == 255


@pytest.mark.parametrize("device", ["trmnl", "inkplate-6", "ssd1322"])
@pytest.mark.parametrize("seed", range(3))
def test_classes_take_the_nearest_grays_that_keep_them_apart(client, device, seed):
    levels = sorted(np.random.default_rng(seed).choice(np.arange(60, 130), 3, replace=False).tolist())
    report, _ = shown(client, PHOTO, device, levels=levels)
    assert (*report["grays"],) == min(
        combinations(PANELS[device].grays, 3), key=lambda grays: np.square(np.subtract(grays, levels)).sum()
    )


def test_an_automatic_n_stops_at_the_panels(client):
    report, _ = shown(client, PHOTO, "waveshare-7in5-v2", method="optimal")
    assert (report["n"], report["grays"]) == (2, [0, 255])


def test_black_text_is_black_whatever_its_class_number(client):
    image = Image.new("L", (960, 540), 255)
    ImageDraw.Draw(image).rectangle((100, 100, 400, 104), 0)
    assert np.array_equal(shown(client, image, "m5paper", method="kmeans")[1], image)


@pytest.mark.parametrize("device", ["trmnl", "trmnl-x", "inkplate-6"])
@pytest.mark.parametrize("options", [{"levels": [4, 251]}, {"thresholds": [0, 128, 256]}])
def test_two_classes_keep_the_panels_depth(client, device, options):
    pixels = np.zeros((PANELS[device].height, PANELS[device].width), np.uint8)
    pixels[:, 301:] = 255
    assert np.array_equal(shown(client, pixels, device, **options)[1], pixels)


def test_levels_near_black_and_white_give_no_negative(client):
    pixels = np.tile(np.array([0, 255], np.uint8).repeat(400), (480, 1))
    assert np.array_equal(shown(client, pixels, "trmnl", levels=[20, 235])[1], pixels)


@pytest.mark.parametrize("options", [{"levels": [0, 50, 100, 150, 255]}, {"cuts": [50, 100, 150, 200]}])
def test_more_classes_than_the_panel_has_grays_are_refused(client, options):
    assert "4 grays" in problem(post(client, "render", PHOTO, device="trmnl", **options), 422, "invalid_options")


def test_measured_grays_are_dithered_to_and_written_as_the_panels_codes(client):
    measured = np.array([0, 93, 123, 255])
    report, frame = shown(client, RAMP, "trmnl", levels=measured.tolist())
    assert (report["levels"], report["grays"]) == (measured.tolist(), [0, 85, 170, 255])
    seen = measured[frame // 85]
    assert np.abs((seen - RAMP).reshape(480, 20, 40).mean((0, 2))).max() < 2


@pytest.mark.parametrize(("device", "options"), [("trmnl-bmp", {}), ("trmnl", {"levels": [0, 22, 104, 255]})])
def test_the_manuals_gamma_dithers_in_linear_light(client, device, options):
    def light(grays):
        return np.where(grays <= 10, grays / 255 / 12.92, ((grays / 255 + 0.055) / 1.055) ** 2.4)

    _, frame = shown(client, RAMP, device, gamma=0.45, **options)
    assert np.abs((light(frame) - light(RAMP)).reshape(480, 40, 20).mean((0, 2))).max() < 0.01


@pytest.mark.parametrize("device", TRMNL_FIRMWARE)
@pytest.mark.parametrize(("text", "footer"), [(85, 255), (170, 0), (0, 170)])
def test_a_frame_with_two_grays_on_top_keeps_its_grays(client, device, text, footer):
    pixels = np.full((480, 800), 255, np.uint8)
    pixels[40:400:20, 50:700], pixels[450:470:4, 50:700] = text, footer
    data = render(client, pixels, device=device, dither="none")
    assert PANELS[device].header(data) == (4, INDEXED)
    assert np.array_equal(PANELS[device].draw(data), pixels)


def test_black_and_white_stays_at_two_bits_for_a_quick_refresh(client):
    pixels = np.full((480, 800), 255, np.uint8)
    pixels[40:470:20, 50:700] = 0
    assert render(client, pixels, device="trmnl")[24] == 2
