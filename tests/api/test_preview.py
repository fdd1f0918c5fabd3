"""The previews, against what the other routes give for the same options."""

from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from tests.pictures import photo
from tests.support import METHODS, answer, grays, render, tiff

PHOTO = photo(120, 80)
STACK = tiff(np.stack([np.asarray(photo(60, 40, seed)) for seed in range(2)]))
HALFTONE = (np.indices((800, 1280)).sum(axis=0) % 2 * 255).astype(np.uint8)


def opened(base64):
    return np.asarray(Image.open(BytesIO(b64decode(base64))).convert("L"))


@pytest.mark.parametrize(
    ("picture", "options", "looks_like"),
    [
        (PHOTO, {"n": 3, "dither": "auto"}, None),
        (PHOTO, {"device": "m5paper", "method": "paper", "n": 9}, {}),
        (PHOTO, {"n": 3, "format": "labels"}, {}),
        (STACK, {"levels": [0, 100, 200], "page": "all"}, {"page": 1}),
    ],
    ids=["png", "raw", "labels", "stack"],
)
def test_a_preview_is_the_analysis_and_the_file(client, picture, options, looks_like):
    preview = answer(client, "preview", picture, **options).json()
    assert b64decode(preview.pop("file")) == render(client, picture, **options)
    if looks_like is not None:
        expected = grays(client, picture, **options | {"format": "png8"} | looks_like)
        assert np.array_equal(opened(preview.pop("shown")), expected)
    assert preview == answer(client, "analyze", picture, **options).json()


def test_a_pair_has_the_prepared_picture_on_the_results_grid(client):
    framing = {"width": 101, "height": 90, "fit": "pad", "rotate": 90, "gamma": 2, "background": 40}
    pair = answer(client, "preview/pair", PHOTO, n=2, dither="diffusion", **framing).json()
    assert np.array_equal(opened(pair["prepared"]), grays(client, PHOTO, levels=[*range(256)], **framing))


@pytest.mark.parametrize("options", [{"n": 5}, {"n": 3, "device": "ssd1327"}], ids=["plain", "device"])
def test_each_method_is_previewed_as_it_renders(client, options):
    results = answer(client, "preview/methods", PHOTO, **options).json()["results"]
    assert [result["method"] for result in results] == METHODS
    for result in results:
        asked = options | {"method": result["method"]}
        report = answer(client, "analyze", PHOTO, **asked).json()
        assert (result["levels"], result["psnr"]) == (report["levels"], report["psnr"])
        assert np.array_equal(opened(result["thumbnail"]), grays(client, PHOTO, **asked))


def test_a_thumbnail_keeps_a_halftones_gray(client):
    result = answer(client, "preview/methods", HALFTONE, n=2).json()["results"][0]
    small = opened(result["thumbnail"])
    assert small.shape == (400, 640)
    assert np.abs(np.median(small) - 127.5) < 2
