"""Reads the print on a scan, at a fraction of the usual cost of OCR.

Each line is first read quickly, at a small size. Its numbers and doubtful words are then read again,
larger, and count as sure only when two readings agree.
"""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import cached_property
from statistics import median

import cv2
import numpy as np

from sigdesk.intake.reading.cues import find_cues, page_language
from sigdesk.intake.reading.lines import Line
from sigdesk.intake.reading.money import find_figures
from sigdesk.intake.reading.number_words import find_spelt
from sigdesk.intake.reading.numbers import DATE, find_numbers
from sigdesk.intake.reading.recognising import CAREFUL, FULL, QUICK, Recogniser, Transcript
from sigdesk.intake.reading.segmenting import Strip, find_strips
from sigdesk.intake.reading.stamps import StampFinder
from sigdesk.intake.reading.vocabulary import Kind
from sigdesk.vision.image import Image

# A word or a line is as sure as its least sure letter.
_SURE_WORD = 0.8  # A less sure word is read again.
_SURE_NAME = 0.97  # A name must be surer, since no vocabulary can correct it.
_SURE_NUMBER = 0.6  # This is enough where two readings agree.
_SURE_LIST_ROW = 0.9  # In a long list only the total matters, so a row this sure is read once.
_NOISE = 0.5  # A line whose mean confidence is lower is a signature, a logo or dirt.
_LIST_LINES = 45  # A page with more lines that hold a number is a long list.
# Lengths are in line heights, and one line height holds about two letters.
_LABEL_LENGTH = 10
_LITTLE_PROSE = 150  # A page with less is always read in full.
_SMALL_PRINT_LENGTH = 55
_MAX_PAGE_LENGTH = 2500
_ROWS_ABOVE, _ROWS_BELOW = 9, 5  # Labels, headings and names stand this near to a sum or an account.
_MARK = re.compile(r"\W*[A-Z][A-Z\d ]{3,14}\W*")  # It could be a misread CANCELLED or DO NOT PAY.
_NUMBER = re.compile(r"\d\D?\d\D?\d")
_PAYMENT_WORDS: set[Kind] = {
    *("payer", "payee", "debit", "account", "bank", "amount", "in_words"),
    *("reference", "own_reference", "cancelled"),
}


class Ocr:
    """Loads its models when they are first needed, and never goes online. Any thread may use it."""

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser()

    @cached_property
    def _stamp_finder(self) -> StampFinder:
        return StampFinder()

    def lines(self, page: Image, skim: bool = False) -> list[Line]:
        """The lines of print on an upright page.

        With `skim`, a page of prose is read in full only if its short lines or its figures speak of a
        payment. Otherwise only its short lines are returned, and none of their letters counts as sure.
        """
        found, slope = find_strips(page)
        strips = list(_worth_reading(found))
        short = self._read_quickly(strip for strip in strips if strip.length < _LABEL_LENGTH)
        long = [strip for strip in strips if strip.length >= _LABEL_LENGTH]
        if skim and not self._may_be_an_order(short.values(), long):
            return [
                _line(strip, slope, read.text, set(range(len(read.text)))) for strip, read in short.items()
            ]
        quick = short | self._read_quickly(long)
        is_list = sum(bool(_NUMBER.search(read.text)) for read in quick.values()) > _LIST_LINES
        important = _important(quick)
        lines = []
        for strip, read in quick.items():
            stretches = _doubtful_stretches(read, is_list)
            if strip in important:
                lines.append(_line(strip, slope, *self._check(strip.ink, read, stretches)))
            else:
                doubts = {index for start, end in stretches for index in range(start, end)}
                lines.append(_line(strip, slope, read.text, doubts))
        return [line for line in lines if line.text.strip()]

    def stamps(self, page: Image) -> list[str]:
        """The words in thick strokes, at any angle and over other print, which `lines` would miss."""
        return [self._recogniser.read(ink, CAREFUL).text for ink in self._stamp_finder.words(page)]

    def _read_quickly(self, strips: Iterable[Strip]) -> dict[Strip, Transcript]:
        """Reads each line once, and leaves out those that turn out to be no print."""
        reads = {strip: self._recogniser.read(strip.ink, QUICK) for strip in strips}
        return {strip: read for strip, read in reads.items() if _is_print(read)}

    def _may_be_an_order(self, short: Iterable[Transcript], long: list[Strip]) -> bool:
        """Judges a page by its short lines, and then by the figures in its long lines."""
        if sum(strip.length for strip in long) < _LITTLE_PROSE:
            return True
        figures = (self._recogniser.read(ink, QUICK).text for strip in long for ink in strip.tall_stretches())
        return any(_speaks_of_payment(read.text) for read in short) or any(
            _speaks_of_payment(text) or re.search(r"\d{7}", text) for text in figures
        )

    def _check(self, ink: Image, quick: Transcript, stretches: list[tuple[int, int]]) -> tuple[str, set[int]]:
        """Reads stretches of a line again. Returns its text, and the indices that stay in doubt."""
        text, doubts, done = "", set(), 0
        for start, end in stretches:
            text += quick.text[done:start]
            again, unsure = self._read_again(_cut_stretch(ink, quick, start, end), quick.text[start:end])
            doubts |= {len(text) + index for index in unsure}
            text, done = text + again, end
        return text + quick.text[done:], doubts

    def _read_again(self, ink: Image, first: str) -> tuple[str, set[int]]:
        """A better reading than the first, and the indices in it that no other reading confirms."""
        careful = self._recogniser.read(ink, CAREFUL)
        doubts = _doubts(careful, first)
        ibans = [number for number in find_numbers(careful.text) if number.iban]
        near_digits = any(re.search(r"\d", careful.text[max(index - 2, 0) : index + 3]) for index in doubts)
        is_number_in_doubt = near_digits and not ibans and _NUMBER.search(careful.text)
        if is_number_in_doubt or any(iban.broken for iban in ibans):
            full = self._recogniser.read(ink, FULL)
            return full.text, _doubts(full, careful.text) & _doubts(full, first)
        if not near_digits:
            doubts = {index for index in doubts if careful.confidences[index] < _SURE_WORD}
        return careful.text, doubts


def _line(strip: Strip, slope: float, text: str, doubts: set[int]) -> Line:
    return Line(text, strip.left, strip.top, strip.right, strip.bottom, frozenset(doubts), slope)


def _is_print(read: Transcript) -> bool:
    return bool(read.text) and read.confidences.mean() >= (_NOISE if len(read.text) > 2 else _SURE_WORD)


def _speaks_of_payment(text: str) -> bool:
    return (
        any(cue.kind in _PAYMENT_WORDS for cue in find_cues(text, "en"))
        or any(figures.is_money for figures in find_figures(text))
        or any(number.iban for number in find_numbers(text))
    )


def _important(quick: dict[Strip, Transcript]) -> set[Strip]:
    """The lines worth reading again: numbers, short capitals, and all that is near a sum or an account."""
    language = page_language(read.text for read in quick.values())
    anchors = [strip for strip, read in quick.items() if _has_sum_or_account(read.text, language)]
    line_height = median([strip.height for strip in quick] or [0])
    return {
        strip
        for strip, read in quick.items()
        if _NUMBER.search(read.text)
        or _MARK.fullmatch(read.text)
        or any(-_ROWS_ABOVE < (strip.top - anchor.top) / line_height < _ROWS_BELOW for anchor in anchors)
    }


def _has_sum_or_account(text: str, language: str) -> bool:
    return (
        any(number.iban or len(number.text) >= 8 for number in find_numbers(text))
        or any(figures.is_money for figures in find_figures(text))
        or any(cue.kind in ("amount", "total", "in_words", "payee") for cue in find_cues(text, language))
        or any(spelt.value >= 100 for spelt in find_spelt(text, language))
    )


def _doubts(read: Transcript, other: str) -> set[int]:
    """The indices of faint letters, and of those at or beside a difference from the other text."""
    indices = [index for index, letter in enumerate(read.text) if letter != " "]
    doubts = {index for index in indices if read.confidences[index] < _SURE_NUMBER}
    matcher = SequenceMatcher(None, read.text.replace(" ", ""), other.replace(" ", ""), autojunk=False)
    for change, start, end, _, _ in matcher.get_opcodes():
        if change != "equal":
            doubts.update(indices[max(start - 1, 0) : end + 1])
    return doubts


def _worth_reading(strips: list[Strip]) -> Iterator[Strip]:
    """Leaves out paragraphs of small print, and the longest lines of a page that is full of text."""
    usual_height = median([strip.height for strip in strips if strip.length <= _SMALL_PRINT_LENGTH] or [0])
    small = [
        strip for strip in strips if strip.length > _SMALL_PRINT_LENGTH and strip.height < 0.9 * usual_height
    ]
    allowance = float(_MAX_PAGE_LENGTH)
    for strip in sorted(strips, key=lambda strip: strip.length):
        paragraph = [other for other in small if abs(other.top - strip.top) < 4 * strip.height]
        allowance -= strip.length
        if allowance > 0 and not (len(paragraph) >= 3 and strip in paragraph):
            yield strip


def _doubtful_stretches(read: Transcript, is_list: bool) -> list[tuple[int, int]]:
    """The start and end of each stretch to read again. An IBAN that passes its check is left as it is."""
    if is_list and not find_cues(read.text, "en") and read.confidences.min() > _SURE_LIST_ROW:
        return []
    ibans = [number for number in find_numbers(read.text) if number.iban and not number.broken]
    stretches: list[tuple[int, int]] = []
    for word in re.finditer(r"\S+", read.text):
        start, end = word.span()
        if any(iban.start <= start and end <= iban.end + 1 for iban in ibans):
            continue
        has_digit = re.search(r"\d", word[0]) and not DATE.fullmatch(word[0].rstrip(".,"))
        # Scraps of a stamp or a signature are short, and a second reading would not improve them.
        if has_digit or (
            read.confidences[start:end].min() < _confidence_needed(word[0]) and len(read.text) > 4
        ):
            # A short word between two stretches, such as a currency, is read with them.
            joins = stretches and start - stretches[-1][1] <= 5
            stretches.append((stretches.pop()[0] if joins else start, end))
    return stretches


def _confidence_needed(word: str) -> float:
    cues = find_cues(word, "en")
    # A misreading seldom spells a long word of the vocabulary. "Payer" and "payee" are too short for that.
    if any(cue.end - cue.start > 5 and not cue.is_guess for cue in cues):
        return 0
    return _SURE_NAME if word.istitle() and not cues else _SURE_WORD


def _cut_stretch(ink: Image, read: Transcript, start: int, end: int) -> Image:
    """Cuts a stretch out of its line at the emptiest columns between words, and adds a margin."""
    columns = cv2.blur(ink, (max(len(ink) // 5, 1), 1)).sum(axis=0)

    def gap(space: int) -> int:
        left, right = int(read.positions[space - 1]), int(read.positions[space + 1]) + 1
        return left + int(columns[left:right].argmin())

    left, right = gap(start - 1) if start else 0, gap(end) if end < len(read.text) else ink.shape[1]
    return np.pad(ink[:, left : max(right, left + 1)], ((0, 0), (len(ink) // 4,) * 2))
