"""Writes decisions, with their signatures, payments and notes. `history` reads them back."""

import json
from collections.abc import Sequence
from typing import Any

from sigdesk.desk.records import signature_rows
from sigdesk.desk.records.base import Records, columns_of
from sigdesk.desk.rules.case import Step
from sigdesk.desk.rules.decisions import Draft, checked_note, summary_of
from sigdesk.desk.rules.facts import Fact
from sigdesk.desk.rules.names import name_key
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.payments import VALUES, Payment
from sigdesk.store.table import Row
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import new_id

SUPERSEDED = (
    "EXISTS (SELECT 1 FROM decisions later WHERE later.order_id = d.order_id AND later.step > d.step)"
)
TRUTH = "(SELECT truth FROM truths t WHERE t.order_id = d.order_id ORDER BY t.step DESC LIMIT 1)"
# A payment that was accepted, that stands, and that is not known to be a fraud.
_PAID = f"""
    FROM payments p CROSS JOIN decisions d WHERE d.id = p.id AND p.customer_id = ? AND p.order_id <> ?
    AND d.decision = 'accept' AND d.pending = 0
    AND NOT {SUPERSEDED} AND coalesce({TRUTH}, 'genuine') = 'genuine'
"""


def payment_from(row: Row) -> Payment:
    """Reads a payment from a row of any table that has some of a payment's columns."""
    values = {name: row.get(name) or "" for name in VALUES}
    return Payment(row["customer_id"], **values, sources=json.loads(row.get("sources") or "{}"))


class Decisions(Records):
    def find(self, decision_id: str) -> Row | None:
        return self.store.one("SELECT * FROM decisions WHERE id = ?", (decision_id,))

    def steps(self, order_id: str) -> tuple[Step, ...]:
        sql = f"SELECT {columns_of(Step)} FROM decisions WHERE order_id = ? ORDER BY step"
        return tuple(Step(**row) for row in self.store.query(sql, (order_id,)))

    def payment(self, decision_id: str) -> Row | None:
        """Returns the payment as it stood at the decision. Format 1 kept none."""
        return self.store.one("SELECT * FROM payments WHERE id = ?", (decision_id,))

    def has_paid(self, order_id: str, payment: Payment) -> bool:
        """Whether the customer has paid to this payee's account before."""
        parameters = (payment.customer_id, order_id, payment.payee_account or None)
        return bool(self.store.value(f"SELECT 1 {_PAID} AND p.payee_account = ? LIMIT 1", parameters))

    def payee_accounts(self, order_id: str, payment: Payment) -> frozenset[str]:
        """Returns the accounts at which the customer has paid a payee of this name."""
        sql = f"SELECT p.payee_account {_PAID} AND p.payee_key = ? AND p.payee_account <> '' LIMIT 50"
        return frozenset(
            self.store.column(sql, (payment.customer_id, order_id, name_key(payment.payee) or None))
        )

    def add(self, tx: Transaction, draft: Draft, crops: Sequence[tuple[str, str]], **values: Any) -> None:
        """Writes a decision. `crops` are the hashes of each signature's stored raw and cleaned image."""
        tx.insert("decisions", **summary_of(draft), **values)
        for number, (signature, (raw, cleaned)) in enumerate(zip(draft.signatures, crops, strict=True)):
            place = {"decision_id": draft.id, "order_id": draft.order_id, "number": number}
            tx.insert("signatures", **signature_rows.to_row(signature), **place, raw=raw, cleaned=cleaned)
        self.add_note(tx, draft.id, draft.order_id, draft.note)

    def add_payment(
        self,
        tx: Transaction,
        decision_id: str,
        order_id: str,
        payment: Payment,
        facts: Sequence[Fact],
        **values: Any,
    ) -> None:
        about = {"id": decision_id, "order_id": order_id, "facts": [vars(fact) for fact in facts]}
        tx.insert("payments", **about, **vars(payment), payee_key=name_key(payment.payee), **values)

    def freeze_payments(self, tx: Transaction, order: Order) -> None:
        """Gives the order's decisions of format 1 a copy of its payment. Call it before the facts change."""
        unfrozen = (
            "SELECT id FROM decisions WHERE order_id = ? EXCEPT SELECT id FROM payments WHERE order_id = ?"
        )
        for decision_id in (
            self.store.column(unfrozen, (order.id, order.id)) if order.last_decision_id else ()
        ):
            row = self._row("orders", order.id)
            payment = Payment(**{name: row[name] for name in ("reference", "amount", "currency")})
            self.add_payment(tx, decision_id, order.id, payment, ())

    def parking_note(self, order_id: str) -> str:
        """Says why the order was last parked."""
        sql = "SELECT note FROM notes WHERE id > ? AND id < ? ORDER BY id DESC LIMIT 1"
        return self.store.value(sql, (f"{order_id}/park/", f"{order_id}/park/~")) or ""

    def set_parking_note(self, tx: Transaction, order_id: str, note: str) -> None:
        if note.strip() or self.parking_note(order_id):
            tx.insert("notes", id=f"{order_id}/park/{new_id()}", order_id=order_id, note=checked_note(note))

    def add_note(self, tx: Transaction, owner_id: str, order_id: str, note: str) -> None:
        if note := checked_note(note):
            tx.insert("notes", id=owner_id, order_id=order_id, note=note)
