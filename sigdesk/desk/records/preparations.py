"""What was worked out ahead for an order. It is not logged, and goes when the order is decided."""

import json
from dataclasses import asdict

from sigdesk.desk.records import signature_rows
from sigdesk.desk.records.base import Records
from sigdesk.desk.rules.findings import Findings, Preparation
from sigdesk.desk.rules.signature import Signature
from sigdesk.store.schema import TABLES
from sigdesk.store.table import Row, Type
from sigdesk.store.transaction import Transaction
from sigdesk.vision.features import Features
from sigdesk.vision.image import encode_png

_SMALL_COLUMNS = [
    name for name, kind in TABLES["prepared_signatures"].columns.items() if kind is not Type.BYTES
]


class Preparations(Records):
    def get(self, order_id: str) -> Preparation | None:
        """Returns a preparation as it was saved. `scoring.is_current` tells whether its scores hold."""
        with self.store.snapshot():
            row = self.store.one(
                "SELECT p.findings, q.customer_id, q.customer_source, q.channel "
                "FROM preparations p JOIN queue q ON q.id = p.id WHERE p.id = ?",
                (order_id,),
            )
            signatures = self.signatures(order_id)
        if row is None:
            return None
        findings = Findings.from_json(json.loads(row["findings"]))
        return Preparation(
            row["customer_id"], row["customer_source"] or "", row["channel"], signatures, findings
        )

    def findings(self, order_id: str) -> Findings | None:
        stored = self.store.value("SELECT findings FROM preparations WHERE id = ?", (order_id,))
        return stored and Findings.from_json(json.loads(stored))

    def signatures(self, order_id: str, images: bool = True) -> tuple[Signature, ...]:
        columns = "*" if images else ", ".join(_SMALL_COLUMNS)
        sql = f"SELECT {columns} FROM prepared_signatures WHERE order_id = ? ORDER BY number"
        return tuple(
            signature_rows.from_row(
                row,
                row.get("raw"),
                row.get("cleaned"),
                Features.from_bytes(row["features"]) if row.get("features") else None,
            )
            for row in self.store.query(sql, (order_id,))
        )

    def signature_row(self, row_id: str) -> Row | None:
        return self.store.one("SELECT * FROM prepared_signatures WHERE id = ?", (row_id,))

    def naming(self, customer_id: str) -> list[str]:
        """Finds the orders whose preparation suggests this customer."""
        return self.store.column("SELECT id FROM preparations WHERE findings LIKE ?", (f"%{customer_id}%",))

    def put(self, tx: Transaction, order_id: str, findings: Findings, signatures: list[Row]) -> None:
        """Replaces an order's preparation. The signatures' rows include what `packed` gives."""
        self.remove(tx, order_id)
        tx.insert("preparations", id=order_id, order_id=order_id, findings=asdict(findings))
        for number, row in enumerate(signatures):
            tx.insert("prepared_signatures", order_id=order_id, number=number, **row)

    def set_features(self, tx: Transaction, row_id: str, features: Features) -> None:
        tx.update(
            "prepared_signatures", row_id, features=features.to_bytes(), features_model=features.version
        )

    def remove(self, tx: Transaction, order_id: str) -> None:
        tx.erase("preparations", order_id)
        tx.execute("DELETE FROM prepared_signatures WHERE order_id = ?", (order_id,))

    def remove_all(self, tx: Transaction) -> None:
        tx.execute("DELETE FROM preparations")
        tx.execute("DELETE FROM prepared_signatures")


def packed(signature: Signature) -> Row:
    """Encodes a signature's images and features. This is slow, so do it before taking any lock."""
    features = signature.features
    return {
        "raw": encode_png(signature.raw),
        "cleaned": encode_png(signature.cleaned),
        "features": features and features.to_bytes(),
        "features_model": features and features.version,
    }
