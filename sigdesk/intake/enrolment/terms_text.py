"""Parses signatories' classes and dates, and phone numbers, as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.customers import Phone
from sigdesk.desk.rules.mandates import checked_class
from sigdesk.intake.values import parse_due
from sigdesk.language import tr
from sigdesk.tables import Cell

_NUMBER = r"(?P<number>[+(]*\d[\d ()./-]*\d(?: ?(?:x|ext\.?) ?\d+)?)"
_NAME = r"(?P<name>[^\W\d_](?:(?!\d{4}).)*?)"
_PHONES = (rf"{_NUMBER} ?\({_NAME}\)", rf"{_NUMBER}(?:[ ,:-]+{_NAME})?", rf"{_NAME}[ ,:]+{_NUMBER}")


def parse_class(cell: Cell) -> str:
    try:
        return checked_class(re.sub(r"(?i)^(class|group) +|(?<=\d)[.,]0+$", "", cell.text))
    except DeskError as error:
        raise ValueError(tr("is not one short word, such as A")) from error


def parse_day(cell: Cell, day_first: bool | None = None) -> date:
    return parse_due(cell, day_first).astimezone().date()


def parse_phones(cell: Cell) -> list[Phone]:
    """Parses numbers with ";" or line breaks between them, each with whom to ask for if that is given."""
    text = re.sub("[‐-―]", "-", unicodedata.normalize("NFKC", cell.text).removeprefix("'"))
    if isinstance(cell.value, Decimal) and not text.startswith(("0", "+")):
        raise ValueError(
            tr("is a number to the spreadsheet, which drops a leading 0 or +: format it as text")
        )
    return [_phone(" ".join(entry.split())) for entry in re.split(r"[;|\n]", text) if entry.strip()]


def phones_text(phones: Iterable[Phone], between: str = "; ") -> str:
    return between.join(f"{phone.number} ({phone.name})" if phone.name else phone.number for phone in phones)


def _phone(text: str) -> Phone:
    found = next(
        filter(None, (re.fullmatch(pattern, text[:400], re.IGNORECASE) for pattern in _PHONES)), None
    )
    digits = re.sub(r"\D|(?i:x).*", "", found["number"]) if found else ""
    if not found or not 5 <= len(digits) <= 17 or re.fullmatch(r"\d+\.0+", found["number"]):
        raise ValueError(tr('is not a phone number: write it as in "+44 20 7946 0018 (Jane Ash)"'))
    try:
        return Phone(re.sub(r"^\(\+(\d+)\)", r"+\1", found["number"]), found["name"] or "")
    except DeskError as error:
        raise ValueError(tr("cannot be used: {}").format(error)) from error
