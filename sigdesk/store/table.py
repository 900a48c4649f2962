"""How a table is described, and how one of its rows is hashed."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any

from sigdesk.store.values import sha256, storable

Row = dict[str, Any]
CHUNK = 5000


class Kind(Enum):
    HISTORY = auto()  # logged; never changed or removed, so it holds nothing about a customer but ids
    EVIDENCE = auto()  # logged; never changed, but may be erased
    RECORD = auto()  # logged; a later entry may change or erase it
    WORKING = auto()  # not logged: the queue and caches
    CHAIN = auto()  # the log and the blobs, which are checked by their own hashes


class Type(Enum):
    TEXT = auto()  # "" when not given
    KEY = auto()  # an id or a time; NULL when not given, like all that follow
    JSON = auto()  # written as a Python value, read back as text
    INTEGER = auto()
    REAL = auto()
    BYTES = auto()
    BLOB = auto()  # the hash of a blob, which lives as long as a row names it
    CUSTOMER = auto()  # a customer's id: an erasable row goes when that customer is erased
    ORDER = auto()  # the same for an order


_CONVERT: dict[Type, Any] = {Type.JSON: json.dumps, Type.INTEGER: int, Type.BYTES: bytes}
_CONVERT[Type.REAL] = lambda value: float(value) + 0.0  # SQLite would drop the sign of -0.0


@dataclass(frozen=True)
class Table:
    name: str
    kind: Kind
    own_columns: dict[str, Type]
    indexes: tuple[str, ...] = ()
    unique: tuple[str, ...] = ()
    added_columns: dict[str, Type] = field(default_factory=dict)  # by later formats

    @cached_property
    def logged(self) -> bool:
        return self.kind in (Kind.HISTORY, Kind.EVIDENCE, Kind.RECORD)

    @cached_property
    def columns(self) -> dict[str, Type]:
        """All of the table's columns. The first is the primary key."""
        key = {} if self.kind is Kind.CHAIN else {"id": Type.KEY}
        return key | self.own_columns | ({"salt": Type.KEY} if self.logged else {}) | self.added_columns

    @cached_property
    def insert_sql(self) -> str:
        return f"INSERT INTO {self.name} ({', '.join(self.columns)}) VALUES ({marks(self.columns)})"

    @cached_property
    def blank(self) -> Row:
        return {name: "" if kind is Type.TEXT else None for name, kind in self.columns.items()}

    @cached_property
    def _converters(self) -> dict[str, Any]:
        return {name: _CONVERT.get(kind, storable) for name, kind in self.columns.items()}

    def columns_of(self, wanted: Type) -> list[str]:
        return [name for name, kind in self.columns.items() if kind is wanted]

    def stored(self, values: Mapping[str, Any]) -> Row:
        """Converts the values to exactly what either engine will give back."""
        convert = self._converters
        return {name: None if value is None else convert[name](value) for name, value in values.items()}

    def digest(self, row: Row) -> str:
        """Hashes a row, with its salt. NULLs are left out, so that a later format can add a column."""
        values = {name: row[name] for name in self.columns if row[name] is not None}
        return sha256(_encode(values).encode())


@dataclass(frozen=True)
class Addition:
    """Columns and indexes for a table that exists. Its rows get NULL, and so keep their hashes."""

    name: str
    columns: dict[str, Type]
    indexes: tuple[str, ...] = ()
    unique: tuple[str, ...] = ()

    def to(self, table: Table) -> Table:
        return replace(
            table,
            added_columns=table.added_columns | self.columns,
            indexes=table.indexes + self.indexes,
            unique=table.unique + self.unique,
        )


_encode = json.JSONEncoder(separators=(",", ":"), default=bytes.hex, check_circular=False).encode


def marks(values: Any) -> str:
    """Returns one placeholder for each value: `f"id IN ({marks(ids)})"`."""
    return ", ".join("?" * len(values)) or "NULL"


def chunks(ids: Sequence[str]) -> Iterator[Sequence[str]]:
    """Splits the ids into lists that are short enough for one statement."""
    return (ids[first : first + CHUNK] for first in range(0, len(ids), CHUNK))
