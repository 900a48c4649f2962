"""Parses and writes a mandate as a clerk types it: "any one up to GBP 10,000; above, two A, or A and B".

The words are English in every language of the window, so that a list means the same on every machine.
The text of each ValueError is written to follow the quoted mandate.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial

from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.mandates import ANYONE, Combination, Mandate, Tier
from sigdesk.intake.values import parse_amount, parse_currency, typed
from sigdesk.language import tr
from sigdesk.tables import Cell

_EXAMPLE = "any one up to EUR 10,000; above, two A, or A and B"
_MAX_TEXT = 4000
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_BARE_CLASS = r"[^\W\d_]\d{0,2}"  # any other needs the word "class", or a slip would pass for one
_AMOUNT = r"(?:[^\d\s.,:]{1,4} ?)?\d(?:[\d.,' ’]*\d)?(?: ?[^\d\s.,:]{1,5})?"
_RANGE = (
    rf"(?:(?P<above>above|over)(?: that| (?P<floor>{_AMOUNT}))?(?:,? (?:and )?up to (?P<top>{_AMOUNT}))?"
    rf"|up to (?P<limit>{_AMOUNT})|(?P<any>unlimited|(?:for )?any amount))"
)
_CLAUSES = (rf"{_RANGE} ?(?::|, ) ?(?P<who>.+)", rf"(?P<who>.+?)(?:[,:] ?| ){_RANGE}")
_SIGNERS = (
    rf"(?P<any>any ?)?(?:(?P<count>[1-9]|{'|'.join(_NUMBERS)}) ?)?"
    rf"(?:(?:of )?(?:(?:class|group) (?P<named>[^\W_]+)|(?P<bare>{_BARE_CLASS})))?"
    r"(?: ?(?:(?P<several>others|signatories|signatures)|(?P<one>other|signatory|signature)))?"
)
_OR, _AND = r"(?<!class) or ", r"(?<!class) and | ?[+&] ?"


@dataclass(frozen=True)
class MandateChange:
    """What a command or a list says of a mandate. A field that is None stays as it is."""

    tiers: tuple[Tier, ...] | None = None
    currency: str | None = None
    signatures_needed: int | None = None
    instructions: str | None = None
    always_refer: bool | None = None
    facsimiles: bool | None = None

    def applied_to(self, mandate: Mandate) -> Mandate:
        tiers, needed = self.tiers or mandate.tiers, self.signatures_needed
        if needed and self.tiers:
            if needed != min(len(combination) for tier in tiers for combination in tier.combinations):
                raise DeskError(tr("the mandate and the number of signatures needed disagree: give only one"))
        elif needed:
            if mandate.limits or mandate.classes:
                words = tr(
                    "a number of signatures would wipe out the mandate ({}): write the new one in full"
                )
                raise DeskError(words.format(mandate.in_words()))
            tiers = Mandate.of_any(needed).tiers
        currency = (self.currency or mandate.currency) if tiers[0].limit else ""
        others = {name: getattr(self, name) for name in ("instructions", "always_refer", "facsimiles")}
        given = {name: value for name, value in others.items() if value is not None}
        return replace(mandate, tiers=tiers, currency=currency, **given)


def parse_mandate(cell: Cell, currency: str | None = None) -> MandateChange:
    """Parses who may sign. `currency` is that of the limits, if it is given apart from the text."""
    if len(cell.text) > _MAX_TEXT:
        raise ValueError(tr("is too long: the limit is {:,} characters").format(_MAX_TEXT))
    lines = re.split(r"[;\n]|\.(?=\s+[^\d\s]|\s*$)", unicodedata.normalize("NFKC", cell.text).lower())
    clauses = [" ".join(line.split()) for line in lines if line.strip()]
    if not clauses:
        raise ValueError(tr('is empty: write who may sign, as in "{}"').format(_EXAMPLE))
    tiers: list[Tier] = []
    currencies = {currency} if currency else set()
    try:
        for clause in clauses:
            tiers.append(_tier(clause, tiers, len(clauses) > 1, currencies))
    except DeskError as error:
        raise ValueError(tr("cannot be used: {}").format(error)) from error
    if tiers[0].limit and len(currencies) > 1:
        raise ValueError(tr("has limits in more than one currency: {}").format(", ".join(sorted(currencies))))
    return MandateChange(tuple(tiers), min(currencies, default=None) if tiers[0].limit else None)


def typed_mandate(text: str | None, currency: str | None) -> MandateChange:
    """Parses a mandate and a currency from a command or a dialog, where either may be missing."""
    code = typed("currency", currency, parse_currency) if currency else None
    if text is None:
        return MandateChange(currency=code)
    return typed("mandate", text, partial(parse_mandate, currency=code))


def mandate_text(mandate: Mandate) -> str:
    """Writes a mandate so that `parse_mandate` reads it back as the same tiers and currency."""
    clauses = []
    for tier in mandate.tiers:
        who = ", or ".join(map(_combination_text, tier.combinations))
        if tier.limit is None:
            clauses.append(f"above, {who}" if mandate.limits else who)
        else:
            amount = re.sub(r"\.\d{3}$", r"\g<0>0", f"{tier.limit:,f}")  # three decimals look like thousands
            clauses.append(f"{who} up to {mandate.currency} {amount}")
    return "; ".join(clauses)


def _combination_text(combination: Combination) -> str:
    parts = []
    for name, count in Counter(combination).items():
        shown = name if re.fullmatch(_BARE_CLASS, name) else f"class {name}"
        number = _NUMBERS[count - 1]
        parts.append(f"any {number}" if name == ANYONE else shown if count == 1 else f"{number} {shown}")
    return " and ".join(parts)


def _tier(clause: str, lower: list[Tier], has_others: bool, currencies: set[str]) -> Tier:
    """Parses the clause that follows the tiers `lower`, and adds any currency in it to `currencies`."""
    found = next(filter(None, (re.fullmatch(pattern, clause) for pattern in _CLAUSES)), None)
    parts = found.groupdict() if found else {}
    combinations = _combinations(parts.get("who", clause))
    if not found and has_others:
        raise ValueError(tr('does not say up to what amount "{}" may sign').format(clause))
    floor, limit = (
        _amount(text, currencies) if text else None
        for text in (parts.get("floor"), parts.get("limit") or parts.get("top"))
    )
    below = lower[-1].limit if lower else None
    if (parts.get("above") and not lower) or floor not in (None, below):
        raise ValueError(tr('has "{}", which must follow a tier that ends where it begins').format(clause))
    if lower and (below is None or (limit is not None and limit <= below)):
        raise ValueError(tr("must have the lowest limit first, and each limit once"))
    return Tier(limit, combinations)


def _amount(text: str, currencies: set[str]) -> Decimal:
    # The words are English, so "10,000" is ten thousand. "10.000" stays in doubt.
    whole = text.replace(",", "") if re.fullmatch(r"\D*[1-9]\d{0,2},\d{3}\D*", text) else text
    try:
        amount, currency = parse_amount(Cell(whole))
    except ValueError as error:
        raise ValueError(tr("has the limit {!r}, which {}").format(text, error)) from error
    currencies.update(filter(None, [currency]))
    return amount


def _combinations(text: str) -> tuple[Combination, ...]:
    found = []
    for choice in re.split(r" ?, ?or ", text):
        alternatives = re.split(_OR, choice)
        combinations = [_combination(alternative) for alternative in alternatives]
        # "A and B or C" and "two A or B" can each be read in two ways.
        is_counted = all(re.match(rf"(any ?)?(\d|{'|'.join(_NUMBERS)})", other) for other in alternatives[1:])
        if len(alternatives) > 1 and (
            re.search(_AND, choice) or (max(map(len, combinations)) > 1 and not is_counted)
        ):
            words = tr('has "{}", which can be read in two ways: write out each choice, as in "{}"')
            raise ValueError(words.format(choice, "two A, or A and B"))
        found += combinations
    return tuple(dict.fromkeys(found))


def _combination(text: str) -> Combination:
    who, _, manner = text.rpartition(" ")
    is_manner = manner in ("jointly", "together", "alone") and not who.endswith("class")
    signers = [name for part in re.split(_AND, who if is_manner else text) for name in _signers(part)]
    if is_manner and (manner == "alone") != (len(signers) == 1):
        raise ValueError(tr('has "{}", which does not say how many must sign').format(text))
    return tuple(sorted(signers))


def _signers(text: str) -> list[str]:
    found = re.fullmatch(_SIGNERS, text)
    name = found and (found["named"] or found["bare"])
    if not found or not (
        found["count"] or ((name or (found["any"] and found["one"])) and not found["several"])
    ):
        words = tr(
            'has "{}", which is not understood: write it as in "{}". A class with a longer name is "{}".'
        )
        raise ValueError(words.format(text, _EXAMPLE, "class Director"))
    count = found["count"] or "one"
    return [name.upper() if name else ANYONE] * (
        int(count) if count.isdecimal() else _NUMBERS.index(count) + 1
    )
