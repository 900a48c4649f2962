"""Picks the amounts in figures, and their currencies, out of text."""

import re
from dataclasses import dataclass
from decimal import Decimal

from sigdesk.intake.reading.cues import fold

# Currencies with two decimals or none. Codes that are also words, such as ALL and TOP, are left out.
_CODES = """AED AUD BDT BGN BRL CAD CHF CNY CZK DKK EGP EUR GBP GHS HKD HUF IDR ILS INR ISK JPY KES KRW LKR
    MAD MXN MYR NGN NOK NZD PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"""
_NAMES = {
    "EUR": "€|euros?",
    "GBP": "£|pounds? sterling|pounds?|sterling",
    "USD": r"US ?\$|US dollars?",
    "CAD": r"CA?\$|Canadian dollars?",
    "AUD": r"AU?\$|Australian dollars?",
    "BRL": r"R\$|reais",
    "CHF": "Swiss francs?|Franken|SFr",
    "INR": "₹",
    "PLN": "z[łl](?:ot(?:ych|y|e))?",
    "SEK": "kronor",
    "TRY": "₺|TL|T[üu]rk Liras[ıi]",
    "": r"[A-Z]{0,2}\$|dollars?|kr|Rs|rupees|francs?|Fr|¥",  # each is the sign of several currencies
}
_SIGN = rf"(?:{'|'.join(_CODES.split())}|(?i:{'|'.join(_NAMES.values())}|eur|gbp|usd|chf))"
_CURRENCY = re.compile(rf"(?<![^\W\d_]){_SIGN}(?![^\W\d_])")
_FIGURES = re.compile(
    r"""(?<![\d.,'’/])(?<!\d[-:])
    (?P<whole>[1-9]\d{0,2}(?:(?:[.,'’]\ ?|\ )\d{3}(?!\d))+ | [1-9]\d?(?:,\d\d)+,\d{3} | [1-9]\d{0,11} | 0)
    (?:(?:[.,]|(?<=\d{3})[.,]\ (?=\d\d\b))(?P<cents>\d\d?)(?!\d) | (?P<dash>[.,:][-–—=]+|/[-=]))?
    (?![.,/:-]?\d|\ ?%)""",
    re.VERBOSE,
)
_BEFORE = re.compile(rf"(?<![^\W\d_])({_SIGN})[.:]?[ *#=]*$")
_AFTER = re.compile(rf"[ *#=]*({_SIGN})(?![^\W\d_])")
_MULTIPLE = re.compile(
    r" ?(?:k|m|mn|mio|mln|mill\w+|mil[ijy]\w+|bn|billion|thousand|mil|bin|tys|lakhs?|crores?)\b", re.I
)


@dataclass(frozen=True)
class AmountText:
    """A number in a text that may be an amount."""

    start: int  # The span includes the currency.
    end: int
    value: Decimal
    currency: str | None  # "" for a sign that several currencies share
    is_money: bool  # It has a currency or two decimals. Otherwise only a label can make it an amount.
    is_clear: bool  # It can be read in one way only.


def _code(sign: str) -> str:
    named = (code for code, names in _NAMES.items() if re.fullmatch(names, sign, re.IGNORECASE))
    return next(named, fold(sign).upper())


def find_currencies(text: str) -> list[tuple[int, int, str]]:
    """The start, the end and the code of each currency in the text."""
    return [(*match.span(), _code(match.group())) for match in _CURRENCY.finditer(text)]


def find_figures(text: str) -> list[AmountText]:
    found: list[AmountText] = []
    for match in _FIGURES.finditer(text):
        start, end = match.span()
        before = _BEFORE.search(text, max(start - 24, found[-1].end if found else 0), start)
        after = _AFTER.match(text, end)
        if after and not before and re.match(r" ?\d", text[after.end() :]) and not match["cents"]:
            after = None  # in "invoice 77 EUR 900" the currency is the next number's
        if not before and text[start - 1 : start].isalpha():
            continue
        signs = {_code(sign[1]) for sign in (before, after) if sign}
        codes = signs - {""}
        has_decimals = len(match["cents"] or "") == 2 or bool(match["dash"])
        separators = set(re.findall(r"[^\d ]", match["whole"]))
        is_clear = (
            len(codes) < 2
            and len(separators) < 2
            and not _MULTIPLE.match(text, end)
            # In "EUR 1250 00" the decimal point may be lost, and after "EUR 250," the thousands.
            and (has_decimals or bool(after) or not re.match(r"[.,]? ?\d|,$", text[end:]))
        )
        found.append(
            AmountText(
                before.start() if before else start,
                after.end() if after else end,
                Decimal(f"{re.sub(r'[^0-9]', '', match['whole'])}.{match['cents'] or 0}"),
                min(codes, default="") if signs else None,
                bool(signs) or has_decimals,
                is_clear,
            )
        )
    return found
