"""All that differs between SQLite and PostgreSQL. The rest of sigdesk sends both the same SQL."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from typing import Any

from sigdesk.store.errors import StoreError
from sigdesk.store.table import Addition, Table

Connection = Any


class Engine(ABC):
    name: str  # for titles and messages; never holds a password
    shared: bool  # a team's server
    failure: type[Exception]  # what the driver raises
    begin_write: str
    begin_read: str
    for_update: str  # ends a SELECT that locks its rows
    skip_locked: str  # the same, passing over rows that others have locked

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
    def execute(self, connection: Connection, sql: str, parameters: Sequence[Any]) -> Any:
        """Returns a cursor. Placeholders are `?`."""

    @abstractmethod
    def execute_many(self, connection: Connection, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...

    @abstractmethod
    def stream(self, connection: Connection, sql: str, parameters: Sequence[Any]) -> Iterator[tuple]: ...

    @abstractmethod
    def login(self, connection: Connection) -> str: ...

    @abstractmethod
    def now(self, connection: Connection) -> datetime: ...

    @abstractmethod
    def lock(self, connection: Connection, name: str) -> None:
        """Keeps out other transactions that lock the same name, until this one ends."""

    @abstractmethod
    def stored_format(self, connection: Connection) -> int | None:
        """None for a database with no desk in it yet. Writes nothing."""

    @abstractmethod
    def change_tables(self, connection: Connection, changes: Sequence[Table | Addition], number: int) -> None:
        """Makes the tables and columns of a migration, and records its format."""

    @abstractmethod
    def protect(self, connection: Connection) -> None:
        """Makes anew the triggers that keep history as it is, and renews the grants."""

    def grant(self, connection: Connection, group: str) -> None:
        """Gives a database role what sigdesk needs. Only a server has roles."""
        raise NotImplementedError

    def has_login(self, connection: Connection, login: str) -> bool:
        raise NotImplementedError

    @abstractmethod
    def prepare(self, connection: Connection) -> None:
        """Settings that change the database itself, made before it is written to."""

    @abstractmethod
    def read_damaged_text(self, connection: Connection) -> None:
        """Lets text that is not UTF-8 be read, so that an audit can say where it is."""

    @abstractmethod
    def scrub(self, connection: Connection) -> None:
        """Clears deleted rows out of the database's files."""


def index_statements(change: Table | Addition) -> Iterator[str]:
    for prefix, indexes in (("INDEX", change.indexes), ("UNIQUE INDEX", change.unique)):
        for columns in indexes:
            name = "_".join([change.name, "by", *re.findall(r"\w+", columns)])
            yield f"CREATE {prefix} {name} ON {change.name} ({columns})"
