"""Table 1 of the paper, over HTTP, from a picture with the histogram of its Lena."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.support import METHODS, answer, quantize

TABLE = json.loads(Path(__file__).with_name("table1.json").read_text())
LENA = np.arange(256, dtype=np.uint8).repeat(TABLE["histogram"]).reshape(512, 512)


def test_the_paper_method_gives_all_seven_rows(client):
    report, _ = quantize(client, LENA, method="paper")
    assert [row["stage"] for row in report["trace"]] == ["split"] * 6 + ["refine"] * 29
    for row, printed in zip([*report["trace"][:6], report["trace"][-1]], TABLE["rows"], strict=True):
        assert row == printed | {"psnr": pytest.approx(printed["psnr"], abs=0.005)}
    assert report["levels"] == TABLE["rows"][-1]["levels"]


def test_the_default_places_the_papers_n_optimally(client):
    report, _ = quantize(client, LENA)
    assert (report["method"], report["n"], round(report["psnr"], 2)) == ("optimal", 12, 35.35)
    assert [row["stage"] for row in report["trace"][-2:]] == ["refine", "optimal"]


def test_the_comparison_runs_at_the_papers_n(client):
    results = answer(client, "compare", LENA).json()["results"]
    assert [(result["method"], result["n"]) for result in results] == [(method, 12) for method in METHODS]
    assert [round(result["psnr"], 2) for result in results[:4]] == [35.35, 34.28, 29.72, 34.54]


@pytest.mark.parametrize(("options", "n"), [({"n": 7}, 6), ({"n": 2}, 2), ({"min_gain": 1}, 8), ({"n": 14}, 14)])
def test_splitting_stops_by_n_or_by_min_gain(client, options, n):
    assert quantize(client, LENA, method="arora", **options)[0]["n"] == n
