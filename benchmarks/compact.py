"""`dither=compact` beside the plain result, and beside pngquant at the same PSNR."""

from statistics import geometric_mean

import numpy as np

from benchmarks.measure import Server, luma, table
from benchmarks.png16 import program, psnr
from tests.pictures import saved

PNGQUANT_COLOURS = (2, 3, 4, 6, 8, 11, 14, 16)


def run(inputs):
    grays = [photo.convert("L") for photo in inputs.photos]
    curves = [_pngquant_curve(gray) for gray in grays]
    rows, times = [], []
    with Server() as server:
        for n in (16, 8, 4):
            ratios, versus_pngquant, losses = zip(
                *(_compare(server, gray, curve, n) for gray, curve in zip(grays, curves, strict=True)), strict=True
            )
            sizes = (f"{geometric_mean(each):.2f}×" for each in (ratios, versus_pngquant))
            rows.append([n, *sizes, np.mean(losses), max(losses)])
        for kind, data in inputs.six_kinds.items():
            plain, compact = (server.cpu_ms(f"render?n=16&dither={dither}", data) for dither in ("none", "compact"))
            times.append([kind, plain, compact, f"{compact / plain:.2f}×"])
    columns = ["Levels", "Bytes over plain", "Bytes over pngquant's at equal PSNR", "Mean dB lost", "Most dB lost"]
    table("dither=compact", columns, rows)
    table("dither=compact, CPU ms", ["Input", "Plain", "Compact", "Over plain"], times)


def _pngquant_curve(gray):
    """Its PSNRs, rising, and the logarithm of its size at each."""
    results = [program(f"pngquant --nofs {colours} -")(saved(gray)) for colours in PNGQUANT_COLOURS]
    return np.transpose(sorted((psnr(gray, luma(result)), np.log(len(result))) for result in results))


def _compare(server, gray, curve, n):
    plain, compact = (server.post(f"render?n={n}&dither={dither}", saved(gray)) for dither in ("none", "compact"))
    reached = psnr(gray, luma(compact))
    pngquant_bytes = np.exp(np.interp(reached, *curve))
    return len(compact) / len(plain), len(compact) / pngquant_bytes, psnr(gray, luma(plain)) - reached
