"""Hands orders to the workers that prepare them, and saves what they found."""

from sigdesk.desk.actions.amend import cut, first_free_page, note_concerns, restate
from sigdesk.desk.actions.straight_through import consider
from sigdesk.desk.desk import Desk
from sigdesk.desk.records import signature_rows
from sigdesk.desk.records.preparations import packed
from sigdesk.desk.reuse import searched_again
from sigdesk.desk.rules.facts import FROM_PAGES
from sigdesk.desk.rules.findings import Preparation
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.signature import worst


def claim_unprepared(desk: Desk, only: str | None = None) -> Order | None:
    """Claims an order that needs preparing, and that no other worker has."""
    if not desk.queue.first_unprepared(
        desk.settings.lease(), only, lock=False
    ):  # an idle worker takes no lock
        return None
    with desk.write(Permission.RECEIVE) as tx:
        lease = desk.settings.lease()
        if order_id := desk.queue.first_unprepared(lease, only):
            desk.queue.update(tx, order_id, preparing_until=lease.until)
        return desk.orders.get(order_id) if order_id else None


def release_unprepared(desk: Desk, order_id: str) -> None:
    """Gives an order back, for a worker that stops before it is done."""
    with desk.store.transaction() as tx:
        desk.queue.update(tx, order_id, preparing_until=None)


def save_preparation(desk: Desk, order: Order, preparation: Preparation) -> bool:
    """Saves a preparation. Returns False if the order changed since it was read, or has just been split.

    The model may accept a clear match here, if straight-through acceptance is on.
    """
    images = [packed(signature) for signature in preparation.signatures]
    with desk.write(Permission.RECEIVE) as tx:
        tx.lock("reuse")  # of two workers with one signature, the second must see what the first saved
        if preparation.customer_id:
            tx.lock(preparation.customer_id)
        queued = desk.queue.locked(tx, order.id)
        if queued is None:
            return False
        if queued["revision"] != order.revision:
            desk.queue.update(tx, order.id, preparing_until=None)
            return False
        order = desk.orders.get(order.id)  # the operator may have typed a fact meanwhile
        if cuts := [page for page in preparation.splits if page >= first_free_page(desk, order)]:
            cut(desk, tx, order, cuts)
            return False
        signatures = tuple(searched_again(desk, signed, order.id, True) for signed in preparation.signatures)
        note_concerns(desk, tx, order.id, signatures, found=True)
        facts = (*(fact for fact in order.facts if fact.source not in FROM_PAGES), *preparation.facts)
        read = {"inspection": preparation.inspection, "fingerprint": preparation.fingerprint}
        if set(facts) != set(order.facts) or any(
            getattr(order, name) != value for name, value in read.items()
        ):
            restate(desk, tx, order, facts=facts, **read)
            tx.log("order.read", order.id)
        rows = [
            signature_rows.to_row(signed) | image for signed, image in zip(signatures, images, strict=True)
        ]
        desk.preparations.put(tx, order.id, preparation.findings, rows)
        leading = worst(signatures) if preparation.customer_id else None
        summary = {"band": leading and leading.band, "channel": preparation.channel}
        if queued["customer_source"] != "operator":
            summary |= {
                "customer_id": preparation.customer_id,
                "customer_source": preparation.customer_source,
            }
        desk.queue.update(tx, order.id, prepared=1, preparing_until=None, **summary)
        consider(desk, tx, order.id, signatures)
    return True
