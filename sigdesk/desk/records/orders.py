"""Orders with their facts, and the concerns that were raised on them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from sigdesk.desk.errors import NotFound
from sigdesk.desk.records.base import Records
from sigdesk.desk.records.search_index import SearchIndex
from sigdesk.desk.records.settings import Lease, Settings
from sigdesk.desk.rules.concerns import Concern
from sigdesk.desk.rules.facts import FACT_LABELS, Details, Fact, settled_value
from sigdesk.desk.rules.names import name_key
from sigdesk.desk.rules.orders import Inspection, Order
from sigdesk.desk.rules.payments import DUPLICATE_DAYS, Payment
from sigdesk.language import tr
from sigdesk.store.table import Row
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import storable, timestamp
from sigdesk.vision.box import Box

_SELECT = """
    SELECT o.*, f.name AS file_name, f.digest AS document, q.state, q.customer_source, q.prepared,
        q.revision, q.claimed_by, q.claimed_until, c.id AS customer_id, c.name AS customer_name,
        coalesce(q.band, d.band) AS band, coalesce(q.channel, d.channel) AS channel, d.id AS last_decision_id
    FROM orders o JOIN files f ON f.id = o.file_id LEFT JOIN queue q ON q.id = o.id
    LEFT JOIN decisions d
        ON d.order_id = o.id AND d.step = (SELECT max(step) FROM decisions WHERE order_id = o.id)
    LEFT JOIN customers c ON c.id = coalesce(q.customer_id, d.customer_id)
"""
_AS_THEY_ARE = (
    *("id", "file_id", "file_name", "document", "fingerprint", "received_at"),
    *("customer_id", "band", "channel", "last_decision_id"),
)
# Accepted as far as the payment system knows, about to be, or waiting since before the given order.
_COMES_FIRST = """(
    (SELECT decision FROM decisions WHERE order_id = o.id AND outcome IS NOT NULL
        ORDER BY step DESC LIMIT 1) = 'accept'
    OR d.decision = 'accept' OR (q.id IS NOT NULL AND o.id < ?))"""


class Orders(Records):
    def get(self, order_id: str) -> Order:
        for order in self.select("WHERE o.id = ?", [order_id]):
            return order
        raise NotFound(tr("there is no order {} on this desk").format(order_id))

    def of_file(self, file_id: str) -> list[Order]:
        return self.select("WHERE o.file_id = ? ORDER BY o.first_page", [file_id])

    def select(self, clauses: str, parameters: Sequence[Any]) -> list[Order]:
        rows = self.store.query(_SELECT + clauses, parameters)
        lease = Settings(self.store).lease() if any(row["claimed_until"] for row in rows) else None
        return [_order(row, lease) for row in rows]

    def resembling(self, order: Order, payment: Payment) -> list[Order]:
        """Finds orders that may be paid before this one, and share its signed page, reference or amount."""
        received, days = datetime.fromisoformat(order.received_at), timedelta(DUPLICATE_DAYS)
        shared = {
            "fingerprint = ?": [order.fingerprint],
            "reference = ?": [payment.reference or None],
            "reference_key = ?": [name_key(payment.reference) or None],
            "amount = ? AND received_at BETWEEN ? AND ?": [
                payment.amount or None,
                timestamp(received - days),
                timestamp(received + days),
            ],
        }
        among = " UNION ALL ".join(f"SELECT id FROM orders WHERE {condition}" for condition in shared)
        return self.select(
            f"WHERE o.id IN ({among}) AND o.id <> ? AND (c.id = ? OR o.fingerprint = ?) AND {_COMES_FIRST} "
            "ORDER BY o.id DESC LIMIT 200",
            [*sum(shared.values(), []), order.id, payment.customer_id, order.fingerprint, order.id],  # noqa: RUF017
        )

    def accepted_copies(self, order_id: str) -> list[Order]:
        """Finds accepted orders whose signature was flagged as a copy of this order's."""
        copies = "SELECT order_id FROM signatures WHERE copy_of = ?"
        return self.select(f"WHERE o.id IN ({copies}) AND d.decision = 'accept'", [order_id])

    def listed_rows(self, path: str, but: str) -> set[str]:
        """Returns the fingerprints of the list's rows that other files from this path have used."""
        return set(
            self.store.column(
                "SELECT o.listed_row FROM files f JOIN orders o ON o.file_id = f.id "
                "WHERE f.path = ? AND f.id <> ? AND o.listed_row IS NOT NULL",
                (storable(path), but),
            )
        )

    def add(self, tx: Transaction, file_id: str, pages: range, facts: Sequence[Fact], **values: Any) -> str:
        place = {"file_id": file_id, "first_page": pages.start, "page_count": len(pages)}
        return tx.insert("orders", **place, **_fact_columns(facts), **values)

    def update(self, tx: Transaction, order_id: str, **values: Any) -> None:
        """Changes an order. `facts` are given as Fact objects, and `inspection` as an Inspection."""
        if "facts" in values:
            values |= _fact_columns(values["facts"])
        if values.get("inspection"):
            values["inspection"] = asdict(values["inspection"])
        tx.update("orders", order_id, **values)
        if not values.keys().isdisjoint(("facts", "file_id")):
            SearchIndex(self.store).refresh(tx, [order_id])

    def lock_signed_page(self, tx: Transaction, order_id: str) -> None:
        """Makes two copies of one page be decided in turn, even under different customers."""
        tx.lock_result("SELECT fingerprint FROM orders WHERE id = ?", (order_id,))

    def concerns(self, order_id: str) -> list[Concern]:
        """Lists every concern that was raised on the order, under any box."""
        rows = self.store.query("SELECT * FROM concerns WHERE order_id = ? ORDER BY id", (order_id,))
        return [
            Concern(
                row["concern"],
                row["page"],
                row["box"] and Box(**json.loads(row["box"])),
                bool(row["found"]),
                bool(row["resembles"]),
            )
            for row in rows
        ]

    def add_concerns(self, tx: Transaction, order_id: str, concerns: Iterable[Concern]) -> list[str]:
        """Returns the codes of those that are new. A box that was judged before keeps its first record."""
        known = {(concern.code, concern.page, concern.box) for concern in self.concerns(order_id)}
        new = [concern for concern in concerns if (concern.code, concern.page, concern.box) not in known]
        for concern in new:
            values = asdict(concern)
            tx.insert("concerns", order_id=order_id, concern=values.pop("code"), **values)
        return [concern.code for concern in new]


def _fact_columns(facts: Sequence[Fact]) -> Row:
    values: Row = {name: settled_value(facts, name) for name in FACT_LABELS}
    return values | {
        "facts": [vars(fact) for fact in facts],
        "account": settled_value([fact for fact in facts if fact.source == "sidecar"], "account"),
        "due": values["due"] or None,
        "reference_key": name_key(values["reference"]) or None,
    }


def _order(row: Row, lease: Lease | None) -> Order:
    details = Details(
        row["reference"],
        Decimal(row["amount"]) if row["amount"] else None,
        row["currency"],
        row["sender"],
        datetime.fromisoformat(row["due"]) if row["due"] else None,
        row["account"],
        row["payee"] or "",
        row["payee_account"] or "",
    )
    return Order(
        **{name: row[name] for name in _AS_THEY_ARE},
        pages=range(row["first_page"], row["first_page"] + row["page_count"]),
        details=details,
        facts=tuple(map(Fact.from_json, json.loads(row["facts"])))
        if row["facts"]
        else _unsourced(row, details),
        inspection=row["inspection"] and Inspection.from_json(json.loads(row["inspection"])),
        state=row["state"] or "decided",
        customer_name=row["customer_name"] or "",
        customer_source=row["customer_source"] or "",
        prepared=bool(row["prepared"]),
        revision=row["revision"] or 0,
        claimed_by=row["claimed_by"] if lease and lease.holds(row["claimed_until"]) else None,
    )


def _unsourced(row: Row, details: Details) -> tuple[Fact, ...]:
    """Makes facts for an order of format 1, which kept no sources. If in doubt, the source is the e-mail."""
    mailed = "@" in details.sender or row["file_name"].lower().endswith(".eml")
    return tuple(
        Fact(fact.name, fact.value, "mail") if mailed and fact.name != "account" else fact
        for fact in details.as_facts("sidecar")
    )
