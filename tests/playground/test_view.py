"""The picture, its figures and its tables."""

import re

import numpy as np
from PIL import ExifTags, Image
from playwright.sync_api import expect

from tests.pictures import saved
from tests.playground.visit import RAMP, pixels
from tests.support import tiff

TILES = np.random.default_rng(1).choice(np.uint8([0, 85, 170, 255]), (6, 8)).repeat(16, 0).repeat(16, 1)
NOISE = saved(np.random.default_rng(2).integers(0, 256, (400, 500), np.uint8))


def upside_down(array, format, **settings):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 3
    return saved(array, format, exif=exif, **settings)


def test_the_samples_are_there_from_the_start(tab, server):
    tab.page.unroute("**/lake.js")
    expect(tab.open(server)["figure-size"]).to_have_text("1200 × 750")
    tab.button("Sample dashboard").click()
    expect(tab["figure-size"]).to_have_text("800 × 480")


def test_original_and_result_line_up(visit):
    def check(name):
        original, result = visit.view("original"), visit.view("result")
        assert np.ptp(result[result[..., 1] == 255, 0]) > 250, name
        assert np.abs(original - result).max() < 60, name  # tiles that differ do so by 85 or more

    files = {
        "tiff": saved(TILES, "TIFF"),
        "dim 16-bit": saved(TILES.astype(np.uint16) * 8),
        "turned jpeg": upside_down(TILES, "JPEG", quality=95),
        "turned webp": upside_down(TILES, "WEBP", lossless=True),
        "turned png": upside_down(TILES, "PNG"),
    }
    for name, data in files.items():
        visit.upload(data, name)
        check(name)
    for label, value in [("Rotate", "180"), ("Device", "waveshare-4in2-v2-4gray")]:
        visit.choose(label, value)
        visit.choose("Dither", "none")
        check(label)


def test_zoom_shows_whole_pixels_and_pans(visit):
    visit.upload(NOISE)
    visit.page.get_by_label("4×", exact=True).check()
    before = visit.view()[..., 0]
    for axis in (0, 1):
        edges = np.flatnonzero(np.diff(before, axis=axis).any(axis=1 - axis))
        assert set(np.diff(edges)) == {4}

    box = visit["canvas"].bounding_box()
    visit.page.mouse.move(box["x"] + 200, box["y"] + 200)
    visit.page.mouse.down()
    visit.page.mouse.move(box["x"] + 230, box["y"] + 200)
    visit.page.mouse.up()
    visit["canvas"].press("ArrowUp")
    assert np.array_equal(visit.view()[48:, 30:, 0], before[:-48, :-30])


def test_a_device_with_a_method_shows_the_file_that_it_downloads(visit):
    visit.choose("Device", "waveshare-4in2-v2-4gray")
    visit.choose("Method", "paper")
    name, raw = visit.download()
    assert name == "ramp-waveshare-4in2-v2-4gray.raw"
    assert raw == visit.ask("render", device="waveshare-4in2-v2-4gray", method="paper").content
    codes = np.unpackbits(np.frombuffer(raw, np.uint8)).reshape(300, 400, 2) @ [2, 1]
    assert np.array_equal(visit.shown(), 85 * codes)
    expect(visit["figure-file"]).to_have_text("30.0 kB")
    expect(visit["device-facts"]).to_have_text("400 × 300, 4 grays, raw")

    visit["more"].click()
    visit.choose("format", "bmp")
    expect(visit["device-facts"]).to_have_text("400 × 300, 4 grays, bmp")
    assert np.array_equal(visit.shown(), pixels(visit.download()[1]))


def test_the_picture_follows_the_stepper_and_the_table(visit):
    visit.choose("Method", "paper")
    trace = visit.ask("analyze", method="paper").json()["trace"]
    visit["step"].press("Home")
    visit.wait()
    assert visit.grays() == trace[0]["levels"]
    visit["next"].click()
    visit.wait()
    assert visit.grays() == np.unique(pixels(visit.download()[1])).tolist() == trace[1]["levels"]
    levels = ", ".join(map(str, trace[1]["levels"]))
    expect(visit["histogram"]).to_have_accessible_name(re.compile(f"Levels: {levels}\\."))
    visit["iterations"].locator("tr").last.click()
    assert visit.grays() == trace[-1]["levels"]


def test_the_tables_have_every_digit_with_counts_and_areas(visit):
    heights = 1000 + pixels(RAMP).astype(np.float32) / 997
    data = tiff(heights, imagej=True, resolution=(0.5, 0.5), metadata={"unit": "mm"})
    visit.upload(data, "heights.tif")
    visit.choose("Method", "paper")
    report = visit.ask("analyze", data, method="paper").json()

    def numbers(text):
        return [*map(float, text.split(", "))]

    assert [
        (int(row["n"]), numbers(row["Thresholds"]), numbers(row["Levels"]), row["PSNR"])
        for row in visit.rows("iterations")
    ] == [(row["n"], row["thresholds"], row["levels"], f"{row['psnr']:.2f} dB") for row in report["trace"]]
    assert [
        (float(row["From"]), float(row["Level"]), row["Pixels"], row["Area, mm²"]) for row in visit.rows("classes")
    ] == [
        (threshold, level, f"{count:,}", f"{4 * count:,}")
        for threshold, level, count in zip(report["thresholds"][:-1], report["levels"], report["counts"], strict=True)
    ]
    labels = visit["histogram"].locator("text").all_text_contents()
    assert len(set(labels)) == len(labels) > 1
