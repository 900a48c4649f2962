"""Shows whose order this is, who signed it, and each fact of the payment with its source."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from sigdesk.desk.rules.case import Case
from sigdesk.desk.rules.facts import FACT_LABELS, SOURCE_LABELS, FactName, disagreeing, settled_value
from sigdesk.desk.rules.obstacles import obstacles, who_signed
from sigdesk.language import tr
from sigdesk.ui.review.state import Review
from sigdesk.ui.widgets.actions import Actions
from sigdesk.ui.widgets.labels import ElidedLabel, Label, set_tone
from sigdesk.ui.widgets.layouts import STRETCH, column, framed, row
from sigdesk.ui.words import amount_text, joined, time_text

_COLUMNS: tuple[tuple[FactName, ...], ...] = (("account", "payee_account"), ("reference", "payee"))


class ReviewHeader(QWidget):
    def __init__(self, commands: Actions) -> None:
        super().__init__()
        self.customer, self.amount = ElidedLabel("", "title"), Label("", "title")
        self.signed, self.details = ElidedLabel("", "caption"), ElidedLabel("", "caption")
        self.details.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        # An account is never cut short, since any digit may be the one that differs.
        self.values = {name: Label() for name in _COLUMNS[0]}
        for name in _COLUMNS[1]:
            self.values[name] = value = ElidedLabel()
            value.uncut_width = 170  # so that its source is cut short first
        self.sources = {name: ElidedLabel("", "caption") for name in (*self.values, "amount")}
        tools = map(commands.tool, ("customer", "mandate", "card"))
        top = row(self.customer, *tools, STRETCH, self.sources["amount"], self.amount, spacing=6)
        names = column(top, row(self.signed, self.details, grow=self.details, spacing=16), spacing=0)
        names.setContentsMargins(2, 0, 2, 0)
        facts = row(grid := self._grid(), commands.key_button("facts"), grow=grid)
        facts.setContentsMargins(10, 5, 6, 5)
        self.setLayout(column(names, framed(facts), spacing=5))

    def _grid(self) -> QGridLayout:
        grid = QGridLayout()
        short = {"account": tr("From", "an account"), "payee_account": tr("To", "an account")}
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(2)
        for across, names in enumerate(_COLUMNS):
            for down, name in enumerate(names):
                self.values[name].setAccessibleDescription(FACT_LABELS[name])
                grid.addWidget(Label(short.get(name, FACT_LABELS[name]), "caption"), down, 2 * across)
                grid.addLayout(
                    row(self.values[name], self.sources[name], STRETCH, spacing=6), down, 2 * across + 1
                )
        return grid

    def show_review(self, review: Review, is_scored: bool) -> None:
        case = review.case
        details, customer = case.order.details, case.payer.customer if case.payer else None
        self.customer.setText(customer.name if customer else tr("Who is the payer?"))
        set_tone(self.customer, "" if customer else "warn")
        due = tr("due {}").format(time_text(details.due)) if details.due else ""
        sender = details.sender if not customer or details.sender != customer.name else ""
        self.details.setText(joined(sender and tr("from {}").format(sender), due))
        self.signed.setText(_signed(review, case) if is_scored or not customer else "")
        payment = case.payment
        self.amount.setText(amount_text(payment.amount, payment.currency) or tr("No amount"))
        set_tone(self.amount, "" if payment.amount else "faint")
        for name, line in self.values.items():
            line.setText(getattr(payment, name) or settled_value(case.order.facts, name) or "–")
        for name, line in self.sources.items():
            words, tone = _source(case, name)
            line.setText(words)
            set_tone(line, tone)


def _signed(review: Review, case: Case) -> str:
    """Says who signed. If they are not enough, an obstacle says so, and this gives the mandate instead."""
    if case.payer is None:
        return review.findings.question
    if any(obstacle.code == "mandate" for obstacle in obstacles(case)):
        return tr("Mandate: {}").format(case.mandate.mandate.in_words())
    return who_signed(case)


def _source(case: Case, name: FactName) -> tuple[str, str]:
    """Says where a value came from, with the tone to show that in."""
    names: list[FactName] = [name, "currency"] if name == "amount" else [name]
    if any(disagreeing(case.order.facts, part) for part in names):
        return tr("the sources disagree"), "warn"
    labels = dict[str, str](SOURCE_LABELS.items(), customer=tr("on file"))
    sources = dict.fromkeys(labels[source] for part in names if (source := case.payment.sources.get(part)))
    is_first = name == "payee_account" and case.payer and case.payment.payee_account and not case.paid_before
    return ", ".join([tr("first payment"), *sources] if is_first else sources), ""
