"""A printed sheet as a list of marks, so that one layout serves both a scan and a digital PDF."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw

from sigdesk.samples.fonts import sample_font
from sigdesk.vision.image import Image

DPI = 200
PIXELS_PER_MM = DPI / 25.4
POINTS_PER_MM = 72 / 25.4

SANS, BOLD, SERIF, MONO = "sans", "sans-bold", "serif", "mono"
Rgb = tuple[int, int, int]
BLACK: Rgb = (20, 20, 24)
WHITE: Rgb = (255, 255, 255)


class SheetArea(NamedTuple):
    """In millimetres from the sheet's top left corner, like every length on a sheet."""

    x: float
    y: float
    width: float
    height: float


class Text(NamedTuple):
    x: float
    baseline: float
    words: str
    font: str
    points: float
    colour: Rgb


class Panel(NamedTuple):
    area: SheetArea
    fill: Rgb | None
    edge: Rgb | None


def text_width(words: str, font: str, points: float) -> float:
    return sample_font(font, 100).getlength(words) / 100 * points / POINTS_PER_MM


@dataclass
class Sheet:
    width: float = 210
    height: float = 297
    texts: list[Text] = field(default_factory=list)
    panels: list[Panel] = field(default_factory=list)
    signing_areas: list[SheetArea] = field(default_factory=list)
    entries: list[Text] = field(default_factory=list)  # those of the texts that fill in a form's fields

    def write(
        self,
        x: float,
        y: float,
        words: str,
        font: str,
        points: float,
        colour: Rgb = BLACK,
        align: float = 0,
    ) -> None:
        """`align` is the share of the text that lies left of `x`: 0.5 centres it."""
        self.texts.append(Text(x - align * text_width(words, font, points), y, words, font, points, colour))

    def enter(self, x: float, y: float, words: str, font: str, points: float) -> None:
        self.write(x, y, words, font, points)
        self.entries.append(self.texts[-1])

    def paragraph(
        self, x: float, y: float, width: float, words: str, font: str, points: float, colour: Rgb = BLACK
    ) -> float:
        """Wraps the words, and returns the baseline of the line that would come next."""
        lines = [""]
        for word in words.split(" "):
            if lines[-1] and text_width(lines[-1] + word, font, points) > width:
                lines.append("")
            lines[-1] += word + " "
        for line in lines:
            self.write(x, y, line.strip().replace("\N{NO-BREAK SPACE}", " "), font, points, colour)
            y += 1.4 * points / POINTS_PER_MM
        return y

    def panel(self, area: SheetArea, fill: Rgb | None = None, edge: Rgb | None = None) -> None:
        self.panels.append(Panel(area, fill, edge))

    def rule(self, x: float, y: float, width: float, colour: Rgb = BLACK, weight: float = 0.25) -> None:
        self.panel(SheetArea(x, y, width, weight), fill=colour)

    def render(self, dpi: float = DPI) -> Image:
        scale = dpi / 25.4
        image = Pillow.new("RGB", (round(self.width * scale), round(self.height * scale)), WHITE)
        draw = ImageDraw.Draw(image)
        for (x, y, width, height), fill, edge in self.panels:
            left, top = round(x * scale), round(y * scale)
            right, bottom = round((x + width) * scale) - 1, round((y + height) * scale) - 1
            corners = (left, top, max(left, right), max(top, bottom))
            draw.rectangle(corners, fill, edge, width=max(1, round(0.25 * scale)))
        for text in self.texts:
            font = sample_font(text.font, round(text.points * dpi / 72))
            draw.text((text.x * scale, text.baseline * scale), text.words, text.colour, font, anchor="ls")
        return np.array(image)
