"""Tells a page that is marked as not to be paid from one whose small print merely uses such a word."""

import re
from collections.abc import Iterable

from sigdesk.intake.reading.cues import WORD, find_cues
from sigdesk.intake.reading.page import Page, TextCell

_SPACED = re.compile(r"\b(?:[A-Z] ){3,}[A-Z]\b")
_COPY_TO = re.compile(
    r"^\W*(?:copy|copie|kopie|copia)\W*(?::|(?:to|for|of the invoice|à|an|für)\b)", re.IGNORECASE
)
_CONDITION = re.compile(r"\b(?:if|after|unless|without|may|will|can|cheques?|checks?)\b", re.IGNORECASE)


def is_cancelled(page: Page, stamps: Iterable[str]) -> bool:
    """Whether the page is marked as not to be paid. `stamps` are its large or slanting words."""
    printed = (cell.text for cell in page.cells if _stands_out(page, cell))
    return any(_is_a_mark(text, page.language) for text in (*printed, *page.watermarks, *stamps))


def _stands_out(page: Page, cell: TextCell) -> bool:
    if page.is_large(cell):
        return True
    words = [cell.text[cue.start : cue.end] for cue in cell.cues if cue.kind == "cancelled"]
    # "DRAFT" may be one of several ways to pay, in a row of boxes to tick.
    is_option = cell.row > 1 and any(
        "pay" in other.kinds for other in page.rows[cell.row] if other is not cell
    )
    is_prominent = cell.row < 2 or any(word.isupper() for word in words) or bool(_SPACED.fullmatch(cell.text))
    # A scanned line is only as tall as its letters, and capitals have no tails.
    least_height = (0.65 if page.source == "ocr" and cell.text.isupper() else 0.85) * page.line_height
    return is_prominent and not is_option and cell.height > least_height


def _is_a_mark(text: str, language: str) -> bool:
    """Whether some part of the text is such a mark and little else, unlike "Customer copy"."""
    text = _SPACED.sub(lambda spaced: spaced[0].replace(" ", ""), text)
    text = _COPY_TO.sub("", text)
    for part in re.split(r" - |[–—:(),*]", text):
        cues = [cue for cue in find_cues(part, language) if cue.kind != "filler"]
        marks = [cue for cue in cues if cue.kind == "cancelled"]
        if not marks or len(part.split()) > 6 or _CONDITION.search(part):
            continue
        kinds, before = {cue.kind for cue in cues}, part[: marks[0].start]
        is_verdict = kinds <= {"cancelled", "pay"} and not re.match(r"(?i)copy|draft", part[marks[0].start :])
        if (is_verdict or not WORD.search(before)) and "closing" not in kinds:
            return True
    return False
