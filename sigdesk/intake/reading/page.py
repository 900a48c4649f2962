"""Lays a page out as cells and paragraphs, and finds the label and the heading of each."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median
from typing import Literal

from sigdesk.desk.rules.facts import Fact, FactName
from sigdesk.intake.reading.cues import WORD, Cue, find_cues, fold, page_language
from sigdesk.intake.reading.lines import Line, in_rows, joined, outline, paragraphs
from sigdesk.intake.reading.money import AmountText, find_figures
from sigdesk.intake.reading.numbers import PrintedNumber, find_numbers, same_account
from sigdesk.intake.reading.vocabulary import Kind

Side = Literal["payer", "payee", "third"]
# A full stop after a short word may be an abbreviation's, unless a word that opens sentences follows it.
_SENTENCE_END = re.compile(
    r"(?:(?<=[a-z]{4}|\d{4}|[A-Z]{4})|(?<=\)))[.!?] +(?=[A-Z][^\W\d])|[.!?] +(?=Please|Kindly|The |Our |We )"
)
_NO_HEADINGS: set[Kind] = {"closing", "reference", "purpose", "cancelled", "amount", "fee", "other_number"}
_LABEL_GAP = 2.2  # line heights of paper between a label and the value under it
_SECTION_GAP = 4.5  # line heights of paper between the rows of a section
_SECTION_ROWS = 12
_FOOT = 0.88  # The page's foot begins at this share of its height.


class TextCell:
    """A label, a value, a label with its value, or a paragraph."""

    def __init__(self, lines: Sequence[Line], row: int, language: str) -> None:
        self.lines, self.row, self.box = lines, row, joined(lines)
        self.text, self.height = self.box.text, lines[0].height
        self.cues = find_cues(self.text, language)
        self.kinds = {cue.kind for cue in self.cues} - {"filler"}
        numbers = find_numbers(self.text)
        ibans = [number for number in numbers if number.iban and not number.broken]
        self.figures = [figures for figures in find_figures(self.text) if not _overlaps(figures, ibans)]
        self.money = [figures for figures in self.figures if figures.is_money]
        self.numbers = [number for number in numbers if not _overlaps(number, self.money)]
        self.long_numbers = [number for number in self.numbers if number.long]
        self.has_value = bool(self.long_numbers or self.money)
        self.is_label = not (self.has_value or self.numbers) and self._is_worded_as_label()
        self.is_prose = not self.is_label and len(WORD.findall(self.text)) > 6

    def _is_worded_as_label(self) -> bool:
        """Whether it ends in a colon, or most of its words outside brackets are known."""
        text = re.sub(r"\(.*?\)", lambda aside: " " * len(aside[0]), self.text)
        words = len(WORD.findall(text))
        if not 0 < words <= 11 or text.rstrip().endswith(":"):
            return 0 < words <= 11
        unknown = self.unknown_words(0, len(text), text)
        text = re.sub(r"^:?\d\d?[A-K]?:", lambda number: " " * len(number[0]), text)  # "50K: Payer"
        if colon := re.search(r": *\w", text):  # "Payee: name, town" is a label, and "Payee: Ada" is not
            rest = self.kinds_in(colon.start(), len(text))
            return "name" in rest and not self.unknown_words(colon.start(), len(text), text)
        return bool(self.kinds) and unknown <= 0.4 * words

    def unknown_words(self, start: int, end: int, text: str | None = None) -> int:
        words = WORD.finditer(text or self.text, start, end)
        return sum(
            not any(cue.start < word.end() and word.start() < cue.end for cue in self.cues) for word in words
        )

    def sentence(self, place: int) -> tuple[int, int]:
        """The start and the end of the sentence that holds a place in the text."""
        ends = [match.end() for match in _SENTENCE_END.finditer(self.text) if match.end() != place]
        before, after = (end for end in ends if end < place), (end for end in ends if end > place)
        return max(before, default=0), min(after, default=len(self.text))

    def cues_in(self, start: int, end: int) -> list[Cue]:
        """The cues within a stretch of the text, without fillers."""
        return [cue for cue in self.cues if start <= cue.start and cue.end <= end and cue.kind != "filler"]

    def kinds_in(self, start: int, end: int) -> list[Kind]:
        return [cue.kind for cue in self.cues_in(start, end)]

    def is_sure(self, start: int, end: int) -> bool:
        return self.box.doubts.isdisjoint(range(start, end))


def _overlaps(span: PrintedNumber | AmountText, others: Sequence[PrintedNumber | AmountText]) -> bool:
    return any(span.start < other.end and other.start < span.end for other in others)


@dataclass(frozen=True)
class Heading:
    side: Side
    cell: TextCell


def side_of(kinds: Iterable[Kind]) -> Side | None:
    """The party that a label's words name, if they name just one."""
    words = set(kinds)
    if "third" in words or ("fee" in words and "account" in words):
        return "third"
    for payer, payee in (({"payer", "debit"}, {"payee"}), ({"from"}, {"to", "their"})):
        if words & (payer | payee):
            return None if words & payer and words & payee else "payer" if words & payer else "payee"
    return None


class Page:
    def __init__(
        self, lines: Sequence[Line], source: Literal["text", "ocr"], index: int, shape: tuple[int, ...]
    ) -> None:
        """`shape` begins with the page's height and width in pixels."""
        self.source, self.index, self._height = source, index, shape[0]
        self.language = page_language(line.text for line in lines)
        self.line_height = median([line.height for line in lines] or [1])
        # A watermark's box covers many rows, and belongs to none.
        self.watermarks = [line.text for line in lines if line.height > 5 * self.line_height]
        level = (_with_colons(line, self.language) for line in lines if line.height <= 5 * self.line_height)
        rows = paragraphs(
            in_rows(
                line for line in level if any(map(str.isalnum, line.text)) or line.text in ("£", "€", "$")
            ),
            shape[1],
        )
        self.rows = [
            [TextCell(cell, number, self.language) for cell in row] for number, row in enumerate(rows)
        ]
        self.cells = [cell for row in self.rows for cell in row]

    def fact(
        self, name: FactName, value: str, cell: TextCell, span: tuple[int, int], confirmed: bool = False
    ) -> Fact:
        return Fact(name, value, self.source, self.index, outline(cell.lines, *span), confirmed)

    @cached_property
    def titles(self) -> list[TextCell]:
        """The cells that may say what kind of page this is."""
        return [cell for cell in self.cells if cell.row < 2 or self.is_large(cell)]

    def is_large(self, cell: TextCell) -> bool:
        """Whether the cell is as large as a title. A field's value may be large too, and is no title."""
        # A scanned line is only as tall as its letters, so lines of one size differ.
        if cell.height <= (1.45 if self.source == "ocr" else 1.25) * self.line_height:
            return False
        label = self.label(cell)
        return not (label and label.kinds & {"purpose", "reference", "own_reference", "name", "payee"})

    @cached_property
    def request_row(self) -> float:
        """Where the page first asks for a payment whose details follow."""
        requests = (
            cell
            for cell in self.cells
            if "pay" in cell.kinds and (len(cell.text.split()) > 2 or cell.money or cell.text.endswith(":"))
        )
        return next(
            (cell.row for cell in requests if not re.search(r"(?i)pay the above", cell.text)), math.inf
        )

    @cached_property
    def closing_rows(self) -> list[int]:
        """The rows of "Yours faithfully" and the like, and of the captions of signatures."""
        return [cell.row for cell in self.cells if "closing" in cell.kinds and not cell.is_prose]

    def in_foot(self, cell: TextCell) -> bool:
        return cell.box.top > _FOOT * self._height

    def left_of(self, cell: TextCell) -> list[TextCell]:
        """The cells to the left of the cell, nearest first."""
        row = self.rows[cell.row]
        return row[: row.index(cell)][::-1]

    def right_of(self, cell: TextCell) -> list[TextCell]:
        row = self.rows[cell.row]
        return row[row.index(cell) + 1 :]

    def column(self, cell: TextCell, step: int) -> Iterator[TextCell]:
        """The cells above (-1) or below (1), nearest first, for as long as they follow closely."""
        last = cell
        for row in self.rows[cell.row + 1 :] if step > 0 else self.rows[: cell.row][::-1]:
            reach = Line("", last.box.left - last.height, 0, last.box.right, 0)
            if near := [other for other in row if other.box.shares_column(reach)]:
                other = min(near, key=lambda other: abs(other.box.left - cell.box.left))
                if _gap(last, other) > _LABEL_GAP * max(cell.height, self.line_height):
                    return
                yield other
                last = other

    def neighbour(self, cell: TextCell, step: int) -> TextCell | None:
        return next(self.column(cell, step), None)

    def label(self, cell: TextCell) -> TextCell | None:
        """The label of a value that stands in a cell of its own: before it, over it, or under it."""
        # A currency or a count may stand between a label and its value.
        left = [other for other in self.left_of(cell) if other.is_label or len(other.text) > 3]
        if left and left[0].is_label and not self._labels_follow(cell):
            return None if _are_opposed(self.neighbour(cell, -1), left[0]) else left[0]
        if label := self._label_in_column(cell):
            return label
        has_row_header = left and left[0].has_value and left[-1].is_label and not side_of(left[-1].kinds)
        return left[-1] if has_row_header else None

    def _label_in_column(self, cell: TextCell) -> TextCell | None:
        below = self.neighbour(cell, 1)
        for other in self.column(cell, 1 if self._labels_below > 0 else -1):
            if other.is_label:
                is_between = self._labels_below == 0 and below and below.is_label
                is_taken = any(beside.has_value for beside in self.right_of(other)[:1])
                is_stacked = below and below.long_numbers and _are_opposed(self.neighbour(other, -1), other)
                return None if is_between or is_stacked or is_taken else other
            # A table's header is the label of its whole column.
            in_table = len(self.rows[cell.row]) > 1 and len(self.rows[other.row]) > 1
            if not (in_table and cell.has_value and other.has_value):
                break
        return None

    def _has_own_value(self, label: TextCell) -> bool:
        return (
            any(not other.is_label for other in self.right_of(label)[:1]) and len(self.rows[label.row]) == 2
        )

    def _labels_follow(self, cell: TextCell) -> bool:
        """Whether the row ends in an account's label, as where each label stands behind its field."""
        last = self.rows[cell.row][-1]
        return (
            last.is_label
            and bool(side_of(last.kinds))
            and not last.text.endswith(":")
            and bool(cell.long_numbers)
        )

    @cached_property
    def _labels_below(self) -> int:
        """Positive if this page prints its labels under the values, and negative if over them."""
        by_values = by_gaps = 0
        for cell in self.cells:
            is_field = cell.kinds & {"account", "amount", "name", "reference", "payer", "payee"}
            if not (cell.is_label and is_field) or "closing" in cell.kinds or self._has_own_value(cell):
                continue
            above, below = self.neighbour(cell, -1), self.neighbour(cell, 1)
            if cell.text.endswith(":") or (above and len(self.rows[above.row]) > len(self.rows[cell.row])):
                above = None  # a heading follows the last field of the section before it
            by_values += _fits(cell, above) - _fits(cell, below)
            up, down = (
                _gap(cell, value) if value and not value.is_label else math.inf for value in (above, below)
            )
            by_gaps += (up < down - 0.3 * cell.height) - (down < up - 0.3 * cell.height)
        # In a stack of boxes, a label is nearer to the value above than to its own.
        return by_values or by_gaps

    def heading(self, cell: TextCell, account: str | None = None) -> Heading | None:
        """The nearest heading or label before the cell that names a party.

        A party has one account, so the search for the heading of an `account` ends at any other.
        """
        edge, left_limit = cell.box.top, -math.inf
        for row in [self.left_of(cell)[::-1], *self.rows[: cell.row][::-1][:_SECTION_ROWS]]:
            if not row:
                continue
            if edge - max(other.box.bottom for other in row) > _SECTION_GAP * self.line_height:
                return None
            edge = min(edge, *(other.box.top for other in row))
            over = self._over(cell, row)
            headings = [Heading(side, other) for other in over if (side := self.introduces(other))]
            heading = headings[-1] if headings else None
            taken = [other for other in over if account and self._has_another_account(other, account)]
            if any(other.box.shares_column(cell.box) for other in taken):
                return None
            # Side by side, another account takes the headings over it and to its left.
            left_limit = max(
                [left_limit, *(other.box.right for other in taken if other.row == cell.row or heading)]
            )
            if heading:
                is_caption = self._labels_below > 0 and heading.cell.is_label
                return None if is_caption or heading.cell.box.left < left_limit else heading
            if any(other.is_prose or "closing" in other.kinds for other in over):
                return None
        return None

    def _over(self, cell: TextCell, row: list[TextCell]) -> list[TextCell]:
        """The cells of a row that begin before the cell ends. A centred heading may begin later than that."""
        own = self.rows[cell.row]
        if (
            len(row) == len(own)
            and all(other.is_label for other in row)
            and not any(other.is_label for other in own)
        ):
            return row[: own.index(cell) + 1]
        return [other for other in row if other.box.left < cell.box.right or self._is_centred(other)]

    def introduces(self, cell: TextCell) -> Side | None:
        """The party that the cell is a heading or a label for."""
        last = cell.kinds_in(*cell.sentence(len(cell.text) - 1))
        if "pay" in cell.kinds and last[-2:] in (
            ["to", "account"],
            ["payee", "account"],
            ["pay", "to"],
            ["account", "to"],
        ):
            return "payee" if cell.text.endswith(":") or not cell.long_numbers else None
        label, colon, value = re.sub(r"^:?(\d\d[A-K]?):", r" \1 ", cell.text).partition(":")
        kinds = cell.kinds if cell.is_label else set(cell.kinds_in(0, len(label)))
        if not (cell.is_label or (colon and len(label.split()) <= 5)):
            return None
        if kinds & _NO_HEADINGS or ("field" in kinds and "name" not in kinds):
            return None
        if "own" in kinds and kinds & {"debit", "from"}:
            return None  # after "please debit my account:" come the payee's details
        for other in (*self.left_of(cell)[:1], self.neighbour(cell, -1)):
            if other and other.is_label and "fee" in other.kinds:
                return None  # in "Charges: payer" the word is an answer
        if kinds <= {"from", "to"} and self._is_address_line(cell, value):
            return None
        return "payee" if re.fullmatch(r"(?i)\W*(?:\d\W*)?(?:please )?pay\W*", label) else side_of(kinds)

    def _is_address_line(self, label: TextCell, value: str) -> bool:
        """Whether "To" or "From" is that of a fax or a letter."""
        other = next(iter(self.right_of(label)), self.neighbour(label, 1))
        text = value.strip() or (other.text if other else "")
        kinds = {cue.kind for cue in find_cues(text, self.language)}
        return bool(kinds & {"bank", "pay"} or re.search(r"(?i)@|manager|\bfax\b", text))

    def _has_another_account(self, cell: TextCell, account: str) -> bool:
        numbers = [number for number in cell.long_numbers if not same_account(number.text, account)]
        if not numbers:
            return False
        kinds = cell.kinds or (self.label(cell) or cell).kinds
        is_other = kinds & {"other_number", "reference", "own_reference", "field"} and "account" not in kinds
        return any(number.iban for number in numbers) or not is_other

    def _is_centred(self, cell: TextCell) -> bool:
        left, right = self._print_area
        is_alone = len(self.rows[cell.row]) == 1
        return is_alone and abs(cell.box.left + cell.box.right - left - right) < 0.15 * (right - left)

    @cached_property
    def _print_area(self) -> tuple[float, float]:
        return min(cell.box.left for cell in self.cells), max(cell.box.right for cell in self.cells)


def _fits(label: TextCell, value: TextCell | None) -> bool:
    """Whether the value is the kind that the label asks for."""
    return bool(
        value
        and (value.money if "amount" in label.kinds else "account" in label.kinds and value.long_numbers)
    )


def _are_opposed(one: TextCell | None, other: TextCell) -> bool:
    """Whether one is a label of the payer and the other of the payee."""
    return bool(one and one.is_label) and {side_of(cell.kinds) for cell in (one, other) if cell} == {
        "payer",
        "payee",
    }


def _gap(one: TextCell, other: TextCell) -> float:
    return max(one.box.top, other.box.top) - min(one.box.bottom, other.box.bottom)


def _plain(letter: str) -> str:
    """Turns a wide digit, a narrow space or a non-breaking hyphen into the ordinary one."""
    plain = " " if letter.isspace() else unicodedata.normalize("NFKC", letter).replace("\N{HYPHEN}", "-")
    return plain if len(plain) == 1 else letter


def _with_colons(line: Line, language: str) -> Line:
    """Turns a row of dots or a dash after a label into a colon. Every letter keeps its index."""
    text = "".join(map(_plain, line.text))
    text = re.sub(r"(?<=[^\W\d])[ :]*[._…]{3,}", lambda dots: ":".ljust(len(dots[0])), text)
    text = re.sub(r"[._…]{3,}", lambda dots: " " * len(dots[0]), text)
    if dash := re.match(r"[^\d:]{2,30}?(?= [-–=] )", text):
        known = "".join(dash[0][cue.start : cue.end] for cue in find_cues(dash[0], language))
        text = f"{dash[0]}:  {text[dash.end() + 3 :]}" if fold(known) == fold(dash[0]) else text
    return replace(line, text=text.rstrip())
