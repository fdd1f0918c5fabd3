import pytest
from playwright.sync_api import sync_playwright

from tests.playground.visit import RAMP, Visit
from tests.servers import FEWTONE, running
from tests.support import program

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
# Drawing the sample photo would take longer than most tests, so they begin with a blank one.
BLANK_SAMPLE = """export function drawLake() {
    const canvas = document.createElement("canvas");
    canvas.getContext("2d");
    return canvas;
}"""


@pytest.fixture(scope="package")
def browser():
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=QUIET, ignore_default_args=["--disable-back-forward-cache"]
        )


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with running([FEWTONE, "serve"], tmp_path_factory.mktemp("playground") / "log", FEWTONE_THREADS="1") as server:
        yield server


@pytest.fixture
def tab(browser):
    with browser.new_context(viewport={"width": 1366, "height": 650}) as context:
        page = context.new_page()
        page.route("**/lake.js", lambda route: route.fulfill(body=BLANK_SAMPLE, content_type="text/javascript"))
        yield (visit := Visit(page))
    assert visit.errors == []
    assert visit.hosts == {f"127.0.0.1:{visit.server.port}"}


@pytest.fixture
def visit(tab, server):
    """The page, showing its result for RAMP."""
    tab.open(server).upload(RAMP)
    return tab
