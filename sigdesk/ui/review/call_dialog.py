"""Records a call to the customer. It offers only the numbers on file, never one from the order."""

from typing import cast

from PySide6.QtWidgets import QWidget

from sigdesk.desk.actions.call_back import record_call, waive_call
from sigdesk.desk.rules.calls import ANSWERS, Answer
from sigdesk.desk.rules.case import Case
from sigdesk.desk.rules.customers import Phone
from sigdesk.desk.rules.decisions import MAX_NOTE
from sigdesk.desk.rules.names import MAX_NAME
from sigdesk.language import tr
from sigdesk.ui.review.notes import call_text
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.digit_list import DigitList
from sigdesk.ui.widgets.inputs import choice, field, form
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import Part
from sigdesk.ui.words import amount_text, joined

SHOWN_CALLS = 3


class CallDialog(Dialog):
    """Records a call. If the customer has no number on file, a supervisor can waive the call instead."""

    def __init__(self, parent: QWidget, session: Session, case: Case) -> None:
        assert case.payer is not None
        self._phones = case.payer.phones
        verb = tr("Record the call") if self._phones else tr("Waive the call") if case.supervisor else ""
        super().__init__(parent, tr("Call {}").format(case.payer.customer.name), verb)
        self._session, self._order_id, self._payment = session, case.order.id, case.payment
        self.note = field(tr("Note"))
        self.note.setMaxLength(MAX_NOTE)
        unknown, payment = tr("not known"), case.payment
        to_read_out = {
            tr("Amount"): amount_text(payment.amount, payment.currency),
            tr("Payee"): payment.payee,
            tr("Payee's account"): payment.payee_account,
        }
        summary = form({name: Label(value or unknown, wrap=True) for name, value in to_read_out.items()})
        calls = [Label(call_text(call), "caption", wrap=True) for call in case.calls[-SHOWN_CALLS:]]
        self.set_body(summary, *calls, *(self._call(self._phones) if self._phones else self._waiver(case)))
        self.setMinimumWidth(520)
        (self.answer if self._phones else self.note if case.supervisor else self.cancel_button).setFocus()

    def _call(self, phones: tuple[Phone, ...]) -> list[Part]:
        self.number = choice(
            tr("Number"), {phone.number: joined(phone.number, phone.name) for phone in phones}
        )
        self.reached = field(tr("Who was reached"))
        self.reached.setMaxLength(MAX_NAME)
        answers: dict[str, str] = {code: words for code, words in ANSWERS.items() if code != "waived"}
        self.answer = DigitList(tr("Answer"), answers, "no-answer", self.reached)
        fields = {tr("Number on file"): self.number, tr("Answer"): self.answer}
        hint = tr(
            "Read the payment out. A digit chooses the answer, then type who gave it. Enter records it."
        )
        return [
            form({**fields, tr("Who was reached"): self.reached, tr("Note"): self.note}),
            Label(hint, "caption", wrap=True),
        ]

    def _waiver(self, case: Case) -> list[Part]:
        none = tr("This customer has no number on file. Never call a number that came with the order.")
        if not case.supervisor:
            refer = tr("Refer it: a supervisor may waive the call.")
            return [Label(f"{none} {refer}", tone="warn", wrap=True)]
        return [Label(none, tone="warn", wrap=True), form({tr("Why no call is needed"): self.note})]

    def submit(self) -> None:
        if not self.tasks.is_running("save"):
            self.tasks.start(self._save(), "save")

    async def _save(self) -> None:
        order_id, payment, note = self._order_id, self._payment, self.note.text()
        if self._phones:
            call = self.number.currentData(), self.reached.text(), cast(Answer, self.answer.code)
            await self._session.desk(lambda desk: record_call(desk, order_id, payment, *call, note=note))
        else:
            await self._session.desk(lambda desk: waive_call(desk, order_id, payment, note))
        self.accept()
