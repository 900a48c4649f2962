"""A write: rows change, and the log says so, in one commit."""

import json
import secrets
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property
from itertools import chain
from typing import Any

from sigdesk.language import tr
from sigdesk.store.chain import Entry
from sigdesk.store.database import Database
from sigdesk.store.errors import StoreError
from sigdesk.store.schema import TABLES
from sigdesk.store.table import CHUNK, Row, Type, marks
from sigdesk.store.values import new_id, sha256, timestamp

_LARGE_BLOB = 500_000  # bytes; a smaller one is quicker to send than to ask about


class Transaction:
    """Write with `insert`, `update` and `erase`, then `log` it; read with the store as usual."""

    def __init__(self, store: Database) -> None:
        self._store = store
        self._unlogged: list[tuple[str | None, ...]] = []
        self._entries: list[tuple[str, str, str]] = []
        self._last: list[tuple[str, Sequence[Any]]] = []

    @cached_property
    def time(self) -> datetime:
        """The database's time when this is first read. All of the transaction's rows share it."""
        return self._store.time()

    @cached_property
    def now(self) -> str:
        return timestamp(self.time)

    def insert(self, table_name: str, /, **values: Any) -> str:
        """Inserts a row and returns its id, which is made here unless it is given."""
        table = TABLES[table_name]
        row = table.blank | table.stored(values)
        row["id"] = row["id"] or new_id()
        if table.logged:
            row["salt"] = secrets.token_hex(16)
            self._unlogged.append((table_name, row["id"], table.digest(row)))
        self.execute(table.insert_sql, tuple(row.values()))
        return row["id"]

    def update(self, table_name: str, row_id: str, /, **values: Any) -> None:
        table = TABLES[table_name]
        changes = table.stored(values)
        if table.logged:
            changes["salt"] = secrets.token_hex(16)  # the earlier hash can no longer be guessed at
            row = self._locked(table_name, row_id)
            # The entry keeps the row's hash from before, so that this change cannot hide earlier tampering.
            self._unlogged.append((table_name, row_id, table.digest(row | changes), table.digest(row)))
        assignments = ", ".join(f"{name} = ?" for name in changes)
        self.execute(f"UPDATE {table_name} SET {assignments} WHERE id = ?", (*changes.values(), row_id))

    def erase(self, table_name: str, row_id: str) -> None:
        """Removes the row. Its blobs stay until `drop_unused_blobs`."""
        self.execute(f"DELETE FROM {table_name} WHERE id = ?", (row_id,))
        if TABLES[table_name].logged:
            self._unlogged.append((table_name, row_id, None))

    def _locked(self, table_name: str, row_id: str) -> Row:
        self.lock_row(table_name, row_id)
        row = self._store.one(f"SELECT * FROM {table_name} WHERE id = ?", (row_id,))
        if row is None:
            raise StoreError(tr("{} row {} is no longer on the desk").format(table_name, row_id))
        return row

    def put_blob(self, data: bytes, digest: str | None = None) -> str:
        """Stores a document or an image once, and returns its hash. Pass the hash if it is known."""
        digest = digest or sha256(data)
        if len(data) < _LARGE_BLOB or not self._store.value("SELECT 1 FROM blobs WHERE hash = ?", (digest,)):
            self.execute(
                "INSERT INTO blobs (hash, data) VALUES (?, ?) ON CONFLICT DO NOTHING", (digest, data)
            )
        return digest

    def drop_unused_blobs(self, hashes: Iterable[str]) -> None:
        """Removes those of the blobs that no row names, with their features."""
        unused = set(hashes)
        for table in TABLES.values():
            if unused and (columns := table.columns_of(Type.BLOB)):
                # No index leads from a blob to its rows, so each table is read, but only once.
                few = list(unused) if len(unused) <= CHUNK else []
                where = " OR ".join(f"{name} IN ({marks(few)})" for name in columns) if few else "1 = 1"
                sql = f"SELECT {', '.join(columns)} FROM {table.name} WHERE {where}"
                unused.difference_update(chain.from_iterable(self._store.stream(sql, few * len(columns))))
        for digest in unused:
            self.execute("DELETE FROM features WHERE image = ?", (digest,))
            self.execute("DELETE FROM blobs WHERE hash = ?", (digest,))

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> None:
        """Runs plain SQL, which is for the tables that are not logged."""
        self._store.execute_later(sql, parameters)

    def execute_last(self, sql: str, parameters: Sequence[Any] = ()) -> None:
        """Runs plain SQL under the head's lock, where it sees every logged change that commits before it."""
        self._last.append((sql, parameters))

    def lock(self, name: str) -> None:
        """Waits for other transactions that lock this name, such as an order's id."""
        self.lock_result("?", (name,))

    def lock_result(self, sql: str, parameters: Sequence[Any]) -> None:
        """Locks the name that a query gives, if it gives one. That saves a round trip to read it."""
        if lock_sql := self._store.engine.lock_sql:
            self.execute(lock_sql.format(sql), parameters)

    def lock_row(self, table_name: str, row_id: str) -> None:
        if for_update := self._store.for_update:
            self.execute(f"SELECT 1 FROM {table_name} WHERE id = ?{for_update}", (row_id,))

    def log(self, action: str, subject: str = "", /, **details: Any) -> None:
        """Makes one entry for the rows written since the last. Entries stay for ever, so name no one."""
        body = {"rows": self._unlogged} | ({"details": details} if details else {})
        self._entries.append((action, subject, json.dumps(body, separators=(",", ":"))))
        self._unlogged = []

    def mark(self) -> tuple[int, list]:
        return len(self._entries), list(self._unlogged)

    def rewind(self, mark: tuple[int, list]) -> None:
        del self._entries[mark[0] :]
        self._unlogged = mark[1]

    def append_entries(self) -> None:
        """Adds the entries to the log. It comes last, so that the head is locked only briefly."""
        if self._unlogged:
            raise RuntimeError(f"rows of {self._unlogged[0][0]} were written without an entry in the log")
        if not self._entries:
            return
        at, store = self.now, self._store
        self.lock("head")
        for statement in self._last:
            self.execute(*statement)
        seq, previous = store.head()
        for action, subject, body in self._entries:
            seq += 1
            entry = Entry(seq, at, store.login, action, subject, body)
            previous = entry.hash_after(previous)
            self.execute(TABLES["log"].insert_sql, (*entry[:-1], previous))
        self.execute("UPDATE head SET seq = ?, hash = ?", (seq, previous))
