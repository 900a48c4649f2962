"""Joins a page's lines of text into the rows, cells and paragraphs that a person sees."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

Rectangle = tuple[int, int, int, int]  # x, y, width and height
_WORD_GAP = 0.75  # line heights. A wider gap separates two cells.
_LETTER_BOX_GAP = 1.6  # line heights, between letters that stand in boxes of their own
_MAX_PARAGRAPH_LINES = 12  # The time to read a paragraph grows with the square of its length.
_ITEM = re.compile(r"\(?[a-z1-9][.)] |[-•*>] ")
_FIELD = re.compile(r"[A-Z][^:,.\d]{1,30}:")
_LEGAL_FORM = re.compile(
    r"(?:(?:& )?(?:Ltd|Limited|[Pp]lc|LLP|Inc|Group|Co|Sons|GmbH|AG|KG|B\.V|S\.A)\.? ?)+"
)
_IBAN_START = re.compile(r"\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){1,6}$")


@dataclass(frozen=True)
class Line:
    """A phrase of a PDF's text, or a line read by OCR."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    doubts: frozenset[int] = frozenset()  # the indices in `text` that OCR is not sure of
    slope: float = 0  # The page's skew. `top` and `bottom` are measured as if it were level.

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def shares_row(self, other: "Line") -> bool:
        overlap = min(self.bottom, other.bottom) - max(self.top, other.top)
        return overlap >= 0.5 * min(self.height, other.height)

    def shares_column(self, other: "Line") -> bool:
        return self.left < other.right and other.left < self.right


def joined(lines: Sequence[Line], between: str = " ") -> Line:
    text, doubts = "", set()
    for line in lines:
        text += between if text else ""
        doubts |= {len(text) + place for place in line.doubts}
        text += line.text
    return Line(
        text,
        min(line.left for line in lines),
        min(line.top for line in lines),
        max(line.right for line in lines),
        max(line.bottom for line in lines),
        frozenset(doubts),
        lines[0].slope,
    )


def outline(lines: Sequence[Line], start: int, end: int) -> Rectangle:
    """The rectangle around a stretch of the lines' joined text, if all letters are about equally wide."""
    parts = []
    for line in lines:
        if start < len(line.text) and end > 0:
            letter = (line.right - line.left) / len(line.text)
            left, right = line.left + letter * (start - 1), line.left + letter * (end + 1)
            left, right = max(left, line.left), min(right, line.right)
            up, down = sorted((line.slope * left, line.slope * right))
            parts.append(Line("", left, line.top + up, right, line.bottom + down))
        start, end = start - len(line.text) - 1, end - len(line.text) - 1
    box = joined(parts)
    return round(box.left), round(box.top), round(box.right - box.left), round(box.height)


def in_rows(lines: Iterable[Line]) -> list[list[Line]]:
    """Sorts lines into rows, from the top down and from left to right, and joins the pieces of a phrase."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        last = rows[-1] if rows else []
        beside = sorted(last, key=lambda other: abs(other.left - line.left))
        if (
            beside
            and line.shares_row(beside[0])
            and line.shares_row(min(last, key=lambda other: other.height))
        ):
            last.append(line)
        else:
            rows.append([line])
    return [_phrases(sorted(row, key=lambda line: line.left)) for row in rows]


def _phrases(row: list[Line]) -> list[Line]:
    phrases = row[:1]
    for before, line in pairwise(row):
        gap = (line.left - before.right) / min(line.height, before.height)
        in_boxes = len(line.text) == len(before.text) == 1 and gap < _LETTER_BOX_GAP
        # An account's groups of digits may stand well apart.
        in_groups = gap < _LETTER_BOX_GAP and all(_is_group(piece.text) for piece in (before, line))
        if in_boxes or in_groups or (gap < _WORD_GAP and not _are_columns(before, line)):
            phrases[-1] = joined([phrases[-1], line], "" if in_boxes else " ")
        else:
            phrases.append(line)
    return phrases


def _is_group(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Z\d]{1,4}", text))


def _are_columns(before: Line, line: Line) -> bool:
    """Whether these may be two numbers in neighbouring cells, which must not become one."""
    return before.text[-1].isdigit() and line.text[0].isdigit()


def paragraphs(rows: list[list[Line]], page_width: float) -> list[list[list[Line]]]:
    """Each row's cells. A cell is one line, or all the lines of a paragraph that begins in that row."""
    margin = max((line.right for row in rows for line in row), default=0)
    result: list[list[list[Line]]] = []
    above: list[list[Line]] = []
    for row in rows:
        continued, fresh = [], []
        for line in row:
            over = [cell for cell in above if cell[-1].shares_column(line)]
            last = over[0][-1] if len(over) == 1 and over[0][-1] not in row else None
            is_alone, in_table = len(row) == len(above) == 1, 3 * len(row) <= len(above)
            if (
                last
                and len(over[0]) < _MAX_PARAGRAPH_LINES
                and (
                    _continues(last, line, is_alone, _is_full(last, line, margin, page_width))
                    or (in_table and _is_wrapped_name(last, line))
                )
            ):
                over[0].append(line)
                continued.append(over[0])
            else:
                fresh.append([line])
        above = [*continued, *fresh]
        result += [fresh] if fresh else []
    return result


def _is_wrapped_name(above: Line, line: Line) -> bool:
    """Whether a name goes on in a second line of a table's narrow column."""
    return line.top - above.bottom < 0.3 * line.height and not re.search(r"[\d:]", above.text + line.text)


def _is_full(above: Line, line: Line, margin: float, page_width: float) -> bool:
    """Whether the line above is long, and had little room left for what this one begins with."""
    first = re.match(r"(?:[A-Z\d]{1,4} )*\S*", line.text)
    needed = (len(first[0]) + 8 if first else 0) * (line.right - line.left) / len(line.text)
    return above.right - above.left > 0.5 * page_width and above.right + needed > margin


def _continues(above: Line, line: Line, is_alone: bool, is_full: bool) -> bool:
    """Whether the line goes on with the paragraph above. `is_alone`: nothing stands beside either line."""
    height = max(above.height, line.height)
    pitch = (line.top + line.bottom - above.top - above.bottom) / 2 / height
    if pitch > 2.4 or line.left > above.left + 3 * height or _ITEM.match(line.text):
        return False
    if _IBAN_START.search(above.text) and re.match(r"\d{4}\b|\d{1,3}$", line.text) and pitch < 1.7:
        return True
    if _LEGAL_FORM.fullmatch(line.text) and pitch < 1.5:
        return True
    words = above.text.split()
    if len(words) < 4 or _FIELD.match(line.text):
        return False
    if line.text[0].islower():
        return is_full or not (above.text.endswith(":") or line.text.endswith(":"))
    if not is_alone:
        return False
    is_unfinished = words[-1].islower() and not words[-1].endswith((".", ":")) and len(words) > 5
    if is_unfinished and (is_full or re.search(r" [a-z]{2,} |\.$", line.text)):
        return True
    return is_full and pitch < 1.75 and len(words) > 6 and not above.text.endswith(".")
