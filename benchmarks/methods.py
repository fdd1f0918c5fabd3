"""The paper's Table 2, redone; and the dithers by blurred PSNR."""

import json

import numpy as np

from benchmarks.measure import Server, luma, table
from tests.pictures import blurred_psnr, even_levels, pillow_dithered, saved


def run(inputs):
    grays = [photo.convert("L") for photo in inputs.photos]
    with Server() as server:
        _table_2(server, [saved(gray) for gray in grays])
        _dithers(server, grays)


def _table_2(server, files):
    runs = [[json.loads(server.post("compare", file))["results"] for file in files] for _ in range(3)]
    names = [result["method"] for result in runs[0][0]]
    psnrs = np.array([[result["psnr"] for result in results] for results in runs[0]], float)
    times = np.min([[[result["milliseconds"] for result in results] for results in run] for run in runs], axis=0)
    rows = [
        [number, results[1]["n"], *(f"{psnr:.2f}" for psnr in row)]
        for number, (results, row) in enumerate(zip(runs[0], psnrs, strict=True), 1)
    ]
    rows += [
        ["**Mean**", "", *(f"{psnr:.2f}" for psnr in psnrs.mean(axis=0))],
        ["**Mean ms**", "", *times.mean(axis=0)],
    ]
    table("The methods at the paper's n, PSNR in dB", ["Photo", "n", *names], rows)


def _dithers(server, grays):
    def mean_score(dither, n):
        if dither == "Pillow":
            results = [pillow_dithered(gray, n) for gray in grays]
        else:
            target = f"render?dither={dither}&format=png8&levels={','.join(map(str, even_levels(n)))}"
            results = [luma(server.post(target, saved(gray))) for gray in grays]
        return np.mean([blurred_psnr(gray, result) for gray, result in zip(grays, results, strict=True)])

    dithers = ["auto", "diffusion", "Pillow", "atkinson", "ordered", "none"]
    rows = [[f"{n} grays", *(mean_score(dither, n) for dither in dithers)] for n in (2, 4, 16)]
    table("Mean blurred PSNR, dB", ["", *dithers], rows)
