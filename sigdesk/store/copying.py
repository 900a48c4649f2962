"""Copies a whole desk between any two stores: a backup, a restore, or the move to a server."""

from collections.abc import Iterator
from contextlib import contextmanager

from sigdesk.language import tr
from sigdesk.store.errors import StoreError
from sigdesk.store.schema import TABLES
from sigdesk.store.sqlite import Sqlite
from sigdesk.store.store import Store
from sigdesk.store.transaction import Transaction

_COPIED = [name for name in TABLES if name != "features"]  # which is a cache


@contextmanager
def copying(source: Store, target: Store) -> Iterator[Transaction]:
    """Yields the target's transaction once it holds one snapshot of the source; all commits at once."""
    if not target.is_empty():
        raise StoreError(tr("there is a desk at {} already, and it is never overwritten").format(target.name))
    with source.snapshot(), target.creating() as transaction:
        if transaction is None:
            raise StoreError(tr("someone else has just made a desk at {}").format(target.name))
        transaction.execute("DELETE FROM head")
        if isinstance(source.engine, Sqlite) and isinstance(target.engine, Sqlite):
            target.call(target.engine.copy_tables, source.engine, _COPIED)
        else:
            for table in map(TABLES.__getitem__, _COPIED):
                rows = source.stream(f"SELECT {', '.join(table.columns)} FROM {table.name}")
                target.execute_many(table.insert_sql, rows)
        yield transaction
