"""Reads all that a decision on an order depends on."""

from dataclasses import replace
from typing import Any

from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.case import Case, Payer, payment_of
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.payments import OtherOrder, Payment, Told, repeats
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.scoring import absent_signatories
from sigdesk.language import tr
from sigdesk.store.database import Read


def load_case(desk: Desk, order: Order, customer_id: str | None) -> Case:
    """Reads the case for this payer, with no signature boxed and no page shown yet."""
    # The payer's account has no part in the searches, so they need not wait for the payer to be read.
    payment, listed = _payment_by(order, customer_id), order.details.account
    reads: dict[str, Read] = {
        "payer": lambda: load_payer(desk, customer_id) if customer_id else None,
        "supervisor": lambda: desk.roles.may(Permission.SUPERVISE),
        "second_person": lambda: desk.settings.second_person,
        "steps": lambda: desk.decisions.steps(order.id),
        "concerns": lambda: tuple(desk.orders.concerns(order.id)),
        "listed_payer": lambda: desk.customers.by_account(listed) if listed else None,
        "payee_accounts": lambda: desk.decisions.payee_accounts(order.id, payment),
        "paid_before": lambda: desk.decisions.has_paid(order.id, payment),
        "calls": lambda: desk.calls.of(order.id),
        "call_limits": desk.settings.call_limits,
        "absent": lambda: frozenset(absent_signatories(desk, customer_id)),
    }
    earlier, *values = desk.store.together(lambda: _earlier_payments(desk, order, payment), *reads.values())
    return Case(order, login=desk.login, **earlier, **dict(zip(reads, values, strict=True)))


def prepared_case(desk: Desk, order: Order) -> Case:
    """Reads the case as an operator would first meet it, without the signatures' images."""
    signatures = desk.preparations.signatures(order.id, images=False)
    current = tuple(signature for signature in signatures if signature.customer_id == order.customer_id)
    return replace(load_case(desk, order, order.customer_id), signatures=current)


def load_payer(desk: Desk, customer_id: str) -> Payer:
    customer, *lists = desk.store.together(
        lambda: desk.customers.get(customer_id),
        lambda: desk.customers.accounts(customer_id),
        lambda: desk.customers.signatories(customer_id),
        lambda: desk.mandates.in_force(customer_id),
        lambda: desk.customers.phones(customer_id),
    )
    return Payer(customer, *map(tuple, lists))


def _earlier_payments(desk: Desk, order: Order, payment: Payment) -> dict[str, Any]:
    """Reads the fields of a Case that say whether the order was paid already, or repeats one that was."""
    told, lost, resembling, copies = desk.store.together(
        lambda: desk.outcomes.told(order),
        lambda: desk.outcomes.lost_accepts(order, payment),
        lambda: list(map(_as_other, desk.orders.resembling(order, payment))),
        lambda: list(map(_as_other, desk.orders.accepted_copies(order.id))),
    )
    lost = [accept for accept in lost if not (told and accept.key == told.key)]
    twin = None if told else next((accept for accept in lost if _is_same_page(order, payment, accept)), None)
    others = resembling + [_as_lost(accept) for accept in lost if accept is not twin]
    repeated = [other for other in others if repeats(payment, order.fingerprint, order.received_at, other)]
    return {
        "told": told,
        "lost_twin": twin,
        "duplicates": tuple({other.id: other for other in (*repeated, *copies)}.values()),
        "has_look_alike": not all(payment.is_told_apart_from(other.payment) for other in resembling),
    }


def _payment_by(order: Order, customer_id: str | None) -> Payment:
    return replace(payment_of(order, None), customer_id=customer_id)


def _is_same_page(order: Order, payment: Payment, lost: Told) -> bool:
    same = order.fingerprint is not None and order.fingerprint == lost.fingerprint
    return same and not payment.contradicts(lost.payment, "amount")


def _as_other(order: Order) -> OtherOrder:
    payment = _payment_by(order, order.customer_id)
    return OtherOrder(order.id, order.title, order.received_at, order.state, payment, order.fingerprint)


def _as_lost(told: Told) -> OtherOrder:
    return OtherOrder(None, tr("from before the restore"), told.at, "decided", told.payment, told.fingerprint)
