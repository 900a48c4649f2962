"""The one adapter that all SQL goes through. Each thread gets its own connection.

Every round trip to a server costs a wait, so writes travel with the next read, and `prefetch` sends many
reads at once.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

from sigdesk.errors import SigdeskError
from sigdesk.language import tr
from sigdesk.store.chain import Head
from sigdesk.store.engine import Connection, Engine, QueryResult, Statement
from sigdesk.store.errors import ConnectionLost, StoreError
from sigdesk.store.table import Row
from sigdesk.store.values import timestamp

T = TypeVar("T")
Read = Callable[[], Any]
_MOST_UNSENT = 500  # statements


class _Unanswered(BaseException):
    """Stops a read at a query that has not been sent yet. No `except Exception` may swallow it."""


class _Thread(threading.local):
    def __init__(self) -> None:
        self.connection: Connection | None = None
        self.in_transaction = False
        self.begin_sent = False
        self.unsent: list[Statement] = []
        self.prefetched: dict[Statement, QueryResult] = {}
        self.wanted: list[Statement] | None = None  # is a list only while `prefetch` collects queries


class Database:
    """Runs portable SQL with `?` placeholders. Pass 0 and 1 for truth values."""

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

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        names, rows = self._answer(sql, parameters)
        return [dict(zip(names, values, strict=True)) for values in rows]

    def one(self, sql: str, parameters: Sequence[Any] = ()) -> Row | None:
        return next(iter(self.query(sql, parameters)), None)

    def column(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return [row[0] for row in self._answer(sql, parameters).rows]

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        return next(iter(self.column(sql, parameters)), None)

    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[tuple]:
        """Yields tuples in little memory. Outside a transaction or snapshot it opens its own connection."""
        self._flush()
        connection = self._thread.connection if self._thread.in_transaction else None
        own = connection is None
        try:
            if own:
                connection = self.engine.connect()
                self.engine.execute(connection, [(self.engine.begin_read, ())])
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
        """Reads the database's clock, which all workstations share."""
        return self.value(self.engine.clock_sql) if self.engine.clock_sql else datetime.now(UTC)

    def now(self) -> str:
        return timestamp(self.time())

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> None:
        """Runs a statement now."""
        self._thread.prefetched.clear()
        self._send((sql, tuple(parameters)))

    def execute_later(self, sql: str, parameters: Sequence[Any] = ()) -> None:
        """Runs a transaction's write or lock. A server gets it, and may refuse it, with the next read."""
        state = self._thread
        if state.wanted is not None:
            raise RuntimeError("a prefetched read must not write or lock")
        if not self.shared:
            self.execute(sql, parameters)
            return
        state.prefetched.clear()
        state.unsent.append((sql, tuple(parameters)))
        if len(state.unsent) >= _MOST_UNSENT:
            self._flush()

    def call(self, work: Callable[..., T], *arguments: Any) -> T:
        """Runs `work(connection, *arguments)`, which is a method of the engine."""
        self._thread.prefetched.clear()
        self._flush()
        return self._connected(work, *arguments)

    def prefetch(self, *reads: Read) -> None:
        """Fetches all that these functions will query, in as few round trips as they allow.

        Each function is run until it makes a new query. Those queries go to the server together, and the
        functions are run again, so they must only read. The answers serve the transaction's reads until
        its next write or lock, so none is older than a lock. Outside a transaction, use `together`.
        """
        state = self._thread
        if not self.shared:
            return
        if state.wanted is not None:  # An outer `prefetch` sends the queries.
            if [read for read in reads if _is_waiting(read)]:
                raise _Unanswered
            return
        while reads:
            state.wanted = []
            try:
                reads = tuple(filter(_is_waiting, reads))
            finally:
                wanted, state.wanted = dict.fromkeys(state.wanted), None
            if wanted:
                state.prefetched.update(zip(wanted, self._send(*wanted), strict=True))

    def together(self, *reads: Read) -> list[Any]:
        """Returns the results of functions that only read, and prefetches their queries."""
        state = self._thread
        is_outermost = not (state.in_transaction or state.prefetched) and state.wanted is None
        try:
            self.prefetch(*reads)
            return [read() for read in reads]
        finally:
            if is_outermost:
                state.prefetched.clear()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All reads inside it see the desk at one moment, while others go on writing."""
        if self._thread.in_transaction:
            yield
        else:
            with self._begun(self.engine.begin_read):
                yield

    @contextmanager
    def _begun(self, begin: str) -> Iterator[None]:
        state = self._thread
        try:
            state.in_transaction = True
            self.execute_later(begin)
            yield
            if not state.begin_sent:  # A lost BEGIN is sent again, which must never repeat a COMMIT.
                self._flush()
            self.execute("COMMIT")
        except BaseException:
            self._roll_back("ROLLBACK")
            raise
        finally:
            state.in_transaction = state.begin_sent = False

    def _roll_back(self, *statements: str) -> None:
        self._thread.unsent.clear()
        with suppress(StoreError):  # A full disk or a lost connection has rolled back already.
            for sql in statements if self._thread.connection else ():
                self.execute(sql)

    def _answer(self, sql: str, parameters: Sequence[Any]) -> QueryResult:
        state, statement = self._thread, (sql, tuple(parameters))
        if state.prefetched and statement in state.prefetched:
            return state.prefetched[statement]
        if state.wanted is not None:
            state.wanted.append(statement)
            raise _Unanswered
        return self._send(statement)[0]

    def _flush(self) -> None:
        if self._thread.unsent:
            self._send()

    def _send(self, *statements: Statement) -> list[QueryResult]:
        """Sends the unsent statements and then these, and returns the answers to these."""
        state = self._thread
        answers = self._connected(self.engine.execute, [*state.unsent, *statements])[len(state.unsent) :]
        state.unsent.clear()
        state.begin_sent = state.in_transaction
        return answers

    def _connected(self, work: Callable[..., T], *arguments: Any) -> T:
        """Puts the driver's errors in words, and connects again if the connection was lost while idle."""
        state = self._thread
        while True:
            was_idle = state.connection is not None and not state.begin_sent
            try:
                return work(self._connection(), *arguments)
            except self.engine.failure as error:
                problem = self.engine.explain(error, state.connection)
            # Inside a transaction the dead connection stays, so that no later statement commits alone.
            if isinstance(problem, ConnectionLost) and not state.begin_sent:
                state.connection = None
                if was_idle:
                    continue
            raise problem

    def _connection(self) -> Connection:
        if self._thread.connection is None:
            for thread in list(self._connections):
                if not thread.is_alive() and (left := self._connections.pop(thread, None)):
                    left.close()
            self._thread.connection = self._connections[threading.current_thread()] = self.engine.connect()
        return self._thread.connection


def _is_waiting(read: Read) -> bool:
    """Whether the read needs a query that has not been sent. Its errors are raised when it is really run."""
    try:
        read()
    except _Unanswered:
        return True
    except SigdeskError:
        pass
    return False
