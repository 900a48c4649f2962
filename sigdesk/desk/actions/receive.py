"""Takes a file onto the desk, as a new order, a duplicate, more pages of an earlier one, or a failure."""

from dataclasses import dataclass
from typing import Literal

from sigdesk.desk.actions.amend import prepare_anew, restate
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.records.files import File, Source
from sigdesk.desk.rules.concerns import Concern
from sigdesk.desk.rules.facts import Details
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.states import state_after
from sigdesk.language import tr
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import sha256, storable

Result = Literal["queued", "duplicate", "grew", "seen"]  # "seen": these bytes came from this path before
_NOTHING = Details()


@dataclass(frozen=True)
class Arrival:
    result: Result
    file: File
    original: File | None  # for "duplicate" and "seen"
    order_ids: tuple[str, ...]  # the original's, where there is one


def receive_file(
    desk: Desk,
    source: Source,
    data: bytes,
    page_count: int,
    listed: Details = _NOTHING,
    *,
    listed_row: str | None = None,
    mailed: Details = _NOTHING,
    unlocked: bytes | None = None,
    grown_from: str | None = None,
) -> Arrival:
    """Takes a file that is known to open, with what the bank's list and its e-mail say of it.

    `unlocked` is a copy that needs no password, and `grown_from` the id of the file before it grew.
    """
    digest = sha256(data)
    with desk.write(Permission.RECEIVE) as tx:
        tx.lock(storable(source.path))
        here = desk.files.from_path(source.path)
        for failed in (file for file in here if file.state == "failed"):
            desk.files.update(tx, failed.id, state="replaced")
            tx.log("file.retry", failed.id)
        tx.lock(digest)
        if original := desk.files.first_with(digest):
            return _repeat(desk, tx, source, original, here)
        content = {"document": tx.put_blob(data, digest), "unlocked": unlocked and tx.put_blob(unlocked)}
        file_id = desk.files.add(tx, source, "queued", digest=digest, page_count=page_count, **content)
        if grown_from and _grow(desk, tx, grown_from, file_id, page_count):
            tx.log("file.grow", file_id)
            return _arrival(desk, "grew", file_id)
        facts = listed.as_facts("sidecar") + mailed.as_facts("mail")
        arrival = {"sender": listed.sender or mailed.sender, "listed_row": listed_row, "received_at": tx.now}
        desk.queue.enter(tx, desk.orders.add(tx, file_id, range(page_count), facts, **arrival), "open")
        tx.log("file.receive", file_id)
        return _arrival(desk, "queued", file_id)


def receive_failed(desk: Desk, source: Source, reason: str) -> File:
    """Puts a file on the failed list, once. A later `receive_file` from its path takes it off."""
    with desk.write(Permission.RECEIVE) as tx:
        tx.lock(storable(source.path))
        listed = [file for file in desk.files.from_path(source.path) if file.state == "failed"]
        file_id = listed[0].id if listed else desk.files.add(tx, source, "failed", reason=reason)
        if listed:
            desk.files.update(tx, file_id, size=source.size, modified_ns=source.modified_ns, reason=reason)
        tx.log("file.fail", file_id)
        return desk.files.get(file_id)


def dismiss_file(desk: Desk, file_id: str) -> None:
    """Takes a file off the failed list. It still counts as failed."""
    with desk.write(Permission.RECEIVE) as tx:
        if desk.files.get(file_id).state != "failed":
            raise DeskError(tr("that file is not on the failed list"))
        desk.files.update(tx, file_id, state="dismissed")
        tx.log("file.dismiss", file_id)


def set_listed(desk: Desk, order_id: str, listed: Details, listed_row: str | None = None) -> None:
    """Applies the bank's list to an order that came before it, or corrects it. A decided one is left."""
    with desk.write(Permission.RECEIVE) as tx:
        waiting = desk.queue.locked(tx, order_id)
        order, facts = desk.orders.get(order_id), listed.as_facts("sidecar")
        if waiting and set(facts) != {fact for fact in order.facts if fact.source == "sidecar"}:
            facts += tuple(fact for fact in order.facts if fact.source != "sidecar")
            sender = listed.sender or order.details.sender
            restate(desk, tx, order, facts=facts, listed_row=listed_row, sender=sender)
            prepare_anew(desk, tx, order_id)
            tx.log("order.details", order_id)


def _repeat(desk: Desk, tx: Transaction, source: Source, original: File, here: list[File]) -> Arrival:
    if not original.path:  # erased: its name must not come back
        return _arrival(desk, "seen", original.id, original)
    seen = next((file for file in here if file.digest == original.digest), None)
    if seen is None:
        file_id = desk.files.add(tx, source, "duplicate", digest=original.digest, original_id=original.id)
        tx.log("file.duplicate", file_id)
        return _arrival(desk, "duplicate", file_id, original)
    if (seen.size, seen.modified_ns) != (source.size, source.modified_ns):
        desk.files.update(tx, seen.id, size=source.size, modified_ns=source.modified_ns)
        tx.log("file.seen", seen.id)
    return _arrival(desk, "seen", seen.id, original)


def _arrival(desk: Desk, result: Result, file_id: str, original: File | None = None) -> Arrival:
    holder = original or desk.files.get(file_id)
    while holder.original_id:
        holder = desk.files.get(holder.original_id)
    order_ids = tuple(order.id for order in desk.orders.of_file(holder.id))
    return Arrival(result, desk.files.get(file_id), original, order_ids)


def _grow(desk: Desk, tx: Transaction, earlier_id: str, file_id: str, page_count: int) -> bool:
    """Moves the orders to the longer file, whose last order takes the new pages.

    If that one has been accepted, they are an order of their own: no accept covers later pages.
    """
    orders = desk.orders.of_file(earlier_id)
    if not orders or page_count < orders[-1].pages.stop:
        return False
    desk.queue.locked(tx, orders[-1].id)
    last = desk.orders.get(orders[-1].id)
    if last.file_id != earlier_id or last.pages != orders[-1].pages:  # split or grown this instant
        return _grow(desk, tx, last.file_id, file_id, page_count)
    desk.files.update(tx, earlier_id, state="replaced", original_id=file_id)
    for order in orders:
        desk.orders.update(tx, order.id, file_id=file_id)
    told, added = desk.outcomes.told(last), range(last.pages.stop, page_count)
    if told and told.outcome == "accept" and added:
        order_id = desk.orders.add(tx, file_id, added, (), sender=last.details.sender, received_at=tx.now)
        desk.queue.enter(tx, order_id, "open")
        desk.orders.add_concerns(tx, order_id, [Concern("grew")])
        return True
    desk.orders.update(tx, last.id, page_count=page_count - last.pages.start)
    if last.last_decision_id:
        desk.orders.add_concerns(tx, last.id, [Concern("grew")])
    desk.queue.enter(tx, last.id, state_after("reopen") if last.last_decision_id else last.state)
    prepare_anew(desk, tx, last.id)
    return True
