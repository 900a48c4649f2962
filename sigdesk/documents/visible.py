"""Finds the text that a person can read on a PDF's page, and the pictures that are placed on it.

A PDF can hold text that is white, clipped, painted over or struck out. So each piece of text is drawn
alone, and a letter counts only if the finished page shows its shape.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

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

_Text = tuple[mupdf.FzText, mupdf.FzMatrix]
_Letter = dict[str, Any]
_Key = tuple[str, int, int]
# Ink runs through a crossed letter from side to side, and a straight line through a ruled one.
_Appearance = Literal["hidden", "clear", "crossed", "ruled"]


class VisibleContent:
    """What one page is made of. Use it only within `using_mupdf`."""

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
        page = _array(finished)[..., 1]  # green is nearest to grey
        all_text = _shapes(self._drawing.texts, self._scaling, finished.irect)
        appearances: dict[_Key, _Appearance] = {}
        for text in self._drawing.texts:
            appearances |= self._appearances(text, page, all_text)
        lines = _lines(self._page.get_textpage(flags=_TEXT_FLAGS))
        return [phrase for line in lines for phrase in self._readable_phrases(line, appearances)]

    def _appearances(
        self, text: _Text, page: np.ndarray, all_text: np.ndarray
    ) -> Iterator[tuple[_Key, _Appearance]]:
        """How each letter of one piece of text looks on the finished page."""
        letters = mupdf.FzStextPage(mupdf.FzRect(*self._sheet))
        _draw_texts(mupdf.fz_new_stext_device(letters, mupdf.FzStextOptions(_TEXT_FLAGS)), [text])
        lines, zoom = _lines(pymupdf.TextPage(letters)), self._scaling.a
        area = pymupdf.Rect()
        for line in lines:
            area |= line["bbox"]
        area = (area * self._scaling).irect & (0, 0, *page.shape[::-1])
        if area.is_empty:
            return
        within = np.s_[area.y0 : area.y1, area.x0 : area.x1]
        layers = _shapes([text], self._scaling, area), page[within], all_text[within]
        for line in lines:
            is_upright = abs(line["dir"][0]) > abs(line["dir"][1])
            spans = (span for span in line["spans"] if span["size"] * zoom >= _SMALLEST_TEXT)
            for letter in (letter for span in spans for letter in span["chars"] if letter["c"].strip()):
                left, top, right, bottom = (
                    max(round(side * zoom) - start, 0)
                    for side, start in zip(letter["bbox"], (area.x0, area.y0) * 2, strict=True)
                )
                boxes = (layer[top:bottom, left:right] for layer in layers)
                appearance = _judge(*(box if is_upright else box.T for box in boxes))
                if appearance != "hidden":  # the same letter may be drawn twice
                    yield _key(letter), appearance

    def _readable_phrases(
        self, line: dict[str, Any], appearances: dict[_Key, _Appearance]
    ) -> Iterator[Phrase]:
        """A line's readable words, cut wherever a run of spaces stands for a gap between columns."""
        letters = [letter for span in line["spans"] for letter in span["chars"]]
        text = "".join(letter["c"][:1] or " " for letter in letters)
        readable = list(text)
        for word in _WORD.finditer(text):
            if not _is_readable(letters[word.start() : word.end()], appearances):
                readable[word.start() : word.end()] = "\0" * len(word[0])
        for words in re.finditer(r"[^\s\0]+(?:\s{1,2}[^\s\0]+)*", "".join(readable)):
            area = pymupdf.Rect(letters[words.start()]["bbox"]) | letters[words.end() - 1]["bbox"]
            yield Phrase(words.group(), *(area * self._to_pixels))


class _Drawing(mupdf.FzDevice2):
    """Notes what a page draws. MuPDF calls these methods."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: list[_Text] = []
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


def _shapes(texts: list[_Text], scaling: pymupdf.Matrix, area: Any) -> np.ndarray:
    """How much of each pixel the texts would cover."""
    opacity = mupdf.fz_new_pixmap_with_bbox(
        mupdf.FzColorspace(), mupdf.FzIrect(*area), mupdf.FzSeparations(), 1
    )
    opacity.fz_clear_pixmap()
    _draw_texts(mupdf.fz_new_draw_device(_matrix(scaling), opacity), texts)
    pixmap = pymupdf.Pixmap("raw", opacity)
    return _array(pixmap)[..., 0].copy()


def _draw_texts(device: mupdf.FzDevice, texts: list[_Text]) -> None:
    for text, matrix in texts:
        mupdf.fz_fill_text(device, text, matrix, mupdf.fz_device_gray(), (1,), 1, mupdf.FzColorParams())
    mupdf.fz_close_device(device)


def _matrix(matrix: Any) -> mupdf.FzMatrix:
    return mupdf.FzMatrix(*matrix)


def _array(pixmap: pymupdf.Pixmap) -> np.ndarray:
    """A view of the pixmap's pixels, which is valid only while the pixmap lives."""
    return np.frombuffer(pixmap.samples_mv, np.uint8).reshape(pixmap.height, pixmap.width, pixmap.n)


def _lines(text: pymupdf.TextPage) -> list[dict[str, Any]]:
    return [line for block in text.extractRAWDICT()["blocks"] for line in block["lines"]]


def _key(letter: _Letter) -> _Key:
    return letter["c"], round(letter["origin"][0] * 10), round(letter["origin"][1] * 10)


def _judge(shape: np.ndarray, seen: np.ndarray, all_text: np.ndarray) -> _Appearance:
    """Compares a letter's shape with the same pixels of the page."""
    if not shape.any():  # an accent has no box of its own
        return "hidden" if shape.size else "clear"
    around = np.sort(seen[shape == shape.min()])
    contrast = np.abs(seen.astype(np.int16) - around[len(around) // 2])
    strokes = shape > shape.max() * 0.6
    if np.count_nonzero(contrast[strokes] > _FAINTEST_TEXT) < _SHOWN_SHARE * np.count_nonzero(strokes):
        return "hidden"
    top, bottom = np.flatnonzero(strokes.any(1))[[0, -1]]
    middle = slice(top + (bottom - top) // 5, bottom - (bottom - top) // 5 + 1)
    inked, has_gaps = contrast[middle] > _FAINTEST_STRIKE, shape[middle].max(0).min() < _FAINTEST_STRIKE / 4
    if not (has_gaps and inked.any(0).all()):
        return "clear"
    is_ruled = (inked.all(1) & ~all_text[middle].all(1)).any()  # and not just overprinted by other text
    return "ruled" if is_ruled else "crossed"


def _is_readable(word: list[_Letter], appearances: dict[_Key, _Appearance]) -> bool:
    """Whether the whole word can be read. Part of a number must not be kept, as it is another number."""
    seen = [appearances.get(_key(letter), "hidden") for letter in word]
    has_ruled_digit = any(
        appearance == "ruled" and letter["c"].isdigit() for appearance, letter in zip(seen, word, strict=True)
    )
    crossed = len(seen) - seen.count("clear")
    is_struck = crossed >= _STRUCK_SHARE * len(seen) and (crossed > 2 or "ruled" in seen)
    return not ("hidden" in seen or has_ruled_digit or is_struck)
