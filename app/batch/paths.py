"""Which file goes where, so that no input is overwritten and no two inputs share an output."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

from app.codecs.read.formats import FORMATS, SIGNATURE_BYTES, recognise
from app.errors import InvalidOptionsError

PICTURE_SUFFIXES = {suffix for format in FORMATS for suffix in format.suffixes.split()}


@dataclass(frozen=True)
class Route:
    input: Path
    output: Path
    problem: str | None = None


def plan(inputs: list[str], output: str, suffix: str) -> list[Route]:
    target, paths = Path(output), [*dict.fromkeys(map(Path, inputs))]
    if len(inputs) == 1 and not (paths[0].is_dir() or target.is_dir() or output.endswith(("/", os.sep))):
        if target.suffix.lower() in PICTURE_SUFFIXES - {suffix}:
            raise InvalidOptionsError(f"The result is a {suffix} file: name the output so, or set --format.")
        return _checked([Route(paths[0], target)])
    if target.exists() and not target.is_dir():
        raise InvalidOptionsError("The output is a file, but several pictures need a folder.")
    return _checked([route for path in paths for route in _routes(path, target, suffix)])


def _routes(path: Path, target: Path, suffix: str) -> Iterator[Route]:
    if not path.is_dir():
        yield Route(path, target / (path.stem + suffix))
        return
    failures: list[OSError] = []
    pictures = []
    for folder, folders, names in os.walk(path, onerror=failures.append):
        # Results of an earlier run are no inputs.
        folders[:] = [name for name in folders if name[0] != "." and _identity(Path(folder, name)) != _identity(target)]
        pictures += [file for name in names if name[0] != "." and _is_picture(file := Path(folder, name))]
    for file in sorted(pictures):
        yield Route(file, (target / file.relative_to(path)).with_suffix(suffix))
    for failure in failures:
        yield Route(Path(failure.filename), target, failure.strerror)
    if not pictures and not failures:
        yield Route(path, target, "The folder holds no picture.")


def _is_picture(path: Path) -> bool:
    if path.suffix.lower() in PICTURE_SUFFIXES:
        return True
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return recognise(file.read(SIGNATURE_BYTES)) is not None


def _checked(routes: list[Route]) -> list[Route]:
    inputs = {_identity(route.input) for route in routes}
    # Many file systems ignore letter case and the spelling of accents.
    names = [normalize("NFC", os.path.realpath(route.output)).casefold() for route in routes]
    claims = Counter(names)

    def problem(route: Route, name: str) -> str | None:
        if _identity(route.output) in inputs:
            return "Its result would overwrite an input: choose another output."
        if claims[name] > 1:
            return "Another input would get the same output: rename one, or convert them apart."
        return None

    return [
        replace(route, problem=route.problem or problem(route, name)) for route, name in zip(routes, names, strict=True)
    ]


def _identity(path: Path) -> tuple[int, int] | str:
    """The same for every link to a file."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
