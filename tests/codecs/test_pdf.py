"""PDF pages: drawings at the size asked for, and scans pixel for pixel."""

import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from tests.scans import field
from tests.support import answer, grays, post, problem, render

SCAN = (field(0, 200, float, (77, 101)) + np.indices((77, 101)).sum(axis=0) % 2 * 55).astype(np.uint8)
LEFT_HALF = b"0 g 0 0 72 72 re f"


def pdf(*contents, size=(144, 72), page=b"", trailer=b"", claimed=SCAN.shape):
    """A page for each of `contents`, which may draw `/Scan`. `page` and `trailer` add entries."""

    def stream(data, entries=b""):
        return b"<< %b /Filter /FlateDecode /Length %d >> stream\n%b\nendstream" % (entries, len(data), data)

    kids = b" ".join(b"%d 0 R" % (4 + 2 * number) for number in range(len(contents)))
    image = b"/Subtype /Image /Height %d /Width %d /ColorSpace /DeviceGray /BitsPerComponent 8" % claimed
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Count %d /Kids [%b] /MediaBox [0 0 %f %f] >>" % (len(contents), kids, *size),
        stream(zlib.compress(SCAN.tobytes()), image),
    ]
    for content in contents:
        entries = b"/Resources << /XObject << /Scan 3 0 R >> >> /Contents %d 0 R %b" % (len(objects) + 2, page)
        objects += [b"<< /Type /Page /Parent 2 0 R %b >>" % entries, stream(zlib.compress(content))]
    data, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, each in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%b\nendobj\n" % (number, each)
    end = b"trailer << /Root 1 0 R /Size %d %b >>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, trailer, len(data))
    return data + table + end


def scanned(dpi, **options):
    size = 101 * 72 / dpi, 77 * 72 / dpi
    return pdf(b"%f 0 0 %f 0 0 cm /Scan Do" % size, size=size, **options)


@pytest.mark.parametrize(("options", "width"), [({}, 300), ({"width": 40}, 40), ({"height": 500}, 1000)])
def test_a_drawing_is_sharp_at_any_size(client, options, width):
    expected = np.tile(np.repeat([0, 255], width // 2), (width // 2, 1))
    np.testing.assert_array_equal(grays(client, pdf(LEFT_HALF), **options), expected)


@pytest.mark.parametrize("dpi", [72, 200, 300, 601])
@pytest.mark.parametrize("quarters", [0, 1])
def test_a_scan_comes_back_pixel_for_pixel(client, dpi, quarters):
    data = scanned(dpi, page=b"/Rotate %d" % (90 * quarters))
    np.testing.assert_array_equal(grays(client, data), np.rot90(SCAN, -quarters))


def test_a_cleaned_scan_keeps_its_resolution(client):
    assert Image.open(BytesIO(render(client, scanned(300), document=True))).info["dpi"] == pytest.approx(
        (300, 300), 1e-3
    )


def test_a_coarse_backdrop_does_not_make_a_drawing_coarse(client):
    assert grays(client, pdf(b"q 144 0 0 72 0 0 cm /Scan Do Q " + LEFT_HALF)).shape == (150, 300)


def test_pages(client):
    data = pdf(b"", LEFT_HALF, b"0 0 144 72 re f")
    report = answer(client, "quantize", data, page="all", n=2, width=20).json()
    assert report["page_counts"] == [[0, 200], [100, 100], [200, 0]]
    assert "areas" not in report
    assert "at most 3" in problem(post(client, "render", data, page=4), 422)


def test_a_locked_file_says_so_and_an_empty_one_does_not(client):
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O (%b) /U (%b) >> /ID [(a) (a)]" % (b"o" * 32, b"u" * 32)
    assert "locked" in problem(post(client, "render", pdf(LEFT_HALF, trailer=lock)), 415)
    problem(post(client, "render", pdf()), 422, "damaged_image")


def test_a_cut_file_is_damaged(client):
    problem(post(client, "render", scanned(300)[:2000]), 422, "damaged_image")


def test_the_usual_limits_apply(client):
    problem(post(client, "render", pdf(LEFT_HALF), width=60_000), 413)
    assert "picture in the PDF" in problem(post(client, "render", scanned(300, claimed=(60_000, 60_000))), 413)
    assert grays(client, pdf(LEFT_HALF, size=(14_400, 14_400)), width=50).shape == (50, 50)
