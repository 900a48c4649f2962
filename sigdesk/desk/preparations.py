"""What was worked out ahead for an order, kept until it is decided."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from sigdesk.desk.orders import Order
from sigdesk.desk.part import Part
from sigdesk.desk.roles import Permission
from sigdesk.desk.signature import Signature, worst
from sigdesk.store.transaction import Transaction
from sigdesk.vision.features import Features
from sigdesk.vision.image import encode_png

_UNPREPARED = (
    "SELECT id FROM queue WHERE prepared = 0 AND coalesce(preparing_until, '') <= ? {} ORDER BY place LIMIT 1"
)
_OUTDATE = "UPDATE queue SET prepared = 0, band = NULL, revision = revision + 1, preparing_until = NULL"


@dataclass(frozen=True)
class Preparation:
    customer_id: str | None = None  # only one shown to be the payer
    customer_source: str = ""  # "name", "sidecar", "text", "ocr" or "operator"
    channel: str | None = None  # "colour", "grey" or "fax"
    signed_pages: tuple[int, ...] = ()  # of the file; each must be shown before an accept
    signatures: tuple[Signature, ...] = ()  # every one that was found, the likeliest first
    findings: dict[str, Any] = field(default_factory=dict)  # whatever else the preparer keeps, as JSON


class Preparations(Part):
    def claim_next(self, only: str | None = None) -> Order | None:
        """An order that needs preparing and that no other worker has: one that is open on a screen first."""
        if not self.store.value(_UNPREPARED.format(""), (self.store.now(),)):  # an idle worker takes no lock
            return None
        with self.desk.write(Permission.RECEIVE) as tx:
            for among in (
                ("AND id = ?",) if only else ("AND id IN (SELECT id FROM queue WHERE claim > '')", "")
            ):
                sql = _UNPREPARED.format(among) + self.store.skip_locked
                if order_id := self.store.value(sql, (tx.now, only) if only else (tx.now,)):
                    tx.update("queue", order_id, preparing_until=self.desk.queue.lease(tx))
                    return self.desk.orders.get(order_id)
        return None

    def release(self, order_id: str) -> None:
        """For a worker that stops before it is done."""
        with self.store.transaction() as tx:
            tx.update("queue", order_id, preparing_until=None)

    def save(self, order: Order, preparation: Preparation) -> bool:
        """False, with nothing saved, if the order has changed or been decided since it was read.

        Keep a customer whose `order.customer_source` is "operator". A clear match may be accepted here.
        """
        rows = [_row(order.id, number, one) for number, one in enumerate(preparation.signatures)]
        leading = worst(preparation.signatures) if preparation.customer_id else None
        with self.desk.write(Permission.RECEIVE) as tx:
            if preparation.customer_id:  # a customer is always locked before an order
                tx.lock(preparation.customer_id)
            queued = self.desk.queue.locked_row(tx, order.id)
            if queued is None:
                return False
            if queued["revision"] != order.revision:
                tx.update("queue", order.id, preparing_until=None)
                return False
            self.remove(tx, order.id)
            found = {"signed_pages": preparation.signed_pages, "findings": preparation.findings}
            tx.insert("preparations", id=order.id, order_id=order.id, **found)
            for row in rows:
                tx.insert("prepared_signatures", **row)
            summary = {"band": leading and leading.band, "channel": preparation.channel}
            if queued["customer_source"] != "operator":
                summary |= {
                    "customer_id": preparation.customer_id,
                    "customer_source": preparation.customer_source,
                }
            tx.update("queue", order.id, prepared=1, preparing_until=None, **summary)
            self.desk.straight_through.consider(order.id, preparation)
        return True

    def get(self, order_id: str) -> Preparation | None:
        """Its signatures are scored again here if the customer, the specimens or the models have changed."""
        self.desk.require(Permission.READ)
        with self.store.snapshot():
            row = self.store.one(
                "SELECT p.signed_pages, p.findings, q.customer_id, q.customer_source, q.channel "
                "FROM preparations p JOIN queue q ON q.id = p.id WHERE p.id = ?",
                (order_id,),
            )
            stored = self.store.query(
                "SELECT * FROM prepared_signatures WHERE order_id = ? ORDER BY number", (order_id,)
            )
        if row is None:
            return None
        preparation = Preparation(
            row["customer_id"],
            row["customer_source"] or "",
            row["channel"],
            tuple(json.loads(row["signed_pages"])),
            findings=json.loads(row["findings"]),
        )
        signatures = []
        for kept in stored:
            features = Features.from_bytes(kept["features"]) if kept["features"] else None
            one = Signature.from_row(kept, kept["raw"], kept["cleaned"], features)
            if not self.desk.scoring.is_current(one, preparation.customer_id):
                one = self.desk.scoring.score(
                    one.raw,
                    preparation.customer_id,
                    box=one.box,
                    page=one.page,
                    turn=one.turn,
                    order_id=order_id,
                )
            signatures.append(one)
        return replace(preparation, signatures=tuple(signatures))

    def signed_pages(self, order_id: str) -> list[int] | None:
        stored = self.store.value("SELECT signed_pages FROM preparations WHERE id = ?", (order_id,))
        return None if stored is None else json.loads(stored)

    def outdate(self, tx: Transaction, customer_id: str | None = None) -> None:
        """Has one customer's orders, or all, prepared again."""
        tx.execute(
            *((f"{_OUTDATE} WHERE customer_id = ?", (customer_id,)) if customer_id else (_OUTDATE, ()))
        )

    def outdate_unidentified(self, tx: Transaction) -> None:
        """Has the orders with no customer prepared again, since a new account may be their payer's."""
        tx.execute(f"{_OUTDATE} WHERE customer_id IS NULL AND (prepared = 1 OR preparing_until IS NOT NULL)")

    def forget(self, tx: Transaction, customer_id: str) -> None:
        """Discards the preparations that suggest a customer, and those under way, which might."""
        tx.execute(f"{_OUTDATE} WHERE preparing_until IS NOT NULL")
        sql = "SELECT id FROM preparations WHERE findings LIKE ?"
        for order_id in self.store.column(sql, (f"%{customer_id}%",)):
            self.discard(tx, order_id)

    def discard(self, tx: Transaction, order_id: str) -> None:
        """For an order whose pages or payer may be different now."""
        self.remove(tx, order_id)
        tx.execute(f"{_OUTDATE} WHERE id = ?", (order_id,))
        tx.execute(
            "UPDATE queue SET customer_id = NULL, customer_source = '' "
            "WHERE id = ? AND customer_source <> 'operator'",
            (order_id,),
        )

    def remove(self, tx: Transaction, order_id: str) -> None:
        tx.erase("preparations", order_id)
        tx.execute("DELETE FROM prepared_signatures WHERE order_id = ?", (order_id,))


def _row(order_id: str, number: int, signature: Signature) -> dict[str, Any]:
    features = signature.features
    return signature.to_row() | {
        "order_id": order_id,
        "number": number,
        "raw": encode_png(signature.raw),
        "cleaned": encode_png(signature.cleaned),
        "features": features and features.to_bytes(),
        "features_model": features and features.version,
    }
