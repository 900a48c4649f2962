"""Every table of a desk, as the migrations leave it. Times are `values.timestamp` text."""

import re
from collections.abc import Iterator
from functools import cache

from sigdesk.store.migrations import format_1, format_2, format_3
from sigdesk.store.table import Addition, Table

MIGRATIONS: dict[int, list[Table | Addition]] = {
    1: format_1.CHANGES,
    2: format_2.CHANGES,
    3: format_3.CHANGES,
}
FORMAT = max(MIGRATIONS)
_LONGEST_NAME = 63  # PostgreSQL's limit


@cache
def tables_of(desk_format: int) -> dict[str, Table]:
    tables: dict[str, Table] = {}
    for number in range(1, desk_format + 1):
        for change in MIGRATIONS[number]:
            tables[change.name] = change if isinstance(change, Table) else change.to(tables[change.name])
    return tables


def index_statements(desk_format: int) -> Iterator[str]:
    """Yields the SQL for the indexes that a format adds. A partial index's columns are followed by WHERE."""
    for change in MIGRATIONS[desk_format]:
        for prefix, indexes in (("INDEX", change.indexes), ("UNIQUE INDEX", change.unique)):
            for index in indexes:
                columns, where, condition = index.partition(" WHERE ")
                name = "_".join([change.name, "by", *re.findall(r"\w+", columns)])[:_LONGEST_NAME]
                yield f"CREATE {prefix} {name} ON {change.name} ({columns}){where}{condition}"


TABLES = tables_of(FORMAT)
