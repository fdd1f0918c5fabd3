"""Every route, method, dither and format, small and large, ranked by its cost over decoding alone."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pillow_heif

from benchmarks.measure import FEWTONE, Server, as_form, best_ms, luma, table
from tests.pictures import saved
from tests.profiles import rgb_profile

pillow_heif.register_heif_opener()

TARGETS = [
    *(f"{route}?n=16" for route in ("render", "quantize", "analyze", "compare")),
    *(f"render?method={method}" for method in ("optimal", "paper", "arora", "kmeans", "dong")),
    *(f"render?n=4&dither={dither}" for dither in ("auto", "diffusion", "atkinson", "ordered")),
    *(f"render?n=16&format={format}" for format in ("png8", "labels", "bmp", "raw", "lvgl")),
    *(f"render?n=16&{option}" for option in ("nodata=0", "gamma=2", "rotate=90", "width=400")),
    "render?n=256",
    "render?target_psnr=40",
    "render?device=trmnl&max_bytes=44000",
    "render?device=kindle-paperwhite-5",
]
FORMATS = ["PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF", "PPM", "JPEG2000"]
QUICKLY = {"AVIF": {"speed": 10}, "HEIF": {"enc_params": {"preset": "ultrafast"}}, "JPEG2000": {"quality_layers": [20]}}


def run(inputs):
    sizes = (640, 400), (2828, 2121)
    with Server() as server:
        small, large = (dict(_costs(server, inputs.mosaic(*size), inputs.screenshot)) for size in sizes)
    ranked = sorted(large, key=lambda name: -large[name][0] / large[name][1])
    rows = [
        [name, *(cell for ms, decoding in (small[name], large[name]) for cell in (ms, f"{ms / decoding:.1f}×"))]
        for name in ranked
    ]
    table("Features, CPU ms", ["Request", "0.25 MP", "Over decoding", "6 MP", "Over decoding"], rows)


def _costs(server, image, screenshot):
    jpeg = saved(image, "JPEG", quality=90)
    decoding = best_ms(lambda: luma(jpeg))
    for target in TARGETS:
        yield f"JPEG, `{target}`", (server.cpu_ms(target, jpeg, runs=8), decoding)
    yield "JPEG as multipart", (server.cpu_ms("render?n=16", *as_form(jpeg)), decoding)
    yield "JPEG by `fewtone convert`, less its start", (_convert_ms(jpeg), decoding)

    gray = np.asarray(image.convert("L"))
    deep = gray * np.uint16(256) + np.random.default_rng(0).integers(0, 256, gray.shape, np.uint16)
    files = {format: saved(image, format, **QUICKLY.get(format, {})) for format in FORMATS} | {
        "JPEG with a gamma 1.8 profile": saved(image, "JPEG", quality=90, icc_profile=rgb_profile(1.8)),
        "PNG with alpha": saved(np.dstack([image, gray])),
        "16-bit PNG": saved(deep),
        "Float TIFF": saved(deep / np.float32(7), "TIFF", compression="tiff_adobe_deflate"),
    }
    for name, data in files.items():
        yield name, (server.cpu_ms("render?n=16", data, runs=3), best_ms(lambda data=data: luma(data), runs=3))
    page = saved(luma(screenshot).resize(image.size))
    yield "Page as PNG, `dither=auto`", (server.cpu_ms("render?n=4&dither=auto", page), best_ms(lambda: luma(page)))


def _convert_ms(jpeg, copies=100):
    with TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.jpg") for number in range(copies + 1)]
        for file in files:
            file.write_bytes(jpeg)

        def convert_ms(files):
            return best_ms(
                lambda: subprocess.run([FEWTONE, "convert", *files, "-o", f"{folder}/out/", "--n", "16"], check=True)
            )

        return (convert_ms(files) - convert_ms(files[:1])) / copies
