"""Finds the names that a page gives to the payer and the payee."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from sigdesk.intake.reading.cues import WORD, fold
from sigdesk.intake.reading.page import Page, Side, TextCell, side_of
from sigdesk.intake.reading.vocabulary import Kind

_PART = r"[^\W\d_a-zß-ÿ][\w'’&.+/-]*"
_NAME = re.compile(
    rf"(?:\d\w* (?=[A-Z]))?{_PART}(?:, {_PART}(?= &))?"
    rf"(?:(?: (?:&|\+|and|und|et|y|e|of|de|da|del|la|van|der|von|i))* {_PART}"
    r"|,? (?:plc|ltd|limited|llp|sp\. z o\.o\.|s\.r\.l\.|d\.o\.o\.)|,(?= (?:Inc|Ltd|LLC|Lda|S\.?[AL])\b) \S+"
    r"| \([A-Z]\w*\)(?= [A-Z]))*"
)
_BEFORE_A_NAME = re.compile(
    r"(?: [A-Z]{0,2}\d[\dA-Z ]*(?= [a-z]))?"  # an account's number
    r"(?: (?:of|OF|de|der|von|van|di|the|die|la|is|es|[Ff]irma)\b)*[:,]? *"
)
_LEGAL_FORMS = {"limited", "ltd", "plc", "llp", "gmbh", "sarl", "company", "corporation", "and", "the"}
_OTHER_FIELDS: set[Kind] = {
    *("account", "bank", "amount", "total", "reference", "own_reference", "purpose", "other_number"),
    *("closing", "fee", "currency", "in_words", "cancelled", "third"),
}
_ENDS_A_NAME: set[Kind] = {"account", "amount", "reference", "other_number", "from", "debit", "purpose"}


@dataclass(frozen=True)
class Name:
    page: Page
    side: Side
    cell: TextCell
    start: int
    end: int
    is_labelled: bool  # False if it is taken from a sentence.

    @property
    def text(self) -> str:
        return self.cell.text[self.start : self.end]


def find_names(page: Page) -> list[Name]:
    """The parties' names in reading order. Only the first name under a heading is that party's."""
    names, used = [], set()
    for cell in page.cells:
        field = None if cell.is_label else _field(page, cell)
        if field and field[0] not in used:
            used.add(field[0])
            names.append(field[1])
        elif not field and not cell.is_label:
            names += _in_sentences(page, cell)
    return names


def _field(page: Page, cell: TextCell) -> tuple[TextCell, Name] | None:
    """The name in a form's field, and the cell that says whose it is."""
    colon = re.match(r"(?:\d\. )?[^:\d]{1,45}: *", cell.text)
    if cell.is_prose and not colon:
        return None
    label, start = (cell, colon.end()) if colon else (page.label(cell), 0)
    kinds = set(cell.kinds_in(0, start)) if colon else label.kinds if label else set()
    end = _name_end(cell, start)
    if not end or kinds & _OTHER_FIELDS - ({"account"} if kinds & {"name", "holder"} else set()):
        return None
    if label and (side := page.introduces(label)):
        return label, Name(page, side, cell, start, end, True)
    # After a payee's account, "Account holder" may well be the payer.
    heading = page.heading(cell, "none" if "holder" in kinds else None)
    if not heading or side_of(kinds):
        return None
    is_first_line = not label and not cell.cues_in(0, 12) and cell.row - heading.cell.row <= 2
    if kinds & {"name", "holder"} or (is_first_line and not heading.cell.text.partition(":")[2].strip()):
        return heading.cell, Name(page, heading.side, cell, start, end, True)
    return None


def _in_sentences(page: Page, cell: TextCell) -> Iterator[Name]:
    """Finds the payee in a sentence such as "pay Quay Bakeries" or "in favour of Quay Bakeries"."""
    for cue in cell.cues:
        before = cell.kinds_in(cell.sentence(cue.start)[0], cue.start)
        directions = [kind for kind in before if kind in ("to", "payee", "from", "payer", "debit", "own")]
        after_payee = directions[-1:] in (["to"], ["payee"])
        leads = {
            "payee": True,
            "to": bool(before) or cell.has_value,
            "pay": fold(cell.text[cue.start : cue.end]) in ("pay", "payera", "betala", "betaal"),
            "name": after_payee,
            "holder": after_payee,
            # "The account of Quay Bakeries"
            "account": after_payee
            and bool(re.match(r"[\dA-Z ]* (?:of|de|der|von|van|di) ", cell.text[cue.end :])),
        }
        if not leads.get(cue.kind):
            continue
        skipped = _BEFORE_A_NAME.match(cell.text, cue.end)
        start = skipped.end() if skipped else cue.end
        end = _name_end(cell, start)
        words = [other for other in cell.cues if other.start == start and not other.is_guess]
        is_word = any(
            other.kind in _OTHER_FIELDS | {"own", "pay", "payee", "debit", "name"} for other in words
        )
        if end and not is_word and "bank" not in cell.kinds_in(start, end):
            yield Name(page, "payee", cell, start, end, False)


def _name_end(cell: TextCell, start: int) -> int | None:
    """Where the name that begins at `start` ends, or None if no name begins there."""
    cues = [cue for cue in cell.cues if cue.kind in _ENDS_A_NAME and not cue.is_guess]
    if not (cell.is_prose or cell.numbers or ":" in cell.text[start:]):
        # The whole field is the name, as in "Total Account Services", unless the next label touches it.
        cues = [cue for cue in cues if not cell.unknown_words(cue.end, len(cell.text))]
    ends = [cue.start for cue in cues]
    ends += [*(value.start for value in cell.money), *(value.start for value in cell.long_numbers)]
    if cell.is_prose:  # capitals do not show where a name ends
        ends += [
            word.start() for word in re.finditer(r"\b(?:AT|WITH|FOR|ON|THE SUM|IN|AND DEBIT)\b", cell.text)
        ]
    last = min(end for end in [*ends, cell.sentence(start + 1)[1], len(cell.text)] if end >= start)
    match = _NAME.match(cell.text, start, last)
    if not match or len("".join(WORD.findall(match.group()))) < (3 if match.group().isupper() else 4):
        return None
    name = re.sub(r"['’]s$", "", match.group().rstrip(",/-"))
    # A full stop belongs to "Co." and "B.V.", but not to a name that ends a sentence.
    return start + len(re.sub(r"(?<=\w{3})\.$", "", name))


def shows_name(text: str, name: str) -> bool:
    """Whether the text holds the name, allowing for misread letters, word order and a missing "Ltd"."""
    line, every = fold(text), [fold(word) for word in re.findall(r"\w+", name)]
    words = [word for word in every if len(word) > 2 and word not in _LEGAL_FORMS] or every
    found = {word: _letters_found(word, line) for word in words}
    # The test is strict, since names such as Goldson and Goldley share most of their letters.
    is_another = any(count < 0.66 * len(word) for word, count in found.items() if len(word) > 3)
    return bool(found) and not is_another and sum(found.values()) >= 0.8 * sum(map(len, found))


def _letters_found(word: str, line: str) -> int:
    blocks = SequenceMatcher(None, line, word, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks if block.size >= min(3, len(word)))
