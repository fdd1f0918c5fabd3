"""Each preset's panel as its firmware or driver has it, written down apart from the presets."""

import struct
from dataclasses import dataclass
from io import BytesIO

import numpy as np
from PIL import Image

from tests.pictures import even_levels

GRAY, INDEXED = 0, 3


@dataclass(frozen=True)
class Panel:
    """`draw(data)` refuses bytes that the panel cannot take, and gives the grays that it would show."""

    width: int
    height: int
    n: int

    @property
    def grays(self):
        return even_levels(self.n)


@dataclass(frozen=True)
class PngPanel(Panel):
    depth: int
    colour_type: int = GRAY
    max_bytes: float = float("inf")

    def draw(self, data):
        assert self.header(data) == (self.depth, self.colour_type)
        return self.decode(data)

    def header(self, data):
        assert len(data) <= self.max_bytes
        width, height, depth, colour_type, interlace = struct.unpack_from(">IIBB2xB", data, 16)
        assert (width, height, interlace) == (self.width, self.height, 0)
        return depth, colour_type

    def decode(self, data):
        image = Image.open(BytesIO(data))
        assert "transparency" not in image.info
        return np.asarray(image.convert("L"))


class TrmnlPanel(PngPanel):
    def draw(self, data):
        header, frame = self.header(data), self.decode(data)
        if header == (4, INDEXED):
            return frame // 64 * 85
        assert header == (2, GRAY)
        if np.count_nonzero(np.bincount(frame[:431].ravel())) == 2:
            return np.where(frame == 0, frame, 255)
        return frame


class BmpPanel(Panel):
    def draw(self, data):
        assert len(data) == 48_062
        assert struct.unpack_from("<2sI4xIIiiHHII8xI", data) == (b"BM", 48_062, 62, 40, 800, 480, 1, 1, 0, 48_000, 2)
        assert data[54:62] == b"\0\0\0\0\xff\xff\xff\0"
        return np.unpackbits(np.frombuffer(data[62:], np.uint8)).reshape(480, 800)[::-1] * 255


@dataclass(frozen=True)
class RawPanel(Panel):
    zero_is_white: bool = False
    left_pixel_is_low: bool = False

    def draw(self, data):
        depth = self.n.bit_length() - 1
        assert len(data) == self.width * self.height * depth // 8
        shifts = np.arange(0, 8, depth, np.uint8)[:: 1 if self.left_pixel_is_low else -1]
        codes = np.frombuffer(data, np.uint8)[:, None] >> shifts & self.n - 1
        grays = np.array(self.grays[:: -1 if self.zero_is_white else 1], np.uint8)
        return grays[codes].reshape(self.height, self.width)


PANELS = {
    "trmnl": TrmnlPanel(800, 480, 4, 2, max_bytes=89_999),
    "trmnl-bmp": BmpPanel(800, 480, 2),
    "trmnl-x": PngPanel(1872, 1404, 16, 4, max_bytes=749_999),
    "reterminal-e1001": TrmnlPanel(800, 480, 4, 2, max_bytes=89_999),
    "xteink-x4": TrmnlPanel(800, 480, 4, 2, max_bytes=89_999),
    "kindle-basic": PngPanel(600, 800, 16, 8),
    "kindle-11": PngPanel(1072, 1448, 16, 8),
    "kindle-paperwhite-2": PngPanel(758, 1024, 16, 8),
    "kindle-paperwhite-4": PngPanel(1072, 1448, 16, 8),
    "kindle-paperwhite-5": PngPanel(1236, 1648, 16, 8),
    "kindle-paperwhite-6": PngPanel(1272, 1696, 16, 8),
    "kindle-colorsoft": PngPanel(1272, 1696, 16, 8),
    "kindle-oasis-3": PngPanel(1264, 1680, 16, 8),
    "kindle-scribe": PngPanel(1860, 2480, 16, 8),
    "kindle-scribe-3": PngPanel(1986, 2648, 16, 8),
    "kobo-nia": PngPanel(758, 1024, 16, 4),
    "kobo-clara": PngPanel(1072, 1448, 16, 4),
    "kobo-libra": PngPanel(1264, 1680, 16, 4),
    "kobo-sage": PngPanel(1440, 1920, 16, 4),
    "kobo-elipsa": PngPanel(1404, 1872, 16, 4),
    "remarkable-2": PngPanel(1404, 1872, 16, 4),
    "remarkable-paper-pro": PngPanel(1620, 2160, 16, 4),
    "remarkable-paper-pro-move": PngPanel(954, 1696, 16, 4),
    "inkplate-5v2": PngPanel(1280, 720, 8, 4, INDEXED),
    "inkplate-6": PngPanel(800, 600, 8, 4, INDEXED),
    "inkplate-6plus": PngPanel(1024, 758, 8, 4, INDEXED),
    "inkplate-10": PngPanel(1200, 825, 8, 4, INDEXED),
    "waveshare-7in5-v2": RawPanel(800, 480, 2, zero_is_white=True),
    "waveshare-4in2-v2": RawPanel(400, 300, 2),
    "waveshare-2in7-v2-4gray": RawPanel(176, 264, 4),
    "waveshare-2in9-v2-4gray": RawPanel(128, 296, 4),
    "waveshare-3in7-4gray": RawPanel(280, 480, 4),
    "waveshare-4in2-v2-4gray": RawPanel(400, 300, 4),
    "waveshare-4in26-4gray": RawPanel(800, 480, 4),
    "waveshare-5in79-4gray": RawPanel(792, 272, 4),
    "waveshare-7in5-v2-4gray": RawPanel(800, 480, 4),
    "waveshare-13in3k-4gray": RawPanel(960, 680, 4),
    "m5paper": RawPanel(960, 540, 16, zero_is_white=True),
    "m5papers3": RawPanel(960, 540, 16),
    "ssd1322": RawPanel(256, 64, 16),
    "ssd1327": RawPanel(128, 128, 16, left_pixel_is_low=True),
}
