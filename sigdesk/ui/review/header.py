"""Whose order this is, how that is known, and what the bank says of it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from sigdesk.desk.rules.findings import Suggestion
from sigdesk.desk.rules.mandates import ANY_ONE
from sigdesk.language import tr
from sigdesk.ui.review.case import Case
from sigdesk.ui.widgets.actions import Actions
from sigdesk.ui.widgets.labels import Label, Line, set_tone
from sigdesk.ui.widgets.layouts import STRETCH, column, row
from sigdesk.ui.words import amount_text, joined, time_text


class Header(QWidget):
    def __init__(self, commands: Actions) -> None:
        super().__init__()
        self.customer, self.account = Line("", "title"), Line("", "muted")
        self.source, self.details = Line("", "caption"), Line("", "caption")
        self.amount = Label("", "title")
        self.rule = Label("", "badge")
        self.details.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        top = row(self.customer, self.account, self.rule, commands.tool("customer"), STRETCH, self.amount)
        self.setLayout(column(top, row(self.source, self.details, grow=self.details, spacing=16), spacing=1))
        self.setContentsMargins(2, 0, 2, 0)

    def show_case(self, case: Case) -> None:
        details, customer = case.order.details, case.payer.customer if case.payer else None
        self.customer.setText(customer.name if customer else tr("Who is the payer?"))
        set_tone(self.customer, "" if customer else "warn")
        self.account.setText(customer.account if customer else tr("Press C to choose"))
        mandate = case.standing.mandate.mandate
        self.rule.show_text("" if mandate.tiers == ANY_ONE.tiers else mandate.in_words())
        set_tone(self.rule, "bad" if case.lacks_signatory else "")
        self.amount.setText(amount_text(details.amount, details.currency))
        due = tr("due {}").format(time_text(details.due)) if details.due else ""
        sender = details.sender if not customer or details.sender != customer.name else ""
        self.details.setText(joined(details.reference, sender and tr("from {}").format(sender), due))
        self.source.setText(self._source(case))

    def _source(self, case: Case) -> str:
        if case.payer is None:
            return case.findings.question if case.prepared else tr("Reading the order for the payer…")
        for suggestion in case.findings.suggestions:
            if suggestion.customer_id == case.customer_id and case.order.customer_source != "operator":
                return quoted(suggestion)
            if suggestion.customer_id == case.customer_id and suggestion.role == "payee":
                return tr("Chosen by hand, but the order names this account as the payee's")
        return tr("Chosen by hand") if case.order.customer_source == "operator" else ""


def quoted(suggestion: Suggestion) -> str:
    """The line that a suggestion came from, and where it stands."""
    source = {
        "sidecar": "{}",
        "name": tr("From the file's name: “{}”"),
        "text": tr("From the order's text: “{}”"),
        "ocr": tr("Read from the scan: “{}”"),
    }
    return source[suggestion.source].format(suggestion.line)
