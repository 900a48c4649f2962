"""What is known of a payment. Each value says where it came from, and sources may disagree."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.names import MAX_ACCOUNT, MAX_NAME, account_key, looks_like_iban, same_account
from sigdesk.language import tr
from sigdesk.store.values import timestamp

# "account" is the payer's.
FactName = Literal["account", "amount", "currency", "payee", "payee_account", "reference", "due"]
# "sidecar" is the bank's list, "text" a PDF's visible text, "name" the file's name, and "mail" the sender.
FactSource = Literal["operator", "sidecar", "text", "ocr", "name", "mail"]

FACT_LABELS: dict[FactName, str] = {
    "account": tr("Payer's account"),
    "amount": tr("Amount"),
    "currency": tr("Currency"),
    "payee": tr("Payee"),
    "payee_account": tr("Payee's account"),
    "reference": tr("Reference"),
    "due": tr("Due"),
}
# The most trusted comes first.
SOURCE_LABELS: dict[FactSource, str] = {
    "operator": tr("typed"),
    "sidecar": tr("the bank's list"),
    "text": tr("the page"),
    "ocr": tr("the scan"),
    "name": tr("the file's name"),
    "mail": tr("the e-mail"),
}
FROM_PAGES: tuple[FactSource, ...] = ("text", "ocr", "name")  # preparing an order finds these anew
# The bank and the customer each have a reference of their own, and spell a name in their own way.
COMPARED: tuple[FactName, ...] = ("account", "amount", "currency", "payee_account")
_TRUST = list(SOURCE_LABELS)


@dataclass(frozen=True)
class Fact:
    name: FactName
    value: str  # an amount as "1234.56", an ISO 4217 code, an account without spaces, or a UTC timestamp
    source: FactSource
    page: int | None = None  # of the file, from 0
    box: tuple[int, int, int, int] | None = None  # x, y, width and height on the straightened page
    confirmed: bool = False  # by check digits, or by the amount in words
    by: str = ""  # the login that typed it

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Fact":
        values: dict[str, Any] = stored | {"box": stored["box"] and tuple(stored["box"])}
        return cls(**values)


@dataclass(frozen=True)
class Details:
    """The values of one source, or those that an order's facts settle on."""

    reference: str = ""
    amount: Decimal | None = None
    currency: str = ""
    sender: str = ""
    due: datetime | None = None
    account: str = ""  # the payer's, as the bank's list gives it
    payee: str = ""
    payee_account: str = ""

    def as_facts(self, source: FactSource) -> tuple[Fact, ...]:
        values = ((name, stored_value(name, getattr(self, name))) for name in FACT_LABELS)
        return tuple(Fact(name, value, source) for name, value in values if value)


def stored_value(name: FactName, value: str | Decimal | datetime | None) -> str:
    """Returns the one spelling in which a fact is kept and compared."""
    if value is None or value == "":
        return ""
    if isinstance(value, datetime):
        return timestamp(value)
    if name == "amount":
        whole, _, decimals = f"{Decimal(value):f}".partition(".")
        return f"{whole}.{decimals.rstrip('0'):0<2}"
    text = " ".join(str(value).split())
    return account_key(text) if name.endswith("account") else text.upper() if name == "currency" else text


def checked_value(name: FactName, value: str | Decimal) -> str:
    """Checks a value that the operator typed, and returns it as stored. "" means that there is none."""
    is_number = re.fullmatch(r"\d{1,15}(\.\d{1,4})?", str(value)) and Decimal(value) > 0
    if name == "amount" and value != "" and not is_number:
        raise DeskError(tr("an amount is a number above zero, such as 1250.00"))
    stored = stored_value(name, value)
    if name == "currency" and not re.fullmatch("([A-Z]{3})?", stored):
        raise DeskError(tr("a currency is three letters, such as EUR"))
    if len(stored) > (MAX_ACCOUNT if name.endswith("account") else MAX_NAME) or name == "due":
        raise DeskError(tr("{}: that value cannot be typed here").format(FACT_LABELS[name]))
    return stored


def by_trust(facts: Iterable[Fact], name: FactName) -> list[Fact]:
    return sorted((fact for fact in facts if fact.name == name), key=lambda fact: _TRUST.index(fact.source))


def agree(name: FactName, first: str, second: str) -> bool:
    if name == "amount":
        return Decimal(first) == Decimal(second)
    # A customer may be enrolled with an IBAN and a number that is no part of it.
    if name == "account" and looks_like_iban(first) != looks_like_iban(second):
        return True
    return same_account(first, second) if name.endswith("account") else first == second


def disagreeing(facts: Iterable[Fact], name: FactName) -> list[Fact]:
    """Returns all of a fact's values if they differ, unless the operator has typed one."""
    known = by_trust(facts, name)
    if name not in COMPARED or not known or known[0].source == "operator":
        return []
    return [] if all(agree(name, known[0].value, fact.value) for fact in known) else known


def settled(facts: Iterable[Fact], name: FactName) -> Fact | None:
    """Returns the most trusted value, or None if sources other than the e-mail disagree."""
    known = by_trust(facts, name)
    if not known or not known[0].value:
        return None
    return None if disagreeing((fact for fact in known if fact.source != "mail"), name) else known[0]


def settled_value(facts: Iterable[Fact], name: FactName) -> str:
    fact = settled(facts, name)
    return fact.value if fact else ""


def amount_for_limits(facts: Iterable[Fact], currency: str) -> Decimal | None:
    """Returns the amount if it is known to be in that currency. The e-mail's text does not count."""
    facts = [fact for fact in facts if fact.source != "mail"]
    amount = settled_value(facts, "amount")
    return Decimal(amount) if amount and settled_value(facts, "currency") == currency else None
