"""Finds the order that a signature was copied from."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain

from sigdesk.desk.desk import Desk
from sigdesk.desk.records.features import unpacked
from sigdesk.desk.rules.signature import Signature
from sigdesk.desk.rules.sketches import most_alike
from sigdesk.desk.stored_features import features_of
from sigdesk.store.errors import StoreError
from sigdesk.store.table import Row
from sigdesk.vision.features import Features
from sigdesk.vision.image import decode_png

DEPTH = 500  # of the customer's latest decided signatures, and as many on waiting orders
_RELATED_CUSTOMERS, _RELATED_DEPTH = 10, 100  # customers who share a signatory, and the signatures of each
_CHECKED, _CHECKED_AHEAD = 2, 6  # suspects that are compared in full: while an operator waits, and ahead
_SKETCHED = "sketch IS NOT NULL AND customer_id IS NOT NULL"
_REUSE_THREAD = ThreadPoolExecutor(1, "sigdesk-reuse")


def start_search(
    desk: Desk, features: Features, customer_id: str, order_id: str | None, ahead: bool
) -> tuple[Callable[[], str | None], frozenset[bytes]]:
    """Starts the search. Returns a call that gives the original's order, and the sketches searched.

    For an operator, the search goes on beside whatever the caller does meanwhile.
    """
    rows = _sketched(desk, customer_id, order_id, ahead)
    search = _search(desk, features, list(rows.values()), _CHECKED_AHEAD if ahead else _CHECKED)
    return search if ahead or not rows else _REUSE_THREAD.submit(search).result, frozenset(rows)


def searched_again(desk: Desk, signature: Signature, order_id: str, ahead: bool) -> Signature:
    """Flags a copy of a signature that was saved after this one was scored. Call it under the lock."""
    if not (signature.features and (new := unsearched(desk, signature, order_id, ahead))):
        return signature
    return signature.reused_from(_search(desk, signature.features, new, _CHECKED_AHEAD)())


def unsearched(desk: Desk, signature: Signature, order_id: str, ahead: bool) -> list[Row]:
    """Returns the signatures on other orders that were saved after this one was scored."""
    if signature.searched is None or signature.copy_of or not signature.customer_id:
        return []
    rows = _sketched(desk, signature.customer_id, order_id, ahead)
    return [row for sketch, row in rows.items() if sketch not in signature.searched]


def _sketched(desk: Desk, customer_id: str, order_id: str | None, ahead: bool) -> dict[bytes, Row]:
    """Returns other orders' signatures, by sketch. With `ahead`, the whole desk's latest are among them."""
    of_customer = partial(_latest, desk, order_id or "", "customer_id = ?")

    def of_related() -> list[list[Row]]:
        related = desk.customers.sharing_a_signatory(customer_id, _RELATED_CUSTOMERS)
        return desk.store.together(*(partial(of_customer, [other], _RELATED_DEPTH) for other in related))

    own, theirs, anyones = desk.store.together(
        lambda: of_customer([customer_id], DEPTH),
        of_related,
        lambda: _latest(desk, order_id or "", "1 = 1", [], DEPTH) if ahead else [],
    )
    # Of rows with one sketch the first wins, so decided ones are put before waiting ones.
    rows = sorted(chain(own, *theirs, anyones), key=lambda row: "raw" not in row)
    return {row["sketch"]: row for row in reversed(rows)}


def _latest(desk: Desk, order_id: str, scope: str, parameters: list[str], depth: int) -> list[Row]:
    """Reads the sketches of the latest decided signatures, and of the latest waiting ones."""
    rest = f"{scope} AND order_id <> ? AND {_SKETCHED} ORDER BY id DESC LIMIT ?"
    values = [*parameters, order_id, depth]
    # A waiting order that is flagged as a copy of this one must not make this one a copy in turn.
    unflagged = "coalesce(copy_of, '-') <> ?"
    decided, waiting = desk.store.together(
        lambda: desk.store.query(f"SELECT order_id, sketch, raw FROM signatures WHERE {rest}", values),
        lambda: desk.store.query(
            f"SELECT order_id, sketch, id FROM prepared_signatures WHERE {unflagged} AND {rest}",
            [order_id, *values],
        ),
    )
    return decided + waiting


def _search(desk: Desk, features: Features, rows: list[Row], count: int) -> Callable[[], str | None]:
    """Reads the likeliest suspects now. The call that it returns compares them, and needs no database."""
    places = most_alike(features, [row["sketch"] for row in rows], count)
    suspects = [(rows[place]["order_id"], _features(desk, rows[place])) for place in places]
    is_copy = desk.verifier.is_copy
    return lambda: next((other for other, theirs in suspects if theirs and is_copy(features, theirs)), None)


def _features(desk: Desk, suspect: Row) -> Features | None:
    if "raw" in suspect:
        return features_of(desk, [suspect["raw"]])[0]
    row = desk.preparations.signature_row(suspect["id"])
    if row is None:  # decided or prepared again this instant
        return None
    if row["features_model"] == desk.verifier.features_version:
        return unpacked(row["features"])
    features = desk.verifier.describe(decode_png(row["raw"]))
    with suppress(StoreError), desk.store.transaction() as tx:  # a full disk only costs time
        desk.preparations.set_features(tx, row["id"], features)
    return features
