import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from tests.pictures import blurred_psnr, even_levels, page, photo, pillow_dithered, saved
from tests.support import SHARED_IMAGES, grays, needs_shared_images, psnr, quantize

PHOTO = photo().convert("L")


def dithered(client, picture, n, dither="auto"):
    return grays(client, picture, levels=even_levels(n), dither=dither)


def gain_over_pillow(client, gray, n, dither):
    return blurred_psnr(gray, dithered(client, gray, n, dither)) - blurred_psnr(gray, pillow_dithered(gray, n))


def near(mask, radius):
    return np.asarray(Image.fromarray(mask.astype(np.uint8)).filter(ImageFilter.MaxFilter(2 * radius + 1))) > 0


@pytest.mark.parametrize("dither", ["auto", "diffusion", "atkinson", "ordered"])
@pytest.mark.parametrize("options", [{"n": 3}, {"levels": [0, 60, 255]}])
def test_the_report_describes_the_dithered_picture(client, dither, options):
    report, image = quantize(client, PHOTO, dither=dither, **options)
    assert report["psnr"] == psnr(PHOTO, image.convert("L"))
    assert report["counts"] == np.bincount(np.ravel(image)).tolist()
    assert blurred_psnr(PHOTO, image.convert("L")) > blurred_psnr(PHOTO, grays(client, PHOTO, **options)) + 1


@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (30, 1), (7, 5), (13, 40)])
def test_atkinson_equals_the_textbook_loop(client, shape):
    pixels = np.random.default_rng(1).choice([0, 64, 128, 192, 255], shape).astype(np.uint8)
    work, expected = np.pad(pixels.astype(float), 2), np.zeros(shape)
    for y, x in np.ndindex(shape):
        expected[y, x] = 255 * (work[y + 2, x + 2] >= 128)
        for down, across in [(0, 1), (0, 2), (1, -1), (1, 0), (1, 1), (2, 0)]:
            work[y + 2 + down, x + 2 + across] += (work[y + 2, x + 2] - expected[y, x]) / 8
    assert np.array_equal(dithered(client, pixels, 2, "atkinson"), expected)


@pytest.mark.parametrize("dither", ["diffusion", "ordered"])
@pytest.mark.parametrize("gray", [0, 20, 85, 128, 240, 255])
def test_a_flat_gray_keeps_its_mean(client, dither, gray):
    assert dithered(client, np.full((128, 128), gray, np.uint8), 4, dither).mean() == pytest.approx(gray, abs=0.6)


def test_ordered_keeps_a_change_local(client):
    changed = np.array(PHOTO)
    changed[50:60, 50:60] = 0
    rows, columns = np.nonzero(dithered(client, PHOTO, 4, "ordered") != dithered(client, changed, 4, "ordered"))
    assert {*rows, *columns} == set(range(50, 60))


@pytest.mark.parametrize("sky", [205, 250, 300])
def test_a_white_sky_is_no_paper(client, sky):
    for top in (244, 255):
        gray = photo(seed=sky, sky=sky).convert("L").point(lambda value, top=top: min(value, top))
        assert gain_over_pillow(client, gray, 4, "auto") > 1.5


@needs_shared_images
@pytest.mark.parametrize(("n", "least"), [(2, 1.5), (4, 3), (16, 3)])
def test_real_photos_beat_pillow(client, n, least):
    photos = [Image.open(file).convert("L") for file in sorted((SHARED_IMAGES / "photos").iterdir())]
    gains = [gain_over_pillow(client, gray, n, "auto") for gray in photos]
    assert np.mean(gains) > least
    assert min(gains) > 0


@pytest.mark.parametrize("n", [2, 4, 16])
@pytest.mark.parametrize("finish", ["screen", "jpeg", "scan", "shaded scan", "sideways"])
@pytest.mark.parametrize(("paper", "size"), [(235, 12), (246, 17), (255, 24)])
def test_auto_on_a_page(client, paper, size, finish, n):
    sheet = page(paper, seed=paper, size=size)
    pixels = np.asarray(sheet.image)
    if finish == "shaded scan":
        pixels = pixels * np.linspace(1, 0.92, pixels.shape[1])
    if "scan" in finish:
        pixels = (pixels + np.random.default_rng(0).normal(0.5, 3, pixels.shape)).clip(0, 255).astype(np.uint8)
    if finish == "sideways":
        result = np.rot90(dithered(client, np.rot90(pixels), n), -1)
    else:
        result = dithered(client, saved(pixels, "JPEG", quality=90) if finish == "jpeg" else pixels, n)

    outside = np.ones(pixels.shape, bool)
    outside[sheet.card] = outside[sheet.inset] = False
    is_paper = outside & (sheet.ink == 0)
    assert (result[is_paper] == 255).mean() >= 0.995
    assert (result[is_paper & near(sheet.ink > 0, 3)] == 255).mean() >= 0.99
    assert 15 <= 255 - result[sheet.card][60:].mean() <= 45
    assert (result[outside & (sheet.ink > 200)] <= 170).mean() > 0.99
    inset, undithered = pixels[sheet.inset], grays(client, pixels, levels=even_levels(n))[sheet.inset]
    assert blurred_psnr(inset, result[sheet.inset]) > min(blurred_psnr(inset, undithered) + 6, 36)


def test_auto_on_a_dark_page(client):
    sheet = page(235)
    result = dithered(client, ImageOps.invert(sheet.image), 2)[:, :450]
    assert (result[sheet.ink[:, :450] == 0] == 0).mean() > 0.999
    assert (result[sheet.ink[:, :450] > 200] == 255).mean() > 0.99


def test_a_dark_photo_on_a_dark_page_is_still_diffused(client):
    sheet = page(235, inset=ImageOps.invert(photo().point(lambda value: value // 3)))
    pixels = np.asarray(ImageOps.invert(sheet.image))
    assert blurred_psnr(pixels[sheet.inset], dithered(client, pixels, 2)[sheet.inset]) > 24


def test_auto_keeps_a_pale_rule_beside_black_text(client):
    image = page(255).image
    ImageDraw.Draw(image).line([(10, 17), (400, 17)], 225)
    assert (dithered(client, image, 4)[17, 20:390] < 255).all()


@pytest.mark.parametrize("shape", [(1, 1), (3, 50), (40, 40)])
def test_auto_makes_a_blank_page_white(client, shape):
    result = dithered(client, np.full(shape, 240, np.uint8), 4)
    assert result.shape == shape
    assert result.min() == 255 or min(shape) < 4
