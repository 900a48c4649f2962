"""A desk's database: its format, and the transactions that write to it and to its log."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sigdesk.language import tr
from sigdesk.store.chain import FIRST_HASH
from sigdesk.store.database import Database
from sigdesk.store.engine import Engine
from sigdesk.store.errors import StoreError
from sigdesk.store.schema import FORMAT, MIGRATIONS, index_statements
from sigdesk.store.sqlite import Sqlite
from sigdesk.store.transaction import Transaction

FILE_IN_FOLDER = "desk.sqlite"


def engine_for(location: str | Path, create: bool, alone: bool) -> Engine:
    text = str(location)
    if text.startswith(("postgresql://", "postgres://")):
        try:
            from sigdesk.store.postgres import Postgres
        except ImportError:
            raise StoreError(tr('a team desk needs its driver: pip install "psycopg[binary]"')) from None
        return Postgres(text)
    # A mistyped URL must not quietly become a new local desk, nor be echoed with its password.
    if "://" in text or "password=" in text or text.lower().startswith(("postgresql:", "postgres:")):
        raise StoreError(tr("a desk is a local path, or a URL that starts with postgresql://"))
    path = Path(location).expanduser()
    return Sqlite(path / FILE_IN_FOLDER if path.is_dir() else path, create, alone)


class _Writing(threading.local):
    transaction: Transaction | None = None


class Store(Database):
    def __init__(self, location: str | Path, *, create: bool = False, alone: bool = False) -> None:
        """`create` allows an empty database, in which `creating` then makes the tables.

        `alone` is for a backup's file, which nothing else has open, and which may lie on a share.
        """
        super().__init__(engine_for(location, create, alone))
        self._writing = _Writing()
        try:
            self.login = self.call(self.engine.login)
            if not self.format() and not create:
                raise StoreError(tr("there is no desk at {}").format(self.name))
        except StoreError:
            self.close()
            raise

    def format(self) -> int:
        """Returns 0 for a database with no desk in it, and refuses a format newer than this release's."""
        found = self.call(self.engine.stored_format) or 0
        if found > FORMAT:
            raise StoreError(
                tr(
                    "{} was made by a newer sigdesk (format {}; this one reads up to {}). It was left "
                    "untouched: upgrade sigdesk to open it"
                ).format(self.name, found, FORMAT)
            )
        return found

    @contextmanager
    def creating(self, desk_format: int = FORMAT) -> Iterator[Transaction | None]:
        """Makes the tables and yields the transaction that fills them, or None if a desk is there.

        A desk of an older format must be migrated inside the block.
        """
        with self.transaction() as transaction:
            transaction.lock("format")
            if self.format():
                yield None
                return
            for number in range(1, desk_format + 1):
                self.add_tables(number)
                for statement in index_statements(number):
                    transaction.execute(statement)
            transaction.execute("INSERT INTO head (seq, hash) VALUES (0, ?)", (FIRST_HASH,))
            yield transaction
            self.call(self.engine.protect)

    def add_tables(self, desk_format: int) -> None:
        """Makes a format's tables and columns. Its indexes are `index_statements(desk_format)`."""
        self.call(self.engine.change_tables, MIGRATIONS[desk_format], desk_format)

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """Commits all of the block or none of it. A nested one commits with the outer, and can fail alone."""
        if (outer := self._writing.transaction) is None:
            self.call(self.engine.prepare)
            with self.engine.writing(), self._begun(self.engine.begin_write):
                self._writing.transaction = transaction = Transaction(self)
                try:
                    yield transaction
                    transaction.append_entries()
                finally:
                    self._writing.transaction = None
            return
        mark = outer.mark()
        self.execute("SAVEPOINT part")
        try:
            yield outer
            self.execute("RELEASE part")
        except BaseException:
            outer.rewind(mark)
            self._roll_back("ROLLBACK TO part", "RELEASE part")
            raise
