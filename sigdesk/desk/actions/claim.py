"""Hands orders to workstations, each on a lease, and sets them aside."""

from dataclasses import replace

from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import ClaimLost, NotAllowed
from sigdesk.desk.records.queue import OPEN, QueueFilter
from sigdesk.desk.rules.case import Step
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.states import FOR_SUPERVISORS, Move, state_after
from sigdesk.language import tr
from sigdesk.store.table import Row
from sigdesk.store.transaction import Transaction


def claim_next(desk: Desk, wanted: QueueFilter = OPEN) -> Order | None:
    """Claims the first order that no one holds. Calling it again claims the one after, to look ahead."""
    with desk.write(Permission.DECIDE) as tx:
        if not desk.roles.may(Permission.SUPERVISE):
            wanted = replace(wanted, states=tuple(set(wanted.states) - set(FOR_SUPERVISORS)))
        order_id = desk.queue.first_unclaimed(wanted, desk.settings.lease())
        return _take(desk, tx, order_id) if order_id else None


def claim_order(desk: Desk, order_id: str) -> Order:
    """Claims a chosen order. A login may take one over from itself, as after a crash."""
    with desk.write(Permission.DECIDE) as tx:
        row = desk.queue.locked(tx, order_id)
        if row is None:
            raise ClaimLost(tr("this order has been decided"))
        check_free(desk, row)
        if row["state"] in FOR_SUPERVISORS:
            desk.require(Permission.SUPERVISE)
        return _take(desk, tx, order_id)


def renew_claims(desk: Desk) -> set[str]:
    """Extends this client's leases, and returns the orders that it still holds."""
    with desk.store.transaction() as tx:
        held, until = desk.queue.held_by(desk.client), desk.settings.lease().until
        for order_id in held:
            desk.queue.update(tx, order_id, claimed_until=until)
        return set(held)


def release_claims(desk: Desk, only: str | None = None) -> None:
    """Gives back one order, or all that this client holds."""
    with desk.store.transaction() as tx:
        for order_id in desk.queue.held_by(desk.client):
            if only in (None, order_id):
                desk.queue.unclaim(tx, order_id)


def park_order(desk: Desk, order_id: str, reason: str = "") -> None:
    with desk.write(Permission.DECIDE) as tx:
        _move(desk, tx, order_id, "park")
        desk.queue.unclaim(tx, order_id)
        desk.decisions.set_parking_note(tx, order_id, reason)
        tx.log("order.park", order_id)


def resume_order(desk: Desk, order_id: str) -> None:
    """Reopens a parked order. Whoever has it open keeps their claim."""
    with desk.write(Permission.DECIDE) as tx:
        _move(desk, tx, order_id, "resume")
        tx.log("order.resume", order_id)


def hold(desk: Desk, tx: Transaction, order_id: str) -> Row:
    """Locks an order that this client has claimed. A lease that ran out counts until another takes it."""
    return check_held(desk, desk.queue.locked(tx, order_id))


def check_held(desk: Desk, row: Row | None) -> Row:
    """Takes a locked order's row in the queue, and returns it if this client has claimed the order."""
    if row is None:
        raise ClaimLost(tr("this order has been decided already"))
    if row["claim"] != desk.client:
        check_free(desk, row)
        raise ClaimLost(tr("this order has changed, or is open in another window: open it again"))
    return row


def hold_to_amend(desk: Desk, tx: Transaction, order_id: str) -> None:
    """Locks an order that this client has claimed, or whose last decision this login may correct."""
    row, steps = desk.queue.locked(tx, order_id), desk.decisions.steps(order_id)
    if row and (row["claim"] == desk.client or not steps):
        check_held(desk, row)
    elif steps:
        check_correctable(desk, steps[-1], row)


def check_correctable(desk: Desk, last: Step, row: Row | None) -> None:
    """Checks that this login may correct the decision. `row` is the order's row in the queue, if any."""
    if row:
        check_free(desk, row)
    if (last.operator != desk.login or last.by_model) and not desk.roles.may(Permission.SUPERVISE):
        raise NotAllowed(tr("only a supervisor may correct a decision that is not their own"))


def check_free(desk: Desk, row: Row) -> None:
    if row["claimed_by"] not in (None, desk.login) and desk.settings.lease().holds(row["claimed_until"]):
        raise ClaimLost(tr("{} is working on this order").format(row["claimed_by"]))


def _take(desk: Desk, tx: Transaction, order_id: str) -> Order:
    until = desk.settings.lease().until
    desk.queue.update(tx, order_id, claim=desk.client, claimed_by=desk.login, claimed_until=until)
    return desk.orders.get(order_id)


def _move(desk: Desk, tx: Transaction, order_id: str, move: Move) -> None:
    row = desk.queue.locked(tx, order_id)
    state = state_after(move, row["state"] if row else "decided")
    check_free(desk, row or {})
    desk.queue.update(tx, order_id, state=state)
