"""Reads all that a decision on an order depends on."""

from dataclasses import replace

from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.case import Case, Payer, payment_of
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.payments import OtherOrder, Payment, Told, repeats
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.scoring import absent_signatories
from sigdesk.language import tr


def load_case(desk: Desk, order: Order, customer_id: str | None) -> Case:
    """The case for this payer, with no signature boxed and no page shown yet."""
    payer = load_payer(desk, customer_id) if customer_id else None
    payment = payment_of(order, payer)
    told, lost = desk.outcomes.told(order), desk.outcomes.lost_accepts(order, payment)
    lost = [accept for accept in lost if not (told and accept.key == told.key)]
    twin = None if told else next((accept for accept in lost if _is_same_page(order, payment, accept)), None)
    resembling = [_as_other(other) for other in desk.orders.resembling(order, payment)]
    unmatched = [_as_lost(accept) for accept in lost if accept is not twin]
    return Case(
        order,
        payer,
        desk.login,
        supervisor=desk.roles.may(Permission.SUPERVISE),
        second_person=desk.settings.second_person,
        steps=desk.decisions.steps(order.id),
        concerns=tuple(desk.orders.concerns(order.id)),
        listed_payer=desk.customers.by_account(order.details.account) if order.details.account else None,
        duplicates=_duplicates(desk, order, payment, resembling + unmatched),
        has_look_alike=not all(payment.is_told_apart_from(other.payment) for other in resembling),
        payee_accounts=desk.decisions.payee_accounts(order.id, payment),
        paid_before=desk.decisions.has_paid(order.id, payment),
        calls=desk.calls.of(order.id),
        call_limits=desk.settings.call_limits(),
        told=told,
        lost_twin=twin,
        absent=frozenset(absent_signatories(desk, payer.signatories if payer else ())),
    )


def prepared_case(desk: Desk, order: Order) -> Case:
    """The case as an operator would first meet it, without the signatures' images."""
    signatures = desk.preparations.signatures(order.id, images=False)
    current = tuple(signature for signature in signatures if signature.customer_id == order.customer_id)
    return replace(load_case(desk, order, order.customer_id), signatures=current)


def load_payer(desk: Desk, customer_id: str) -> Payer:
    return Payer(
        desk.customers.get(customer_id),
        tuple(desk.customers.accounts(customer_id)),
        tuple(desk.customers.signatories(customer_id)),
        tuple(desk.mandates.in_force(customer_id)),
        tuple(desk.customers.phones(customer_id)),
    )


def _is_same_page(order: Order, payment: Payment, lost: Told) -> bool:
    same = order.fingerprint is not None and order.fingerprint == lost.fingerprint
    return same and not payment.contradicts(lost.payment, "amount")


def _duplicates(
    desk: Desk, order: Order, payment: Payment, others: list[OtherOrder]
) -> tuple[OtherOrder, ...]:
    found = [other for other in others if repeats(payment, order.fingerprint, order.received_at, other)]
    copies = map(_as_other, desk.orders.accepted_copies(order.id))
    return tuple({other.id: other for other in (*found, *copies)}.values())


def _as_other(order: Order) -> OtherOrder:
    payment = replace(payment_of(order, None), customer_id=order.customer_id)
    return OtherOrder(order.id, order.title, order.received_at, order.state, payment, order.fingerprint)


def _as_lost(told: Told) -> OtherOrder:
    return OtherOrder(None, tr("from before the restore"), told.at, "decided", told.payment, told.fingerprint)
