"""Copies a whole desk between any two stores: a backup, a restore, or the move to a server."""

from collections.abc import Iterator
from contextlib import contextmanager

from sigdesk.store.errors import StoreError
from sigdesk.store.schema import TABLES
from sigdesk.store.store import Store
from sigdesk.store.transaction import Transaction

_CACHES = ("features",)


@contextmanager
def copying(source: Store, target: Store) -> Iterator[Transaction]:
    """Yields the target's transaction once it holds one snapshot of the source; all commits at once."""
    if not target.is_empty():
        raise StoreError(f"there is a desk at {target.name} already, and it is never overwritten")
    with source.snapshot(), target.creating() as transaction:
        if transaction is None:
            raise StoreError(f"someone else has just made a desk at {target.name}")
        transaction.execute("DELETE FROM head")
        for name, table in TABLES.items():
            if name not in _CACHES:
                rows = source.stream(f"SELECT {', '.join(table.columns)} FROM {name}")
                target.execute_many(table.insert_sql, rows)
        yield transaction
