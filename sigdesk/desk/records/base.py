"""What all records share."""

from dataclasses import fields
from typing import Any

from sigdesk.desk.errors import NotFound
from sigdesk.language import tr
from sigdesk.store.store import Store
from sigdesk.store.table import Row


class Records:
    def __init__(self, store: Store) -> None:
        self.store = store

    def _row(self, table: str, row_id: str) -> Row:
        row = self.store.one(f"SELECT * FROM {table} WHERE id = ?", (row_id,))
        if row is None:
            raise NotFound(tr("there is no {} on this desk (in {})").format(row_id, table))
        return row


def columns_of(record: Any) -> str:
    """Lists the names of a dataclass's fields, for a SELECT."""
    return ", ".join(field.name for field in fields(record))


def contains(text: str) -> str:
    """Makes the pattern for `LIKE ? ESCAPE '!'` that finds the text as it is, anywhere."""
    return "%" + text.replace("!", "!!").replace("%", "!%").replace("_", "!_") + "%"
