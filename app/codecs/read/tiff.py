"""TIFF: scientific layouts through tifffile; faxes, palettes and JPEG strips through Pillow."""

from contextlib import suppress
from io import BytesIO
from math import prod

import numpy as np
from PIL import Image, UnidentifiedImageError
from tifffile import COMPRESSION, EXTRASAMPLE, FILETYPE, PHOTOMETRIC, TiffFile, TiffPage

from app.codecs.read.colour import srgb_converter, srgb_transform
from app.codecs.read.page import ImageFile, Page, Raster, check_page, max_value_of
from app.codecs.read.pillow import describe, open_page
from app.errors import TooLargeError, UnsupportedImageError
from app.imaging.picture import check_size, rescale, strips
from app.jit import Array

COLOURS: dict[int, int] = {
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.SEPARATED: 4,
}
ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
# tifffile would also hand strips to decoders of formats that this service does not accept.
PLAIN_COMPRESSIONS = {
    COMPRESSION[name] for name in ("NONE", "LZW", "ADOBE_DEFLATE", "DEFLATE", "PACKBITS", "ZSTD", "LZMA", "LERC")
}
PILLOW_COMPRESSIONS = PLAIN_COMPRESSIONS - {COMPRESSION.LERC} | {
    COMPRESSION[name] for name in ("CCITTRLE", "CCITTFAX3", "CCITTFAX4", "OJPEG", "JPEG")
}
NOT_A_PAGE = FILETYPE.REDUCEDIMAGE | FILETYPE.MASK
MAX_BYTES_PER_PIXEL = 8  # at the pixel limit; a smaller picture may have more


def open_file(data: bytes, max_pixels: int) -> ImageFile:
    with BytesIO(data) as stream:
        return ImageFile(len(_page_indices(TiffFile(stream))), lambda page: _read(data, page, max_pixels))


def _read(data: bytes, page: int, max_pixels: int) -> Page:
    with BytesIO(data) as stream:  # a TiffFile is a reference cycle, which would keep the upload
        return _describe(TiffFile(stream), data, page, max_pixels)


def _describe(file: TiffFile, data: bytes, page: int, max_pixels: int) -> Page:
    indices = _page_indices(file)
    check_page(page, len(indices))
    layout = file.pages[indices[page - 1]].aspage()
    size = layout.imagewidth, layout.imagelength
    check_size(size, max_pixels)
    _check_layout(layout, max_pixels)
    if any(start + count > len(data) for start, count in zip(layout.dataoffsets, layout.databytecounts, strict=False)):
        raise ValueError("truncated")
    if layout.bitspersample < 8 or layout.photometric not in COLOURS or layout.compression not in PLAIN_COMPRESSIONS:
        return _through_pillow(data, layout, max_pixels)
    assert layout.dtype is not None
    max_value = max_value_of(layout.bitspersample, layout.dtype.kind == "u")
    orientation = layout.tags.valueof("Orientation")
    nodata = layout.tags.valueof("GDAL_NODATA") if layout.photometric == PHOTOMETRIC.MINISBLACK else None
    return Page(
        size,
        lambda _: _load(data, layout.index, max_value),
        int(orientation) if orientation in range(1, 9) else 1,
        layout.iccprofile,
        layout.bitspersample,
        max_value,
        float(nodata.replace(",", ".")) if nodata else None,
    )


def _page_indices(file: TiffFile) -> list[int]:
    """The overviews and masks that follow a map's first page are no pages of their own."""
    indices = list(range(len(file.pages)))
    if len(indices) > 1 and file.pages[1].aspage().subfiletype & NOT_A_PAGE:
        return [index for index in indices if not index or not file.pages[index].aspage().subfiletype & NOT_A_PAGE]
    return indices


def _has_alpha(layout: TiffPage) -> bool:
    if layout.extrasamples:
        return layout.extrasamples[0] in ALPHAS
    return layout.photometric == PHOTOMETRIC.RGB and layout.samplesperpixel == 4  # some writers omit the tag


def _check_layout(layout: TiffPage, max_pixels: int) -> None:
    if layout.is_dng or (layout.is_reduced and layout.subifds):
        raise UnsupportedImageError("This TIFF is a camera raw file: export it as a picture first.")
    if COLOURS.get(layout.photometric) == 1 and layout.samplesperpixel > 1 + _has_alpha(layout):
        raise UnsupportedImageError(
            f"This is a multi-band TIFF with {layout.samplesperpixel} bands: send one band, or an RGB picture."
        )
    if layout.imagedepth > 1:
        raise UnsupportedImageError("This TIFF holds a volume: save its slices as pages.")
    if layout.dtype is None or layout.dtype.kind == "c":
        raise _unsupported(layout)
    if max(layout.size, prod(layout.chunks)) * layout.dtype.itemsize > MAX_BYTES_PER_PIXEL * max_pixels:
        raise TooLargeError(f"The TIFF's samples pass {MAX_BYTES_PER_PIXEL * max_pixels:,} bytes: send fewer.")


def _unsupported(layout: TiffPage) -> UnsupportedImageError:
    facts = layout.photometric, layout.compression
    photometric, compression = (getattr(fact, "name", "unknown") for fact in facts)
    return UnsupportedImageError(
        f"This TIFF's layout cannot be read ({photometric}, {layout.bitspersample}-bit {layout.dtype} samples, "
        f"{compression} compression): save it as 8- or 16-bit gray or RGB, with LZW or Deflate."
    )


def _through_pillow(data: bytes, layout: TiffPage, max_pixels: int) -> Page:
    if layout.bitspersample <= 8 and layout.compression in PILLOW_COMPRESSIONS:
        with suppress(UnidentifiedImageError):
            return describe(open_page(data, "TIFF", layout.index + 1, max_pixels))
    raise _unsupported(layout)


def _load(data: bytes, index: int, max_value: int | None) -> Raster:
    with BytesIO(data) as stream:
        layout = TiffFile(stream).pages[index].aspage()
        planes = layout.asarray(squeeze=False, maxworkers=1)[:, 0]
    colours = COLOURS[layout.photometric]
    samples = np.moveaxis(planes, 0, 2).reshape(*planes.shape[1:3], -1)[..., : colours + _has_alpha(layout)]
    if max_value and layout.extrasamples[:1] == (EXTRASAMPLE.ASSOCALPHA,):
        _unpremultiply(samples, max_value)
    if layout.photometric == PHOTOMETRIC.MINISWHITE:
        samples[..., 0] = (
            (max_value or 0) - samples[..., 0] if samples.dtype.kind == "f" or max_value else ~samples[..., 0]
        )
    if layout.photometric == PHOTOMETRIC.SEPARATED:
        return _printed(samples, max_value, layout.iccprofile)
    return samples


def _printed(samples: Array, max_value: int | None, profile: bytes | None) -> Image.Image:
    """CMYK and any alpha as RGB, since Pillow has no mode for both."""
    full = max_value or (1 if samples.dtype.kind == "f" else np.iinfo(samples.dtype).max)
    convert, (height, width) = srgb_converter("CMYK", srgb_transform("CMYK", profile)), samples.shape[:2]
    image = Image.new("RGBA" if samples.shape[2] > 4 else "RGB", (width, height))
    for band in strips(height):
        block = samples[band] if full == 255 else rescale(samples[band], 0, full)
        colours = convert(Image.frombytes("CMYK", (width, len(block)), block[..., :4].tobytes()))
        image.paste(Image.fromarray(np.dstack([colours, block[..., 4:]])), (0, band.start))
    return image


def _unpremultiply(samples: Array, max_value: int) -> None:
    for band in strips(len(samples)):
        alpha = np.maximum(samples[band, :, -1:], 1)
        samples[band, :, :-1] = np.minimum(samples[band, :, :-1] / alpha * max_value + 0.5, max_value)
