"""Finds the accounts on a page, and from the labels and sentences around each, whose it is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from sigdesk.intake.reading import wording
from sigdesk.intake.reading.numbers import Number, find_numbers
from sigdesk.intake.reading.wording import Role

_HEADING_ROWS = 8  # how far above an account its heading may be
_SECTION_GAP = 5  # line heights of empty paper that end a section
_LABEL_GAP = 2  # the same between an account and the line above it
_TITLES = 3


class Line(Protocol):
    """A phrase of a PDF's text, or a line found by OCR. Asking for the text of the latter takes time."""

    @property
    def text(self) -> str: ...
    @property
    def left(self) -> float: ...
    @property
    def top(self) -> float: ...
    @property
    def right(self) -> float: ...
    @property
    def bottom(self) -> float: ...


@dataclass(frozen=True)
class Evidence:
    role: Role
    label: str = ""  # the words that gave the role, where they are not on the account's own line
    holder: str = ""  # the first line between those words and the account: a name, if any
    loose: bool = False  # the words head a section, or end a sentence: they need not mean this very number


_UNKNOWN = Evidence("unknown")


class Layout:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = sorted(lines, key=lambda line: line.top)

    def numbers(self, line: Line) -> list[Number]:
        """With an IBAN that runs on to the right, or to the next line, made whole."""
        numbers = find_numbers(line.text)
        last = numbers[-1] if numbers else None
        if last and last.broken and not line.text[last.end :].strip():
            for following in (self._beside(line, 1), self._below(line)):
                whole = find_numbers(
                    " ".join([line.text[last.start :], *(other.text for other in following)])
                )
                if whole and whole[0].iban and not whole[0].broken:
                    return [*numbers[:-1], Number(whole[0].text, last.start, last.end, iban=True)]
        return numbers

    def titles(self) -> list[str]:
        """The lines that may say what kind of page this is: the first ones and the largest."""
        largest = sorted(self.lines, key=_height, reverse=True)
        return [line.text for line in (*self.lines[:_TITLES], *largest[:_TITLES])]

    def role(self, line: Line, number: Number) -> Evidence:
        earlier = [other.end for other in find_numbers(line.text[: number.start]) if other.long]
        lead = line.text[max(earlier, default=0) : number.start]
        after = re.match(r"\s*\(([^)]*)\)", line.text[number.end :])
        if after and (role := wording.label_role(after.group(1))):
            return Evidence(role)
        if wording.pays_only_charges(line.text[number.end :]):
            return _UNKNOWN
        if role := self._sentence_role(line, line.text[: number.start]):
            is_whole = wording.sentence_role(line.text[: number.start]) == role
            return Evidence(role, loose=not (is_whole and wording.runs_on(lead)))
        # Labels before it on its row, nearest last.
        before = [] if earlier else self._beside(line, -1)
        for place, other in enumerate(before):
            if _has_account(other):
                before = before[:place]
                break
        texts = [text for text in (*(other.text for other in before[::-1]), lead) if wording.fold(text)]
        if texts:
            return self._from_row(line, number, before, texts, alone=not earlier)
        if earlier or self._has_caption(line):
            return _UNKNOWN
        in_account_row = any(wording.is_account_label(other.text) for other in self._beside(line, -1)[-1:])
        return self._from_above(line, number, line, named=number.iban or in_account_row)

    def _sentence_role(self, line: Line, lead: str) -> Role | None:
        """A label is not a sentence, but a sentence may begin on the line above."""
        is_label = bool(wording.label_role(lead))
        if is_label and not lead[:1].islower():
            return None
        role = None if is_label else wording.sentence_role(lead)
        if role == "payee" or (len(lead.split()) > 8 and role != "unknown") or self._beside(line, -1):
            return role
        above = self._above(line)
        close = len(above) == 1 and line.top - above[0].bottom < 1.3 * _height(line)
        if close and len(above[0].text.split()) > 4:
            return wording.sentence_role(f"{above[0].text} {lead}") or role
        return role

    def _has_label_behind(self, line: Line, number: Number) -> bool:
        """Whether its row ends in the payee's label, as where each label follows its field."""
        rest = " ".join([line.text[number.end :], *(other.text for other in self._beside(line, 1))])
        return wording.hints_at_payee(rest) and len(rest.split()) <= 3 and not re.search(r"[:\d]", rest)

    def _from_row(
        self, line: Line, number: Number, before: list[Line], texts: list[str], alone: bool
    ) -> Evidence:
        shown = " ".join(other.text for other in before[::-1])
        if wording.is_about_charges(shown):
            return _UNKNOWN
        for count in (1, 2):
            if role := wording.label_role(" ".join(texts[-count:])):
                # On a skewed page, the next column's heading may seem to stand on this row.
                above = self._from_above(line, number, line, named=True) if before else _UNKNOWN
                label = " ".join(texts[-count:])
                if role == "payer" and ":" not in label and self._has_label_behind(line, number):
                    return _UNKNOWN
                if not number.iban and wording.names_the_writer(label):
                    return _UNKNOWN  # on a fax, "From" gives a telephone number
                return Evidence(role, shown) if above.role in (role, "unknown") else _UNKNOWN
        row = " : ".join(texts)
        rest = wording.before_account_label(row)
        if rest is None and not number.iban:
            return _UNKNOWN  # a telephone number or a reference, for all we know
        parts = [part for part in re.split("[:;]", row if rest is None else rest) if wording.fold(part)]
        holder = tuple(
            part for part in parts if not (wording.label_role(part) or wording.is_plain_label(part))
        )
        roles = {role for part in parts if (role := wording.label_role(part))}
        if (
            any(map(wording.hints_at_payee, holder))
            or len(roles) > 1
            or (holder and not roles and not before)
        ):
            return _UNKNOWN
        own_label = before[0] if before and wording.is_plain_label(before[0].text) else line
        above = self._from_above(line, number, own_label, named=True) if alone else _UNKNOWN
        if not roles:
            return above
        # The label may belong to a column further left.
        role = roles.pop()
        return (
            Evidence(role, shown, " ".join(holder[:1]), loose=bool(holder))
            if above.role in (role, "unknown")
            else _UNKNOWN
        )

    def _from_above(self, line: Line, number: Number, start: Line, named: bool) -> Evidence:
        """Climbs the column over `start` and `line`, and gives up where another party's fields begin.

        `named` says that the number is already known to be an account's.
        """
        passed = {wording.fold(start.text.partition(":")[0])} - {""}
        holder: list[str] = []
        unread = False  # a line on the way, which might be the other party's heading
        for row in self._rows_above(line):
            column = self._column(row, start, line)
            roles: dict[Role, str] = {}
            values = []
            for other in column:
                label, _, value = re.sub(r"^:?\d\d[A-K]?:", "", other.text).partition(":")
                if any(found.long and found.text not in number.text for found in find_numbers(other.text)):
                    return _UNKNOWN
                if role := wording.label_role(label):
                    roles[role] = label
                elif wording.hints_at_payee(other.text) or wording.fold(label) in passed:
                    return _UNKNOWN
                elif wording.is_plain_label(label):
                    passed.add(wording.fold(label))
                    named = named or (wording.is_account_label(label) and not holder)
                else:
                    value = other.text
                values += [value] if wording.has_words(value) and not wording.is_plain_label(value) else []
            holder[:0] = values
            unread = unread or not all(other.text for other in column)
            if roles and not any(wording.is_about_charges(other.text) for other in row):
                role, label = roles.popitem()
                doubtful = (
                    not named if holder else unread or _gap_above(line, self._rows_above(line)) > _LABEL_GAP
                )
                loose = bool(holder) or not wording.mentions_account(label)
                return _UNKNOWN if roles or doubtful else Evidence(role, label, " ".join(holder[:1]), loose)
        return _UNKNOWN

    def _column(self, row: list[Line], start: Line, end: Line) -> list[Line]:
        """What of a row stands over the field, with a heading in the margin or in the middle of the page."""
        column = [
            other for other in row if other.right > start.left - 2 * _height(end) and other.left < end.right
        ]
        if not column:
            return row if len(row) == 1 and self._is_centred(row[0]) else []
        in_margin = column[0] is not row[0] and not self._beside(start, -1)
        return (
            [row[0], *column]
            if in_margin and wording.is_plain_label(column[0].text.split(":")[0])
            else column
        )

    def _has_caption(self, line: Line) -> bool:
        """Some forms print each label under its line, and then the label above belongs to another field."""
        above, below = self._above(line), self._below(line)
        if not (above and below):
            return False
        # By the spacing alone, since small captions are the first thing that a fax makes unreadable.
        if _middle(below[0]) - _middle(line) < 0.85 * (_middle(line) - _middle(above[0])):
            return True
        # Evenly spaced lines tell nothing, but an account further up that has no label above it does.
        higher = [other for other in self._above(above[0]) if _has_account(other)]
        return any(self.role(other, find_numbers(other.text)[0]).role == "unknown" for other in higher)

    def _is_centred(self, line: Line) -> bool:
        left, right = min(other.left for other in self.lines), max(other.right for other in self.lines)
        return abs(line.left + line.right - left - right) < 0.15 * (right - left)

    def _beside(self, line: Line, side: int) -> list[Line]:
        """The others on its row to the left (-1) or to the right (1), nearest first."""
        row = (
            other for other in self.lines if _shares_row(other, line) and side * (other.left - line.left) > 0
        )
        return sorted(row, key=lambda other: side * other.left)

    def _above(self, line: Line) -> list[Line]:
        return [other for other in next(self._rows_above(line), []) if _shares_column(other, line)]

    def _below(self, line: Line) -> list[Line]:
        lower = (other for other in self.lines if other.top > line.top and not _shares_row(other, line))
        return [
            other
            for other in lower
            if other.top - line.bottom < 1.5 * _height(line) and _shares_column(other, line)
        ][:1]

    def _rows_above(self, line: Line) -> Iterator[list[Line]]:
        higher = [other for other in self.lines if other.top < line.top and not _shares_row(other, line)]
        edge = line.top
        for _ in range(_HEADING_ROWS):
            if not higher or edge - higher[-1].bottom > _SECTION_GAP * _height(line):
                return
            row = [other for other in higher if _shares_row(other, higher[-1])]
            higher = [other for other in higher if not _shares_row(other, higher[-1])]
            edge = row[0].top
            yield sorted(row, key=lambda other: other.left)


def _gap_above(line: Line, rows: Iterator[list[Line]]) -> float:
    return (line.top - next(rows)[0].bottom) / _height(line)


def _height(line: Line) -> float:
    return line.bottom - line.top


def _middle(line: Line) -> float:
    return (line.top + line.bottom) / 2


def _shares_row(one: Line, other: Line) -> bool:
    return min(one.bottom, other.bottom) - max(one.top, other.top) >= 0.5 * min(_height(one), _height(other))


def _shares_column(one: Line, other: Line) -> bool:
    return one.left < other.right and other.left < one.right


def _has_account(line: Line) -> bool:
    return any(number.long for number in find_numbers(line.text))
