"""The other targets: each a piece of our work beside its yardstick."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import ckwrap
import numpy as np
import pyvips
from PIL import Image
from skimage.filters import threshold_multiotsu
from sklearn.cluster import KMeans

from app.clustering.histogram import Histogram
from app.clustering.optimal import optimal
from app.cpus import usable_cpus
from app.imaging.dither.diffusion import floyd_steinberg
from benchmarks.measure import FEWTONE, Server, best_ms, luma, table
from tests.pictures import even_levels, even_palette, saved
from tests.profiles import rgb_profile


def run(inputs):
    rows = [*_requests(inputs), *_kernels(inputs), *_folder(inputs)]
    columns = ["Work", "Ours, ms", "Yardstick", "Its ms", "Its time over ours"]
    table("Other work", columns, [[*row, f"{row[3] / row[1]:.2f}×"] for row in rows])


def _requests(inputs):
    exif = Image.Exif()
    exif[0x0112] = 6
    plain, p3 = inputs.jpeg(12), inputs.jpeg(12, icc_profile=rgb_profile())
    sideways = inputs.jpeg(12, exif=exif.tobytes(), icc_profile=rgb_profile())

    def libvips_panel(data):
        image = pyvips.Image.thumbnail_buffer(data, 800, height=480).colourspace("b-w")
        padded = image.gravity("centre", 800, 480, extend="white")
        return padded.pngsave_buffer(palette=True, bitdepth=2, effort=1, dither=1)

    with Server() as server:
        ours, decoding = server.cpu_ms("render?n=16", plain), best_ms(lambda: luma(plain))
        yield "12 MP JPEG, `n=16`", ours, "Decoding its luma", decoding
        yield "The same in Display P3", server.cpu_ms("render?n=16", p3), "Ours without", ours
        yield "The same, also sideways", server.cpu_ms("render?n=16", sideways), "Ours without", ours
        for name, data in (("12 MP JPEG", plain), ("The same in Display P3", p3)):
            peer = best_ms(lambda data=data: libvips_panel(data))
            yield f"{name}, `device=trmnl`", server.cpu_ms("render?device=trmnl", data), "libvips", peer
        yield "The same, also sideways", server.cpu_ms("render?device=trmnl", sideways), "Decoding its luma", decoding


def _kernels(inputs):
    gray = luma(inputs.jpeg(2))
    pixels, rgb, levels = np.asarray(gray), gray.convert("RGB"), np.array(even_levels(4))
    ours = best_ms(lambda: floyd_steinberg(pixels, levels, 1))
    yield "Diffusion, 2 MP", ours, "Pillow", best_ms(lambda: rgb.quantize(palette=even_palette(4)))

    def our_levels(counts, n):
        return best_ms(lambda: optimal(Histogram(counts), n))

    def ckwrap_levels(counts, n):
        return best_ms(lambda: ckwrap.ckmeans(np.arange(len(counts), dtype=float), n, weights=counts.astype(float)))

    counts, grays = np.bincount(pixels.ravel(), minlength=256), np.arange(256.0)
    yield (
        "5 levels, 256 grays",
        our_levels(counts, 5),
        "scikit-image",
        best_ms(lambda: threshold_multiotsu(hist=counts, classes=5)),
    )
    kmeans = best_ms(lambda: KMeans(12, n_init=1, random_state=0).fit(grays[:, None], sample_weight=counts))
    yield "12 levels, 256 grays", our_levels(counts, 12), "scikit-learn, on the histogram", kmeans
    yield "12 levels, 256 grays", our_levels(counts, 12), "ckwrap", ckwrap_levels(counts, 12)
    noise = np.random.default_rng(0).integers(0, 256, pixels.size)
    deep = 1 + np.bincount(pixels.ravel().astype(int) * 256 + noise, minlength=65536)
    yield "16 levels, 65,536 grays", our_levels(deep, 16), "ckwrap", ckwrap_levels(deep, 16)


def _folder(inputs):
    with TemporaryDirectory() as folder:
        photos = [saved(photo.resize((768, 512))) for photo in inputs.photos[:200]]
        files = [Path(folder, f"{number}.png") for number in range(200)]
        for number, file in enumerate(files):
            file.write_bytes(photos[number % len(photos)])

        def wall_ms(*command, **options):
            return best_ms(lambda: subprocess.run(command, check=True, **options), perf_counter, 3)

        ours = wall_ms(FEWTONE, "convert", *files, "-o", Path(folder, "out"), "--n", "16")
        for speed in ("4", "11"):
            pngquant = "pngquant", "--force", "--nofs", "--speed", speed, "16"
            names = b"\0".join(map(bytes, files))
            peer = wall_ms("xargs", "-0", "-n", "10", "-P", str(usable_cpus()), *pngquant, input=names)
            name = "pngquant" if speed == "4" else "pngquant -s11"
            yield "`fewtone convert`, 200 PNG photos, wall time", ours, f"{name}, on all cores", peer
