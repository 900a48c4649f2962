"""Copies a whole desk between any two stores: a backup, a restore, or the move to a server."""

from collections.abc import Iterator
from contextlib import contextmanager

from sigdesk.language import tr
from sigdesk.store.errors import StoreError
from sigdesk.store.schema import tables_of
from sigdesk.store.sqlite import Sqlite
from sigdesk.store.store import Store
from sigdesk.store.transaction import Transaction


@contextmanager
def copying(source: Store, target: Store) -> Iterator[Transaction]:
    """Yields the target's transaction once it holds one snapshot of the source; all commits at once.

    The copy has the source's format, so migrate an older one inside the block.
    """
    if target.format():
        raise StoreError(tr("there is a desk at {} already, and it is never overwritten").format(target.name))
    tables = [table for table in tables_of(source.format()).values() if table.name != "features"]  # a cache
    with source.snapshot(), target.creating(source.format()) as transaction:
        if transaction is None:
            raise StoreError(tr("someone else has just made a desk at {}").format(target.name))
        transaction.execute("DELETE FROM head")
        if isinstance(source.engine, Sqlite) and isinstance(target.engine, Sqlite):
            target.call(target.engine.copy_tables, source.engine, tables)
        else:
            for table in tables:
                rows = source.stream(f"SELECT {', '.join(table.columns)} FROM {table.name}")
                target.call(target.engine.load, table, rows)
        yield transaction
