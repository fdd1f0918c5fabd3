"""Every route, option and format, small and large, through an upload, a URL and the command line."""

import subprocess
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qsl

import imagecodecs
import numpy as np
import pillow_heif

from benchmarks.measure import FEWTONE, Server, as_form, best_ms, exchange, luma, table
from tests.pictures import saved
from tests.profiles import rgb_profile
from tests.scans import ct_slice, zipped
from tests.support import METHODS, tiff

pillow_heif.register_heif_opener()

SIZES = {"0.25 MP": (640, 400), "6 MP": (2828, 2121)}
PLAIN = "render?n=16"
OPTIONS = [
    *(f"method={method}" for method in METHODS[1:]),
    *(f"dither={dither}" for dither in ("auto", "diffusion", "atkinson", "ordered", "compact")),
    *(f"format={format}" for format in ("png8", "labels", "tiff", "bmp", "raw", "lvgl")),
    *("nodata=0", "valid=20,230", "window=20,230", "band=2", "index=2,1", "blur=2", "sharpen=1", "trim=true"),
    *("gamma=2", "black_point=auto", "grays=even", "rotate=90", "width=400"),
    "width=300&height=300&fit=cover&focus=auto",
]
TARGETS = [
    PLAIN,
    *(f"{route}?n=16" for route in ("quantize", "analyze", "compare", "preview", "preview/methods")),
    *(f"{PLAIN}&{option}" for option in OPTIONS),
    *(
        "render?n=256",
        "render?target_psnr=40",
        "render?device=trmnl&max_bytes=44000",
        "render?device=kindle-paperwhite-5",
    ),
]
FORMATS = ["PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF", "PPM", "JPEG2000", "PDF"]
QUICKLY = {"AVIF": {"speed": 10}, "HEIF": {"enc_params": {"preset": "ultrafast"}}, "JPEG2000": {"quality_layers": [20]}}
THROUGH_EACH_INTERFACE = [
    f"JPEG, `{PLAIN}`",
    "JPEG, `render?device=kindle-paperwhite-5`",
    "Page as PNG, `render?n=2&document=true`",
    f"DICOM, `{PLAIN}`",
    f"PDF, `{PLAIN}`",
]


def run(inputs):
    cases = {name: dict(_cases(inputs.mosaic(*size), inputs.screenshot)) for name, size in SIZES.items()}
    with TemporaryDirectory() as folder, Server(FEWTONE_SOURCES=f"disk={folder}", FEWTONE_CACHE_BYTES="0") as server:
        costs = {name: [server.cpu_ms(*each[name], runs=4) for each in cases.values()] for name in cases["6 MP"]}
        interfaces = [
            [name, size, costs[name][number], _get_ms(server, Path(folder), *each[name]), _convert_ms(*each[name])]
            for name in THROUGH_EACH_INTERFACE
            for number, (size, each) in enumerate(cases.items())
        ]
    plain = costs[THROUGH_EACH_INTERFACE[0]][1]
    rows = [[name, small, large, f"{large / plain:.1f}×"] for name, (small, large) in costs.items()]
    table("Features, CPU ms", ["Request", *SIZES, "Over a plain JPEG"], sorted(rows, key=lambda row: -row[2]))
    table("Interfaces, CPU ms", ["Request", "Size", "Upload", "URL", "`fewtone convert`, less its start"], interfaces)


def _cases(image, screenshot):
    """Each one's name, and its target, body and headers."""
    jpeg, gray = saved(image, "JPEG", quality=90), np.asarray(image.convert("L"))
    deep = gray * np.uint16(256) + np.random.default_rng(0).integers(0, 256, gray.shape, np.uint16)
    files = {format: saved(image, format, **QUICKLY.get(format, {})) for format in FORMATS} | {
        "JPEG with a gamma 1.8 profile": saved(image, "JPEG", quality=90, icc_profile=rgb_profile(1.8)),
        "JPEG XL": imagecodecs.jpegxl_encode(np.asarray(image), distance=1.5, effort=3),
        "PNG with alpha": saved(np.dstack([image, gray])),
        "16-bit PNG": saved(deep),
        "Float TIFF": tiff(deep / np.float32(7), compression="zlib"),
        "DICOM": ct_slice(deep >> 4, 0),
    }
    page = saved(luma(screenshot).resize(image.size))
    requests = [
        *(("JPEG", target, jpeg) for target in TARGETS),
        *((name, PLAIN, data) for name, data in files.items()),
        *(("Page as PNG", f"render?{query}", page) for query in ("n=4&dither=auto", "n=2&document=true")),
        ("ZIP of one JPEG", f"{PLAIN}&page=all", zipped({"1.jpg": jpeg})),
    ]
    yield from ((f"{name}, `{target}`", (target, data)) for name, target, data in requests)
    yield "JPEG in a form", (PLAIN, *as_form(jpeg))


def _get_ms(server, folder, target, data):
    (folder / "picture").write_bytes(data)
    with closing(server.connect()) as connection:

        def get():
            assert exchange(connection, "GET", f"/v1/{target.replace('?', '/disk/picture?')}")[0] == 200

        return best_ms(get, server.cpu, runs=4)


def _convert_ms(target, data):
    """For each further file of a run."""
    flags = [f"--{name}={value}" for name, value in parse_qsl(target.partition("?")[2])]
    with TemporaryDirectory() as folder:
        files = [Path(folder, f"picture{number}") for number in range(200 if len(data) < 10**6 else 20)]
        for file in files:
            file.write_bytes(data)

        def convert_ms(files):
            command = [FEWTONE, "convert", *files, "-o", f"{folder}/out/", *flags]
            return best_ms(lambda: subprocess.run(command, check=True), runs=2)

        return (convert_ms(files) - convert_ms(files[:2])) / (len(files) - 2)
