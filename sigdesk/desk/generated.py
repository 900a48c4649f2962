"""Fills a demo desk with a past. The rows are those of real decisions; only names and times are made up."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any

from sigdesk.desk.decisions import Draft, decision_row, insert_decision, state_after
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.orders import Details
from sigdesk.desk.roles import Permission
from sigdesk.store.table import Row
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import timestamp
from sigdesk.vision.image import encode_png

_ORDERS_IN_A_COMMIT = 5000


@dataclass(frozen=True)
class PastDecision:
    draft: Draft  # its order_id is a `new_id()`, the same for all of one order
    operator: str
    at: datetime


@dataclass(frozen=True)
class PastOrder:
    """Share `document` and the signatures' images between orders: each object is stored only once."""

    file_name: str
    document: bytes
    details: Details
    channel: str
    received: datetime
    decisions: tuple[PastDecision, ...]  # one; or a referral or a slip, and what followed
    page_count: int = 1
    truth: str | None = None  # as if from a call-back


def begin_demo(desk: Desk) -> None:
    """Marks a desk as a demo, which one that holds real data cannot become."""
    with desk.write(Permission.ADMINISTER) as tx:
        if not desk.settings.get("demo"):
            if any(
                desk.store.value(f"SELECT 1 FROM {table} LIMIT 1")
                for table in ("files", "customers", "studies")
            ):
                raise DeskError(f"{desk.name} holds real data, so nothing generated is added to it")
            desk.settings.put(tx, "demo", True)
            tx.log("demo.begin")


def fill(desk: Desk, orders: Iterable[PastOrder]) -> None:
    """Each decision gets its own entry in the log, marked as generated."""
    begin_demo(desk)
    filler, remaining = _Filler(desk), iter(orders)
    while batch := list(islice(remaining, _ORDERS_IN_A_COMMIT)):
        with desk.write(Permission.ADMINISTER) as tx:
            for order in batch:
                filler.add(tx, order)


class _Filler:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.stored: dict[int, tuple[Any, str]] = {}  # by identity; holding the object keeps that unique

    def blob(self, tx: Transaction, content: Any) -> str:
        if id(content) not in self.stored:
            data = content if isinstance(content, bytes) else encode_png(content)
            self.stored[id(content)] = content, tx.put_blob(data)
        return self.stored[id(content)][1]

    def add(self, tx: Transaction, order: PastOrder) -> None:
        order_id, document = order.decisions[0].draft.order_id, self.blob(tx, order.document)
        arrival = {"page_count": order.page_count, "received_at": timestamp(order.received)}
        file = {
            "name": order.file_name,
            "path": order.file_name,
            "size": len(order.document),
            "modified_ns": 0,
        }
        file_id = tx.insert("files", document=document, digest=document, state="queued", **file, **arrival)
        place = {"file_id": file_id, "first_page": 0, "page_count": order.page_count}
        tx.insert("orders", id=order_id, **arrival | place, **order.details.to_row())
        rows: list[Row] = []
        for past in order.decisions:
            draft = past.draft
            concerns = set().union(*(one.concerns for one in draft.signatures))
            row = decision_row(draft, concerns, rows, needs_second=False) | place
            row |= {"at": timestamp(past.at), "operator": past.operator, "channel": order.channel}
            row |= {
                "document": document,
                "routine": not rows and [one.band for one in draft.signatures] == ["match"],
            }
            insert_decision(
                tx,
                draft,
                row,
                [(self.blob(tx, one.raw), self.blob(tx, one.cleaned)) for one in draft.signatures],
            )
            tx.log("decision", draft.id, generated=True)
            rows.append(row)
        if (state := state_after(row)) != "decided":
            chosen = {
                "customer_id": draft.customer_id,
                "customer_source": "operator",
                "channel": order.channel,
            }
            self.desk.queue.enter(tx, order_id, state, band=row["band"], **chosen)
        if order.truth:
            known = {
                "truth": order.truth,
                "source": "call-back",
                "recorded_by": past.operator,
                "at": row["at"],
            }
            tx.insert("truths", order_id=order_id, step=1, **known)
            tx.log("truth", order_id, generated=True)
