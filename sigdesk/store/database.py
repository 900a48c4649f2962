"""The one adapter that all SQL goes through. Each thread gets its own connection."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any, TypeVar

from sigdesk.language import tr
from sigdesk.store.chain import Head
from sigdesk.store.engine import Connection, Engine
from sigdesk.store.errors import ConnectionLost, StoreError
from sigdesk.store.table import Row
from sigdesk.store.values import timestamp

T = TypeVar("T")


class _Thread(threading.local):
    connection: Connection | None = None
    begun = False


class Database:
    """Portable SQL with `?` placeholders; pass 0 and 1 for truth values."""

    login: str

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.name, self.shared = engine.name, engine.shared
        self.for_update, self.skip_locked = engine.for_update, engine.skip_locked
        self._thread = _Thread()
        self._connections: dict[threading.Thread, Connection] = {}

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
            state.begun = False

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside it all see the desk at one moment, while others go on writing."""
        if self._thread.begun:
            yield
        else:
            with self._begun(self.engine.begin_read):
                yield
