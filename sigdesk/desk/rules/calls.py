"""Call-backs: when the customer must be phoned, and which call settles it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from sigdesk.desk.rules.payments import Payment
from sigdesk.language import tr

Answer = Literal["confirmed", "denied", "no-answer", "waived"]
ANSWERS: dict[Answer, str] = {
    "confirmed": tr("The customer confirmed the order"),
    "denied": tr("The customer denied the order"),
    "no-answer": tr("No one was reached"),
    "waived": tr("A supervisor waived the call"),
}
CALLED_ABOUT = ("customer_id", "amount", "currency", "payee", "payee_account")


@dataclass(frozen=True)
class Call:
    at: str
    caller: str
    number: str
    reached: str
    answer: Answer
    note: str
    payment: Payment  # as it stood when the call was made

    def is_about(self, payment: Payment) -> bool:
        return all(getattr(self.payment, name) == getattr(payment, name) for name in CALLED_ABOUT)


@dataclass(frozen=True)
class CallLimits:
    """The amounts above which a call-back is due. A limit of 0 is off."""

    any_payment: int = 0
    new_payee: int = 0
    currency: str = ""

    def exceeded_by(self, amount: Decimal | None, new_payee: bool) -> bool:
        """Whether a call-back is due. An unknown amount is above every limit."""
        limits = [self.any_payment, self.new_payee if new_payee else 0]
        return any(limit and (amount is None or amount > limit) for limit in limits)


def deciding_call(calls: Sequence[Call], payment: Payment) -> Call | None:
    """Returns the call that counts. A denial stands until a later call confirms the payment as it is now."""
    standing = None
    for call in calls:
        waives = call.answer == "waived" and standing is None
        if call.answer == "denied" or ((call.answer == "confirmed" or waives) and call.is_about(payment)):
            standing = call
    return standing
