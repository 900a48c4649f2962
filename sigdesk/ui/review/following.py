"""Keeps the order in hand up to date: its preparation, its customer and that customer's specimens."""

from dataclasses import dataclass, replace

from PySide6.QtWidgets import QWidget

from sigdesk.desk.desk import Desk
from sigdesk.desk.orders import Order
from sigdesk.desk.preparations import Preparation
from sigdesk.ui.review.case import Case, Payer
from sigdesk.ui.review.header import quoted
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.basic import Label
from sigdesk.ui.widgets.customer_picker import CustomerPicker
from sigdesk.ui.words import translate


@dataclass(frozen=True)
class News:
    order: Order
    payer: Payer | None
    concerns: set[str]
    preparation: Preparation | None
    outdated: bool  # the scores were made with another customer, other specimens or other models

    def changes_pages_of(self, case: Case) -> bool:
        return (self.order.file_id, self.order.pages) != (case.order.file_id, case.order.pages)


def news_of(desk: Desk, case: Case) -> News | None:
    order = desk.orders.get(case.order.id)
    customer_id = case.customer_id if case.correcting else order.customer_id
    specimens = {one.id for one in desk.specimens.in_use(customer_id)} if customer_id else set()
    outdated = (
        customer_id != case.customer_id
        or specimens != set(case.payer.specimens if case.payer else ())
        or not all(desk.scoring.is_current(signature, customer_id) for signature in case.signatures)
    )
    is_new = order.prepared and (not case.prepared or customer_id != case.customer_id)
    if not (outdated or is_new or order.details != case.order.details or order.file_id != case.order.file_id):
        return None
    payer = Payer.load(desk, customer_id) if outdated else case.payer
    preparation = desk.preparations.get(order.id) if is_new else None
    return News(order, payer, desk.orders.concerns(order.id), preparation, outdated)


async def choose_payer(parent: QWidget, session: Session, case: Case) -> bool:
    """Asks, and saves the answer. The accounts found on the order are offered first, but never a payee's."""
    suggestions = {one.customer_id: one for one in reversed(case.findings.suggestions)}
    customers = await session.desk(lambda desk: [desk.customers.get(id) for id in reversed(suggestions)])
    roles = {
        "payer": (translate("payer", "{} is named as the payer."), "muted"),
        "unknown": (translate("payer", "{} may be the payer or the payee."), "warn"),
        "payee": (translate("payer", "{} is the payee."), "bad"),
    }
    lines = []
    for customer in customers[:4]:
        words, tone = roles[suggestions[customer.id].role]
        lines.append(
            Label(f"{words.format(customer.name)} {quoted(suggestions[customer.id])}", tone=tone, wrap=True)
        )
    first = [customer for customer in customers if suggestions[customer.id].role != "payee"]
    picker = CustomerPicker(parent, session, first, *lines)
    if not await picker.ask() or picker.customer is None:
        return False
    chosen = picker.customer.id

    def save(desk: Desk) -> Payer | None:
        if not case.correcting:
            desk.queue.set_customer(case.order.id, chosen)
        return Payer.load(desk, chosen)

    case.payer = await session.desk(save)
    case.order = replace(case.order, customer_id=chosen, customer_source="operator")
    return True
