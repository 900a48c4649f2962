"""The one adapter that all SQL goes through. Each thread gets its own connection."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from sigdesk.language import tr
from sigdesk.store.chain import FIRST_HASH, Head
from sigdesk.store.engine import Connection, Engine
from sigdesk.store.errors import ConnectionLost, StoreError
from sigdesk.store.schema import FORMAT
from sigdesk.store.sqlite import Sqlite
from sigdesk.store.table import Row
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import timestamp

FILE_IN_FOLDER = "desk.sqlite"
T = TypeVar("T")


def engine_for(location: str | Path, create: bool, alone: bool) -> Engine:
    text = str(location)
    if text.startswith(("postgresql://", "postgres://")):
        try:
            from sigdesk.store.postgres import Postgres
        except ImportError:
            raise StoreError(tr("a team desk needs psycopg: pip install 'sigdesk[team]'")) from None
        return Postgres(text)
    # A mistyped URL must not quietly become a new local desk, nor be echoed with its password.
    if "://" in text or "password=" in text or text.lower().startswith(("postgresql:", "postgres:")):
        raise StoreError(tr("a desk is a local path, or a URL that starts with postgresql://"))
    path = Path(location).expanduser()
    return Sqlite(path / FILE_IN_FOLDER if path.is_dir() else path, create, alone)


class _Thread(threading.local):
    connection: Connection | None = None
    transaction: Transaction | None = None
    begun = False


class Store:
    """Portable SQL with `?` placeholders; pass 0 and 1 for truth values."""

    def __init__(self, location: str | Path, *, create: bool = False, alone: bool = False) -> None:
        """`create` allows an empty database, which `creating` then makes a desk.

        `alone` is for a backup's file, which nothing else has open, and which may lie on a share.
        """
        self.engine = engine_for(location, create, alone)
        self.name, self.shared = self.engine.name, self.engine.shared
        self.for_update, self.skip_locked = self.engine.for_update, self.engine.skip_locked
        self._thread = _Thread()
        self._connections: dict[threading.Thread, Connection] = {}
        try:
            self.login: str = self.call(self.engine.login)
            if self.is_empty() and not create:
                raise StoreError(tr("there is no desk at {}").format(self.name))
        except StoreError:
            self.close()
            raise

    def is_empty(self) -> bool:
        found = self.call(self.engine.stored_format)
        if found is not None and found > FORMAT:
            raise StoreError(
                tr(
                    "{} was made by a newer sigdesk (format {}; this one reads up to {}). It was left "
                    "untouched: upgrade sigdesk to open it"
                ).format(self.name, found, FORMAT)
            )
        return found is None

    @contextmanager
    def creating(self) -> Iterator[Transaction | None]:
        """Makes the tables and yields the transaction that fills them; None if a desk is there."""
        self.call(self.engine.prepare)
        with self.transaction() as transaction:
            transaction.lock("create")
            if not self.is_empty():
                yield None
                return
            self.call(self.engine.create_tables)
            transaction.execute("INSERT INTO head (seq, hash) VALUES (0, ?)", (FIRST_HASH,))
            yield transaction
            self.call(self.engine.protect)

    def close(self) -> None:
        with self.engine.closing():
            while self._connections:
                self._connections.popitem()[1].close()
        self._thread = _Thread()

    def _connection(self) -> Connection:
        if self._thread.connection is None:
            for thread in list(self._connections):
                if not thread.is_alive() and (left := self._connections.pop(thread, None)):
                    left.close()
            self._thread.connection = self._connections[threading.current_thread()] = self.engine.connect()
        return self._thread.connection

    def call(self, work: Callable[..., T], *arguments: Any) -> T:
        """`work(connection, *arguments)`, with the driver's errors put in words."""
        state = self._thread
        while True:
            was_idle = state.connection is not None and not state.begun
            try:
                return work(self._connection(), *arguments)
            except self.engine.failure as error:
                problem = self.engine.explain(error, state.connection)
            # Inside a transaction the dead connection stays, so that no later statement commits alone.
            if isinstance(problem, ConnectionLost) and not state.begun:
                state.connection = None
                if was_idle:
                    continue
            raise problem

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        return self.call(self.engine.execute, sql, parameters)

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self.call(self.engine.execute_many, sql, rows)

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        def fetch(connection: Connection) -> list[Row]:
            cursor = self.engine.execute(connection, sql, parameters)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, values, strict=True)) for values in cursor.fetchall()]

        return self.call(fetch)

    def one(self, sql: str, parameters: Sequence[Any] = ()) -> Row | None:
        return next(iter(self.query(sql, parameters)), None)

    def column(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        rows = self.call(lambda connection: self.engine.execute(connection, sql, parameters).fetchall())
        return [row[0] for row in rows]

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        return next(iter(self.column(sql, parameters)), None)

    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[tuple]:
        """Tuples, in little memory. Outside a transaction or snapshot it has a connection of its own."""
        connection = self._thread.connection if self._thread.begun else None
        own = connection is None
        try:
            if own:
                connection = self.engine.connect()
                self.engine.execute(connection, self.engine.begin_read, ())
            yield from self.engine.stream(connection, sql, parameters)
        except self.engine.failure as error:
            raise self.engine.explain(error, connection) from None
        finally:
            if own and connection is not None:
                connection.close()

    def blob(self, digest: str) -> bytes:
        data = self.value("SELECT data FROM blobs WHERE hash = ?", (digest,))
        if data is None:
            raise StoreError(tr("that document or image is no longer on the desk"))
        return data

    def head(self) -> Head:
        row = self.one("SELECT seq, hash FROM head")
        if row is None:
            raise StoreError(tr("the log's head is missing: run `sigdesk audit verify`"))
        return Head(**row)

    def time(self) -> datetime:
        """By the database's clock, which all workstations share."""
        return self.call(self.engine.now)

    def now(self) -> str:
        return timestamp(self.time())

    def lock(self, name: str) -> None:
        self.call(self.engine.lock, name)

    @contextmanager
    def _begun(self, statement: str) -> Iterator[None]:
        state = self._thread
        self.execute(statement)
        state.begun = True
        try:
            yield
            self.execute("COMMIT")
        except BaseException:
            with suppress(StoreError):  # a full disk or a lost connection has rolled back already
                self.execute("ROLLBACK")
            raise
        finally:
            state.begun, state.transaction = False, None

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside it all see the desk at one moment, while others go on writing."""
        if self._thread.begun:
            yield
        else:
            with self._begun(self.engine.begin_read):
                yield

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """All or nothing. One inside another commits with the outer one, and can fail alone."""
        state = self._thread
        if (outer := state.transaction) is None:
            with self.engine.writing(), self._begun(self.engine.begin_write):
                state.transaction = transaction = Transaction(self)
                yield transaction
                transaction.append_entries()
            return
        mark = outer.mark()
        self.execute("SAVEPOINT part")
        try:
            yield outer
        except BaseException:
            outer.rewind(mark)
            with suppress(StoreError):
                self.execute("ROLLBACK TO part")
                self.execute("RELEASE part")
            raise
        self.execute("RELEASE part")
