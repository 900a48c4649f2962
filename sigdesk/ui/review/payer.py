"""Asks the operator who the payer is."""

from dataclasses import replace

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from sigdesk.desk.actions.amend import choose_customer
from sigdesk.desk.cases import load_case
from sigdesk.desk.desk import Desk
from sigdesk.language import tr
from sigdesk.ui.review.case import Case, Payer
from sigdesk.ui.review.header import quoted
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.customer_picker import CustomerPicker
from sigdesk.ui.widgets.labels import Label


async def choose_payer(parent: QWidget, session: Session, case: Case) -> bool:
    """Asks, and saves the answer. The accounts found on the order are offered first, but never a payee's."""
    suggestions = {one.customer_id: one for one in reversed(case.findings.suggestions)}
    customers = await session.desk(lambda desk: [desk.customers.get(id) for id in reversed(suggestions)])
    roles = {
        "payer": (tr("{} is named as the payer."), "muted"),
        "unknown": (tr("{} may be the payer or the payee."), "warn"),
        "payee": (tr("{} is the payee."), "bad"),
    }
    lines = []
    for customer in customers[:4]:
        words, tone = roles[suggestions[customer.id].role]
        lines.append(
            Label(f"{words.format(customer.name)} {quoted(suggestions[customer.id])}", tone=tone, wrap=True)
        )
    first = [customer for customer in customers if suggestions[customer.id].role != "payee"]
    picker = CustomerPicker(parent, session, first, *lines)
    picker.move(parent.mapToGlobal(QPoint(0, 0)))  # clear of the page, which says who pays
    if not await picker.ask() or picker.customer is None:
        return False
    await set_payer(session, case, picker.customer.id)
    return True


async def set_payer(session: Session, case: Case, chosen: str) -> None:
    def save(desk: Desk) -> Payer | None:
        if not case.correcting:
            choose_customer(desk, case.order.id, chosen)
        return Payer.load(desk, chosen)

    case.payer = await session.desk(save)
    case.standing = await session.desk(lambda desk: load_case(desk, desk.orders.get(case.order.id), chosen))
    case.order = replace(case.order, customer_id=chosen, customer_source="operator")
