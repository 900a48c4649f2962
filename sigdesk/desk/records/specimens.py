"""Specimens: enrolled in versions, and kept after they expire or are revoked, since decisions name them."""

from collections.abc import Iterable, Sequence
from typing import Any

from sigdesk.desk.records.base import Records, columns_of
from sigdesk.desk.rules.customers import Specimen
from sigdesk.store.transaction import Transaction
from sigdesk.vision.image import Image, decode_png


class Specimens(Records):
    def of(self, customer_id: str) -> list[Specimen]:
        """Lists every specimen that the customer has had, oldest first."""
        sql = f"SELECT {columns_of(Specimen)} FROM specimens WHERE customer_id = ? ORDER BY id"
        rows = self.store.query(sql, (customer_id,))
        for row in rows:
            if row["state"] == "active" and row["expires_at"] and row["expires_at"] <= self.store.now():
                row["state"] = "expired"
        return [Specimen(**row) for row in rows]

    def in_use(self, customer_id: str) -> list[Specimen]:
        return [specimen for specimen in self.of(customer_id) if specimen.state == "active"]

    def images(self, specimen_ids: Sequence[str]) -> list[Image]:
        rows = (self._row("specimens", specimen_id) for specimen_id in specimen_ids)
        return [decode_png(self.store.blob(row["image"])) for row in rows]

    def add(self, tx: Transaction, **values: Any) -> str:
        enrolled = {"state": "waiting", "enrolled_by": self.store.login, "enrolled_at": tx.now}
        return tx.insert("specimens", **values, **enrolled)

    def set_state(self, tx: Transaction, specimen_ids: Iterable[str], state: str) -> None:
        for specimen_id in specimen_ids:
            tx.update("specimens", specimen_id, state=state)
