"""Time and peak memory of one request on a fresh server: by size, and for the costliest kinds of work."""

from io import BytesIO

import numpy as np
import tifffile

from benchmarks.measure import MIB, Server, luma, table
from tests.pictures import saved


def run(inputs):
    columns = ["Request", "MP", "CPU ms a megapixel", "MiB over idle", "Bytes a pixel"]
    table("Memory", columns, (_row(*case) for case in _cases(inputs)))


def _cases(inputs):
    for megapixels in (0.25, 2, 12, 48, 120):
        yield "JPEG", "render?n=16", inputs.jpeg(megapixels), megapixels
    yield "JPEG", "quantize?n=256", inputs.jpeg(48), 48
    image = inputs.mosaic(6000, 4000)
    gray = np.asarray(image.convert("L"))
    yield "Progressive JPEG", "render?n=16", saved(image, "JPEG", progressive=True), 24
    yield "Page as PNG", "render?n=4&dither=auto", saved(luma(inputs.screenshot).resize(image.size)), 24
    for format, options in {"WEBP": {"method": 0}, "AVIF": {"speed": 10}, "JPEG2000": {"quality_layers": [40]}}.items():
        yield f"{format} with alpha", "render?n=16", saved(np.dstack([image, gray]), format, **options), 24
    tifffile.imwrite(file := BytesIO(), gray / 7, compression="zlib")
    yield "Float64 TIFF", "quantize?n=256&nodata=0&width=5999", file.getvalue(), 24


def _row(name, target, data, megapixels):
    with Server() as server:
        cpu = server.cpu()
        with server.watching_memory() as growth:
            server.post(target, data)
        seconds, peak = server.cpu() - cpu, growth[0]
    return (
        f"{name}, `{target}`",
        str(megapixels),
        1000 * seconds / megapixels,
        round(peak / MIB),
        peak / megapixels / 1e6,
    )
