"""Dashboards that the project draws itself, and how well a result shows their words and tones."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy.ndimage import binary_dilation, gaussian_filter

from tests.pictures import WORDS, photo

SIZE = 800, 480
THEMES = {  # the paper, the cards, the text and the muted text
    "light": ("#f6f7f9", "#ffffff", "#202428", "#9aa0a6"),
    "dark": ("#121212", "#26282c", "#e8e8e8", "#85898f"),
    "slate": ("#3b4252", "#4c566a", "#eceff4", "#a0a8b8"),
}
BADGES = [("#1e88e5", "white"), ("#808080", "white"), ("#fbc02d", "black"), ("#26a69a", "black"), ("#e53935", "white")]
CARDS = [(20 + 260 * column, 66 + 206 * row) for row in range(2) for column in range(3)]  # left and top
CARD_WIDTH, CARD_HEIGHT = 240, 186


@dataclass
class Dashboard:
    image: Image.Image
    glyphs: Image.Image  # the text alone, white on black
    words: list  # the left, top, right and bottom of each

    def write(self, place, word, colour, size=14):
        font = ImageFont.load_default(size)
        ImageDraw.Draw(self.image).text(place, word, colour, font)
        ImageDraw.Draw(self.glyphs).text(place, word, 255, font)
        left, top, right, bottom = ImageDraw.Draw(self.glyphs).textbbox(place, word, font)
        self.words.append((left - 1, top - 2, right + 1, bottom + 2))

    def legible(self, result):
        """The share of the words whose pixels follow their glyphs, with a correlation of 0.7 either way."""
        pairs = [[np.ravel(image.crop(box)) for image in (self.glyphs, Image.fromarray(result))] for box in self.words]
        return np.mean([drawn.std() > 0 and abs(np.corrcoef(true, drawn)[0, 1]) >= 0.7 for true, drawn in pairs])

    def wrong_tone(self, result):
        """The share of the area away from text that is over 150 grays off, once its dots are blurred."""
        error = gaussian_filter(result - np.asarray(self.image.convert("L"), float), 2.5)
        return np.mean(np.abs(error[~binary_dilation(np.asarray(self.glyphs), iterations=10)]) > 150)


def blank(colour):
    return Dashboard(Image.new("RGB", SIZE, colour), Image.new("L", SIZE), [])


def dashboard(theme):
    """A gradient heading over six cards with soft shadows: text, badges, a chart, a photo, a table and a number."""
    paper, card, text, muted = THEMES[theme]
    board, words = blank(paper), iter([word for word in WORDS if len(word) > 3] * 9)
    draw, shadows = ImageDraw.Draw(board.image), Image.new("L", SIZE)
    for x in range(SIZE[0]):
        draw.line((x, 0, x, 46), (40 + x // 6, 60, 190))
    board.write((20, 10), "Overview", "white", 22)
    for left, top in CARDS:
        shadows.paste(70, (left, top + 3, left + CARD_WIDTH, top + CARD_HEIGHT + 3))
    board.image.paste("black", mask=shadows.filter(ImageFilter.GaussianBlur(3)))
    for left, top in CARDS:
        draw.rounded_rectangle((left, top, left + CARD_WIDTH - 1, top + CARD_HEIGHT - 1), 6, card)
        board.write((left + 12, top + 8), next(words), text, 16)

    prose, badges, chart, picture, table, number = ((left + 12, top + 38) for left, top in CARDS)
    for row, (fill, ink) in enumerate(BADGES):
        down = 28 * row
        for across, colour in ((0, text), (80, muted)):
            board.write((prose[0] + across, prose[1] + down), next(words), colour)
        draw.rounded_rectangle((badges[0], badges[1] + down, badges[0] + 90, badges[1] + down + 22), 8, fill)
        board.write((badges[0] + 10, badges[1] + down + 2), next(words), ink)
        draw.rectangle((table[0], table[1] + down, table[0] + 215, table[1] + down + 27), (paper, card)[row % 2])
        board.write((table[0] + 8, table[1] + down + 5), next(words), text)
    curve = [(chart[0] + 24 * step, chart[1] + height) for step, height in enumerate([60, 20, 45, 10, 50, 30] * 2)][:10]
    draw.polygon([*curve, (curve[-1][0], chart[1] + 135), (chart[0], chart[1] + 135)], "#bcd9f5")
    draw.line(curve, "#1e88e5", 2)
    board.image.paste(photo(216, 136), picture)
    board.write((picture[0] + 8, picture[1] + 112), "morning", "white", 16)
    board.write(number, "21.5", "#26a69a", 72)
    return board
