import csv
import json
import os
import re
import signal
import subprocess
import sys
import time
from io import BytesIO
from pathlib import Path
from subprocess import PIPE
from urllib.parse import parse_qs
from zipfile import ZipFile

import numpy as np
import pytest
import tifffile
from PIL import Image

from app import __version__, pipeline
from app.batch import progress
from app.cli import main
from app.options import Options
from app.signing import is_signed
from tests.conftest import FEWTONE
from tests.pictures import photo, saved
from tests.support import quantize, render, tiff, wait_until

PNG, JPEG = saved(photo()), saved(photo(seed=1), "JPEG")
SLICES = np.stack([np.random.default_rng(page).integers(-900, 300 * page, (20, 30), np.int16) for page in range(3)])
STACK = tiff(SLICES, imagej=True, resolution=(2, 4), metadata={"axes": "ZYX", "unit": "mm", "spacing": 3})
KEY = "k" * 32


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


def convert(arguments):
    return main(["convert", *arguments.split()])


def reports(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def rows(capsys):
    return list(csv.DictReader(capsys.readouterr().out.splitlines()))


def zipped(files):
    with ZipFile(data := BytesIO(), "w") as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return data.getvalue()


def lay(files):
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)


def listing(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("", {}),
        ("--device trmnl --black-point 20", {"device": "trmnl", "black_point": 20}),
        ("--n 4 --format raw --invert --bit_order lsb", {"n": 4, "format": "raw", "invert": True, "bit_order": "lsb"}),
    ],
)
def test_the_bytes_are_those_of_render(client, arguments, options):
    lay({"a.jpg": JPEG})
    assert main(["convert", "a.jpg", "-o", "result", *arguments.split()]) == 0
    assert Path("result").read_bytes() == render(client, JPEG, **options)


def test_json_gives_the_apis_report(client, capsys):
    lay({"ct.tif": (data := tiff(np.array([[-900, -800, 40, 60, 900]], np.int16)))})
    assert main(["convert", "ct.tif", "-o", "ct.png", "--levels", "-1000,0,1000", "--json"]) == 0
    expected, _ = quantize(client, data, levels=[-1000, 0, 1000])
    del expected["image"]
    assert json.loads(capsys.readouterr().out) == {"input": "ct.tif", "output": "ct.png", **expected}


def test_a_bad_file_is_named_and_the_rest_go_on(capsys):
    lay({"in/a.png": PNG, "in/bad.jpg": JPEG[:900], "in/notes.txt": b"hi", "in/deep/b.JPG": JPEG, "in/scan": PNG})
    assert main(["convert", "in", "gone.png", "-o", "out", "--format", "bmp"]) == 1
    assert listing("out") == ["a.bmp", "deep/b.bmp", "scan.bmp"]
    *failures, closing = capsys.readouterr().err.splitlines()
    assert [line.split("'")[1] for line in failures] == ["in/bad.jpg", "gone.png"]
    assert closing == "fewtone: passed over 1 file: 'in/notes.txt'"


@pytest.mark.parametrize(
    "arguments",
    ["a.png -o a.png", "a.png -o .", ". -o .", "a.png -o link.png", "a.jpg a.png -o .", "a.jpg -o . --mask a.png"],
)
def test_an_input_is_never_overwritten(arguments, capsys):
    lay({"a.png": PNG, "a.jpg": JPEG})
    Path("link.png").symlink_to("a.png")
    assert main(["convert", *arguments.split()]) == 1
    assert Path("a.png").read_bytes() == PNG
    assert "overwrite an input" in capsys.readouterr().err


def test_two_inputs_never_share_an_output(capsys):
    lay({"x/a.png": PNG, "y/A.jpg": JPEG, "y/b.jpg": JPEG})
    assert main(["convert", "x", "y", "-o", "out"]) == 1
    assert listing("out") == ["b.png"]
    assert capsys.readouterr().err.count("same output") == 2


def test_results_inside_the_input_folder_are_not_converted_again():
    lay({"a.jpg": JPEG})
    assert [main(["convert", ".", "-o", "out"]) for _ in range(2)] == [0, 0]
    assert listing(".") == ["a.jpg", "out/a.png"]


def test_a_failed_write_leaves_the_old_file_and_no_other(monkeypatch):
    lay({"a.jpg": JPEG, "out/a.png": b"old"})
    write = Path.write_bytes

    def fill_the_disk(path, data):
        write(path, data[:10])
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    assert main(["convert", "a.jpg", "-o", "out"]) == 1
    assert (listing("out"), Path("out/a.png").read_bytes()) == (["a.png"], b"old")


@pytest.mark.parametrize(
    "arguments",
    [
        *("", "-o b.png --n 1", "-o b.png --n 2 --n 3", "-o - --json", "-o b.png --mask gone.png"),
        *("-o b.jpg", "-o b.pdf", "-o b.SVG", "-o b.raw", "-o b.png --format raw", "-o b.png --page all"),
        *("c.png -o b.png", "c.png -o -"),
    ],
)
def test_bad_arguments_convert_nothing(arguments):
    lay({"a.png": PNG})
    assert main(["convert", "a.png", *arguments.split()]) == 2
    assert listing(".") == ["a.png"]


def test_help_lists_every_option_without_loading_the_pipeline():
    command = [sys.executable, "-X", "importtime", "-c", "from app.cli import main; main()"]
    result = subprocess.run([*command, "convert", "--help"], capture_output=True, text=True, check=True)
    assert all(f"--{name}" in result.stdout for name in Options.model_fields)
    assert "numpy" not in result.stderr
    assert subprocess.run([*command, "--version"], capture_output=True, text=True).stdout == f"fewtone {__version__}\n"


@pytest.mark.parametrize("arguments", ["-o b.tiff --format tiff", "-o b.bin --format raw", "-o b.cbz --page all"])
def test_any_suffix_of_the_format_will_do(arguments):
    lay({"a.png": PNG})
    assert convert(f"a.png {arguments}") == 0
    assert listing(".") == ["a.png", arguments.split()[1]]


def test_a_switch_takes_no_file_for_its_value(client):
    lay({"a.png": PNG})
    assert convert("--format raw --invert a.png -o on.raw") == convert("a.png --format raw --invert no -o off.raw") == 0
    assert Path("on.raw").read_bytes() == render(client, PNG, format="raw", invert=True)
    assert Path("off.raw").read_bytes() == render(client, PNG, format="raw")


def test_every_page_is_converted_but_an_animation_is_a_still(client, capsys):
    lay({"in/a.tif": STACK, "in/b.gif": saved(photo(), "GIF", save_all=True, append_images=[photo(seed=1)])})
    assert convert("in -o out --n 3 --json") == 0
    names = ["a.png", "a_p002.png", "a_p003.png", "b.png"]
    assert listing("out") == names
    assert [(line.get("page"), line["output"]) for line in reports(capsys)] == [
        (page, f"out/{name}") for page, name in zip([1, 2, 3, None], names, strict=True)
    ]
    for page, name in enumerate(names[:3], 1):
        assert Path("out", name).read_bytes() == render(client, STACK, n=3, page=page)


@pytest.mark.parametrize(("page", "name"), [(1, "a.png"), (2, "a.png"), ("all", "a.zip")])
def test_with_a_page_there_is_one_result(client, page, name):
    lay({"a.tif": STACK})
    assert convert(f"a.tif -o out/ --page {page}") == 0
    assert (listing("out"), Path("out", name).read_bytes()) == ([name], render(client, STACK, page=page))


def test_a_later_page_overwrites_nothing(client, capsys):
    lay({"in/a.tif": STACK, "in/a_p002.jpg": JPEG, "out/a_p003.png": PNG})
    assert convert("in out/a_p003.png -o out") == 1
    second, third, _ = capsys.readouterr().err.splitlines()
    assert Path("out/a_p002.png").read_bytes() == render(client, JPEG)
    assert Path("out/a_p003.png").read_bytes() == PNG
    assert "page 2: Another input" in second
    assert "page 3: Its result would overwrite an input" in third


def test_bad_pages_are_named_and_the_others_written(capsys):
    lay({"a.cbz": zipped({"1.jpg": JPEG[:900], "2.jpg": JPEG[:900], "3.png": PNG})})
    assert convert("a.cbz -o out/") == 1
    assert listing("out") == ["a_p003.png"]
    assert capsys.readouterr().err.startswith("fewtone: 'a.cbz', pages 1 to 2: The image is damaged")


def test_what_a_folder_gives(capsys):
    pdf, comic = saved(photo(), "PDF"), zipped({"1.png": PNG})
    lay({"in/a.pdf": pdf, "in/b.CBZ": comic, "in/IM.001": PNG, "in/IM.002": PNG, "in/slides.key": comic})
    lay({"in/.hidden.png": PNG, "in/.git/c.png": PNG, "in/DICOMDIR": bytes(128) + b"DICM"})
    os.mkfifo("in/pipe.png")
    Path("in/back").symlink_to(".")
    assert convert("in -o out") == 0
    assert listing("out") == ["IM.001.png", "IM.002.png", "a.png", "b.png"]
    assert "passed over 4 files and 2 folders" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (f"{'n' * 300}.png -o out.png", "too long"),
        (f"a.png -o {'n' * 300}.png", "too long"),
        (f"a.png -o {'n' * 300}/", "too long"),
        ("in -o out", "symbolic links"),
        ("a.png -o in/loop.png/b.png", "cannot be written"),
        ("a.png -o a.png/b.png", "cannot be written"),
    ],
    ids=lambda text: text[:30],
)
def test_a_path_that_leads_nowhere_is_named(capsys, arguments, reason):
    lay({"a.png": PNG, "in/b.png": PNG})
    Path("in/loop.png").symlink_to("loop.png")
    assert convert(arguments) == 1
    assert reason in capsys.readouterr().err


def test_an_empty_name_is_not_the_current_folder():
    lay({"a.jpg": JPEG})
    assert (main(["convert", "", "-o", "out/"]), listing(".")) == (1, ["a.jpg"])


def test_shared_does_for_a_folder_what_page_all_does_for_a_file(client, capsys):
    lay({"in/1.tif": tiff(SLICES[0]), "in/2.tif": tiff(SLICES[1:], photometric="minisblack"), "in/bad.png": PNG[:99]})
    assert convert("in --shared --n 4 --format labels -o out --json") == 1
    failure, *pages = reports(capsys)
    whole = client.post("/v1/analyze?page=all&n=4", content=STACK).json()
    assert failure["input"] == "in/bad.png"
    assert [page["counts"] for page in pages] == whole["page_counts"]
    for page, values in zip(pages, SLICES, strict=True):
        assert np.array_equal(Image.open(page["output"]), np.digitize(values, whole["thresholds"][1:-1]))


@pytest.mark.parametrize("dtype", [np.int16, np.float32])
def test_a_shared_slice_may_be_empty(capsys, dtype):
    lay({"in/1.tif": tiff(SLICES[0].astype(dtype)), "in/2.tif": tiff(np.full((20, 30), 999, dtype))})
    assert convert("in --shared --n 2 --nodata 999 --json") == 0
    assert [sum(line["counts"]) for line in reports(capsys)] == [600, 0]


def test_files_of_different_depths_share_nothing(capsys):
    lay({"in/a.png": PNG, "in/b.tif": STACK})
    assert convert("in --shared -o out") == 2
    assert "'in/a.png' and 'in/b.tif' differ" in capsys.readouterr().err


def test_a_mask_leaves_pixels_out_and_is_no_input():
    inside = np.random.default_rng(0).integers(0, 2, (20, 30), np.uint8)
    lay({"in/a.tif": STACK, "in/mask.png": saved(inside)})
    assert convert("in --mask in/mask.png --cuts -200,200 --page all --format tiff -o out") == 0
    assert listing("out") == ["a.tif"]
    assert np.array_equal(tifffile.imread("out/a.tif"), np.where(inside, np.digitize(SLICES, [-200, 200]), 255))


@pytest.mark.parametrize(("arguments", "pages"), [("", [1, 2, 3]), ("--page all", [1, 2, 3]), ("--page 2", [2])])
def test_csv_has_a_row_for_each_page_and_class(capsys, arguments, pages):
    lay({"a.tif": STACK})
    assert convert(f"a.tif --cuts -400 --csv {arguments}") == 0
    counts = {(page, number): ((SLICES[page - 1] >= -400) == number).sum() for page in pages for number in (0, 1)}
    assert [
        (row["file"], int(row["page"]), int(row["class"]), int(row["count"]), float(row["area"]), float(row["volume"]))
        for row in rows(capsys)
    ] == [("a.tif", *place, count, count / 8, count * 3 / 8) for place, count in counts.items()]
    assert listing(".") == ["a.tif"]


def test_names_and_units_stay_text_in_a_spreadsheet(capsys):
    names = ["+1.png", "-2+3.png", "0012", "=SUM(1,2).png", "@a.png", "MAR1"]
    lay(dict.fromkeys(names, tiff(SLICES[0], imagej=True, resolution=(1, 1), metadata={"unit": "+cmd"})))
    assert convert(". --n 2 --csv") == 0
    table = rows(capsys)[::2]
    assert [row["file"] for row in table] == [f"./{name}" for name in names]
    assert not any(row["area_unit"].startswith("+") for row in table)


def test_a_crashing_decoder_costs_only_its_file(monkeypatch, capsys):
    lay({"in/a.png": PNG, "in/b.tif": tiff(SLICES[0]), "in/c.jpg": JPEG})
    work = pipeline.render

    def crash_on_the_tiff(job, fit):
        if job.file.page(1).bit_depth == 16:
            os.kill(os.getpid(), signal.SIGKILL)
        return work(job, fit)

    monkeypatch.setattr(pipeline, "render", crash_on_the_tiff)
    monkeypatch.setenv("FEWTONE_THREADS", "1")
    assert convert("in -o out") == 1
    assert listing("out") == ["a.png", "c.png"]
    assert capsys.readouterr().err == "fewtone: 'in/b.tif': The worker process crashed on this picture.\n"


def test_a_terminal_shows_progress_within_a_stack(monkeypatch, capsys):
    lay({"a.tif": STACK})
    prepare = pipeline.prepare
    monkeypatch.setattr(pipeline, "prepare", lambda *arguments: time.sleep(0.12) or prepare(*arguments))
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert convert("a.tif --page all -o a.zip") == 0
    assert re.search(r"Converting +[1-9]\d%", capsys.readouterr().err)


def test_a_dash_is_standard_input_and_output_and_only_its_decoder_is_loaded(client):
    command = [sys.executable, "-X", "importtime", FEWTONE, "convert", "-", "-o", "-", "--n", "4"]
    result = subprocess.run(command, input=JPEG, capture_output=True, check=True)
    assert result.stdout == render(client, JPEG, n=4)
    imported = set(result.stderr.decode().split())
    assert "numba" in imported
    assert not imported & {"fastapi", "pydicom", "pypdfium2", "scipy.linalg", "tifffile"}


def test_standard_output_loses_no_page_in_silence(capsys):
    lay({"a.tif": STACK})
    assert convert("a.tif -o -") == 1
    printed = capsys.readouterr()
    assert (printed.out, "--page" in printed.err) == ("", True)


def test_a_reader_that_leaves_ends_the_run_quietly():
    lay({"a.tif": STACK})
    with subprocess.Popen([FEWTONE, "convert", "a.tif", "--json"], stdout=PIPE, stderr=PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_work_in_hand(number):
    lay({"a.png": PNG})
    endless = (
        "import time, app.cli, app.pipeline;"
        "app.pipeline.render = lambda *_: (open('busy', 'w'), time.sleep(600));"
        "app.cli.main(['convert', 'a.png', '-o', 'out/'])"
    )
    with subprocess.Popen([sys.executable, "-c", endless], stdout=PIPE, stderr=PIPE) as process:
        wait_until(Path("busy").exists)
        process.send_signal(number)
        # The workers hold standard output too, so it ends only when they have.
        assert (process.communicate(timeout=60), process.returncode) == ((b"", b""), 128 + number)


def test_sign_uses_the_first_key_and_keeps_the_name_last(monkeypatch, capsys):
    monkeypatch.setenv("FEWTONE_SIGNING_KEYS", f"{KEY},{KEY.upper()}")
    monkeypatch.setattr(time, "time", lambda: 1000.5)
    assert main(["sign", "http://panel.test/v1/render/a/b.jpg?n=4&name=c.png", "--expires-in", "2h"]) == 0
    url = capsys.readouterr().out.strip()
    query = url.split("?")[1]
    assert url.endswith("&name=c.png")
    assert parse_qs(query)["expires"] == ["8200"]
    assert is_signed(b"/v1/render/a/b.jpg", query.encode(), [KEY])


@pytest.mark.parametrize(
    ("arguments", "setting", "value"),
    [
        ("sign /v1/render/a", "FEWTONE_SIGNING_KEYS", ""),
        ("serve", "FEWTONE_SIGNING_KEYS", "secret"),
        ("serve", "FEWTONE_THREADS", "secret"),
        ("serve --workers 2", "FEWTONE_SOURCES", "a=ftp://secret"),
    ],
)
def test_a_bad_setting_is_named_but_not_shown(monkeypatch, capsys, arguments, setting, value):
    monkeypatch.setenv(setting, value)
    monkeypatch.setattr("uvicorn.run", lambda *_, **__: pytest.fail("it started"))
    assert main(arguments.split()) == 2
    message = capsys.readouterr().err
    assert setting in message
    assert "secret" not in message


@pytest.mark.parametrize("arguments", ["serve --port 99999", "sign /v1/render/a --expires-in soon"])
def test_a_bad_number_is_refused(monkeypatch, capsys, arguments):
    monkeypatch.setattr("uvicorn.run", lambda *_, **__: pytest.fail("it started"))
    with pytest.raises(SystemExit, match="2"):
        main(arguments.split())
    assert ": give a " in capsys.readouterr().err
