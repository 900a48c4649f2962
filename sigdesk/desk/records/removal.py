"""Takes rows out of a desk for an erasure or for retention. It alone reaches into every table."""

from collections.abc import Sequence

from sigdesk.desk.records.search_index import SearchIndex
from sigdesk.store.schema import TABLES
from sigdesk.store.store import Store
from sigdesk.store.table import Kind, Type, chunks, marks
from sigdesk.store.transaction import Transaction

# These conditions find the same rows as `column IN (...)`, but through an index.
_INDEXED = {("signatures", "order_id"): "decision_id IN (SELECT id FROM decisions WHERE order_id IN ({}))"}


class Removal:
    """Removes rows. `finish` then drops the blobs that only they named, and their copies in the search."""

    def __init__(self, store: Store, tx: Transaction) -> None:
        self._store, self._tx = store, tx
        self.blobs: set[str] = set()
        self._changed_orders: set[str] = set()

    def rows(self, table: str, column: str, ids: Sequence[str]) -> None:
        wanted = ", ".join(["id", *TABLES[table].columns_of(Type.BLOB)])
        for some in chunks(ids):
            where = _INDEXED.get((table, column), column + " IN ({})").format(marks(some))
            for row in self._store.query(f"SELECT {wanted} FROM {table} WHERE {where}", some):
                self._tx.erase(table, row.pop("id"))
                self.blobs.update(filter(None, row.values()))

    def customer(self, customer_id: str) -> None:
        decided = "SELECT order_id FROM decisions WHERE customer_id = ?"
        self._changed_orders.update(self._store.column(decided, (customer_id,)))
        self._owned_by(Type.CUSTOMER, [customer_id])
        self._tx.erase("customers", customer_id)

    def orders(self, order_ids: Sequence[str]) -> list[str]:
        """Removes orders, and returns the ids of their files."""
        self._changed_orders.update(order_ids)
        file_ids: set[str] = set()
        for ids in chunks(order_ids):
            file_ids.update(self._store.column(f"SELECT file_id FROM orders WHERE id IN ({marks(ids)})", ids))
            self._owned_by(Type.ORDER, ids)
            for table in ("queue", "orders"):
                self.rows(table, "id", ids)
            self._tx.log("erasure.orders", count=len(ids))
        return sorted(file_ids)

    def file(self, file_id: str, remainder: bytes | None = None) -> None:
        """Removes all of a file but its hash, so that the same file is never taken for a new order.

        `remainder` stands in for a file that also holds other customers' orders.
        """
        for row in self._store.query("SELECT document, unlocked FROM files WHERE id = ?", (file_id,)):
            self.blobs.update(filter(None, row.values()))
        self._changed_orders.update(self._store.column("SELECT id FROM orders WHERE file_id = ?", (file_id,)))
        document = remainder and self._tx.put_blob(remainder)
        self._tx.update("files", file_id, name="", path="", reason="", unlocked=None, document=document)
        for other in self._store.column("SELECT id FROM files WHERE original_id = ?", (file_id,)):
            self.file(other)

    def leftovers_before(self, cutoff: str) -> None:
        """Removes old rows that belong to no order: dismissed files, and outcomes that a restore lost."""
        dismissed = "SELECT id FROM files WHERE state = 'dismissed' AND received_at < ? AND name <> ''"
        for file_id in self._store.column(dismissed, (cutoff,)):
            self.file(file_id)
        lost = (
            "SELECT id FROM lost_outcomes l WHERE at < ? AND NOT EXISTS (SELECT 1 FROM holds h WHERE "
            "h.customer_id = l.customer_id) AND NOT EXISTS (SELECT 1 FROM orders WHERE id = l.adopted_by)"
        )
        self.rows("lost_outcomes", "id", self._store.column(lost, (cutoff,)))

    def finish(self) -> None:
        self._tx.drop_unused_blobs(self.blobs)
        index = SearchIndex(self._store)
        index.refresh(self._tx, sorted(self._changed_orders))
        index.drop_unused_payees(self._tx)

    def _owned_by(self, owner: Type, ids: Sequence[str]) -> None:
        """Removes every erasable row, in any table, that names one of these customers or orders."""
        for table in TABLES.values():
            for column in table.columns_of(owner) if table.kind is not Kind.HISTORY else ():
                self.rows(table.name, column, ids)
