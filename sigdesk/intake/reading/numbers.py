"""Picks the account numbers and IBANs out of a line of text."""

import re
from dataclasses import dataclass

from sigdesk.intake.values import is_iban, is_iban_country

_IBAN_START = re.compile(r"(?:(?<![A-Za-z0-9])|(?<=IBAN))(?=[A-Z] ?[A-Z] ?[\dOIl] ?[\dOIl])", re.IGNORECASE)
_IBAN_LIKE = re.compile(r"(?:[A-Z]{2}[\dO]{2}|[A-Z] [A-Z] \d \d)(?: ?[A-Z]){0,4}(?:[ -]?[A-Z\d]){4,30}")
# A group of eight digits is whole: what follows it after a space or a full stop is something else.
_PLAIN = re.compile(r"(?:\b[A-Z]{1,4}-?)?\d+(?:(?:[/-]|(?<!\d{8})[ .])\d+)*(?:[A-Z]{1,2}\d*\b(?!/))?")
SORT_CODE = re.compile(r"(?<![\d-])(?:\d\d-\d\d-\d\d(?=\d{8}\b|(?![\d-]))|\d\d ?\d\d ?\d\d(?= \d{8}\b))")
DATE = re.compile(r"\d\d?([./-])\d\d?\1(19|20)?\d\d|(19|20)\d\d([./-])\d\d?\4\d\d?")
_MISREAD = str.maketrans("OIL", "011")
_LEAST_DIGITS = 4


@dataclass(frozen=True)
class PrintedNumber:
    text: str  # letters and digits only
    start: int
    end: int
    iban: bool = False
    broken: bool = False  # an IBAN whose check digits are wrong: it is an account, but nobody's

    @property
    def long(self) -> bool:
        """Whether it is longer than a house number or a postcode."""
        return len(self.text) >= 7


def find_numbers(line: str) -> list[PrintedNumber]:
    found: list[PrintedNumber] = []
    for start in (match.start() for match in _IBAN_START.finditer(line)):
        if (not found or start >= found[-1].end) and (number := _iban_at(line, start)):
            found.append(number)
    rest = list(line)
    for number in found:
        rest[number.start : number.end] = "#" * (number.end - number.start)
    line = SORT_CODE.sub(lambda code: "#" * len(code.group()), "".join(rest))
    for match in _PLAIN.finditer(line):
        is_amount = re.search(r"\d\.\d\d$", match.group()) and match.group().count(".") == 1
        is_part = re.search(r"\d,$", line[: match.start()]) or re.match(r",\d", line[match.end() :])
        if _digits(match.group()) >= _LEAST_DIGITS and not (
            is_amount or is_part or DATE.fullmatch(match.group())
        ):
            found.append(PrintedNumber(re.sub(r"\W", "", match.group()), *match.span()))
    return sorted(found, key=lambda number: number.start)


def same_account(one: str, other: str) -> bool:
    """Whether two numbers are one account. A national number is the same as the IBAN that holds it."""
    shorter, longer = sorted((one, other), key=len)
    return shorter == longer or (len(shorter) >= 6 and len(longer) - len(shorter) >= 2 and shorter in longer)


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def _iban_at(line: str, start: int) -> PrintedNumber | None:
    run = re.match(r"(?:[ -]{0,2}[A-Za-z\d]){4,34}", line[start:])
    places = [start + place for place, sign in enumerate(run.group() if run else "") if sign.isalnum()]
    signs = "".join(line[place] for place in places).upper()
    # Some countries have four letters for the bank. Elsewhere, a letter that looks like a digit is one.
    checks, bank, rest = signs[2:4].translate(_MISREAD), signs[4:8], signs[8:].translate(_MISREAD)
    banks = (bank.translate(_MISREAD), bank.translate(str.maketrans("01", "OI")))
    for reading in (signs, *(signs[:2] + checks + bank + rest for bank in banks)):
        for length in range(15, len(reading) + 1):
            if _digits(reading[:length]) >= 8 and is_iban(reading[:length]):
                return PrintedNumber(reading[:length], start, places[length - 1] + 1, iban=True)
    like = _IBAN_LIKE.match(line, start)
    if like and _digits(like.group()) >= 2 and line[start + 2 : start + 6].strip()[:2] != "OO":
        text = re.sub(r"\W", "", like.group())
        return (
            PrintedNumber(text, *like.span(), iban=True, broken=True)
            if is_iban_country(text[:2]) or len(text) > 17
            else None
        )
    return None
