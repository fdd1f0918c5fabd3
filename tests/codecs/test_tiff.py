"""TIFF pictures and microscope stacks. Maps are in `api/test_maps.py`."""

from io import BytesIO

import numpy as np
import pytest
import tifffile
from PIL import Image

from tests.pictures import photo, saved
from tests.scans import check_labels, field, segment
from tests.support import SHARED_IMAGES, grays, needs_shared_images, post, problem, quantize, tiff

GRAY = field(0, 255, np.uint8)
COLOUR = np.asarray(photo(56, 40))
LUMA = np.asarray(photo(56, 40).convert("L"))
HYPERSTACK = field(0, 4000, np.uint16, (2, 3, 2, 40, 56))  # time points, slices and channels
SLICES = HYPERSTACK[0, :, 0]
OPAQUE = np.full_like(GRAY, 255)


def retagged(data, **values):
    with tifffile.TiffFile(file := BytesIO(data)) as opened:
        for name, value in values.items():
            opened.pages.first.tags[name].overwrite(value)
    return file.getvalue()


def colour_map(*channels):
    return np.array(channels, np.uint16)


RAMP = np.arange(256)
SHOWN = {
    "tiles": (tiff(COLOUR, tile=(16, 32), compression="zstd"), LUMA),
    "planes": (tiff(np.moveaxis(COLOUR, 2, 0), photometric="rgb", planarconfig="separate", compression="lzw"), LUMA),
    "big": (tiff(COLOUR.astype(np.uint16) * 257, bigtiff=True, byteorder=">"), LUMA),
    "WebP": (tiff(COLOUR, compression="webp", compressionargs={"lossless": True}), LUMA),
    "JPEG 2000": (tiff(COLOUR, compression="jpeg2000"), LUMA),
    "CMYK": (saved(photo(56, 40).convert("CMYK"), "TIFF"), LUMA),
    "min-is-white": (tiff(255 - GRAY, photometric="miniswhite"), GRAY),
    "fax": (saved(Image.fromarray(GRAY > 99), "TIFF", compression="group4"), (GRAY > 99) * 255),
    "alpha marked 999": (retagged(saved(np.dstack([GRAY, OPAQUE]), "TIFF"), ExtraSamples=999), GRAY),
    "premultiplied": (tiff(np.dstack([GRAY // 2, OPAQUE // 2 + 1]), extrasamples=["assocalpha"]), GRAY // 2 + 127),
    "16-bit palette": (tiff(255 - GRAY, colormap=colour_map(*[RAMP[::-1] * 257] * 3)), GRAY),
    "8-bit palette": (tiff(255 - GRAY, colormap=colour_map(*[RAMP[::-1]] * 3)), GRAY),
    "10 bits in 16": (tiff(np.dstack([GRAY] * 3).astype(np.uint16) * 4), GRAY),
    "ImageJ's blue table": (tiff(GRAY, imagej=True, colormap=colour_map(0 * RAMP, 0 * RAMP, RAMP * 257)), GRAY),
}


@pytest.mark.parametrize("kind", SHOWN)
def test_each_layout_shows_its_picture(client, kind):
    data, expected = SHOWN[kind]
    assert np.abs(grays(client, data) - expected).max() <= 1


@pytest.mark.parametrize("kind", SHOWN)
def test_a_cut_file_is_damaged(client, kind):
    data, _ = SHOWN[kind]
    problem(post(client, "render", data[: len(data) * 3 // 4]), 422, "damaged_image")


def test_a_zeroed_directory_or_tile_size_is_damage(client):
    data = tiff(GRAY, tile=(16, 16))
    for broken in data[:10] + bytes(160) + data[170:], retagged(data, TileLength=0):
        problem(post(client, "render", broken), 422, "damaged_image")


def test_a_fax_shows_in_square_pixels_but_its_labels_keep_their_grid(client):
    data = saved(Image.fromarray(GRAY > 99), "TIFF", compression="group4", dpi=(200, 100))
    assert grays(client, data).shape == (80, 56)
    check_labels(client, data, (GRAY > 99) * 255)


@pytest.mark.parametrize("dtype", ["i1", "u2", ">i2", "u4", "i8", "f2", ">f4", "f8"])
@pytest.mark.parametrize("layout", [{}, {"compression": "zlib", "rowsperstrip": 7}])
def test_values_of_every_type(client, dtype, layout):
    values = field(0 if "u" in dtype else -100, 120, dtype)
    check_labels(client, tiff(values, **layout), values.astype(float))


@pytest.mark.parametrize("kind", ["imagej", "ome"])
def test_channels_are_bands_and_not_slices(client, kind):
    data = tiff(HYPERSTACK, metadata={"axes": "TZCYX"}, **{kind: True})
    report = check_labels(client, data, HYPERSTACK[:, :, 1].reshape(6, 40, 56), page="all", band=2)
    assert (report["pages"], report["bands"]) == (6, 2)
    assert "`band`, or two with `index`" in problem(post(client, "render", data), 415)
    assert "at most 2" in problem(post(client, "render", data, band=3), 422)


def test_ome_channels_may_come_one_after_the_other(client):
    data = tiff(HYPERSTACK[0].swapaxes(0, 1), ome=True, metadata={"axes": "CZYX"}, photometric="minisblack")
    check_labels(client, data, HYPERSTACK[0, :, 1], page="all", band=2)


@pytest.mark.parametrize("options", [{"imagej": True}, {"photometric": "minisblack"}], ids=["ImageJ", "tifffile"])
def test_a_stack_with_one_directory_has_all_its_pages(client, options):
    check_labels(client, tiff(SLICES, truncate=True, metadata={"axes": "ZYX"}, **options), SLICES, page="all")


def calibrated(kind, axes):
    """Pixels of 0.5 × 0.25 µm, and slices 2 µm apart."""
    if kind == "imagej":
        return tiff(SLICES, imagej=True, resolution=(2, 4), metadata={"axes": axes, "unit": "um", "spacing": 2})
    sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 2000, "PhysicalSizeZUnit": "nm"}
    return tiff(SLICES, ome=True, photometric="minisblack", metadata={"axes": axes, **sizes})


@pytest.mark.parametrize("kind", ["imagej", "ome"])
def test_slices_have_volumes_and_time_points_have_none(client, kind):
    slices, film = (segment(client, calibrated(kind, axes), page="all")[0] for axes in ("ZYX", "TYX"))
    assert (slices["area_unit"], slices["volume_unit"]) == ("µm²", "µm³")
    assert slices["areas"] == film["areas"] == [count / 8 for count in slices["counts"]]
    assert slices["volumes"] == pytest.approx([count / 4 for count in slices["counts"]])
    assert "volumes" not in film


def test_imagej_finds_the_spacing_in_our_tiff(client):
    report, labels = segment(client, calibrated("ome", "ZYX"), page="all", rotate=90, width=20)
    with tifffile.TiffFile(BytesIO(report["file"])) as result:
        facts, first = result.imagej_metadata, result.pages.first
        assert (facts["slices"], facts["unit"], facts["spacing"]) == (3, "micron", pytest.approx(2))
        assert (labels.shape, first.resolution) == ((3, 28, 20), (2, 1))
        assert np.all(np.diff(first.colormap[0, :4].astype(int)) > 0)


def test_a_printed_resolution_gives_no_area(client):
    assert "areas" not in segment(client, tiff(GRAY, resolution=(300, 300), resolutionunit="inch"))[0]


@needs_shared_images
@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("cmyk_with_profile", {"width": 640}),
        ("cog_with_mask", {"width": 1024, "pages": 1}),
        ("fax_204x98", {"width": 1728, "height": 2200}),
        ("imagej_one_directory", {"pages": 10}),
    ],
)
def test_the_public_files(client, name, facts):
    report, _ = quantize(client, (SHARED_IMAGES / "faults" / f"{name}.tif").read_bytes(), n=4)
    assert report.items() >= facts.items()
