"""Gathers the sightings of accounts, and names a customer only if all of them agree on the payer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from sigdesk.intake.reading.accounts import Account
from sigdesk.intake.reading.cues import find_cues
from sigdesk.intake.reading.holders import Customer, Directory, Holder, find_holders, has_neighbour
from sigdesk.intake.reading.names import shows_name
from sigdesk.intake.reading.numbers import PrintedNumber, find_numbers, same_account
from sigdesk.intake.reading.page import side_of
from sigdesk.intake.reading.wording import LIKELY, SURE
from sigdesk.language import tr

Role = Literal["payer", "payee", "unknown"]
Source = Literal["sidecar", "text", "ocr", "name"]
_BY_TRUST: tuple[Source, ...] = ("sidecar", "text", "name", "ocr")
_SHOWN_BEFORE = 90  # letters of a paragraph that are shown before an account


@dataclass(frozen=True)
class Sighting:
    """An account that was seen in a list, in a file's name or on a page."""

    account: str
    holder: Holder | None
    role: Role
    source: Source
    line: str  # the words that it came from, for the operator
    sure: bool  # The number is surely this customer's, and not a misreading or another bank's.
    page: int | None = None
    points: int = 0  # for being the payer's

    @property
    def customer(self) -> Customer | None:
        return self.holder.customer if self.holder else None


@dataclass(frozen=True)
class PayerChoice:
    customer: Customer | None  # None if the operator must be asked
    source: Source | None
    question: str  # why the operator is asked
    suggestions: tuple[Sighting, ...]  # one for each customer, the likeliest payer first
    account: str = ""  # which of the customer's account numbers pays


def in_sidecar(account: str | None, directory: Directory) -> Iterator[Sighting]:
    if account:
        numbers = find_numbers(account.upper())
        number = (
            numbers[0]
            if numbers and numbers[0].iban
            else PrintedNumber(re.sub(r"\W", "", account.upper()), 0, 0)
        )
        (holder,) = find_holders([number], directory)
        line = tr("PayerChoice's account in the list: {}").format(account)
        yield Sighting(number.text, holder, "payer", "sidecar", line, bool(holder and holder.is_whole))


def in_file_name(name: str, directory: Directory) -> Iterator[Sighting]:
    """Finds accounts in a file's name. One has a role only after a word such as "payer" or "from"."""
    stem = PurePath(name).stem.upper()
    numbers = find_numbers(re.sub("[ _-]", "#", stem)) + find_numbers(stem.replace("_", "#"))
    for number, holder in zip(numbers, find_holders(numbers, directory), strict=True):
        if holder and (holder.is_whole or number.iban):
            words = re.split(r"\d", stem[: number.start])[-1]
            kinds = [cue.kind for cue in find_cues(words, "en") if cue.kind not in ("filler", "account")]
            side = side_of(kinds[-1:])
            role: Role = side if side == "payer" or side == "payee" else "unknown"
            yield Sighting(number.text, holder, role, "name", name, holder.is_whole)


def on_page(account: Account, directory: Directory) -> Sighting:
    page, number, holder = account.page, account.number, account.holder
    role: Role = "payer" if account.points >= SURE else "payee" if account.points <= -LIKELY else "unknown"
    sure = False
    if holder and role == "payer":
        may_be_misread = page.source == "ocr" and not number.iban
        sure = holder.is_whole and not (
            may_be_misread and (not account.is_sure or has_neighbour(holder, directory))
        )
        sure = sure or any(shows_name(cell.text, holder.customer.name) for cell in page.cells)
    text = account.cell.text
    line = text[max(number.start - _SHOWN_BEFORE, 0) : number.end] if account.cell.is_prose else text
    if label := account.wording.label:
        line = f"{label.text.rstrip(': ')}: {line}"
    return Sighting(number.text, holder, role, page.source, line, sure, page.index, account.points)


def choose(sightings: Sequence[Sighting], doubt: str = "") -> PayerChoice:
    """Names the payer, or says why the operator must. `doubt` is a reason to ask in any case."""
    ranked = sorted(
        sightings,
        key=lambda seen: (
            ("payer", "unknown", "payee").index(seen.role),
            not seen.sure,
            _BY_TRUST.index(seen.source),
            -seen.points,
        ),
    )
    known = [(seen.customer.id, seen) for seen in ranked if seen.customer]
    first_of = dict(reversed(known))
    suggestions = tuple(seen for customer, seen in known if first_of[customer] is seen)
    question = doubt or _question(ranked, suggestions)
    if question or not (holder := suggestions[0].holder):
        return PayerChoice(None, None, question, suggestions)
    return PayerChoice(holder.customer, suggestions[0].source, "", suggestions, holder.account)


def _question(sightings: Sequence[Sighting], suggestions: Sequence[Sighting]) -> str:
    """Why the operator must be asked for the payer, or "" if the sightings leave no doubt."""
    payers = [seen for seen in sightings if seen.role == "payer"]
    if not suggestions or suggestions[0].role != "payer":
        if payers:
            return tr("The payer's account {} is no customer's.").format(payers[0].account)
        return (
            tr("No account is shown to be the payer's.")
            if suggestions
            else tr("No customer's account was found.")
        )
    best = suggestions[0]
    for seen in sightings:
        is_same = same_account(seen.account, best.account)
        agrees = seen.customer == best.customer if seen.customer else is_same
        if seen.role == "payee" and is_same:
            return tr("The same account is given as the payer's and as the payee's.")
        if seen.role == "payer" and not agrees:
            return tr("More than one account is given as the payer's.")
        if seen.role == "unknown" and seen.source == "name" and not agrees:
            return tr("The file's name gives another customer.")
    return "" if best.sure else tr("The payer's account is not certain, and no name beside it confirms it.")
