"""Records a call to the customer about an order, or a supervisor's waiver of one."""

from dataclasses import replace

from sigdesk.desk.actions.claim import hold_to_amend
from sigdesk.desk.cases import load_payer
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.calls import ANSWERS, Answer, Call
from sigdesk.desk.rules.case import payment_of
from sigdesk.desk.rules.decisions import checked_note
from sigdesk.desk.rules.names import checked_name
from sigdesk.desk.rules.payments import Payment
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import tr


def record_call(
    desk: Desk, order_id: str, shown: Payment, number: str, reached: str, answer: Answer, note: str = ""
) -> None:
    """Records a call to a number on file. `shown` is the payment that the caller read out."""
    if answer not in ANSWERS or answer == "waived":
        raise DeskError(tr("a call's answer is confirmed, denied or no-answer, not {!r}").format(answer))
    if answer != "no-answer" and not reached.strip():
        raise DeskError(tr("say who was reached"))
    reached = checked_name(reached) if reached.strip() else ""
    _record(desk, order_id, Call("", desk.login, number, reached, answer, checked_note(note), shown))


def waive_call(desk: Desk, order_id: str, shown: Payment, reason: str) -> None:
    """Lets a supervisor waive the call to a customer who has no number on file."""
    desk.require(Permission.SUPERVISE)
    if not reason.strip():
        raise DeskError(tr("give the reason for waiving the call"))
    _record(desk, order_id, Call("", desk.login, "", "", "waived", checked_note(reason), shown))


def _record(desk: Desk, order_id: str, call: Call) -> None:
    with desk.write(Permission.DECIDE) as tx:
        if call.payment.customer_id is None:
            raise DeskError(tr("choose the customer before calling them"))
        hold_to_amend(desk, tx, order_id)
        payer = load_payer(desk, call.payment.customer_id)
        numbers = [phone.number for phone in payer.phones]
        if call.answer == "waived" and numbers:
            raise DeskError(tr("the customer has a number on file, so the call cannot be waived"))
        if call.answer != "waived" and call.number not in numbers:
            raise DeskError(tr("only a call to a number on file counts"))
        if not call.is_about(payment_of(desk.orders.get(order_id), payer)):
            raise DeskError(tr("the order's details changed during the call: look at them again"))
        desk.calls.add(tx, order_id, replace(call, at=tx.now))
        tx.log("order.call", order_id, answer=call.answer)
