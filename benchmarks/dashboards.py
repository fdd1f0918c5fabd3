"""How legible each dither leaves a dashboard."""

import json

import numpy as np
from PIL import Image

from benchmarks.measure import Server, luma, table
from tests.dashboards import THEMES, Dashboard, dashboard
from tests.pictures import saved

DITHERS = ["auto", "none", "diffusion", "atkinson", "ordered"]


def run(inputs):
    boards = _read(inputs.dashboards) if inputs.dashboards else [dashboard(theme) for theme in THEMES]
    with Server() as server:
        rows = [
            [dither, *_scores(server, boards, dither, 2), *_scores(server, boards, dither, 4)] for dither in DITHERS
        ]
    columns = [f"{score}, {n} grays" for n in (2, 4) for score in ("Legible", "Wrong tone")]
    table(f"{len(boards)} dashboards, in percent", ["`dither`", *columns], rows)


def _read(folder):
    """NAME.png, its glyphs alone in NAME.text.png, and each NAME's word boxes in words.json."""
    return [
        Dashboard(Image.open(folder / f"{name}.png"), Image.open(folder / f"{name}.text.png").convert("L"), words)
        for name, words in json.loads((folder / "words.json").read_text()).items()
    ]


def _scores(server, boards, dither, n):
    legible, wrong = [], []
    for board in boards:
        answer = server.post(f"render?device=trmnl&n={n}&dither={dither}", saved(board.image))
        result = np.asarray(luma(answer).convert("L"))
        legible.append(board.legible(result))
        wrong.append(board.wrong_tone(result))
    return 100 * np.average(legible, weights=[len(board.words) for board in boards]), 100 * np.mean(wrong)
