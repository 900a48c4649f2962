"""The fields that name a new customer, above their specimens or their card."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from sigdesk.desk.actions.customers import add_customer
from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.customers import Customer
from sigdesk.desk.rules.mandates import ANY_ONE
from sigdesk.intake.enrolment.mandate_text import mandate_text, typed_mandate
from sigdesk.intake.values import parse_account, typed
from sigdesk.language import tr
from sigdesk.ui.widgets.inputs import field
from sigdesk.ui.widgets.labels import plain_tip


def mandate_hint() -> str:
    return tr("Write it in English, as in: any one up to EUR 10,000; above, two A, or A and B")


class NewCustomer:
    def __init__(self) -> None:
        self.name, self.account, self.iban = field(""), field(""), field("", tr("Optional"))
        self.mandate = field("", tr("As in: any one up to EUR 10,000; above, two A, or A and B"))
        self.mandate.setText(mandate_text(ANY_ONE))
        self.mandate.setToolTip(plain_tip(mandate_hint()))

    def captioned(self) -> dict[str, QWidget]:
        return {
            tr("Customer"): self.name,
            tr("Account"): self.account,
            tr("IBAN"): self.iban,
            tr("Who may sign"): self.mandate,
        }

    def adder(self) -> Callable[[Desk], Customer]:
        """Reads the fields now, and returns a job that adds the customer on another thread."""
        name, mandate = self.name.text(), typed_mandate(self.mandate.text(), None).applied_to(ANY_ONE)
        written = [text for text in (self.account.text(), self.iban.text()) if text.strip()]
        account, *others = [typed(tr("Account"), text, parse_account) for text in written] or [""]
        return lambda desk: add_customer(desk, name, account, other_accounts=others, mandate=mandate)
