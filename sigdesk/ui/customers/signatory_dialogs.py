"""Changes a signatory's class and dates, revokes a leaver, and changes the numbers for call-backs."""

from collections.abc import Callable
from datetime import date, datetime
from typing import cast

from PySide6.QtCore import QDate
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from sigdesk.desk.actions.customers import revoke_signatory, set_phones, set_signatory
from sigdesk.desk.rules.case import Payer
from sigdesk.desk.rules.customers import Signatory
from sigdesk.desk.rules.signatories import Terms, day_text, end_of, start_of
from sigdesk.intake.enrolment.terms_text import parse_class, parse_phones, phones_text
from sigdesk.intake.values import typed
from sigdesk.language import tr
from sigdesk.ui.customers.change_dialog import ChangeDialog, ChangeJob
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.inputs import day_field, field, form
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, row


class OptionalDay(QWidget):
    """A date that counts only while its box is ticked. `moment` turns the day into a time."""

    def __init__(self, words: str, moment: Callable[[date], datetime], held: datetime | None = None) -> None:
        super().__init__()
        self._moment, self._held = moment, held
        self.tick = QCheckBox(words)
        self.day = day_field(words, QDate.fromString(day_text(held), "yyyy-MM-dd") if held else None)
        self.day.setEnabled(False)
        self.tick.toggled.connect(self.day.setEnabled)
        self.tick.setChecked(held is not None)
        self.setLayout(row(self.tick, STRETCH, self.day))

    def value(self) -> datetime | None:
        if not self.tick.isChecked():
            return None
        self.day.interpretText()
        day = cast(date, self.day.date().toPython())
        return self._held if day_text(self._held) == day.isoformat() else self._moment(day)


class TermsDialog(ChangeDialog):
    def __init__(self, parent: QWidget, session: Session, signatory: Signatory) -> None:
        super().__init__(parent, session, tr("Class and dates of {}").format(signatory.name), tr("Save"))
        self._signatory, terms = signatory, Terms.of(signatory)
        self.signing_class = field("", tr("As the mandate names it, such as A"))
        self.signing_class.setText(terms.signing_class)
        self.first = OptionalDay(tr("May sign from"), start_of, terms.valid_from)
        self.last = OptionalDay(tr("May sign up to and including"), end_of, terms.valid_until)
        self.set_body(form({tr("Class"): self.signing_class}), self.first, self.last)
        if signatory.leave_reason:
            self.notice.show_text(tr("This signatory has left. A later last day lets them sign again."))
        self.signing_class.setFocus()
        self.signing_class.selectAll()

    def change(self) -> tuple[ChangeJob, str]:
        signing_class = typed(tr("Class"), self.signing_class.text(), parse_class)
        signatory, terms = self._signatory, Terms(signing_class, self.first.value(), self.last.value())
        words = f"{signatory.name}: {terms.in_words()}."
        return lambda desk: set_signatory(desk, signatory.id, **vars(terms)), words


class LeaverDialog(ChangeDialog):
    def __init__(self, parent: QWidget, session: Session, signatory: Signatory) -> None:
        super().__init__(
            parent, session, tr("Revoke {} as a leaver?").format(signatory.name), tr("Revoke"), "bad"
        )
        self._signatory = signatory
        self.reason, self.day = field("", tr("For example, the customer's letter")), day_field("")
        text = tr("Their signature will meet no mandate, and an order that bears it will say so.")
        self.set_body(
            Label(text, wrap=True), form({tr("Reason"): self.reason, tr("May not sign from"): self.day})
        )
        self.reason.setFocus()

    def change(self) -> tuple[ChangeJob, str]:
        self.day.interpretText()
        signatory, reason = self._signatory, self.reason.text()
        when = start_of(cast(date, self.day.date().toPython()))
        words = tr("{} may not sign from {} on.").format(signatory.name, day_text(when))
        return lambda desk: revoke_signatory(desk, signatory.id, reason, when), words


class PhonesDialog(ChangeDialog):
    def __init__(self, parent: QWidget, session: Session, payer: Payer) -> None:
        super().__init__(parent, session, tr("Phone numbers of {}").format(payer.customer.name), tr("Save"))
        self._customer = payer.customer
        self.numbers = QPlainTextEdit(phones_text(payer.phones, "\n"), tabChangesFocus=True)
        self.numbers.setAccessibleName(tr("Phone numbers"))
        self.numbers.setPlaceholderText("+44 20 7946 0018 (Jane Ash)")
        text = tr(
            "One on each line, with whom to ask for in brackets. Call-backs go to these numbers alone, so "
            "never take one from an order or an e-mail."
        )
        self.set_body(Label(text, wrap=True), self.numbers)
        QShortcut("Ctrl+Return", self).activated.connect(self.submit)
        self.numbers.setFocus()

    def change(self) -> tuple[ChangeJob, str]:
        customer, phones = (
            self._customer,
            typed(tr("Phone numbers"), self.numbers.toPlainText(), parse_phones),
        )
        words = tr("The phone numbers of {} are saved.").format(customer.name)
        return lambda desk: set_phones(desk, customer.id, phones), words
