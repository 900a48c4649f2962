"""What has changed on the desk since a case was loaded."""

from dataclasses import dataclass

from sigdesk.desk import cases
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import ClaimLost
from sigdesk.desk.rules import case as rules
from sigdesk.desk.rules.findings import Preparation
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.scoring import is_current
from sigdesk.language import tr
from sigdesk.ui.review.case import Case, Payer, shown_specimens
from sigdesk.ui.words import state_name


@dataclass(frozen=True)
class News:
    order: Order
    payer: Payer | None
    standing: rules.Case
    preparation: Preparation | None = None
    outdated: bool = False  # the scores were made with another customer, other specimens or other models
    grown: bool = False  # its file has other pages now


def news_of(desk: Desk, case: Case) -> News | None:
    """Raises ClaimLost if the order is no longer this operator's to decide."""
    order = desk.orders.get(case.order.id)
    if not case.correcting:
        if (order.file_id, order.pages) != (case.order.file_id, case.order.pages):
            return News(order, case.payer, case.standing, grown=True)
        _check_held(order, case, desk.login)
    customer_id = case.customer_id if case.correcting else order.customer_id
    standing = cases.load_case(desk, order, customer_id)
    specimens = {one.id for one in shown_specimens(desk, customer_id)} if customer_id else set()
    customer = desk.customers.get(customer_id) if customer_id else None
    outdated = (
        customer != (case.payer.customer if case.payer else None)
        or specimens != set(case.payer.specimens if case.payer else ())
        or not is_current(desk, case.signatures, customer_id)
    )
    is_new = order.prepared and (not case.prepared or customer_id != case.customer_id)
    if not (outdated or is_new or standing != case.standing):
        return None
    payer = Payer.load(desk, customer_id) if outdated else case.payer
    return News(order, payer, standing, desk.preparations.get(order.id) if is_new else None, outdated)


def _check_held(order: Order, case: Case, login: str) -> None:
    name = order.details.reference or order.file_name
    if order.claimed_by not in (None, login):
        raise ClaimLost(tr("{} has taken over {}.").format(order.claimed_by, name))
    if (order.state, order.last_decision_id) != (case.order.state, case.order.last_decision_id):
        raise ClaimLost(tr("{} was changed elsewhere ({}).").format(name, state_name(order.state)))
