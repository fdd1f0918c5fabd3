"""`fewtone serve` and `fewtone convert`. The heavy imports wait until a command needs them."""

import argparse
import gc
import os
import re
import sys
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from app import __version__
from app.errors import FewtoneError
from app.options import Options

if TYPE_CHECKING:
    from app.settings import Settings


def main(argv: list[str] | None = None) -> int:
    parser = _parser()
    arguments = parser.parse_args(argv)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # unused here, yet its threads spin at import
    from app.settings import Settings

    try:
        settings = Settings()
    except ValidationError as error:
        parser.error("; ".join(f"FEWTONE_{each['loc'][0]}".upper() + f": {each['msg']}" for each in error.errors()))
    try:
        return (_serve if arguments.command == "serve" else _convert)(arguments, settings)
    except FewtoneError as error:
        print(f"fewtone: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _serve(arguments: argparse.Namespace, settings: "Settings") -> int:
    from app.server import serve

    serve(arguments.host, arguments.port, arguments.workers, settings)
    return 0


def _convert(arguments: argparse.Namespace, settings: "Settings") -> int:
    options = Options.parse((name, value) for name in Options.model_fields for value in getattr(arguments, name))
    gc.disable()  # searching what the imports build, now and at exit, would double a short run
    from app.batch.convert import convert

    gc.freeze()
    gc.enable()
    return 0 if convert(arguments.inputs, arguments.output, options, settings, arguments.json) else 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("fewtone", description="Turn any picture into a few gray levels.")
    parser.add_argument("--version", action="version", version=f"fewtone {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    serve = commands.add_parser("serve", help="run the HTTP service", epilog="Settings: FEWTONE_* variables.")
    serve.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    serve.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    serve.add_argument("--workers", type=int, default=1, help="processes that share the CPUs; default: 1")

    convert = commands.add_parser("convert", help="convert files or folders", allow_abbrev=False)
    convert._negative_number_matcher = re.compile(r"-\.?\d")  # so that --levels -1000,0,1000 is a value
    convert.add_argument("inputs", nargs="+", metavar="INPUT", help="a picture, or a folder of them")
    convert.add_argument("-o", "--output", required=True, help="a file for one picture, otherwise a folder")
    convert.add_argument("--json", action="store_true", help="print each report as a line of JSON")
    group = convert.add_argument_group("the API's options")
    for name, schema in Options.schemas().items():
        choices = f" One of: {', '.join(schema['enum'])}." if "enum" in schema else ""
        flag: dict[str, Any] = {"nargs": "?", "const": "true"} if schema.get("type") == "boolean" else {}
        group.add_argument(
            *dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"]),
            action="append",
            default=[],
            metavar="X",
            help=schema["description"] + choices,
            **flag,
        )
    return parser
