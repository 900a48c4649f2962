"""Which orders the model may accept by itself."""

from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Any

from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.case import Case
from sigdesk.desk.rules.facts import Fact, settled
from sigdesk.desk.rules.obstacles import Obstacle
from sigdesk.language import tr

_TRUSTED_FOR_THE_PAYER = ("name", "sidecar", "text")  # never OCR alone


@dataclass(frozen=True)
class Policy:
    limit: Decimal  # the largest amount that is taken
    currency: str  # orders in any other are left to people
    sample_share: float = 0.1  # goes to QA for a second look

    def __post_init__(self) -> None:
        if not (self.limit.is_finite() and self.limit > 0):
            raise DeskError(tr("the amount limit must be above zero"))
        if not 0 < self.sample_share <= 1:
            raise DeskError(tr("the share that is sampled to QA must be above 0 and at most 1"))

    def covers(self, amount: Decimal | None, currency: str) -> bool:
        return amount is not None and 0 < amount <= self.limit and currency.upper() == self.currency.upper()

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"limit": str(self.limit)}


def is_routine(case: Case, found: list[Obstacle]) -> bool:
    """Whether the case meets every condition for the model to accept it, apart from the policy's limit."""
    order = case.order
    if (
        found
        or case.steps
        or case.has_look_alike
        or not order.inspection
        or len(order.inspection.signed_pages) != 1
    ):
        return False
    amount, currency, account = (
        settled(order.facts, name) for name in ("amount", "currency", "payee_account")
    )
    return (
        [signature.band for signature in case.signatures] == ["match"]
        and order.customer_id == case.customer_id
        and order.customer_source in _TRUSTED_FOR_THE_PAYER
        and not case.mandate.mandate.instructions  # which only a person can follow
        and amount is not None
        and all(_is_sure(fact) for fact in (amount, account) if fact)
        # OCR reads a currency with its amount, so the amount's confirmation serves for both.
        and (currency is None or _is_sure(currency) or (currency.source == "ocr" and amount.confirmed))
    )


def _is_sure(fact: Fact) -> bool:
    return fact.source in ("sidecar", "text") or (fact.source == "ocr" and fact.confirmed)
