"""Takes rows out of a desk for an erasure or for retention."""

from collections.abc import Sequence

from sigdesk.desk.part import Part
from sigdesk.desk.redaction import blank_pages
from sigdesk.store.schema import TABLES
from sigdesk.store.table import Kind, Table, Type, chunks, marks
from sigdesk.store.transaction import Transaction

# The same rows as `column IN (...)`, where only this way has an index.
_INDEXED = {("signatures", "order_id"): "decision_id IN (SELECT id FROM decisions WHERE order_id IN ({}))"}


class Removal:
    """Collects the blobs that the rows named, for `drop_unused_blobs`."""

    def __init__(self, part: Part, tx: Transaction) -> None:
        self.desk, self.store, self.tx = part.desk, part.store, tx
        self.blobs: set[str] = set()

    def rows(self, owner: Type, ids: Sequence[str]) -> None:
        """Every erasable row, in any table, that names one of these customers or orders."""
        for table in TABLES.values():
            for column in table.columns_of(owner) if table.kind is not Kind.HISTORY else ():
                self.matching(table, column, ids)

    def matching(self, table: Table, column: str, ids: Sequence[str]) -> None:
        wanted = ", ".join(["id", *table.columns_of(Type.BLOB)])
        where = _INDEXED.get((table.name, column), column + " IN ({})").format(marks(ids))
        for row in self.store.query(f"SELECT {wanted} FROM {table.name} WHERE {where}", ids):
            self.tx.erase(table.name, row.pop("id"))
            self.blobs.update(filter(None, row.values()))

    def orders(self, order_ids: Sequence[str]) -> None:
        file_ids: set[str] = set()
        for ids in chunks(order_ids):
            file_ids.update(self.store.column(f"SELECT file_id FROM orders WHERE id IN ({marks(ids)})", ids))
            self.rows(Type.ORDER, ids)
            for order_id in ids:
                self.tx.erase("queue", order_id)
                self.tx.erase("orders", order_id)
            self.tx.log("erasure.orders", count=len(ids))
        for file_id in sorted(file_ids):
            kept = {page for order in self.desk.orders.of_file(file_id) for page in order.pages}
            self.file(file_id, blank_pages(self.desk.files.content(file_id), kept) if kept else None)
            self.tx.log("erasure.file", file_id)

    def file(self, file_id: str, remainder: bytes | None = None) -> None:
        """Only its hash stays, so that the same file is never taken for a new order.

        `remainder` stands in for a file that also holds other customers' orders.
        """
        self.blobs.update(
            filter(None, self.store.column("SELECT document FROM files WHERE id = ?", (file_id,)))
        )
        document = remainder and self.tx.put_blob(remainder)
        self.tx.update("files", file_id, name="", path="", reason="", password=None, document=document)
        for other in self.store.column("SELECT id FROM files WHERE original_id = ?", (file_id,)):
            self.file(other)
