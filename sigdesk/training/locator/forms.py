"""Dense printed forms to fill in by hand: logos, fields, a table, terms and places to sign."""

from itertools import pairwise

import cv2
import numpy as np

from sigdesk.samples.people import pick
from sigdesk.samples.scanning import Colour
from sigdesk.training.locator.inks import press, scaled
from sigdesk.training.locator.stock import Stock, TrainingPage
from sigdesk.vision.image import Image, resize, to_grey, to_rgb

_SIZES = ((1086, 1536),) * 5 + ((1190, 1536), (1536, 1086), (1536, 760))
_BLACK = (25, 25, 28)
_COLOURS = (_BLACK, (30, 45, 130), (20, 90, 175), (200, 35, 45), (20, 115, 70), (130, 35, 50), (215, 70, 130))


def printed(lines: list[np.ndarray], width: float, height: float, rng: np.random.Generator) -> np.ndarray:
    """A stretch of one of the lines, at most `width` wide."""
    line = pick(rng, lines)
    length = int(np.clip(width * len(line) / height, 8, line.shape[1]))
    start = rng.integers(line.shape[1] - length + 1)
    return scaled(line[:, start : start + length], height / len(line))


def picture(stock: Stock, width: int, height: int, rng: np.random.Generator) -> Image:
    """A photograph, its outlines, or a heap of wheels and bars that passes for a logo or a machine."""
    if stock.pictures and rng.random() < 0.45:
        left, top = rng.integers(0, 150, 2)
        image = resize(pick(rng, stock.pictures)[top : top + 250, left : left + 250], width, height)
        if rng.random() < 0.3:
            return to_rgb(255 - cv2.Canny(to_grey(image), 90, 200))
        return np.ascontiguousarray(image[:, :: pick(rng, (1, -1)), rng.permutation(3)])
    image, size = np.full((height, width, 3), 255, np.uint8), np.array([width, height])
    colours = [pick(rng, _COLOURS), pick(rng, _COLOURS), (255, 255, 255)]
    for _ in range(pick(rng, (3, 6, 12, 40))):
        colour, weight, kind = pick(rng, colours), pick(rng, (-1, -1, 1, 2, 3, 6)), rng.random()
        centre, reach = size * rng.uniform(0.25, 0.75, 2), size.min() * rng.uniform(0.04, 0.4, 2)
        if kind < 0.5:
            axes = reach[[0, int(rng.random() < 0.5)]].astype(int).tolist()
            arc = pick(rng, (360, 360, 200))
            cv2.ellipse(image, centre.astype(int).tolist(), axes, rng.uniform(0, 360), 0, arc, colour, weight)
        else:
            corners = (centre + reach * rng.uniform(-1.3, 1.3, (rng.integers(3, 6), 2))).astype(np.int32)
            cv2.drawContours(image, [corners], 0, colour, weight, cv2.LINE_AA)
    return image


class _Printer:
    """Each block is printed from `y` down, and returns where it ends."""

    def __init__(self, stock: Stock, rng: np.random.Generator) -> None:
        self.stock, self.rng = stock, rng
        width, self.height = pick(rng, _SIZES)
        self.page = TrainingPage(np.full((self.height, width, 3), 255, np.uint8))
        self.left = rng.uniform(25, 90)
        self.right, self.width = width - self.left, width - 2 * self.left
        self.colour = _BLACK if rng.random() < 0.45 else pick(rng, _COLOURS)
        self.accent = pick(rng, _COLOURS)
        self.lines, self.size = pick(rng, stock.print), rng.uniform(14, 24)

    def write(self, x: float, y: float, width: float, size: float = 1, colour: Colour | None = None) -> None:
        lines = self.lines if size <= 1 and self.rng.random() < 0.8 else pick(self.rng, self.stock.print)
        press(self.page.image, printed(lines, width, self.size * size, self.rng), x, y, colour or self.colour)

    def rule(self, x: float, y: float, width: float, dotted: bool = False) -> None:
        ink = np.full((pick(self.rng, (1, 2, 2)), max(int(width), 1)), 230, np.uint8)
        if dotted:
            ink[:, np.arange(ink.shape[1]) % 5 > 1] = 0
        press(self.page.image, ink, x, y, self.colour)

    def paste(self, x: float, y: float, width: float, height: float, strength: float = 1) -> None:
        under = self.page.image[int(y) : int(y + height), int(x) : int(x + width)]
        if min(under.shape[:2]) > 8:
            image = picture(self.stock, under.shape[1], under.shape[0], self.rng)
            pale = cv2.convertScaleAbs(image, alpha=strength, beta=255 * (1 - strength))
            under[:] = cv2.multiply(under, pale, scale=1 / 255)

    def banner(self, y: float) -> float:
        height = int(self.size * self.rng.uniform(1.4, 3))
        ink = np.full((height, int(self.width)), 255, np.uint8)
        words = printed(pick(self.rng, self.stock.print), self.width * 0.7, height * 0.7, self.rng)
        ink[3 : 3 + len(words), 60 : 60 + words.shape[1]] -= words
        press(self.page.image, ink, self.left, y, self.accent)
        return y + height + 6

    def letterhead(self, y: float) -> float:
        rng = self.rng
        for x in (self.left, self.left + self.width * 0.42, self.right - 200):
            self.write(x, y, rng.uniform(90, 200))
        y += self.size * 1.5
        for x in (self.left, self.right - 170):
            if rng.random() < 0.75:
                self.paste(x, y, rng.uniform(90, 190), rng.uniform(70, 150))
        for size in (rng.uniform(2, 4.5), *rng.uniform(0.9, 1.5, rng.integers(1, 4))):
            width = self.width * rng.uniform(0.4, 0.66)
            self.write(
                self.left + (self.width - width) / 2, y, width, size, self.accent if size > 2 else None
            )
            y += self.size * size * 1.25
        return self.banner(y) if rng.random() < 0.3 else y + 10

    def fields(self, y: float, rows: int) -> float:
        rng, step, dotted = self.rng, self.rng.uniform(34, 58), self.rng.random() < 0.6
        for _ in range(rows):
            y += step
            edges = self.left + self.width * np.array(
                pick(rng, ((0, 1), (0, 1), (0, 0.68, 1), (0, 0.4, 0.7, 1)))
            )
            for start, end in pairwise(edges):
                label = rng.uniform(40, min(190, (end - start) / 2))
                self.write(start, y - self.size, label)
                self.rule(start + label, y, end - start - label - 8, dotted)
                area = np.array([start + label, y - 38, end, y])
                (self.page.cells if end - start < 350 and rng.random() < 0.6 else self.page.fields).append(
                    area
                )
        return y + 14

    def table(self, top: float, bottom: float) -> float:
        rng = self.rng
        shares = pick(rng, ((0, 0.08, 0.6, 0.7, 0.83, 1), (0, 0.62, 0.8, 1), (0, 0.1, 0.78, 1), (0, 0.75, 1)))
        edges = self.left + self.width * np.array(shares)
        if rng.random() < 0.55:
            size = rng.uniform(0.5, 1) * (bottom - top)
            self.paste(
                self.left + rng.uniform(50, 350), bottom - size, size * 1.3, size, rng.uniform(0.08, 0.45)
            )
        for x in edges:
            press(self.page.image, np.full((int(bottom - top), 2), 230, np.uint8), x, top, self.colour)
        for y in (top, top + 38, bottom - 44, bottom):
            self.rule(self.left, y, self.width)
        step, ruled, listed = rng.uniform(32, 56), rng.random() < 0.35, pick(rng, (0, 0.3, 0.9))
        last_filled = rng.uniform(top + 90, max(bottom - 60, top + 91))
        for start, end in pairwise(edges):
            wide = end - start > 0.4 * self.width
            self.write(start + 8, top + 9, min(end - start - 16, 200))
            for y in np.arange(top + 42, bottom - 44 - step, step):
                indent = 10.0
                if ruled:
                    self.rule(start, y + step, end - start)
                if wide and rng.random() < listed:
                    indent += (end - start) * rng.uniform(0.2, 0.9)
                    self.write(start + 10, y + step - self.size - 5, indent - 10, pick(rng, (1, 1, 1.3)))
                if y < last_filled and end - start - indent > 50 and rng.random() < (0.8 if wide else 0.35):
                    (self.page.fields if wide else self.page.cells).append(
                        np.array([start + indent, y, end, y + step])
                    )
            if rng.random() < (0.8 if end == edges[-1] else 0.2):
                self.page.empty_rows.append(
                    np.array([start, rng.uniform(top + 80, last_filled), end, bottom - 44])
                )
        self.write(edges[-2] - 90, bottom - 32, 80)
        self.page.cells.append(np.array([edges[-2], bottom - 46, edges[-1], bottom - 2]))
        return bottom

    def foot(self, y: float) -> None:
        rng, bottom = self.rng, self.height - self.rng.uniform(25, 110)
        if rng.random() < 0.2:
            self.banner(bottom + 5)
        reach = pick(rng, (0.45, 0.55, 0.6, 0.65, 0.95))
        for row in np.arange(y + 8, bottom - pick(rng, (25, 70, 100, 130)), self.size * rng.uniform(1, 1.4)):
            self.write(self.left, row, self.width * reach * rng.uniform(0.6, 1), 0.85)
        if rng.random() < 0.15:
            self.paste(self.left + self.width * rng.uniform(0.3, 0.55), bottom - 100, 130, 100)
        places = pick(rng, ((1,), (1, 0), (1, 0), (1, 0), (1, 0.5), (1, 0, 0.5), (0,), (1, 0.7)))
        for place in places:
            width, height = rng.uniform((170, 55), (290, 120))
            x, line = self.left + place * (self.width - width), bottom - self.size - rng.uniform(0, 25)
            if place == places[0] and rng.random() < 0.8:
                self.write(x - 20, line - height - self.size, width + 20, rng.uniform(1, 1.4), self.accent)
            if rng.random() < 0.25:
                self.rule(x, line - 3, width, rng.random() < 0.5)
            elif rng.random() < 0.12:
                corners = np.array([(x, line - height), (x + width, line - 3)], int)
                cv2.rectangle(self.page.image, corners[0], corners[1], self.colour, pick(rng, (1, 2, 3)))
            if rng.random() < 0.55:
                caption = pick(rng, self.stock.captions)
                press(self.page.image, scaled(caption, self.size / 32), x + 25, line, self.colour)
            elif rng.random() < 0.85:
                self.write(x + 25, line, width * 0.7)
            self.page.signing_areas.append(np.array([x, line - height, x + width, line + 8]))


def printed_form(stock: Stock, rng: np.random.Generator) -> TrainingPage:
    printer = _Printer(stock, rng)
    y = printer.letterhead(rng.uniform(20, 70))
    y = printer.fields(y, int(rng.integers(2, 6)) if printer.height > 1000 else 2)
    bottom = printer.height - rng.uniform(240, 460)
    if bottom - y > 200:
        y = printer.table(y, bottom)
    printer.foot(printer.fields(y, pick(rng, (0, 1, 1, 2))))
    return printer.page
