"""The output formats, and the search for a picture that fits `max_bytes`."""

from collections.abc import Callable
from typing import NamedTuple

from app.codecs.write.bitmaps import write_bmp, write_lvgl, write_raw
from app.codecs.write.png import write_labels, write_png, write_png8
from app.errors import DoesNotFitError
from app.imaging.remap import ClassMap
from app.options.model import Format, Options

BISECTIONS = 6


class Writer(NamedTuple):
    write: Callable[[ClassMap, Options], bytes]
    media_type: str
    suffix: str


WRITERS: dict[Format, Writer] = {
    "png": Writer(write_png, "image/png", ".png"),
    "png8": Writer(write_png8, "image/png", ".png"),
    "labels": Writer(write_labels, "image/png", ".png"),
    "bmp": Writer(write_bmp, "image/bmp", ".bmp"),
    "raw": Writer(write_raw, "application/octet-stream", ".raw"),
    "lvgl": Writer(write_lvgl, "application/octet-stream", ".bin"),
}


def encode(remap: Callable[[float], ClassMap], options: Options) -> tuple[ClassMap, bytes]:
    """The most strongly dithered picture that fits, and its bytes."""

    def attempt(strength: float) -> tuple[ClassMap, bytes]:
        classes = remap(strength)
        return classes, WRITERS[options.format].write(classes, options)

    full = attempt(1)
    if not options.max_bytes or len(full[1]) <= options.max_bytes:
        return full
    best = full if options.dither == "none" else attempt(0)
    if len(best[1]) > options.max_bytes:
        raise DoesNotFitError(
            f"The smallest size reached is {min(len(full[1]), len(best[1]))} bytes: "
            "raise `max_bytes`, or ask for fewer levels or pixels."
        )
    fits, too_large = 0.0, 1.0
    for _ in range(BISECTIONS):
        candidate = attempt(middle := (fits + too_large) / 2)
        if len(candidate[1]) <= options.max_bytes:
            fits, best = middle, candidate
        else:
            too_large = middle
    return best
