"""What an operator does before deciding an order: try boxes, choose the payer, type facts, or split it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from typing import Any

from sigdesk.desk.actions.claim import hold, hold_to_amend
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.concerns import concerns_of
from sigdesk.desk.rules.facts import Fact, FactName, checked_value
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.signature import Signature
from sigdesk.desk.scoring import score
from sigdesk.language import tr
from sigdesk.store.transaction import Transaction
from sigdesk.vision.image import Image


def try_box(
    desk: Desk, order_id: str, crop: Image, customer_id: str | None, *, found: bool = False, **place: Any
) -> Signature:
    """Scores a box on an order, and remembers any doubt. `found` says that sigdesk drew the box.

    `place` is as for `scoring.score`: box, page, turn, correction and signatory_id. Try each box against the
    likeliest signatory first: a mismatch with one whom the operator picked is remembered only if it is kept.
    """
    signature = score(desk, crop, customer_id, order_id=order_id, **place)
    is_wrong_pick = signature.picked and signature.concerns == {"mismatch"}
    if customer_id and signature.concerns and not is_wrong_pick:
        with desk.write(Permission.DECIDE) as tx:
            note_concerns(desk, tx, order_id, [signature], found)
    return signature


def note_concerns(
    desk: Desk, tx: Transaction, order_id: str, signatures: Iterable[Signature], found: bool
) -> None:
    raised = [
        concern for signed in signatures if signed.customer_id for concern in concerns_of(signed, found)
    ]
    if raised and (new := desk.orders.add_concerns(tx, order_id, raised)):
        tx.log("order.concern", order_id, concerns=new)


def choose_customer(desk: Desk, order_id: str, customer_id: str | None) -> None:
    """Sets the payer of a claimed order. No later preparation overrides the operator's choice."""
    with desk.write(Permission.DECIDE) as tx:
        row = hold(desk, tx, order_id)
        chosen = {"customer_id": customer_id and desk.customers.get(customer_id).id}
        outdated = {"band": None, "prepared": 0, "revision": row["revision"] + 1}
        desk.queue.update(
            tx, order_id, customer_source="operator" if customer_id else "", **chosen, **outdated
        )
        tx.log("order.customer", order_id, **chosen)


def type_facts(desk: Desk, order_id: str, values: Mapping[FactName, str | Decimal | None]) -> Order:
    """Keeps what the operator typed beside what was read. None takes a typed value back, and "" says "none".

    The order is claimed, or is decided and about to be corrected: a decision keeps its own copy.
    """
    with desk.write(Permission.DECIDE) as tx:
        hold_to_amend(desk, tx, order_id)
        order = desk.orders.get(order_id)
        kept = [fact for fact in order.facts if fact.source != "operator" or fact.name not in values]
        typed = [
            Fact(name, checked_value(name, value), "operator", by=desk.login)
            for name, value in values.items()
            if value is not None
        ]
        restate(desk, tx, order, facts=kept + typed)
        tx.log("order.facts", order_id, names=sorted(values))
        return desk.orders.get(order_id)


def split_order(desk: Desk, order_id: str, first_pages: Iterable[int]) -> list[Order]:
    """Cuts a claimed order before each of these pages of its file. The first part keeps the id and claim."""
    with desk.write(Permission.DECIDE) as tx:
        hold(desk, tx, order_id)
        order = desk.orders.get(order_id)
        cuts = sorted(set(first_pages) - {order.pages.start})
        if not cuts or not set(cuts) <= set(order.pages):
            raise DeskError(tr("to split an order, choose one of its pages after the first"))
        if cuts[0] < first_free_page(desk, order):
            raise DeskError(tr("pages that were accepted together cannot be split: reject the order first"))
        return [desk.orders.get(part) for part in cut(desk, tx, order, cuts)]


def first_free_page(desk: Desk, order: Order) -> int:
    """Returns the first of the order's pages that no accept has covered."""
    told = desk.outcomes.told(order)
    return (told.pages_until or 0) if told and told.outcome == "accept" else 0


def cut(desk: Desk, tx: Transaction, order: Order, cuts: list[int]) -> list[str]:
    """Splits a locked order. No part inherits the amount, payer or payee, which were those of the whole."""
    first, *rest = (range(*ends) for ends in pairwise([order.pages.start, *cuts, order.pages.stop]))
    given = [fact for fact in order.facts if fact.name in ("reference", "due") and fact.page is None]
    concerns = desk.orders.concerns(order.id)
    restate(desk, tx, order, page_count=len(first), facts=given)
    prepare_anew(desk, tx, order.id)
    parts = [order.id]
    for pages in rest:
        facts = [
            replace(fact, value=f"{fact.value}/{pages.start + 1}") if fact.name == "reference" else fact
            for fact in given
        ]
        arrival = {"sender": order.details.sender, "received_at": order.received_at}
        parts.append(part := desk.orders.add(tx, order.file_id, pages, facts, **arrival))
        desk.queue.enter(tx, part, "open")
        desk.orders.add_concerns(tx, part, concerns)  # or splitting would be a way round them
    tx.log("order.split", order.id)
    return parts


def restate(desk: Desk, tx: Transaction, order: Order, **values: Any) -> None:
    """Changes a locked order's facts, and leaves its earlier decisions as they were."""
    desk.decisions.freeze_payments(tx, order)
    desk.orders.update(tx, order.id, **values)
    desk.queue.reorder(tx, order.id)


def prepare_anew(desk: Desk, tx: Transaction, order_id: str) -> None:
    """Drops an order's preparation, since its pages or its payer may have changed."""
    desk.orders.update(tx, order_id, inspection=None, fingerprint=None)
    desk.preparations.remove(tx, order_id)
    desk.queue.outdate_order(tx, order_id)
