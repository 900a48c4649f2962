"""Every table of a desk, as the migrations leave it. Times are `values.timestamp` text."""

from functools import cache

from sigdesk.store.migrations import format_1, format_2
from sigdesk.store.table import Addition, Table

MIGRATIONS: dict[int, list[Table | Addition]] = {1: format_1.CHANGES, 2: format_2.CHANGES}
FORMAT = max(MIGRATIONS)


@cache
def tables_of(desk_format: int) -> dict[str, Table]:
    tables: dict[str, Table] = {}
    for number in range(1, desk_format + 1):
        for change in MIGRATIONS[number]:
            tables[change.name] = change if isinstance(change, Table) else change.to(tables[change.name])
    return tables


TABLES = tables_of(FORMAT)
