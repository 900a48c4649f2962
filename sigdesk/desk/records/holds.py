"""Legal holds, which stop erasure and retention."""

from dataclasses import dataclass

from sigdesk.desk.records.base import Records
from sigdesk.desk.records.decisions import SUPERSEDED
from sigdesk.store.transaction import Transaction

# A hold keeps whole files as they came, and so also the other orders in them.
_HELD = """
    SELECT id FROM orders WHERE file_id IN (SELECT file_id FROM orders WHERE id IN (
        SELECT order_id FROM decisions WHERE customer_id IN (SELECT customer_id FROM holds)
        UNION SELECT id FROM queue WHERE customer_id IN (SELECT customer_id FROM holds)))
"""


@dataclass(frozen=True)
class Hold:
    customer_id: str
    customer_name: str
    note: str
    placed_by: str
    placed_at: str


class Holds(Records):
    def all(self) -> list[Hold]:
        rows = self.store.query(
            "SELECT customer_id, name AS customer_name, note, placed_by, placed_at "
            "FROM holds h JOIN customers c ON c.id = h.customer_id ORDER BY h.id"
        )
        return [Hold(**row) for row in rows]

    def find(self, customer_id: str) -> str | None:
        return self.store.value("SELECT id FROM holds WHERE customer_id = ?", (customer_id,))

    def held_orders(self) -> list[str]:
        return self.store.column(_HELD)

    def unheld_orders_before(self, cutoff: str) -> list[str]:
        """Finds the orders whose last decision is older than the cutoff, and which no hold keeps."""
        return self.store.column(
            f"SELECT o.id FROM decisions d JOIN orders o ON o.id = d.order_id WHERE d.at < ? "
            f"AND NOT {SUPERSEDED} AND o.id NOT IN (SELECT id FROM queue) AND o.id NOT IN ({_HELD})",
            (cutoff,),
        )

    def add(self, tx: Transaction, customer_id: str, note: str) -> None:
        tx.insert("holds", customer_id=customer_id, note=note, placed_by=self.store.login, placed_at=tx.now)

    def remove(self, tx: Transaction, hold_id: str) -> None:
        tx.erase("holds", hold_id)
