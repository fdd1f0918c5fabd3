"""Finding the manual's examples, and running commands as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT, program

SHOWN = "http://127.0.0.1:8000"  # the service's address in the manual


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def interpreter(language):
    """The command that runs the code which follows it."""
    command = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}.get(language)
    return command or [program("node"), "--input-type=module", "--eval"]


def run_in(folder, *command, **environment):
    """What the command prints. It finds the programs of this Python's environment, and those in `folder`."""
    path = os.pathsep.join([str(folder), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | environment | {"PATH": path}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
