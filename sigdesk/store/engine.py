"""All that differs between SQLite and PostgreSQL. The rest of sigdesk sends both the same SQL."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from sigdesk.store.errors import StoreError
from sigdesk.store.table import Addition, Table

Connection = Any
Statement = tuple[str, tuple[Any, ...]]  # SQL with `?` placeholders, and their values


class QueryResult(NamedTuple):
    names: list[str]  # of the columns
    rows: list[tuple]


class Engine(ABC):
    name: str  # for titles and messages; never holds a password
    shared: bool  # a team's server
    failure: type[Exception]  # what the driver raises
    begin_write: str
    begin_read: str
    for_update: str  # ends a SELECT that locks its rows
    skip_locked: str  # the same, passing over rows that others have locked
    # A local desk needs neither of these: it has one clock, and one writer at a time.
    clock_sql = ""
    lock_sql = ""  # locks the name that the SQL in {} gives, until the transaction ends

    @abstractmethod
    def connect(self) -> Connection: ...

    def writing(self) -> AbstractContextManager:
        """Surrounds each transaction that writes."""
        return nullcontext()

    def closing(self) -> AbstractContextManager:
        """Surrounds the closing of all connections."""
        return nullcontext()

    @abstractmethod
    def explain(self, error: Exception, connection: Connection | None) -> StoreError: ...

    @abstractmethod
    def execute(self, connection: Connection, statements: Sequence[Statement]) -> list[QueryResult]:
        """Runs the statements in order, in one round trip, and stops at the first that fails."""

    @abstractmethod
    def load(self, connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
        """Inserts many whole rows."""

    @abstractmethod
    def stream(self, connection: Connection, sql: str, parameters: Sequence[Any]) -> Iterator[tuple]: ...

    @abstractmethod
    def login(self, connection: Connection) -> str: ...

    @abstractmethod
    def stored_format(self, connection: Connection) -> int | None:
        """Returns None for a database with no desk in it yet. Writes nothing."""

    @abstractmethod
    def change_tables(self, connection: Connection, changes: Sequence[Table | Addition], number: int) -> None:
        """Makes the tables and columns of a migration, but not its indexes, and records its format."""

    @abstractmethod
    def protect(self, connection: Connection) -> None:
        """Replaces the triggers that keep history as it is, and renews the grants."""

    def grant(self, connection: Connection, group: str) -> None:
        """Gives a database role what sigdesk needs. Only a server has roles."""
        raise NotImplementedError

    def has_login(self, connection: Connection, login: str) -> bool:
        raise NotImplementedError

    @abstractmethod
    def prepare(self, connection: Connection) -> None:
        """Makes the settings that are stored in the database itself. Called before each write."""

    @abstractmethod
    def read_damaged_text(self, connection: Connection) -> None:
        """Lets text that is not UTF-8 be read, so that an audit can say where it is."""

    @abstractmethod
    def scrub(self, connection: Connection) -> None:
        """Clears deleted rows out of the database's files."""
