import re
import shlex
from base64 import b64decode
from io import BytesIO
from urllib.parse import urlsplit

import httpx2
import numpy as np
import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect, sync_playwright

from app.options.devices import DEVICES
from tests.pictures import saved
from tests.support import program

KEY = "open-sesame"
PATIENCE_MS = 60_000
QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]

expect.set_options(timeout=PATIENCE_MS)


def upside_down(pixels, format, **settings):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 3
    return saved(pixels, format, exif=exif, **settings)


RAMP = saved(np.add.outer(np.arange(96), np.arange(160)).astype(np.uint8))
TILES = np.random.default_rng(1).choice(np.uint8([0, 85, 170, 255]), (6, 8)).repeat(16, 0).repeat(16, 1)
NOISE = saved(np.random.default_rng(2).integers(0, 256, (400, 500), np.uint8))


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="module")
def url(browser, serve):
    return serve().url


@pytest.fixture(scope="module")
def locked_url(browser, serve):
    return serve(FEWTONE_API_KEYS=KEY).url


class Visit:
    """A browser tab that notes every error and every host it calls."""

    def __init__(self, page):
        self.page = page
        self.errors, self.hosts, self.refusals = [], set(), []
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", lambda dialog: (self.errors.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        page.on("request", lambda request: self.hosts.add(urlsplit(request.url.removeprefix("blob:")).netloc))

    def open(self, url):
        self.host = urlsplit(url).netloc
        self.page.goto(url)
        return self

    def allow_refusal(self, status):
        self.refusals.append(f"Failed to load resource: the server responded with a status of {status} ")

    def wait(self):
        expect(self.page.locator("main")).to_have_attribute("aria-busy", "false")

    def upload(self, data, name="ramp.png"):
        self.page.get_by_label("Choose a picture").set_input_files({"name": name, "mimeType": "", "buffer": data})
        self.wait()

    def choose(self, label, value):
        self.page.get_by_label(label, exact=True).select_option(value)
        self.wait()

    def set_n(self, n):
        self.page.get_by_label("Levels (n)").fill(str(n))
        self.wait()

    def view(self, side="result"):
        """The viewer's pixels as gray and alpha, with the slider moved aside."""
        self.page.locator("#divider").press("Home" if side == "result" else "End")
        data = self.page.locator("#canvas").evaluate("canvas => canvas.toDataURL()")
        return np.asarray(Image.open(BytesIO(b64decode(data.split(",")[1]))).convert("LA")).astype(int)

    def grays(self):
        self.page.get_by_label("1×", exact=True).check()
        view = self.view()
        return np.unique(view[view[..., 1] == 255, 0]).tolist()

    def download(self):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name="Download").click()
        return started.value.suggested_filename, started.value.path().read_bytes()

    def curl(self):
        return shlex.split(self.page.locator("#curl").text_content().replace("\\\n", ""))


@pytest.fixture
def tab(browser):
    with browser.new_context() as context:
        yield (visit := Visit(context.new_page()))
    assert [error for error in visit.errors if not error.startswith(tuple(visit.refusals))] == []
    assert visit.hosts - {""} == {visit.host}  # data: addresses have no host


@pytest.fixture
def visit(tab, url):
    tab.open(url).wait()
    return tab


def ask(url, route, data, **options):
    return httpx2.post(f"{url}/v1/{route}", params=options, content=data, timeout=60)


def test_upload_change_n_pick_a_device_and_download(visit, url):
    visit.upload(RAMP)
    assert visit.grays() == ask(url, "analyze", RAMP).json()["levels"]

    visit.set_n(3)
    assert visit.grays() == ask(url, "analyze", RAMP, n=3).json()["levels"]
    assert visit.download() == ("ramp-fewtone.png", ask(url, "render", RAMP, n=3).content)

    visit.choose("Device", "trmnl")
    assert visit.grays() == [0, 85, 170, 255]
    expect(visit.page.locator("#figure-size")).to_have_text("800 × 480")
    assert visit.download() == ("ramp-trmnl.png", ask(url, "render", RAMP, device="trmnl").content)

    visit.set_n(2)
    visit.choose("Dither", "ordered")
    assert visit.grays() == [0, 255]
    assert visit.download()[1] == ask(url, "render", RAMP, device="trmnl", n=2, dither="ordered").content


@pytest.mark.parametrize(("device", "suffix"), [("waveshare-7in5-v2", "raw"), ("trmnl-bmp", "bmp")])
def test_a_device_format_is_previewed_and_downloaded_as_it_is(visit, url, device, suffix):
    visit.upload(RAMP)
    visit.choose("Device", device)
    assert visit.grays() == [0, 255]
    assert visit.download() == (f"ramp-{device}.{suffix}", ask(url, "render", RAMP, device=device).content)


def test_the_samples_and_the_choices_are_there_from_the_start(visit):
    expect(visit.page.locator("#figure-size")).to_have_text("1200 × 750")
    assert visit.page.locator("#device option").all_text_contents() == ["none", *DEVICES]
    visit.page.get_by_role("button", name="Sample dashboard").click()
    expect(visit.page.locator("#figure-size")).to_have_text("800 × 480")


@pytest.mark.parametrize("event", ["drop", "paste"])
def test_a_picture_can_be_dropped_or_pasted(visit, event):
    send = """([type, bytes]) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], "ramp.png"));
        const Event = type === "drop" ? DragEvent : ClipboardEvent;
        document.body.dispatchEvent(new Event(type, { bubbles: true, dataTransfer: data, clipboardData: data }));
    }"""
    visit.page.evaluate(send, [event, list(RAMP)])
    expect(visit.page.locator("#figure-size")).to_have_text("160 × 96")


@pytest.mark.parametrize(
    ("data", "device"),
    [
        pytest.param(saved(TILES), "trmnl", id="padded"),
        pytest.param(saved(TILES, "TIFF"), "", id="tiff"),
        pytest.param(saved(TILES.astype(np.uint16) * 8), "", id="dim 16-bit"),
        pytest.param(upside_down(TILES, "JPEG", quality=95), "", id="turned jpeg"),
        pytest.param(upside_down(TILES, "WEBP", lossless=True), "", id="turned webp"),
        pytest.param(upside_down(TILES, "PNG"), "", id="turned png"),
    ],
)
def test_original_and_result_line_up(visit, data, device):
    visit.upload(data, "tiles")
    visit.choose("Device", device)
    visit.choose("Dither", "none")
    original, result = visit.view("original"), visit.view("result")
    assert np.ptp(result[result[..., 1] == 255, 0]) > 250
    assert np.abs(original - result).max() < 60  # tiles that differ do so by 85 or more


def test_zoom_shows_whole_pixels_and_pans(visit):
    visit.upload(NOISE)
    visit.page.get_by_label("4×", exact=True).check()
    before = visit.view()[..., 0]
    for axis in (0, 1):
        edges = np.flatnonzero(np.diff(before, axis=axis).any(axis=1 - axis))
        assert set(np.diff(edges)) == {4}

    box = visit.page.locator("#canvas").bounding_box()
    visit.page.mouse.move(box["x"] + 200, box["y"] + 200)
    visit.page.mouse.down()
    visit.page.mouse.move(box["x"] + 230, box["y"] + 200)
    visit.page.mouse.up()
    visit.page.locator("#canvas").press("ArrowUp")
    assert np.array_equal(visit.view()[48:, 30:, 0], before[:-48, :-30])


def test_the_picture_follows_the_trace(visit, url):
    visit.upload(RAMP)
    visit.choose("Method", "paper")
    trace = ask(url, "analyze", RAMP, method="paper").json()["trace"]
    visit.page.get_by_label("Iteration", exact=True).press("Home")
    visit.wait()
    assert visit.grays() == trace[0]["levels"]
    visit.page.get_by_label("Next iteration").click()
    visit.wait()
    assert visit.grays() == trace[1]["levels"]
    levels = ", ".join(map(str, trace[1]["levels"]))
    expect(visit.page.locator("#histogram")).to_have_accessible_name(re.compile(f"Levels: {levels}\\."))


def test_the_methods_stand_side_by_side(visit, url):
    visit.upload(RAMP)
    visit.set_n(6)
    cards = visit.page.locator("#methods button")
    results = ask(url, "compare", RAMP, n=6).json()["results"]
    expect(cards).to_contain_text([f"{result['method']}{result['psnr']:.2f} dB" for result in results])
    cards.filter(has_text="arora").click()
    visit.wait()
    assert visit.grays() == next(result["levels"] for result in results if result["method"] == "arora")


def test_a_text_file_gets_the_services_message(visit, url):
    visit.allow_refusal(415)
    visit.upload(b"Dear diary", "diary.txt")
    expect(visit.page.get_by_role("alert")).to_have_text(ask(url, "render", b"Dear diary").json()["detail"])
    expect(visit.page.get_by_role("button", name="Download")).to_be_disabled()
    expect(visit.page.locator("#canvas")).to_be_hidden()

    visit.upload(RAMP)
    expect(visit.page.get_by_role("alert")).to_be_hidden()
    expect(visit.page.locator("#canvas")).to_be_visible()


@pytest.mark.parametrize("name", ["<img src=x onerror=alert(1)>.png", "it's $(here); a,b.png"])
def test_a_file_name_stays_text(visit, name):
    visit.upload(RAMP, name)
    expect(visit.page.locator("#file-name")).to_have_text(name)
    expect(visit.page.locator("main img")).to_have_count(0)
    assert visit.curl()[-4:] == ["--data-binary", f"@{name}", "-o", name.replace(".png", "-fewtone.png")]


@pytest.mark.parametrize("has_clipboard_api", [True, False])
def test_the_curl_call_is_copied_and_gives_the_download(visit, has_clipboard_api):
    visit.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit.page.evaluate("window.clipboard = navigator.clipboard; clipboard.writeText('')")
    if not has_clipboard_api:  # as on plain http
        visit.page.evaluate("delete Navigator.prototype.clipboard")
    visit.upload(RAMP)
    visit.choose("Device", "ssd1327")
    visit.page.get_by_role("button", name="Copy").click()
    expect(visit.page.locator("#copy-status")).to_have_text("Copied")
    assert visit.page.evaluate("clipboard.readText()") == visit.page.locator("#curl").text_content()
    assert httpx2.post(visit.curl()[2], content=RAMP).content == visit.download()[1]


def test_a_stale_answer_does_not_win(visit):
    # This fetch ignores aborts, as an answer that has already arrived does.
    hold_back_n3 = """() => {
        const [fetchNow, decode] = [fetch, createImageBitmap];
        const released = new Promise((resolve) => (window.release = resolve));
        const held = new WeakSet();
        window.fetch = async (url, request) => {
            if (!url.endsWith("method=optimal&n=3")) return fetchNow(url, request);
            const response = await fetchNow(url, { ...request, signal: null });
            if (url.includes("analyze")) {
                const report = await response.json();
                document.body.dataset.analyzed = "";
                return Object.assign(response, { json: async () => report });
            }
            const blob = await response.blob();
            held.add(blob);
            return Object.assign(response, { blob: async () => blob });
        };
        window.createImageBitmap = async (blob) => {
            const bitmap = await decode(blob);
            if (held.has(blob)) {
                document.body.dataset.held = "";
                await released;
            }
            return bitmap;
        };
    }"""
    visit.upload(RAMP)
    visit.page.evaluate(hold_back_n3)
    visit.page.get_by_label("Levels (n)").fill("3")
    expect(visit.page.locator("body[data-analyzed][data-held]")).to_be_attached()
    visit.set_n(5)
    visit.page.evaluate("release()")  # all that is left of the old answer runs before the next task
    assert len(visit.grays()) == 5
    assert visit.page.locator("#figure-n").text_content() == "5"


def test_a_key_is_asked_for_and_stays_out_of_the_curl_call(tab, locked_url):
    tab.allow_refusal(401)
    page = tab.open(locked_url).page
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("alert")).to_contain_text("Send a valid key")
    page.get_by_role("button", name="Try again").click()

    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("refused")
    page.get_by_label("API key").fill(KEY)
    page.keyboard.press("Enter")

    expect(page.locator("#figure-size")).to_have_text("1200 × 750")
    assert "Authorization: Bearer $FEWTONE_KEY" in tab.curl()
    assert KEY not in page.content()


def test_a_phone_needs_no_sideways_scrolling(visit):
    visit.page.set_viewport_size({"width": 320, "height": 640})
    visit.upload(RAMP, "long" * 40 + ".png")
    assert visit.page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_docs_offer_the_file_the_options_and_the_key(tab, locked_url):
    page = tab.open(f"{locked_url}/docs").page
    expect(page.get_by_role("button", name="Authorize", exact=True)).to_be_visible()
    page.locator('[data-path="/v1/render"]').click()
    page.get_by_role("button", name="Try it out").click()
    expect(page.locator('input[type="file"]')).to_be_visible()
    expect(page.locator('[data-param-name="n"] input')).to_be_editable()
    expect(page.locator('[data-param-name="device"] option')).to_contain_text(list(DEVICES))
