"""Finds the lines of print on a straightened page, ten times as fast as OCR's own detector."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from sigdesk.vision.image import Image, resize, to_grey

# Lengths are in pixels of a page that is as long as A4 at 200 dpi.
_LONG_SIDE = 2339
_FAINTEST_INK = 55  # of 255
_LETTER_HEIGHTS = (7, 90)
_LETTER_GAP = 0.85  # A letter joins the next one within this share of its height.


@dataclass(frozen=True, eq=False)
class Strip:
    """A line's ink, cut out level, and its place in the page's pixels once the page is level."""

    ink: Image  # 0 is paper
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def length(self) -> float:
        """The length in line heights, to which the time for reading it is proportional."""
        return self.ink.shape[1] / self.ink.shape[0]

    def tall_stretches(self) -> list[Image]:
        """The ink wherever most letters are as tall as capitals, as in a number, with a word on each side."""
        marks = self.ink >= self.ink.max() / 2
        rows = marks.sum(axis=1) / marks.sum(axis=1).max()
        top, baseline = np.flatnonzero(rows > 0.08)[0], np.flatnonzero(rows > 0.4)[-1]
        height = int(baseline - top + 1)
        reaches_top = marks[top : top + round(height / 10) + 1].any(axis=0).astype(np.float32)
        is_tall = (cv2.blur(reaches_top[None], (3 * height, 1)) > 0.5).astype(np.uint8)
        wanted = cv2.dilate(is_tall, np.ones((1, 9 * height), np.uint8))[0]
        edges = np.flatnonzero(np.diff(np.pad(wanted, 1))).reshape(-1, 2)
        return [self.ink[:, start:end] for start, end in edges]


def scaled(grey: Image, scale: float) -> Image:
    """Scales a page several times as fast as `resize`, by halving it and then interpolating."""
    height, width = (max(round(side * scale), 1) for side in grey.shape)
    while len(grey) > 1.9 * height and min(grey.shape) > 1:
        rows, columns = len(grey) // 2, grey.shape[1] // 2
        grey = resize(grey[: 2 * rows, : 2 * columns], columns, rows)
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_LINEAR)


def find_strips(page: Image) -> tuple[list[Strip], float]:
    """Finds the lines, and the slope that it took out of them. Straightening leaves up to a degree."""
    grey = to_grey(page)
    scale = min(_LONG_SIDE / max(grey.shape), 2.0)
    scale = 1.0 if 0.8 < scale < 1.5 else scale  # a slip is half a sheet, with print of the usual size
    grey = scaled(grey, scale)
    if min(grey.shape) < _LETTER_HEIGHTS[0]:
        return [], 0.0
    slope = _slope(grey)
    ink = _ink(~_sheared(~grey, slope, 0, 0, grey.shape[::-1]) if slope else grey)
    marks = cv2.threshold(ink, _FAINTEST_INK, 255, cv2.THRESH_BINARY)[1]
    rules, dividers = _rules(marks)
    ink[rules > 0] = marks[rules > 0] = 0
    lines = _lines(_letters(marks), dividers)
    return [_cut(ink, letters, scale) for letters in lines if _is_print(letters)], slope


def _slope(grey: Image) -> float:
    """The slope that gathers the print into the sharpest rows."""
    sample = np.ascontiguousarray(grey[::2, ::8])
    down, across = np.nonzero(cv2.absdiff(sample[1:], sample[:-1]) > _FAINTEST_INK)

    def sharpness(slope: float) -> int:
        rows = np.bincount((down - 4 * slope * across + max(grey.shape)).round().astype(int))
        return int(rows @ rows)

    return max(sorted((step / 400 for step in range(-12, 13)), key=abs), key=sharpness)


def _sheared(ink: Image, slope: float, left: float, top: float, size: tuple[int, ...]) -> Image:
    to_page = np.array([[1, 0, left], [slope, 1, top]])
    return cv2.warpAffine(ink, to_page, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def _ink(grey: Image) -> Image:
    """How much darker each pixel is than the paper around it. White print on a dark band is ink too."""
    grey = grey.copy()
    for x, y, width, height in _dark_bands(grey):
        grey[y : y + height, x : x + width] = ~grey[y : y + height, x : x + width]
    coarse = _closed(cv2.blur(np.ascontiguousarray(grey[::3, ::3]), (2, 2)), 11, 11)
    paper = cv2.resize(coarse, grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return cv2.divide(cv2.subtract(paper, grey), cv2.max(paper, 90), scale=255)


def _dark_bands(grey: Image) -> Iterator[tuple[int, ...]]:
    """Finds bands with white print in them. A band is solid above and below its words, unlike bold print."""
    half = grey[::2, ::2]
    dark = (half < 0.6 * np.percentile(half[::8, ::8], 90)).astype(np.uint8)
    solid = _opened(_closed(_opened(dark, 61, 1), 1, 27), 41, 11)
    for outline in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        if dark[y : y + height, x : x + width].mean() > 0.5:
            yield 2 * x, 2 * y, 2 * width, 2 * height


def _closed(marks: Image, width: int, height: int) -> Image:
    return cv2.morphologyEx(marks, cv2.MORPH_CLOSE, np.ones((height, width), np.uint8))


def _opened(marks: Image, width: int, height: int) -> Image:
    return cv2.morphologyEx(marks, cv2.MORPH_OPEN, np.ones((height, width), np.uint8))


def _rules(marks: Image) -> tuple[Image, Image]:
    """Masks of all ruled lines, and of the upright ones that divide a table's cells."""
    level, upright = _opened(marks, 71, 1), _opened(marks, 1, 31)
    level = cv2.dilate(level, np.ones((3, 3), np.uint8))
    # An upright stroke is a large letter's unless it meets a level rule.
    dividers = np.zeros_like(marks)
    for stroke in cv2.findContours(upright, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(stroke)
        if height > _LETTER_HEIGHTS[1] or level[max(y - 3, 0) : y + height + 3, x : x + width].any():
            cv2.drawContours(dividers, [stroke], 0, 255, cv2.FILLED)
    dividers = cv2.dilate(dividers, np.ones((1, 3), np.uint8))
    return cv2.bitwise_or(level, dividers), dividers


def _letters(marks: Image) -> np.ndarray:
    """The letters' boxes, as rows of x, y, width and height."""
    outlines = cv2.findContours(
        cv2.dilate(marks, np.ones((2, 2), np.uint8)), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )[0]
    outer = (outline for outline in outlines if cv2.contourArea(outline, oriented=True) < 0)
    boxes = np.array([cv2.boundingRect(outline) for outline in outer], int).reshape(-1, 4)
    return boxes[(boxes[:, 3] >= _LETTER_HEIGHTS[0]) & (boxes[:, 3] <= _LETTER_HEIGHTS[1])]


def _lines(letters: np.ndarray, dividers: Image) -> list[np.ndarray]:
    """Groups the letters into lines by their middles, since their tails would join one line to the next."""
    dividers = np.ascontiguousarray(dividers[::2, ::2])
    joined = np.zeros_like(dividers)
    x, y, width, height = letters.T / 2
    reach, core = _LETTER_GAP * height.clip(8, 20), (height / 5).clip(1, 2.5)
    bars = np.stack([x - reach, y + height / 2 - core, x + width + reach, y + height / 2 + core], axis=1)
    for left, top, right, bottom in bars.round().clip(0).astype(int).tolist():
        joined[top : bottom + 1, left : right + 1] = 255
    # A row of boxes for single letters is one field, so its dividers do not count.
    combs = _opened(_closed(dividers, 33, 1), 71, 1)
    joined |= cv2.dilate(joined, np.ones((1, 21), np.uint8)) & combs
    joined &= ~dividers | combs
    middles = (letters[:, :2] + letters[:, 2:] // 2) // 2
    line_of = cv2.connectedComponents(joined, connectivity=4)[1][middles[:, 1], middles[:, 0]]
    return [letters[line_of == line] for line in np.unique(line_of[line_of > 0])]


def _is_print(letters: np.ndarray) -> bool:
    """Whether the line is more than specks and the leftovers of rules."""
    width = (letters[:, 0] + letters[:, 2]).max() - letters[:, 0].min()
    return bool(letters[:, 3].max() >= 11 and width >= 11 and letters[:, 2].sum() > 0.25 * width)


def _cut(ink: Image, letters: np.ndarray, scale: float) -> Strip:
    x, y, width, height = letters.T
    left, right = x.min(), (x + width).max()
    across = x + width / 2 - left
    # A photographed page curls, so a long line may have a slope of its own.
    slope = np.polyfit(across, y + height / 2, 1)[0] if len(letters) > 12 and right - left > 400 else 0.0
    tops, bottoms = y - slope * across, y + height - slope * across
    # A stroke of a pen or a stamp must not make the line taller.
    usual = height <= 2 * np.median(height) + 2
    top, bottom = tops[usual].min(), bottoms[usual].max()
    margin, lead = 0.12 * (bottom - top), 0.4 * (bottom - top)
    size = round(right - left + 2 * lead), round(bottom - top + 2 * margin)
    strip = _sheared(ink, slope, left - lead, top - margin, size)
    rise = slope * (right - left) / 2
    edges = left, top + rise - margin, right, bottom + rise + margin
    return Strip(strip, *(float(edge / scale) for edge in edges))
