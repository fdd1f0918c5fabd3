"""What the deployment tests share."""

import os
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
IN_CI = bool(os.environ.get("CI"))


def need(found, what):
    """Skip on a developer's machine, but fail in CI, where a skip would go unseen."""
    if not found:
        (pytest.fail if IN_CI else pytest.skip)(f"needs {what}")
    return found


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
