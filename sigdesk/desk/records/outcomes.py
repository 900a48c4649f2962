"""What the payment system is told, how far it has read, and what it holds that a restore lost."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from sigdesk.desk.records.base import Records
from sigdesk.desk.records.decisions import payment_from
from sigdesk.desk.records.settings import Settings
from sigdesk.desk.rules.names import account_key
from sigdesk.desk.rules.orders import Order, payment_key
from sigdesk.desk.rules.payments import VALUES, Payment, Told
from sigdesk.store.table import Row
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import timestamp

# A cursor is an entry's number followed by six digits of its hash, so it fits no other history.
_CHECK = 10**6
_FIRST_READ_WITHIN = timedelta(30)  # or nothing would ever expire on a desk whose feed no one reads
_PAGE = 5000
_IS_TOLD = "d.outcome IS NOT NULL AND NOT EXISTS (SELECT 1 FROM withheld_outcomes w WHERE w.id = d.id)"
_ENTRIES = f"log l JOIN decisions d ON d.id = l.subject AND l.action = 'decision' AND {_IS_TOLD}"
# Format 1 kept no key and no payment with a decision. They follow from the order's first outcome.
_FIRST = "(SELECT {} FROM decisions WHERE order_id = d.order_id AND outcome = 'final' ORDER BY step LIMIT 1)"
_COLUMNS = f"""
    d.at, d.order_id, d.id, d.decision, d.outcome, d.customer_id, d.payment_key, d.document, d.first_page,
    d.page_count,
    CASE d.outcome WHEN 'final' THEN d.document ELSE {_FIRST.format("document")} END AS first_document,
    coalesce(p.reference, o.reference) AS reference, coalesce(p.amount, o.amount) AS amount,
    coalesce(p.currency, o.currency) AS currency, p.account, c.account AS main_account, p.payee,
    p.payee_account, p.sources, p.fingerprint, f.name AS file
"""
_DETAILS = """
    LEFT JOIN payments p ON p.id = d.id LEFT JOIN orders o ON o.id = d.order_id
    LEFT JOIN customers c ON c.id = d.customer_id LEFT JOIN files f ON f.id = d.file_id
"""


class Outcome(NamedTuple):
    """A line of the feed. docs/qa.md says what each key means."""

    cursor: int
    at: str
    order_id: str
    reference: str
    outcome: str
    reversal: bool
    decision_id: str
    key: str = ""
    account: str = ""
    amount: str = ""
    currency: str = ""
    payee: str = ""
    payee_account: str = ""
    file: str = ""
    document: str = ""
    fingerprint: str = ""
    account_source: str = ""
    amount_source: str = ""
    currency_source: str = ""
    payee_source: str = ""
    payee_account_source: str = ""
    reference_source: str = ""


class Outcomes(Records):
    def after(self, seq: int = 0) -> Iterator[tuple[int, Outcome]]:
        """Yields the outcomes after a log entry, each with its entry's number, in commit order."""
        plain_until = self._plain_until()
        sql = f"SELECT l.seq, l.hash, {_COLUMNS} FROM {_ENTRIES} {_DETAILS} WHERE l.seq > ? ORDER BY l.seq"
        while rows := self.store.query(f"{sql} LIMIT {_PAGE}", (seq,)):
            for row in rows:
                seq, payment = row["seq"], payment_from(row)
                values: dict[str, Any] = {name: getattr(payment, name) for name in VALUES}
                values["account"] = payment.account or account_key(row["main_account"] or "")
                values |= {f"{name}_source": source for name, source in payment.sources.items()}
                values |= {
                    name: row[name] or "" for name in ("at", "order_id", "file", "document", "fingerprint")
                }
                cursor = seq if seq <= plain_until else _cursor(seq, row["hash"])
                told = {
                    "outcome": row["decision"],
                    "reversal": row["outcome"] == "reversal",
                    "key": _key(row),
                }
                yield seq, Outcome(cursor=cursor, decision_id=row["id"], **values, **told)

    def entry_at(self, cursor: int) -> int | None:
        """Returns the number of the entry that a cursor stands for, or None if this log does not hold it."""
        seq = cursor if cursor <= self._plain_until() else cursor // _CHECK
        return seq if 0 <= seq <= self.store.head().seq and self.cursor_of(seq) == cursor else None

    def cursor_of(self, seq: int) -> int:
        if seq <= self._plain_until():
            return seq
        return _cursor(seq, self.store.value("SELECT hash FROM log WHERE seq = ?", (seq,)))

    def orders_with(self, key: str, order_id: str) -> list[str]:
        """Finds the orders that have this id, or whose file and first page give this key."""
        document, _, page = key.partition("-")
        return self.store.column(
            "SELECT id FROM orders WHERE id = ? UNION ALL SELECT o.id FROM files f "
            "JOIN orders o ON o.file_id = f.id WHERE f.digest >= ? AND f.digest < ? AND o.first_page = ?",
            (order_id, document, f"{document}~", int(page) - 1 if page.isdecimal() else -1),
        )

    def told(self, order: Order) -> Told | None:
        """Returns the last outcome of this order that the payment system has, or will get."""
        key = payment_key(order.document, order.pages.start)
        same = "adopted_by IS NULL AND (lost_order_id = ? OR payment_key = ?)"
        sql = f"SELECT {_COLUMNS} FROM decisions d {_DETAILS} WHERE d.order_id = ? AND {_IS_TOLD}"
        adopted, decided, lost = self.store.together(
            lambda: self.lost_rows("adopted_by = ?", order.id),
            lambda: self.store.query(f"{sql} ORDER BY d.step", (order.id,)) if order.last_decision_id else [],
            lambda: self.lost_rows(same, order.id, key),
        )
        heard = list(map(_told_by, adopted))
        for row in decided:
            stop = row["first_page"] + row["page_count"]
            heard.append(Told(row["decision"], _key(row), row["at"], payment_from(row), pages_until=stop))
        heard += map(_told_by, lost)
        return max(reversed(heard), key=lambda told: told.at, default=None)

    def lost_accepts(self, order: Order, payment: Payment) -> list[Told]:
        """Finds accepts that a restore lost, that no order has taken over, and that this one may repeat."""
        alike = "adopted_by IS NULL AND (fingerprint = ? OR customer_id = ? OR reference = ?)"
        rows = self.lost_rows(alike, order.fingerprint, payment.customer_id, payment.reference or None)
        latest = {row["payment_key"]: _told_by(row) for row in rows}
        return [told for told in latest.values() if told.outcome == "accept"]

    def lost_rows(self, where: str, *parameters: Any) -> list[Row]:
        return self.store.query(f"SELECT * FROM lost_outcomes WHERE {where} ORDER BY at, id", parameters)

    def unread(self) -> list[Row]:
        """Lists the order and the customer of each outcome that the payment system has yet to read.

        An outcome is read once a later cursor has come back. Until the first comes, an export counts.
        """
        if not Settings(self.store).get("payment_system"):
            return []
        read = self.mark("acknowledged") or self.mark("exported")
        since = "" if read else timestamp(self.store.time() - _FIRST_READ_WITHIN)
        sql = f"SELECT d.order_id, d.customer_id FROM {_ENTRIES} WHERE l.seq > ? AND d.at >= ?"
        return self.store.query(sql, (read, since))

    def mark(self, name: str) -> int:
        return self.store.value("SELECT seq FROM feed_marks WHERE id = ?", (name,)) or 0

    def advance(self, tx: Transaction, name: str, seq: int) -> None:
        tx.execute("INSERT INTO feed_marks (id, seq) VALUES (?, 0) ON CONFLICT DO NOTHING", (name,))
        tx.execute("UPDATE feed_marks SET seq = ? WHERE id = ? AND seq < ?", (seq, name, seq))

    def add_lost(self, tx: Transaction, line: Outcome, key: str, customer_id: str | None) -> None:
        about = {name: getattr(line, name) for name in (*VALUES, "at", "outcome")}
        names = {"lost_order_id": line.order_id, "payment_key": key, "fingerprint": line.fingerprint or None}
        tx.insert("lost_outcomes", id=line.decision_id, customer_id=customer_id, **about, **names)

    def adopt(self, tx: Transaction, key: str, order_id: str) -> None:
        """Assigns the lost outcomes with this key to an order, so that no other order can claim them."""
        for row in self.lost_rows("payment_key = ? AND adopted_by IS NULL", key):
            tx.update("lost_outcomes", row["id"], adopted_by=order_id)

    def withhold(self, tx: Transaction, decision_id: str) -> None:
        tx.insert("withheld_outcomes", id=decision_id, at=tx.now)

    def _plain_until(self) -> int:
        """Returns the last entry written at format 1, whose cursors are the entries' numbers."""
        return Settings(self.store).get("plain_cursors_until") or 0


def _cursor(seq: int, entry_hash: str) -> int:
    return seq * _CHECK + int(entry_hash[:12], 16) % _CHECK


def _key(row: Row) -> str:
    return row["payment_key"] or payment_key(row["first_document"] or row["document"], row["first_page"])


def _told_by(lost: Row) -> Told:
    return Told(
        lost["outcome"], lost["payment_key"], lost["at"], payment_from(lost), True, lost["fingerprint"]
    )
