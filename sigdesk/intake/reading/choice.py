"""Weighs every sighting of an account, and names a customer only if all of them agree on the payer."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal, Protocol

from sigdesk.intake.reading import wording
from sigdesk.intake.reading.numbers import Number, find_numbers
from sigdesk.intake.reading.roles import Evidence, Layout, Line
from sigdesk.intake.reading.wording import Role
from sigdesk.language import tr

Source = Literal["sidecar", "text", "ocr", "name"]
_BY_TRUST: tuple[Source, ...] = ("sidecar", "text", "name", "ocr")
_MOST_NUMBERS = 60  # on one page; more make it a statement, not an order
_SHORTEST_ENDING = 7  # of an IBAN, that may stand for an account enrolled by its national number


class Customer(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...


Directory = Callable[[list[str]], Mapping[str, Customer]]  # the customers who hold these accounts


@dataclass(frozen=True)
class Sighting:
    account: str
    customer: Customer | None
    role: Role
    source: Source
    line: str  # the words that it came from, for the operator
    sure: bool  # that the number is this customer's, and not a misreading or another bank's
    page: int | None = None
    enrolled: str = ""  # which of the customer's account numbers it is


@dataclass(frozen=True)
class Payer:
    customer: Customer | None  # None: ask the operator
    source: Source | None
    question: str  # why the operator is asked
    suggestions: tuple[Sighting, ...]  # one for each customer, the likeliest payer first
    account: str = ""  # which of the customer's account numbers pays


def in_sidecar(account: str | None, directory: Directory) -> Iterator[Sighting]:
    if account:
        numbers = find_numbers(account.upper())
        number = numbers[0] if numbers and numbers[0].iban else Number(account, 0, len(account))
        customer, sure, enrolled = _holder(number, directory)
        yield Sighting(
            number.text,
            customer,
            "payer",
            "sidecar",
            tr("Payer's account in the list: {}").format(account),
            sure,
            enrolled=enrolled,
        )


def in_file_name(name: str, directory: Directory) -> Iterator[Sighting]:
    """A bare number in a name could be anyone's: only a word such as "payer" or "from" gives it a role."""
    stem = PurePath(name).stem.upper()
    spaced = stem.replace("_", " ")
    numbers = find_numbers(re.sub("[ -]", "#", spaced)) + find_numbers(stem.replace("_", "#"))
    for number in numbers:
        customer, sure, enrolled = _holder(number, directory)
        words = re.findall(r"[^\W_]+", stem[: number.start])
        roles = (wording.label_role(" ".join(words[-count:])) for count in (1, 2, 3))
        role: Role = next((role for role in roles if role), "unknown")
        if customer:
            yield Sighting(number.text, customer, role, "name", name, sure, enrolled=enrolled)


def on_page(
    lines: Sequence[Line], searched: Iterable[Line], source: Source, page: int, directory: Directory
) -> list[Sighting]:
    """The accounts in the `searched` lines, with the roles that the other lines give them."""
    layout = Layout(lines)
    found = [(line, number) for line in searched for number in layout.numbers(line)]
    found = sorted(found, key=lambda pair: not pair[1].long)[:_MOST_NUMBERS]
    holders = [_holder(number, directory) for _, number in found]
    accounts = [
        (line, number, customer, sure, enrolled, layout.role(line, number))
        for (line, number), (customer, sure, enrolled) in zip(found, holders, strict=True)
        if customer or number.long
    ]
    has_payee = any(evidence.role == "payee" for *_, evidence in accounts)
    sightings = []
    for line, number, customer, sure, enrolled, evidence in accounts:
        if evidence.role == "payer" and not _is_an_orders(layout, line, evidence.label, has_payee):
            evidence = Evidence("unknown", evidence.label)
        if customer and evidence.role == "payer":
            if source == "ocr" and not number.iban:
                sure = not _has_neighbour(number.text, customer, directory)
            if evidence.holder:
                sure = wording.shows_name(evidence.holder, customer.name)
            elif not sure:
                sure = any(wording.shows_name(other.text, customer.name) for other in layout.lines[:12])
            # An order has two accounts. Where only one is found, loose words may have strayed to the payee's.
            if evidence.loose and not has_payee:
                sure = sure and wording.is_just_name(evidence.holder, customer.name)
        shown = f"{evidence.label.rstrip(': ')}: {line.text}" if evidence.label else line.text
        sightings.append(Sighting(number.text, customer, evidence.role, source, shown, sure, page, enrolled))
    return sightings


def choose(sightings: Sequence[Sighting], doubt: str = "") -> Payer:
    """`doubt` is a reason to ask the operator whatever the sightings say."""
    ranked = sorted(
        sightings,
        key=lambda seen: (
            ("payer", "unknown", "payee").index(seen.role),
            not seen.sure,
            _BY_TRUST.index(seen.source),
        ),
    )
    known = [(seen.customer.id, seen) for seen in ranked if seen.customer]
    first_of = dict(reversed(known))
    suggestions = tuple(seen for customer, seen in known if first_of[customer] is seen)
    question = doubt or _question(ranked, suggestions)
    if question:
        return Payer(None, None, question, suggestions)
    return Payer(suggestions[0].customer, suggestions[0].source, "", suggestions, suggestions[0].enrolled)


def _question(sightings: Sequence[Sighting], suggestions: Sequence[Sighting]) -> str:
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
        # A national number may stand beside the IBAN that holds it.
        same_account = seen.account in best.account or best.account in seen.account
        agrees = seen.customer == best.customer if seen.customer else same_account
        if seen.role == "payee" and same_account:
            return tr("The same account is given as the payer's and as the payee's.")
        if seen.role == "payer" and not agrees:
            return tr("More than one account is given as the payer's.")
        if seen.role == "unknown" and seen.source == "name" and not agrees:
            return tr("The file's name gives another customer.")
    return "" if best.sure else tr("The payer's account is not certain, and no name beside it confirms it.")


def _is_an_orders(layout: Layout, line: Line, label: str, has_payee: bool) -> bool:
    """Whether words for the payer mean what they do on an order: the page may be an invoice or a refund."""
    if line.text.startswith(">") or any(
        map(wording.is_about_an_earlier_payment, layout.titles())
    ):  # ">" quotes a mail
        return False
    if wording.names_the_writer(label or line.text):
        terms = (wording.gives_terms(other.text) for other in layout.lines)  # last, as OCR reads all for it
        return has_payee and not any(map(wording.asks_for_money, layout.titles())) and not any(terms)
    return True


def _holder(number: Number, directory: Directory) -> tuple[Customer | None, bool, str]:
    """The customer, and whether by the whole number: another bank's IBAN may end as our account does."""
    if number.broken:
        return None, False, ""
    endings = [number.text[-size:] for size in range(len(number.text) - 4, _SHORTEST_ENDING - 1, -1)]
    accounts = [number.text, *endings] if number.iban else [number.text]
    found = directory(accounts)
    return next(
        ((found[account], account == number.text, account) for account in accounts if account in found),
        (None, False, ""),
    )


def _has_neighbour(account: str, customer: Customer, directory: Directory) -> bool:
    """Whether one digit misread, lost or doubled would turn another customer's number into this one."""
    near = {
        account[:place] + digit + account[place + replaced :]
        for place in range(len(account) + 1)
        for digit in ("", *"0123456789")
        for replaced in (0, 1)
    }
    return any(other.id != customer.id for other in directory(sorted(near)).values())
