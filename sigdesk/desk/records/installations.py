"""The models and bands that were put on the desk, so that every workstation has the same."""

import json
from dataclasses import dataclass
from typing import Any

from sigdesk.desk.records.base import Records
from sigdesk.desk.records.settings import Settings
from sigdesk.store.table import Row
from sigdesk.store.transaction import Transaction


@dataclass(frozen=True)
class Installation:
    """New models, or new bands for the same ones."""

    id: str
    name: str
    files_id: str | None  # None for bands on the shipped models
    versions: dict[str, str]
    calibration: str | None  # as JSON
    comparison: dict[str, Any] | None
    override: str  # why it went in although it was not shown to be as good
    previous: str | None
    installed_by: str
    installed_at: str
    in_use: bool


class Installations(Records):
    def all(self) -> list[Installation]:
        """Lists the installations, newest first. With none in use, the desk has the shipped models."""
        current = Settings(self.store).get("models")
        return [
            _installation(row, current) for row in self.store.query("SELECT * FROM models ORDER BY id DESC")
        ]

    def get(self, installation_id: str | None) -> Installation | None:
        return (
            _installation(self._row("models", installation_id), installation_id) if installation_id else None
        )

    def files(self, files_id: str) -> dict[str, str]:
        """Returns the hash of each of an installation's files, by its name."""
        rows = self.store.query("SELECT name, data FROM model_files WHERE models_id = ?", (files_id,))
        return {row["name"]: row["data"] for row in rows}

    def add(self, tx: Transaction, **values: Any) -> str:
        previous = Settings(self.store).get("models")
        return tx.insert(
            "models", previous=previous, installed_by=self.store.login, installed_at=tx.now, **values
        )

    def add_files(self, tx: Transaction, files_id: str, files: dict[str, bytes]) -> None:
        for name, data in files.items():
            tx.insert("model_files", models_id=files_id, name=name, data=tx.put_blob(data))


def _installation(row: Row, current: str | None) -> Installation:
    del row["salt"]
    parsed = {name: json.loads(row[name] or "null") for name in ("versions", "comparison")}
    return Installation(**row | parsed, in_use=row["id"] == current)
