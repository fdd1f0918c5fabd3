"""Pages whose true ink is known, and the ways in which paper and cameras spoil them."""

import textwrap

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

SIZE = 900, 620
TEXT = (
    "The ferry leaves the north pier at 7.15, if the tide allows it. Bring a coat, a pencil and this list; "
    "the keeper will meet you at the gate. Oil the hinges, wind the clock, and count the jars in the cellar. "
    "In fog, ring the bell twice a minute. Visitors sign the book in the hall, and nobody climbs the tower "
    "after dusk. Write down the wind, the rain and the ships that pass, and post the figures every Friday."
)


def writing(scale=1.0, heading="Harbour notes", text=TEXT):
    """How much ink covers each pixel, from 0 to 1: a heavy heading, a solid bar and a paragraph."""
    image = Image.new("L", [round(scale * side) for side in SIZE])
    draw = ImageDraw.Draw(image)
    if heading:
        font = ImageFont.load_default(100 * scale)
        draw.text((60 * scale, 30 * scale), heading, 255, font, stroke_width=round(5 * scale))
        draw.rectangle([scale * edge for edge in (60, 160, 840, 195)], 255)
    for number, line in enumerate(textwrap.wrap(text, 60)):
        draw.text((60 * scale, (225 + 48 * number) * scale), line, 255, ImageFont.load_default(27 * scale))
    return np.asarray(image, np.float32) / 255


def spoiled(ink, strength=0.85, shade=0.55, stains=0.35, show_through=0.2, noise=3.0, seed=0):
    """A gray photo of a page with that ink. The fractions say how much light each thing takes away."""
    height, width = ink.shape
    scale = width / SIZE[0]
    y, x = np.ogrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    light = 235 * (1 - shade / (1 + np.exp(-9 * (x + 0.4 * y - 0.95))))
    random = np.random.default_rng(seed)
    for left, top, radius in random.uniform((0.1, 0.3, 0.05), (0.9, 0.9, 0.12), (4, 3)):
        distance = np.hypot(x - left, (y - top) * height / width) / radius
        light = light * (1 - stains * np.exp(-(distance**3)))
    if show_through:
        back = np.roll(writing(scale, heading="")[:, ::-1], round(22 * scale), axis=0)
        light = light * (1 - show_through * blurred(back, 1.5 * scale) * 1.5)
    gray = light * (1 - strength * blurred(ink, 0.5 * scale)) + random.normal(0, noise, ink.shape)
    return gray.round().clip(0, 255).astype(np.uint8)


def blurred(cover, sigma):
    image = Image.fromarray((255 * cover).astype(np.uint8))
    return np.asarray(image.filter(ImageFilter.GaussianBlur(sigma)), np.float32) / 255


def f_measure(found, ink):
    """In percent: how well two masks agree. It is the harmonic mean of precision and recall."""
    return 200 * np.count_nonzero(found & ink) / (np.count_nonzero(found) + np.count_nonzero(ink))


def pages_in(folder):
    """Each NAME.png as grays, with its true ink, which is black in NAME.ink.png."""
    truths = sorted(folder.glob("*.ink.png"))
    return [(_gray(truth.with_name(truth.name.replace(".ink", ""))), _gray(truth) < 128) for truth in truths]


def _gray(file):
    return np.array(Image.open(file).convert("L"))
