"""From 8-bit colour to Rec. 601 luma, with the colour profile applied and transparency filled."""

from collections.abc import Callable
from hashlib import sha256
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
RAMP = Image.frombytes("L", (256, 1), bytes(range(256)))
GRAY_MODES = ("1", "L", "LA", "La")

# Nearly all uploads carry one of a few profiles, and examining one takes longer than a small picture.
_neutral_digests: set[bytes] = set()


def changes_grays(profile: bytes | None, mode: str) -> bool:
    return _transform(profile, _colour_space(mode)) is not None


def luma_converter(mode: str, profile: bytes | None, background: int) -> Callable[[Image.Image], Image.Image]:
    space = _colour_space(mode)
    transform = _transform(profile, space)
    curve = transform.apply(RAMP).convert("L").tobytes() if transform and space == "L" else None

    def convert(image: Image.Image) -> Image.Image:
        alpha = None
        if image.has_transparency_data:
            image = _in_mode(image, "LA" if space == "L" else "RGBA")
            alpha = image.getchannel("A")
        if curve:
            image = _in_mode(image, "L").point(list(curve))
        elif transform:
            image = transform.apply(_in_mode(image, space))
        gray = _in_mode(image, "L")
        return gray if alpha is None else Image.composite(gray, Image.new("L", gray.size, background), alpha)

    return convert


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    return image if image.mode == mode else image.convert(mode)


def _colour_space(mode: str) -> str:
    return "L" if mode in GRAY_MODES else mode if mode in ("CMYK", "LAB") else "RGB"


def _transform(profile: bytes | None, space: str) -> ImageCms.ImageCmsTransform | None:
    """To sRGB; None if the profile is absent, broken, for another space, or leaves grays as they are."""
    if space == "LAB":
        return ImageCms.buildTransform(ImageCms.createProfile("LAB"), SRGB, space, "RGB")
    if not profile or (digest := sha256(profile).digest()) in _neutral_digests:
        return None
    try:
        transform = ImageCms.buildTransform(BytesIO(profile), SRGB, space, "RGB")
    except ImageCms.PyCMSError:
        return None
    shown = np.asarray(transform.apply(RAMP.convert(space)).convert("L"))
    if space == "CMYK" or np.abs(shown - np.arange(256)).max() > 1:
        return transform
    if len(_neutral_digests) < 1000:
        _neutral_digests.add(digest)
    return None
