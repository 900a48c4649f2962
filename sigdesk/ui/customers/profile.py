"""Loads all that the customers screen shows of one customer, except the pictures."""

from dataclasses import dataclass, field

from sigdesk.desk.cases import load_payer
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.approvals import Approval
from sigdesk.desk.records.customers import Card
from sigdesk.desk.rules.case import Payer
from sigdesk.desk.rules.customers import Specimen
from sigdesk.desk.rules.mandates import MandateVersion
from sigdesk.desk.rules.signatories import classes_in_office


@dataclass(frozen=True)
class Profile:
    payer: Payer
    specimens: list[Specimen]
    versions: list[MandateVersion]  # oldest first
    cards: list[Card]
    waiting: list[Approval]
    now: str = field(compare=False)

    @classmethod
    def load(cls, desk: Desk, customer_id: str) -> "Profile":
        return cls(
            load_payer(desk, customer_id),
            desk.specimens.of(customer_id),
            desk.mandates.versions(customer_id),
            desk.customers.cards(customer_id),
            desk.approvals.waiting(customer_id),
            desk.store.now(),
        )

    @property
    def classes(self) -> list[str]:
        return classes_in_office(self.payer.signatories, self.now)
