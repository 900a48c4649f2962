"""Types or corrects an order's facts. What was read stays beside what is typed."""

from decimal import Decimal

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from sigdesk.desk.actions.amend import type_facts
from sigdesk.desk.rules.case import Case
from sigdesk.desk.rules.facts import FACT_LABELS, SOURCE_LABELS, FactName, by_trust, settled
from sigdesk.desk.rules.names import MAX_NAME
from sigdesk.desk.rules.obstacles import Obstacle
from sigdesk.errors import SigdeskError
from sigdesk.language import tr
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.inputs import field, form
from sigdesk.ui.widgets.labels import ElidedLabel, Label, Notice
from sigdesk.ui.widgets.layouts import column
from sigdesk.ui.words import joined

# The amount is the one that is most often typed.
TYPED: tuple[FactName, ...] = ("amount", "currency", "payee", "payee_account", "reference", "account")
Values = dict[FactName, str | Decimal | None]


class FactsDialog(Dialog):
    """Saves only the fields that were typed in. With an `obstacle`, it starts at the fact that is wanted."""

    fact_focused = Signal(str)  # the name of the fact whose field has the focus

    def __init__(self, parent: QWidget, session: Session, case: Case, obstacle: Obstacle | None) -> None:
        super().__init__(parent, tr("The order's details"), tr("Save"))
        self._session, self._order = session, case.order
        self.fields = {name: field(FACT_LABELS[name]) for name in TYPED}
        rows = {FACT_LABELS[name]: column(*self._field_of(name), spacing=1) for name in TYPED}
        hint = tr(
            "Type what the order says. Empty a field to undo your typing, or if the order has no such value."
        )
        self.why = Notice()
        self.set_body(self.why, form(rows), Label(hint, "caption", wrap=True))
        self.why.show_text(obstacle.text if obstacle else "")
        self.setMinimumWidth(560)
        first = self.fields[obstacle.fact if obstacle and obstacle.fact else TYPED[0]]
        first.setFocus()
        first.selectAll()

    def _field_of(self, name: FactName) -> list[QWidget]:
        """A fact's field, and what was read.

        A value from an e-mail is left out: to type it is to vouch for it.
        """
        line, fact = self.fields[name], settled(self._order.facts, name)
        line.setMaxLength(MAX_NAME)
        line.setText(fact.value if fact and fact.source != "mail" else "")
        line.installEventFilter(self)
        read = [fact for fact in by_trust(self._order.facts, name) if fact.source != "operator"]
        quoted = joined(*(f"{fact.value} ({SOURCE_LABELS[fact.source]})" for fact in read))
        return [line, ElidedLabel(quoted, "caption")] if read else [line]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn and isinstance(watched, QLineEdit):
            self.fact_focused.emit(next(name for name, line in self.fields.items() if line is watched))
        return False

    def submit(self) -> None:
        self.tasks.start(self._save(), "save")

    async def _save(self) -> None:
        texts = {name: line.text().strip() for name, line in self.fields.items() if line.isModified()}
        order_id, has_currency = self._order.id, bool(self.fields["currency"].text().strip())
        values = await self._session.desk(lambda _: parsed(texts))
        if values.get("amount") and not (has_currency or values.get("currency")):
            self.fields["currency"].setFocus()
            raise SigdeskError(tr("Type the currency too."))
        typed_before = {fact.name for fact in self._order.facts if fact.source == "operator"}
        values |= {name: None for name in typed_before if values.get(name) == ""}
        if values:
            await self._session.desk(lambda desk: type_facts(desk, order_id, values))
        self.accept()


def parsed(texts: dict[FactName, str]) -> Values:
    """Parses the typed texts like the cells of a list. An amount may have its currency beside it."""
    from sigdesk.intake.values import parse_account, parse_amount, parse_currency, typed  # slow to load

    values: Values = dict(texts.items())
    for name in ("account", "payee_account"):
        if texts.get(name):
            values[name] = typed(FACT_LABELS[name], texts[name], parse_account)
    if texts.get("currency"):
        values["currency"] = typed(FACT_LABELS["currency"], texts["currency"], parse_currency)
    if texts.get("amount"):
        values["amount"], currency = typed(FACT_LABELS["amount"], texts["amount"], parse_amount)
        if currency and (values.get("currency") or currency) != currency:
            raise SigdeskError(tr("The amount is in another currency than the one that you typed."))
        values |= {"currency": currency} if currency else {}
    return values
