"""An order is a range of a file's pages, with what the bank knows about it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from itertools import pairwise
from typing import Literal

from sigdesk.desk.errors import DeskError, NotFound
from sigdesk.desk.part import Part
from sigdesk.desk.roles import Permission
from sigdesk.language import tr
from sigdesk.store.table import Row
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import timestamp
from sigdesk.vision.bands import Band

# "awaiting" is an accept that needs a second person.
State = Literal["open", "parked", "referred", "awaiting", "decided"]


@dataclass(frozen=True)
class Details:
    """What a sidecar list or an e-mail says of an order."""

    reference: str = ""
    amount: Decimal | None = None
    currency: str = ""
    sender: str = ""
    due: datetime | None = None
    account: str = ""  # the payer's

    def to_row(self) -> Row:
        amount = "" if self.amount is None else f"{self.amount:f}"
        return vars(self) | {"amount": amount, "due": self.due and timestamp(self.due)}

    @classmethod
    def from_row(cls, row: Row) -> "Details":
        amount = Decimal(row["amount"]) if row["amount"] else None
        due = datetime.fromisoformat(row["due"]) if row["due"] else None
        return cls(row["reference"], amount, row["currency"], row["sender"], due, row["account"])


@dataclass(frozen=True)
class Order:
    id: str
    file_id: str
    file_name: str
    document: str  # the file's hash
    pages: range  # of the file, from 0
    details: Details
    received_at: str
    state: State
    customer_id: str | None
    customer_name: str
    customer_source: str  # "name", "sidecar", "text", "ocr", "operator", or ""
    band: Band | None
    channel: str | None
    prepared: bool
    revision: int  # grows whenever a preparation goes out of date
    claimed_by: str | None  # the login, while its lease lasts
    last_decision_id: str | None

    @classmethod
    def from_row(cls, row: Row, now: str) -> "Order":
        return cls(
            **{name: row[name] for name in _AS_THEY_ARE},
            pages=range(row["first_page"], row["first_page"] + row["page_count"]),
            details=Details.from_row(row),
            state=row["state"] or "decided",
            customer_name=row["customer_name"] or "",
            customer_source=row["customer_source"] or "",
            prepared=bool(row["prepared"]),
            revision=row["revision"] or 0,
            claimed_by=row["claimed_by"] if (row["claimed_until"] or "") > now else None,
        )


_AS_THEY_ARE = (
    *("id", "file_id", "file_name", "document", "received_at"),
    *("customer_id", "band", "channel", "last_decision_id"),
)
_SELECT = """
    SELECT o.*, f.name AS file_name, f.digest AS document, q.state, q.customer_source, q.prepared,
        q.revision, q.claimed_by, q.claimed_until, c.id AS customer_id, c.name AS customer_name,
        coalesce(q.band, d.band) AS band, coalesce(q.channel, d.channel) AS channel, d.id AS last_decision_id
    FROM orders o JOIN files f ON f.id = o.file_id LEFT JOIN queue q ON q.id = o.id
    LEFT JOIN decisions d
        ON d.order_id = o.id AND d.step = (SELECT max(step) FROM decisions WHERE order_id = o.id)
    LEFT JOIN customers c ON c.id = coalesce(q.customer_id, d.customer_id)
"""


class Orders(Part):
    def get(self, order_id: str) -> Order:
        for order in self.select("WHERE o.id = ?", [order_id]):
            return order
        raise NotFound(tr("there is no order {} on this desk").format(order_id))

    def of_file(self, file_id: str) -> list[Order]:
        return self.select("WHERE o.file_id = ? ORDER BY o.first_page", [file_id])

    def select(self, clauses: str, parameters: Sequence) -> list[Order]:
        self.desk.require(Permission.READ)
        now = self.store.now()
        return [Order.from_row(row, now) for row in self.store.query(_SELECT + clauses, parameters)]

    def add(self, tx: Transaction, file_id: str, pages: range, details: Details, received_at: str) -> str:
        """The row and its place in the queue. Files arrive through `desk.files.receive`."""
        order_id = tx.insert(
            "orders",
            file_id=file_id,
            first_page=pages.start,
            page_count=len(pages),
            received_at=received_at,
            **details.to_row(),
        )
        self.desk.queue.enter(tx, order_id, "open")
        return order_id

    def set_details(self, order_id: str, details: Details) -> None:
        """For a sidecar that comes late. An undecided order is prepared again."""
        with self.desk.write(Permission.RECEIVE) as tx:
            tx.lock(order_id)
            if self.get(order_id).details.to_row() != details.to_row():
                tx.update("orders", order_id, **details.to_row())
                self.desk.queue.reorder(tx, order_id)
                self.desk.preparations.discard(tx, order_id)
                tx.log("order.details", order_id)

    def split(self, order_id: str, first_pages: Iterable[int]) -> list[Order]:
        """Cuts a claimed order before each of these pages of its file. The first part keeps the id and claim.

        An amount or a payer that was given for the whole is not known to hold for any part.
        """
        with self.desk.write(Permission.DECIDE) as tx:
            self.desk.queue.hold(tx, order_id)
            order = self.get(order_id)
            cuts = sorted(set(first_pages) - {order.pages.start})
            if not cuts or not set(cuts) <= set(order.pages):
                raise DeskError(tr("to split an order, choose one of its pages after the first"))
            if order.last_decision_id:
                raise DeskError(tr("an order that has a decision cannot be split"))
            first, *rest = (range(*ends) for ends in pairwise([order.pages.start, *cuts, order.pages.stop]))
            details = replace(order.details, amount=None, currency="", account="")
            tx.update("orders", order_id, page_count=len(first), **details.to_row())
            self.desk.preparations.discard(tx, order_id)
            parts = [order_id]
            for pages in rest:
                reference = details.reference and f"{details.reference}/{pages.start + 1}"
                parts.append(
                    self.add(
                        tx, order.file_id, pages, replace(details, reference=reference), order.received_at
                    )
                )
                for concern in self.concerns(order_id):  # or splitting would be a way round them
                    tx.insert("concerns", order_id=parts[-1], concern=concern)
            tx.log("order.split", order_id)
        return [self.get(part) for part in parts]

    def concerns(self, order_id: str) -> set[str]:
        """All that was ever wrong with it, under any box: keys of `signature.EXPLANATIONS`."""
        return set(self.store.column("SELECT concern FROM concerns WHERE order_id = ?", (order_id,)))

    def raise_concerns(self, order_id: str, concerns: set[str]) -> None:
        if concerns and (new := sorted(concerns - self.concerns(order_id))):
            with self.desk.write(Permission.RECEIVE) as tx:
                for concern in new:
                    tx.insert("concerns", order_id=order_id, concern=concern)
                tx.log("order.concern", order_id, concerns=new)
