import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from app import __version__
from app.cli import main
from app.options import Options
from tests.pictures import photo, saved
from tests.support import quantize, render, tiff

PNG, JPEG = saved(photo()), saved(photo(seed=1), "JPEG")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    handler = signal.getsignal(signal.SIGTERM)
    yield
    signal.signal(signal.SIGTERM, handler)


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
    assert [line.split("'")[1] for line in capsys.readouterr().err.splitlines()] == ["in/bad.jpg", "gone.png"]


@pytest.mark.parametrize(
    "arguments", ["a.png -o a.png", "a.png -o .", ". -o .", "a.png -o link.png", "a.jpg a.png -o ."]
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


@pytest.mark.parametrize("arguments", ["-o b.png --n 1", "-o b.png --n 2 --n 3", "-o b.jpg"])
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
