"""Every file that arrives is accounted for: queued, a duplicate, or failed."""

from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, Literal

from sigdesk.desk.errors import NotFound
from sigdesk.desk.records.base import Records, columns_of
from sigdesk.language import tr
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import storable

# "replaced": it grew, or it failed and a later try was taken. "dismissed": failed, and off the list.
State = Literal["queued", "duplicate", "failed", "dismissed", "replaced"]


@dataclass(frozen=True)
class Source:
    """Where a file was found, and how it looked there."""

    path: str
    size: int = 0
    modified_ns: int = 0


@dataclass(frozen=True)
class File:
    id: str
    name: str
    path: str
    size: int
    modified_ns: int
    digest: str | None
    page_count: int | None
    state: State
    reason: str  # why it failed
    original_id: str | None  # the file that a duplicate repeats, or that this one grew into
    received_at: str


@dataclass(frozen=True)
class Content:
    data: bytes = field(repr=False)
    name: str


class Files(Records):
    def get(self, file_id: str) -> File:
        for file in self._select("WHERE id = ?", file_id):
            return file
        raise NotFound(tr("there is no file {} on this desk").format(file_id))

    def content(self, file_id: str, as_it_came: bool = False) -> Content:
        """Reads a file. For a locked one that is its unlocked copy, unless it is wanted `as_it_came`."""
        row = self._row("files", file_id)
        if not row["document"] and row["original_id"]:
            return self.content(row["original_id"], as_it_came)
        return Content(self.store.blob((not as_it_came and row["unlocked"]) or row["document"]), row["name"])

    def is_locked(self, file_id: str) -> bool:
        return bool(self._row("files", file_id)["unlocked"])

    def in_state(self, state: State, limit: int = 1000) -> list[File]:
        """Lists the files in a state, newest first."""
        return self._select("WHERE state = ? ORDER BY received_at DESC LIMIT ?", state, limit)

    def from_path(self, path: str) -> list[File]:
        """Lists the files that came from exactly this path, oldest first."""
        return self._select("WHERE path = ? ORDER BY id", storable(path))

    def first_with(self, digest: str) -> File | None:
        return next(iter(self._select("WHERE digest = ? AND state <> 'duplicate' ORDER BY id", digest)), None)

    def add(self, tx: Transaction, source: Source, state: State, **values: Any) -> str:
        arrival = {"name": PurePath(source.path).name, "state": state, "received_at": tx.now}
        return tx.insert("files", **arrival | vars(source) | values)

    def update(self, tx: Transaction, file_id: str, **values: Any) -> None:
        tx.update("files", file_id, **values)

    def _select(self, clauses: str, *parameters: Any) -> list[File]:
        return [
            File(**row)
            for row in self.store.query(f"SELECT {columns_of(File)} FROM files {clauses}", parameters)
        ]
