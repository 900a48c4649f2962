"""What a PDF's page is made of: the text that a person can read on it, and the pictures placed on it.

A PDF can hold text that is white, clipped, painted over or struck out. So each piece of text is drawn
alone, and a letter counts only if the finished page shows its shape.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pymupdf
from pymupdf import mupdf

from sigdesk.documents.document import Area, Phrase

_TEXT_FLAGS = mupdf.FZ_STEXT_CLIP | mupdf.FZ_STEXT_IGNORE_ACTUALTEXT
_FAINTEST_TEXT, _FAINTEST_STRIKE = 24, 64  # grey levels away from the paper
_SHOWN_SHARE = 0.85  # of a letter's pixels
_SMALLEST_TEXT = 7  # pixels to the em, which is 2.5 points
_STRUCK_SHARE = 0.7  # of a word's letters. A signature may cross some letters of the name under it.
# Letters and shapes. A scan may have a few, in a fax's header or a scanning program's mark.
_MANY_MARKS = 120
_FEW_PICTURES = 0.1  # of the page's area

_WORD = re.compile(r"\S*\d\S*|\w+|\S")  # a number keeps its signs

_Letter = dict[str, Any]


class Survey:
    """Use it within `using_mupdf`."""

    def __init__(self, page: pymupdf.Page, scaling: pymupdf.Matrix) -> None:
        self._page, self._scaling = page, scaling
        self._to_pixels = page.rotation_matrix * scaling
        self._drawing = _Drawing()
        # MuPDF gives the places of text on the page as it is before any turn.
        mupdf.fz_run_page(page.this, self._drawing, _matrix(page.derotation_matrix), mupdf.FzCookie())
        mupdf.fz_close_device(self._drawing)
        self._sheet = page.rect * page.derotation_matrix
        self._pictures = [
            area for picture in self._drawing.pictures if not (area := picture & self._sheet).is_empty
        ]

    def text(self) -> list[Phrase]:
        # The text that comes with a scan is some scanner's OCR, or only a small part of what the page says.
        return [] if any(map(self._fills_page, self._pictures)) else self._phrases

    def pasted_pictures(self) -> list[Area]:
        placed = [picture for picture in self._pictures if not self._fills_page(picture)]
        if placed and not self._is_digital():  # scanners make layers, but no annotations
            notes = [note.rect for note in (*self._page.annots(), *self._page.widgets())]
            placed = [
                picture for picture in placed if any((picture.tl + picture.br) / 2 in note for note in notes)
            ]
        return [Area(*(picture * self._to_pixels)) for picture in placed]

    def _fills_page(self, picture: pymupdf.Rect) -> bool:
        return picture.get_area() > self._sheet.get_area() / 2

    def _is_digital(self) -> bool:
        marks = self._drawing.shapes + sum(len(phrase.text) for phrase in self._phrases)
        pictured = sum(picture.get_area() for picture in self._pictures) / self._sheet.get_area()
        return marks >= _MANY_MARKS or (marks > 0 and pictured < _FEW_PICTURES)

    @cached_property
    def _phrases(self) -> list[Phrase]:
        if not self._drawing.texts:
            return []
        finished = self._page.get_pixmap(matrix=self._page.derotation_matrix * self._scaling)
        shown: dict[tuple[str, int, int], bool] = {}
        for text, matrix in self._drawing.texts:
            shown |= self._shown_letters(text, matrix, _array(finished)[..., 1])  # green is nearest to grey
        lines = _lines(self._page.get_textpage(flags=_TEXT_FLAGS))
        return [phrase for line in lines for phrase in self._cut(line, shown)]

    def _shown_letters(
        self, text: mupdf.FzText, matrix: mupdf.FzMatrix, finished: np.ndarray
    ) -> Iterator[tuple[tuple[str, int, int], bool]]:
        """The letters of one piece of text that the page shows, each with whether a line crosses it."""
        letters = mupdf.FzStextPage(mupdf.FzRect(*self._sheet))
        _fill(mupdf.fz_new_stext_device(letters, mupdf.FzStextOptions(_TEXT_FLAGS)), text, matrix)
        lines, zoom = _lines(pymupdf.TextPage(letters)), self._scaling.a
        area = pymupdf.Rect()
        for line in lines:
            area |= line["bbox"]
        area = (area * self._scaling).irect & (0, 0, *finished.shape[::-1])
        if area.is_empty:
            return
        alone = _shapes(text, matrix, self._scaling, area)
        shapes, page = _array(alone)[..., 0], finished[area.y0 : area.y1, area.x0 : area.x1]
        for line in lines:
            is_upright = abs(line["dir"][0]) > abs(line["dir"][1])
            spans = (span for span in line["spans"] if span["size"] * zoom >= _SMALLEST_TEXT)
            for letter in (letter for span in spans for letter in span["chars"] if letter["c"].strip()):
                left, top, right, bottom = (
                    max(round(side * zoom) - start, 0)
                    for side, start in zip(letter["bbox"], (area.x0, area.y0) * 2, strict=True)
                )
                shape, seen = shapes[top:bottom, left:right], page[top:bottom, left:right]
                is_shown, is_crossed = _judge(shape, seen) if is_upright else _judge(shape.T, seen.T)
                if is_shown:
                    yield _key(letter), is_crossed

    def _cut(self, line: dict[str, Any], shown: dict[tuple[str, int, int], bool]) -> Iterator[Phrase]:
        """A line's readable words, cut wherever a run of spaces stands for a gap between columns."""
        letters = [letter for span in line["spans"] for letter in span["chars"]]
        text = "".join(letter["c"][:1] or " " for letter in letters)
        readable = list(text)
        for word in _WORD.finditer(text):
            if not _is_readable(letters[word.start() : word.end()], shown):
                readable[word.start() : word.end()] = "\0" * len(word[0])
        for words in re.finditer(r"[^\s\0]+(?:\s{1,2}[^\s\0]+)*", "".join(readable)):
            area = pymupdf.Rect(letters[words.start()]["bbox"]) | letters[words.end() - 1]["bbox"]
            yield Phrase(words.group(), *(area * self._to_pixels))


class _Drawing(mupdf.FzDevice2):
    """Notes what a page draws. MuPDF calls these methods."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: list[tuple[mupdf.FzText, mupdf.FzMatrix]] = []
        self.pictures: list[pymupdf.Rect] = []
        self.shapes = 0
        self.use_virtual_fill_text()
        self.use_virtual_fill_path()
        self.use_virtual_fill_image()
        self.use_virtual_fill_image_mask()

    def fill_text(self, _context: object, text: Any, matrix: Any, *_: object) -> None:
        self.texts.append((mupdf.FzText(mupdf.ll_fz_keep_text(text)), mupdf.FzMatrix(matrix)))

    def fill_path(self, *_: object) -> None:
        self.shapes += 1

    def fill_image(self, _context: object, _image: object, matrix: Any, *_: object) -> None:
        # A cropped picture is whole in the file, behind a clip.
        whole = mupdf.ll_fz_transform_rect(mupdf.fz_unit_rect, matrix)
        shown = mupdf.ll_fz_intersect_rect(whole, mupdf.ll_fz_device_current_scissor(self.m_internal))
        self.pictures.append(pymupdf.Rect(shown.x0, shown.y0, shown.x1, shown.y1))

    fill_image_mask = fill_image


def _shapes(text: mupdf.FzText, matrix: mupdf.FzMatrix, scaling: pymupdf.Matrix, area: Any) -> pymupdf.Pixmap:
    """How much of each pixel the text would cover."""
    opacity = mupdf.fz_new_pixmap_with_bbox(
        mupdf.FzColorspace(), mupdf.FzIrect(*area), mupdf.FzSeparations(), 1
    )
    opacity.fz_clear_pixmap()
    _fill(mupdf.fz_new_draw_device(_matrix(scaling), opacity), text, matrix)
    return pymupdf.Pixmap("raw", opacity)


def _fill(device: mupdf.FzDevice, text: mupdf.FzText, matrix: mupdf.FzMatrix) -> None:
    mupdf.fz_fill_text(device, text, matrix, mupdf.fz_device_gray(), (1,), 1, mupdf.FzColorParams())
    mupdf.fz_close_device(device)


def _matrix(matrix: Any) -> mupdf.FzMatrix:
    return mupdf.FzMatrix(*matrix)


def _array(pixmap: pymupdf.Pixmap) -> np.ndarray:
    return np.frombuffer(pixmap.samples_mv, np.uint8).reshape(pixmap.height, pixmap.width, pixmap.n)


def _lines(text: pymupdf.TextPage) -> list[dict[str, Any]]:
    return [line for block in text.extractRAWDICT()["blocks"] for line in block["lines"]]


def _key(letter: _Letter) -> tuple[str, int, int]:
    return letter["c"], round(letter["origin"][0] * 10), round(letter["origin"][1] * 10)


def _judge(shape: np.ndarray, seen: np.ndarray) -> tuple[bool, bool]:
    """Whether a letter's shape stands out on the page, and whether ink runs through it from side to side."""
    if not shape.any():  # an accent has no box of its own
        return not shape.size, False
    around = np.sort(seen[shape == shape.min()])
    contrast = np.abs(seen.astype(np.int16) - around[len(around) // 2])
    strokes = shape > shape.max() * 0.6
    if np.count_nonzero(contrast[strokes] > _FAINTEST_TEXT) < _SHOWN_SHARE * np.count_nonzero(strokes):
        return False, False
    top, bottom = np.flatnonzero(strokes.any(1))[[0, -1]]
    middle = slice(top + (bottom - top) // 5, bottom - (bottom - top) // 5 + 1)
    has_gaps = shape[middle].max(0).min() < _FAINTEST_STRIKE / 4
    return True, bool(has_gaps and contrast[middle].max(0).min() > _FAINTEST_STRIKE)


def _is_readable(word: list[_Letter], shown: dict[tuple[str, int, int], bool]) -> bool:
    """A word goes whole, since what is left of a number would be another number."""
    if not all(_key(letter) in shown for letter in word):
        return False
    crossed = [letter["c"] for letter in word if shown[_key(letter)]]
    return not any(map(str.isdigit, crossed)) and len(crossed) < _STRUCK_SHARE * len(word)
