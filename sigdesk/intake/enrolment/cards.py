"""Reads and enrols a signature card, which has a row of specimens, a name and a class for each signatory."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from sigdesk.desk.actions.customers import keep_card
from sigdesk.desk.actions.enrol import Checked, check_specimens, enrol_signatory
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.mandates import checked_class
from sigdesk.desk.rules.names import checked_name, name_key
from sigdesk.desk.rules.permissions import Permission
from sigdesk.documents import Document, Phrase
from sigdesk.intake.declarations import signature_rows
from sigdesk.intake.reading.lines import Line
from sigdesk.intake.reading.ocr import Ocr
from sigdesk.intake.upright import Found, upright_page
from sigdesk.language import ngettext, tr
from sigdesk.vision.box import Box
from sigdesk.vision.verifier import Verifier

MAX_PAGES = 10
_ALIKE = 0.75  # the share of two names' letters that agree
_Text = Phrase | Line
_CLASS = re.compile(
    r"\b(?i:class|group|category|panel|klasse|gruppe|grup)\W*([^\W_]{1,12})\b|(?:^|\(|, )([A-H])\)?$"
)
_LABEL = re.compile(r"(?i)^(\d\d?[.)]\s*|(full )?name\s*:\s*|signatory\s*:\s*)")
_OF_THE_BANK = re.compile(r"(?i)witness|bank officer|bank use|for the bank|(verified|checked) by")
_NOT_A_NAME = re.compile(
    r"(?i)\b(name|signat\w+|specimens?|unlimited|limit|director|manager|officer|secretary|treasurer|partner"
    r"|jointly|alone|date|account|ltd)\b"
)


@dataclass(frozen=True)
class CardEntry:
    """A row of the card. Its name and class are as read, or empty, until the user has confirmed them."""

    signatures: list[Found]
    name: str = ""
    signing_class: str = ""
    wanted: bool = True  # False for a witness's row.


def read_card(verifier: Verifier, document: Document, ocr: Ocr) -> list[CardEntry]:
    """Reads the card's rows, from the top of the first page down."""
    if len(document) > MAX_PAGES:
        raise DeskError(
            ngettext(
                "{} is too long for a card: the limit is {} page",
                "{} is too long for a card: the limit is {} pages",
                MAX_PAGES,
            ).format(document.name, MAX_PAGES)
        )
    entries = []
    for index in range(len(document)):
        page = upright_page(verifier, document, index)
        if rows := signature_rows(page):
            printed = [] if page.turn or page.correction else document.text(index)
            lines: Sequence[_Text] = printed or ocr.lines(page.image)
            boxes = [row.box for row in rows]
            entries += [_entry(row.signatures, list(_beside(row.box, boxes, lines))) for row in rows]
    if not entries:
        raise DeskError(tr("no signature was found on {}").format(document.name))
    return entries


def _beside(row: Box, rows: list[Box], lines: Sequence[_Text]) -> Iterator[str]:
    """The text to the left of a row, then to its right, and then under it."""

    def middle_of(line: _Text) -> float:
        return (line.top + line.bottom) / 2

    level = [
        line
        for line in lines
        if abs(middle_of(line) - row.middle[1]) < max(row.height, 0.12 * row.width)
        and row is min(rows, key=lambda other: abs(other.middle[1] - middle_of(line)))
    ]
    sides: tuple[Callable[[_Text], bool], ...] = (
        lambda line: (line.left + line.right) / 2 < row.x,
        lambda line: line.left > row.x + row.width,
        lambda line: (
            middle_of(line) > row.middle[1] and row.x <= (line.left + line.right) / 2 <= row.x + row.width
        ),
    )
    for is_there in sides:
        yield from (line.text for line in sorted(filter(is_there, level), key=middle_of))


def _entry(signatures: list[Found], texts: list[str]) -> CardEntry:
    if any(map(_OF_THE_BANK.search, texts)):
        return CardEntry(signatures, wanted=False)
    classes = {(found[1] or found[2]).upper() for found in map(_CLASS.search, texts) if found}
    names = (re.split(r"[,(]", _CLASS.sub("", _LABEL.sub("", text)))[0].strip(" -–") for text in texts)
    name = next(filter(_is_a_name, names), "")
    return CardEntry(
        signatures, re.sub(r"\.(?=\w\w)", ". ", name), classes.pop() if len(classes) == 1 else ""
    )


def _is_a_name(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text)
    is_plain = not re.search(r"[^\w .'’-]|\d", text) and not _NOT_A_NAME.search(text)
    return is_plain and 2 <= len(words) <= 6 and words[0][0].isupper() and words[-1][0].isupper()


def check_card(desk: Desk, entries: Sequence[CardEntry], customer_id: str | None) -> dict[int, Checked]:
    """Checks the specimens of each wanted row, keyed by its index. It is slow, and writes nothing."""
    checked: dict[int, Checked] = {}
    places: dict[str, int] = {}
    signatories = desk.customers.signatories(customer_id) if customer_id else []
    enrolled = {name_key(signatory.name): signatory.name for signatory in signatories}
    for place, entry in enumerate(entries):
        if not entry.wanted:
            continue
        try:
            if not entry.name.strip():
                raise DeskError(tr("give its signatory's name, or leave it out"))
            checked_class(entry.signing_class)
            if (first := places.setdefault(name_key(checked_name(entry.name)), place)) != place:
                raise DeskError(tr("it has the same name as row {}").format(first + 1))
            known = desk.customers.find_signatory(customer_id, entry.name) if customer_id else None
            crops = [found.crop for found in entry.signatures]
            # A misread name would enrol one person twice, who could then sign jointly with themselves.
            alike = [] if known else get_close_matches(name_key(entry.name), enrolled, 1, _ALIKE)
            specimens = check_specimens(desk, crops, known.id if known else None)
            checked[place] = replace(specimens, resembles=enrolled[alike[0]] if alike else "")
        except DeskError as error:
            raise DeskError(tr("row {}: {}").format(place + 1, error)) from error
    if not checked:
        raise DeskError(tr("every row is left out"))
    return checked


def enrol_card(
    desk: Desk,
    customer_id: str,
    entries: Sequence[CardEntry],
    checked: dict[int, Checked],
    file: tuple[str, bytes],
) -> bool:
    """Enrols all the checked rows or none, and keeps the card's file, which is a name and its bytes.

    A known signatory keeps their dates, and their class unless the card gives one. False if it waits.
    """
    waiting = False
    with desk.write(Permission.ENROL):
        for place, specimens in checked.items():
            entry = entries[place]
            terms = {"signing_class": entry.signing_class} if entry.signing_class else {}
            waiting |= enrol_signatory(desk, customer_id, entry.name, terms, specimens).waiting
        keep_card(desk, customer_id, *file)
    return not waiting
