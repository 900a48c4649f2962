"""The payment that an order asks for, as the payment system is told of it."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sigdesk.desk.rules.facts import FactName, agree
from sigdesk.desk.rules.names import name_key
from sigdesk.desk.rules.states import State

DUPLICATE_DAYS = 10
VALUES: tuple[FactName, ...] = ("account", "amount", "currency", "payee", "payee_account", "reference")


@dataclass(frozen=True)
class Payment:
    """The values of a payment. One that is not known is empty."""

    customer_id: str | None = None
    account: str = ""  # the key of the account whose signatures were checked
    amount: str = ""
    currency: str = ""
    payee: str = ""
    payee_account: str = ""
    reference: str = ""
    sources: dict[str, str] = field(default_factory=dict, compare=False)  # by the value's name

    def contradicts(self, other: "Payment", *names: FactName) -> bool:
        """Whether both know one of these values, and differ in it."""
        pairs = ((name, getattr(self, name), getattr(other, name)) for name in names)
        return any(ours and theirs and not agree(name, ours, theirs) for name, ours, theirs in pairs)

    def is_told_apart_from(self, other: "Payment") -> bool:
        """Whether anything that is known of both shows that they are two payments."""
        return self.contradicts(other, "amount", "currency", "payee_account", "reference")

    def has_the_payee_of(self, other: "Payment") -> bool:
        if self.payee_account and other.payee_account:
            return not self.contradicts(other, "payee_account")
        return bool(self.payee) and name_key(self.payee) == name_key(other.payee)


@dataclass(frozen=True)
class Told:
    """The last that the payment system has heard of an order."""

    outcome: str  # "accept" or "reject"
    key: str
    at: str
    payment: Payment
    lost: bool = False  # a restore lost the decision, and the desk knows of it from the payment system
    fingerprint: str | None = None
    pages_until: int | None = None  # the first page of the file that the decision did not cover


@dataclass(frozen=True)
class OtherOrder:
    """An order that is paid, or that may be paid before this one."""

    id: str | None  # None for one that a restore lost
    title: str
    received_at: str
    state: State
    payment: Payment
    fingerprint: str | None


def repeats(payment: Payment, fingerprint: str | None, received_at: str, other: OtherOrder) -> bool:
    """Whether the order may repeat the other one.

    It may if they share a signed page, a payer and reference, or a payer, amount and payee within ten days.
    """
    theirs = other.payment
    if fingerprint and fingerprint == other.fingerprint and not payment.contradicts(theirs, "amount"):
        return True
    if not payment.customer_id or theirs.customer_id not in (None, payment.customer_id):
        return False
    if name_key(payment.reference) and name_key(payment.reference) == name_key(theirs.reference):
        return True
    apart = abs(datetime.fromisoformat(received_at) - datetime.fromisoformat(other.received_at))
    return (
        bool(payment.amount and theirs.amount and theirs.customer_id)
        and not payment.contradicts(theirs, "amount", "currency")
        and payment.has_the_payee_of(theirs)
        and apart <= timedelta(DUPLICATE_DAYS)
    )
