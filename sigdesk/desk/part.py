"""What the parts of a desk share."""

from typing import TYPE_CHECKING

from sigdesk.desk.errors import NotFound
from sigdesk.language import tr
from sigdesk.store.table import Row

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk


class Part:
    def __init__(self, desk: "Desk") -> None:
        self.desk = desk
        self.store = desk.store

    def _row(self, table: str, row_id: str, noun: str) -> Row:
        row = self.store.one(f"SELECT * FROM {table} WHERE id = ?", (row_id,))
        if row is None:
            raise NotFound(tr("there is no {} {} on this desk").format(noun, row_id))
        return row


def contains(text: str) -> str:
    """The pattern for `LIKE ? ESCAPE '!'` that finds the text as it is, anywhere."""
    return "%" + text.replace("!", "!!").replace("%", "!%").replace("_", "!_") + "%"
