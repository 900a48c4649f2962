"""Accounts, amounts and times as people and spreadsheets write them. Each ValueError finishes a sentence."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from typing import TypeVar

from dateutil import parser as dates
from stdnum import iban, numdb

from sigdesk.errors import SigdeskError
from sigdesk.language import tr
from sigdesk.tables import Cell

_SYMBOLS = {"€": "EUR", "$": "USD", "£": "GBP", "₺": "TRY", "₹": "INR"}
_CURRENCY = rf"[A-Za-z]{{3}}|[{''.join(_SYMBOLS)}]"
_SLASHED_DATE = re.compile(r"(?<![\d/:-])(\d\d?)[/-](\d\d?)[/-](?:\d\d){1,2}\b")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
T = TypeVar("T")


def parse_account(cell: Cell) -> str:
    text = unicodedata.normalize("NFKC", cell.text).removeprefix("'")
    if re.fullmatch(r"\d(?:[.,]\d+E\+?|E\+)\d+", text, re.IGNORECASE):
        raise ValueError(
            tr(
                "was turned into a rounded number by a spreadsheet. Format the column as text and enter "
                "it again."
            )
        )
    if re.fullmatch(r"\d+[.,]0+|\d{1,3}(,\d{3})+", text) or isinstance(cell.value, datetime):
        raise ValueError(
            tr("was turned into a number or a date by a spreadsheet. Format the column as text.")
        )
    if not re.fullmatch(r"(?=.*\d)[A-Za-z\d][A-Za-z\d ./-]{0,49}", text):
        raise ValueError(tr("is not an account number"))
    compact = iban.compact(text)
    if re.match(r"[A-Z]{2}\d\d.{11}", compact) and is_iban_country(compact[:2]) and not is_iban(compact):
        raise ValueError(tr("is an IBAN whose check digits or length are wrong"))
    return text


def is_iban(text: str) -> bool:
    return iban.is_valid(text, check_country=False)


def is_iban_country(code: str) -> bool:
    return bool(numdb.get("iban").info(code)[0][1])


def parse_amount(cell: Cell) -> tuple[Decimal, str | None]:
    """The amount, and the currency if it is written beside it."""
    text = unicodedata.normalize("NFKC", cell.text)
    match = re.fullmatch(
        rf"({_CURRENCY})? ?(\d[\d.,' ’]*?(?:E[+-]?\d\d?)?)(?:[.,]-+)? ?({_CURRENCY})?", text, re.I
    )
    if not match:
        raise ValueError(tr("is not an amount"))
    sign = match[1] or match[3]
    currency = sign and currency_code(sign)
    return cell.value if isinstance(cell.value, Decimal) else _decimal(match[2]), currency


def currency_code(text: str) -> str:
    sign = unicodedata.normalize("NFKC", text).strip(". ")
    return _SYMBOLS.get(sign, sign.upper())


def _decimal(digits: str) -> Decimal:
    if re.fullmatch(r"\d+([.,]\d+)?E[+-]?\d+", digits, re.IGNORECASE):
        return Decimal(f"{Decimal(digits.replace(',', '.')):f}")
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        raise ValueError(tr("could be thousands or decimals: write it with two decimals, as in 1250.00"))
    for point, separators in ((".", ",' ’"), (",", ".' ’")):
        grouped = rf"\d{{1,3}}(?:[{separators}]\d{{2,3}})*[{separators}]\d{{3}}"
        if re.fullmatch(rf"(?:\d+|(?!0){grouped})(?:[{point}]\d+)?", digits):
            return Decimal(re.sub(f"[{separators}]", "", digits).replace(",", "."))
    raise ValueError(tr("is not an amount"))


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What a column's dates such as 31/01/2027 say of those such as 01/02/2027; None if they do not."""
    pairs = [(int(match[1]), int(match[2])) for match in map(_SLASHED_DATE.search, texts) if match]
    days, months = any(first > 12 for first, _ in pairs), any(second > 12 for _, second in pairs)
    return None if days == months else days


def parse_due(cell: Cell, day_first: bool | None = None) -> datetime:
    """In UTC. A time without a zone is this machine's, and a day without a time is due at its end."""
    text = unicodedata.normalize("NFKC", cell.text)
    if re.fullmatch(r"[3-7]\d{4}([.,]\d+)?", text):
        due = _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    else:
        due = _date(text, day_first)
    if due.time() == time() and due.tzinfo is None:
        due = due.replace(hour=23, minute=59)
    return due.astimezone(UTC)


def _date(text: str, day_first: bool | None) -> datetime:
    if slashed := _SLASHED_DATE.search(text):
        first, second = int(slashed[1]), int(slashed[2])
        if day_first is None and first != second and max(first, second) <= 12:
            raise ValueError(tr("could have the day or the month first: write it as year-month-day"))
    else:
        day_first = not re.match(r"\d{4}", text)  # as in 31.01.2027
    try:
        # Whatever the text leaves out comes from the default, so two defaults show that something is missing.
        one, other = (
            dates.parse(text, default=default, dayfirst=bool(day_first), tzinfos=_zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError) as error:
        raise ValueError(
            tr("is not a date: write it as 2027-01-31 14:00, or with a zone as in 14:00+01:00")
        ) from error
    if one != other or not 1990 < one.year < 2200:
        raise ValueError(tr("is not a whole date: write it as 2027-01-31 14:00"))
    return one


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(tr("{} names several time zones").format(name))
    return offset


def typed(what: str, text: str, parser: Callable[[Cell], T]) -> T:
    """A value from the command line, read as a cell would be."""
    try:
        return parser(Cell(text.strip()))
    except ValueError as error:
        raise SigdeskError(tr("the {} {!r} {}").format(what, text, error)) from error
