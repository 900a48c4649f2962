"""Parses accounts, amounts and times as people and spreadsheets write them.

The text of each ValueError is written to follow the quoted value, as in "'abc' is not an amount".
"""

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

# ISO 4217's codes of money that is in use, or was lately.
CURRENCIES = frozenset(
    re.findall(
        r"\w+",
        """AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD
        CAD CDF CHF CLP CNH CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP
        GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD
        KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO
        NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS
        SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VED VES VND VUV WST
        XAF XCD XCG XOF XPF YER ZAR ZMW ZWG ZWL""",
    )
)
_CURRENCY_NAMES = {
    **{"€": "EUR", "$": "USD", "US$": "USD", "£": "GBP", "₺": "TRY", "₹": "INR"},
    **{"EURO": "EUR", "EUROS": "EUR", "TL": "TRY", "RMB": "CNY", "ZŁ": "PLN", "KČ": "CZK"},
}
_CURRENCY = r"[^\d\s.,+-]{1,5}"
# dateutil reads "GMT+3" as POSIX does, as three hours behind.
_NAMED_OFFSET = re.compile(r"(?i)(:\d\d|[ap]m)\s*\(?(?![ap]m)[a-z]{2,5}\s*([+-]\d\d?(?::?\d\d)?)\)?")
_TIME_RANGE = re.compile(r"\s(\d\d?):\d\d ?- ?(\d\d?):\d\d$")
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
    signs = [sign for sign in (match[1], match[3]) if sign]
    currencies = set(map(currency_code, signs))
    if not currencies <= CURRENCIES:
        raise ValueError(tr("is not an amount: write it in full, with a currency such as EUR or with none"))
    if len(currencies) > 1:
        raise ValueError(tr("names two currencies"))
    return cell.value if isinstance(cell.value, Decimal) else _decimal(match[2]), min(
        currencies, default=None
    )


def currency_code(text: str) -> str:
    """The ISO 4217 code for a sign or a name. Other text comes back in capitals."""
    sign = unicodedata.normalize("NFKC", text).strip(". ").upper()
    return _CURRENCY_NAMES.get(sign, sign)


def parse_currency(cell: Cell) -> str:
    if (code := currency_code(cell.text)) in CURRENCIES:
        return code
    raise ValueError(tr("is not a currency: write its code, such as EUR"))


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
    """Whether a column writes the day first, as dates such as 31/01/2027 show. None if none shows it."""
    pairs = [(int(match[1]), int(match[2])) for match in map(_SLASHED_DATE.search, texts) if match]
    days, months = any(first > 12 for first, _ in pairs), any(second > 12 for _, second in pairs)
    return None if days == months else days


def parse_due(cell: Cell, day_first: bool | None = None) -> datetime:
    """Parses a due time into UTC. One without a zone is local, and a day alone is due at its end."""
    text = unicodedata.normalize("NFKC", cell.text)
    if re.fullmatch(r"[3-7]\d{4}([.,]\d+)?", text):
        due = _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
        has_time = due.time() != time()
    else:
        due, has_time = _date(text, day_first)
    return (due if has_time else due.replace(hour=23, minute=59)).astimezone(UTC)


def _date(text: str, day_first: bool | None) -> tuple[datetime, bool]:
    """The date, and whether it has a time."""
    if slashed := _SLASHED_DATE.search(text):
        first, second = int(slashed[1]), int(slashed[2])
        if day_first is None and first != second and max(first, second) <= 12:
            raise ValueError(tr("could have the day or the month first: write it as year-month-day"))
    else:
        day_first = not re.search(r"\d{4}([./ -])\d\d?\1\d|\d{8}", text)  # as in 31.01.2027
    if (hours := _TIME_RANGE.search(text)) and int(hours[1]) < int(hours[2]):
        raise ValueError(tr("could end in a second time or in a zone: write a zone as in 09:00 UTC-10:00"))
    text = _NAMED_OFFSET.sub(r"\1 \2", text)
    try:
        # Whatever the text leaves out comes from the default, so two defaults show that something is missing.
        first_try, second_try = (
            dates.parse(text, default=default, dayfirst=bool(day_first), tzinfos=_zone)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
        )
        first_try.utcoffset()  # raises for an impossible zone
    except (ValueError, OverflowError) as error:
        raise ValueError(
            tr("is not a date: write it as 2027-01-31 14:00, or with a zone as in 14:00+01:00")
        ) from error
    if first_try.date() != second_try.date() or not 1990 < first_try.year < 2200:
        raise ValueError(tr("is not a whole date: write it as 2027-01-31 14:00"))
    return first_try, first_try.hour == second_try.hour


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(tr("{} names several time zones").format(name))
    return offset


def typed(what: str, text: str, parser: Callable[[Cell], T]) -> T:
    """Parses a typed value as it would a cell. `what` is the field's label, which begins any error."""
    try:
        return parser(Cell(text.strip()))
    except ValueError as error:
        raise SigdeskError(f"{what}: {text!r} {error}") from error
