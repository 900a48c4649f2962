"""Forms of no particular design, so that the locator learns signatures and not the demo's layouts."""

import numpy as np

from sigdesk.samples.fonts import FONT_FILES
from sigdesk.samples.people import pick
from sigdesk.samples.sheet import BLACK, WHITE, Sheet, SheetArea
from sigdesk.samples.stamps import made_up_words

_SIZES = ((210, 297), (210, 297), (210, 297), (216, 279), (216, 279), (297, 210), (210, 148), (180, 85))
_LABELS = (
    "Signature",
    "Signed:",
    "Authorised signatory",
    "By:",
    "Approved",
    "X",
    "Date",
    "Name",
    "Sincerely,",
)


class _Printer:
    """Each method prints one block across the sheet, from `y` down, and returns where it ends."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.sheet = rng, Sheet(*pick(rng, _SIZES))
        self.left = rng.uniform(10, 30)
        self.width = self.sheet.width - 2 * self.left
        self.font, self.points = pick(rng, FONT_FILES).stem, rng.uniform(7.5, 13)
        self.line = self.points * rng.uniform(0.42, 0.8)

    def words(self, most: int) -> str:
        words = made_up_words(self.rng, int(self.rng.integers(1, most + 1)))
        return pick(self.rng, (words, words.lower(), words.capitalize(), words.upper()))

    def heading(self, y: float) -> float:
        points, align = self.rng.uniform(11, 34), pick(self.rng, (0, 0.5, 1))
        banner = self.rng.random() < 0.25
        if banner:
            self.sheet.panel(SheetArea(self.left, y, self.width, points * 0.5), fill=(60, 60, 60))
        x, font = self.left + align * self.width, pick(self.rng, FONT_FILES).stem
        self.sheet.write(x, y + points * 0.38, self.words(3), font, points, WHITE if banner else BLACK, align)
        return y + points * 0.5

    def prose(self, y: float) -> float:
        words = made_up_words(self.rng, int(self.rng.integers(4, 70))).capitalize()
        return self.sheet.paragraph(self.left, y + self.line, self.width, words, self.font, self.points)

    def fields(self, y: float) -> float:
        indent, ruled = self.rng.uniform(35, 70), self.rng.random() < 0.5
        for _ in range(self.rng.integers(1, 7)):
            y += self.line * 1.4
            self.sheet.write(self.left, y, self.words(2)[:16] + ":", self.font, self.points)
            self.sheet.write(self.left + indent, y, self.words(4), self.font, self.points)
            if ruled:
                self.sheet.rule(self.left + indent, y + 1.2, self.width - indent)
        return y

    def table(self, y: float) -> float:
        """Many narrow columns make the combs into which account numbers are written."""
        columns, height = pick(self.rng, (2, 3, 4, 5, 22, 30)), self.line * self.rng.uniform(1.2, 2)
        width = self.width / columns
        for _ in range(self.rng.integers(1, 7 if columns < 10 else 3)):
            for x in self.left + width * np.arange(columns):
                self.sheet.panel(SheetArea(x, y, width + 0.2, height + 0.2), edge=BLACK)
                words = self.words(2)[: int(width / self.points * 4)]
                self.sheet.write(x + 1.2, y + height * 0.7, words, self.font, self.points)
            y += height
        return y

    def barcode(self, y: float) -> float:
        x, height = self.left + self.rng.uniform(0, self.width - 60), self.rng.uniform(6, 18)
        for weight, gap in self.rng.uniform(0.25, 1.1, (30, 2)):
            self.sheet.panel(SheetArea(x, y, weight, height), fill=BLACK)
            x += weight + gap
        return y + height

    def signing(self, y: float) -> float:
        """Boxes or lines to sign on, side by side and in rows, as on a declaration or a routing slip."""
        columns, height = int(self.rng.integers(1, 4)), pick(self.rng, (11, 15, 20, 25, 30, 38))
        step, boxed = self.width / max(columns, 2), self.rng.random() < 0.45
        width, first = min(step - 4, self.rng.uniform(50, 95)), pick(self.rng, (0, 1)) * (columns == 1)
        for _ in range(pick(self.rng, (1, 1, 2, 3, 4))):
            if y + height > self.sheet.height - 8:
                break
            for x in self.left + step * np.arange(first, first + columns):
                if boxed:
                    self.sheet.panel(SheetArea(x, y, width, height), edge=BLACK)
                elif self.rng.random() < 0.85:
                    self.sheet.rule(x, y + height * 0.85, width, weight=0.3)
                label = pick(self.rng, _LABELS) if self.rng.random() < 0.5 else self.words(2)
                self.sheet.write(x + 1, y + height + 3, label, self.font, self.points * 0.9)
                self.sheet.signing_areas.append(SheetArea(x, y, width, height))
            y += height + 5
        return y


def jumbled_sheet(rng: np.random.Generator) -> Sheet:
    printer = _Printer(rng)
    blocks = [printer.heading, printer.prose, printer.fields, printer.table, printer.barcode, printer.signing]
    y, end = printer.heading(rng.uniform(8, 25)), printer.sheet.height * rng.uniform(0.2, 0.75)
    while y < end:
        y = blocks[rng.choice(6, p=[0.14, 0.25, 0.25, 0.18, 0.04, 0.14])](y + rng.uniform(2, 14))
    printer.signing(y + rng.uniform(3, 30))
    return printer.sheet
