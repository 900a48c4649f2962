"""Fills a demo desk with a past. The rows are those of real decisions; only names and times are made up."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import islice
from typing import Any

from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.records.files import Source
from sigdesk.desk.rules.decisions import Draft, outcome_of, state_left_by
from sigdesk.desk.rules.facts import Details, settled_value
from sigdesk.desk.rules.orders import payment_key
from sigdesk.desk.rules.payments import VALUES, Payment
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.signature import worst
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import sha256, timestamp
from sigdesk.vision.image import encode_png

_ORDERS_IN_A_COMMIT = 5000


@dataclass(frozen=True)
class PastDecision:
    draft: Draft  # its order_id is a `new_id()`, the same for all of one order
    operator: str
    at: datetime


@dataclass(frozen=True)
class PastOrder:
    """A generated order. Orders may share one `document` or image object, which is then stored once."""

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
            desk.settings.put(tx, "payment_system", False)
            tx.log("demo.begin")


@contextmanager
def without_second_person(desk: Desk) -> Iterator[None]:
    """Opens one transaction on a demo, in which changes need no approval even on a server."""
    with desk.write(Permission.ADMINISTER) as tx:
        begin_demo(desk)
        before = desk.settings.get("second_person")
        desk.settings.put(tx, "second_person", False)
        yield
        desk.settings.put(tx, "second_person", before)
        tx.log("demo.fill")


def fill(desk: Desk, orders: Iterable[PastOrder]) -> None:
    """Adds past orders. Each decision gets its own entry in the log, marked as generated."""
    begin_demo(desk)
    filler, remaining = _Filler(desk), iter(orders)
    while batch := list(islice(remaining, _ORDERS_IN_A_COMMIT)):
        with desk.write(Permission.ADMINISTER) as tx:
            for order in batch:
                filler.add(tx, order)
            desk.search_index.refresh(tx, [order.decisions[0].draft.order_id for order in batch])


def score_again(desk: Desk, account: str) -> None:
    """Has the customer's waiting orders prepared again, so that their scores use the generated past."""
    if customer := desk.customers.by_account(account):
        with desk.write(Permission.ADMINISTER) as tx:
            desk.queue.outdate(tx, customer.id)


class _Filler:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.signatory = cache(desk.customers.signatory)
        self.stored: dict[int, tuple[Any, str]] = {}  # by identity; holding the object keeps that unique

    def blob(self, tx: Transaction, content: Any) -> str:
        if id(content) not in self.stored:
            data = content if isinstance(content, bytes) else encode_png(content)
            self.stored[id(content)] = content, tx.put_blob(data)
        return self.stored[id(content)][1]

    def add(self, tx: Transaction, order: PastOrder) -> None:
        desk, order_id = self.desk, order.decisions[0].draft.order_id
        document, facts = self.blob(tx, order.document), order.details.as_facts("sidecar")
        received = {"received_at": timestamp(order.received)}
        content = {"document": document, "digest": document, "page_count": order.page_count}
        source = Source(order.file_name, len(order.document))
        file_id = desk.files.add(tx, source, "queued", **content, **received)
        desk.orders.add(
            tx, file_id, range(order.page_count), facts, id=order_id, sender=order.details.sender, **received
        )
        place = {"file_id": file_id, "document": document, "first_page": 0, "page_count": order.page_count}
        values = {name: settled_value(facts, name) for name in VALUES}
        told = None
        for step, past in enumerate(order.decisions, 1):
            draft = past.draft
            concerns = " ".join(sorted(set().union(*(signature.concerns for signature in draft.signatures))))
            outcome = outcome_of(draft, False, told)
            told = draft.decision if outcome else told
            desk.decisions.add(
                tx,
                draft,
                [(self.blob(tx, signed.raw), self.blob(tx, signed.cleaned)) for signed in draft.signatures],
                step=step,
                at=timestamp(past.at),
                operator=past.operator,
                by_model=False,
                pending=False,
                outcome=outcome,
                payment_key=payment_key(sha256(order_id.encode()), 0),  # these orders share their documents
                flags=concerns,
                obstacles=concerns,
                routine=step == 1 and [signature.band for signature in draft.signatures] == ["match"],
                channel=order.channel,
                **place,
            )
            payment = Payment(
                draft.customer_id, **values, sources={name: "sidecar" for name in values if values[name]}
            )
            desk.decisions.add_payment(tx, draft.id, order_id, payment, facts, signed_by=self.names(draft))
            tx.log("decision", draft.id, generated=True)
        if (state := state_left_by(draft.decision, False)) != "decided":
            chosen = {
                "customer_id": draft.customer_id,
                "customer_source": "operator",
                "channel": order.channel,
            }
            leading = worst(draft.signatures)
            desk.queue.enter(tx, order_id, state, band=leading and leading.band, **chosen)
        if order.truth:
            known = {"source": "call-back", "recorded_by": past.operator, "at": timestamp(past.at)}
            desk.qa.add_truth(tx, order_id, truth=order.truth, **known)
            tx.log("truth", order_id, generated=True)

    def names(self, draft: Draft) -> str:
        signers = (signed.signatory_id for signed in draft.signatures if signed.band in ("match", "unsure"))
        return ", ".join(self.signatory(signer).name for signer in signers if signer)
