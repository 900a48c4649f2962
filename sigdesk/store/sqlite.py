"""A local desk: one SQLite file."""

import os
import sqlite3
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psutil

from sigdesk.language import tr
from sigdesk.store.engine import Connection, Engine, QueryResult, Statement
from sigdesk.store.errors import Conflict, DamagedText, StoreError
from sigdesk.store.file_locks import WAIT_SECONDS, FileLocks
from sigdesk.store.schema import FORMAT, TABLES
from sigdesk.store.table import Addition, Kind, Table, Type

APPLICATION_ID = int.from_bytes(b"sigd")
NETWORK_FILE_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "afs", "ceph", "glusterfs", "lustre", "webdav"),
    *("davfs", "fuse.sshfs", "fuse.glusterfs", "fuse.rclone", "fuse.gvfsd-fuse"),
}
# Every logged write calls this SQL function. A process of an older release that was running during the
# upgrade lacks it, and so is stopped with an error that quotes its name.
_RELEASE_CHECK = f"this desk was upgraded to format {FORMAT}: start the new sigdesk"
_PYTHON_TYPES = {Type.INTEGER: int, Type.REAL: float, Type.BYTES: bytes}


def on_network_share(path: Path) -> bool:
    if sys.platform == "win32":  # resolving has turned a mapped drive into its share
        return not path.drive.endswith(":")
    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return nearest is not None and nearest.fstype in NETWORK_FILE_SYSTEMS


class Sqlite(Engine):
    shared = False
    failure = sqlite3.Error
    begin_write = "BEGIN IMMEDIATE"  # admits one writer at a time, so no other lock is needed
    begin_read = "BEGIN"
    for_update = skip_locked = ""

    def __init__(self, path: Path, create: bool, alone: bool) -> None:
        self.path = path.resolve()
        self.name = str(self.path)
        self._locks = None if alone else FileLocks(self.path)
        self._uri = f"file:{quote(os.fsencode(self.path))}"  # SQLite refuses as_uri()'s form of a share
        if not alone and on_network_share(self.path):
            raise StoreError(
                tr(
                    "{} is on a network share, where SQLite files get corrupted. Copy the desk to a local"
                    " disk; to share it with a team, move it to PostgreSQL with `sigdesk admin move`"
                ).format(self.name)
            )
        if not self.path.exists():
            if not create:
                raise StoreError(tr("there is no desk at {}").format(self.name))
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)  # SQLite gives its side files the same mode

    def connect(self) -> Connection:
        connection = sqlite3.connect(
            f"{self._uri}?mode=rw",
            uri=True,
            timeout=WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        for pragma in ("synchronous = FULL", "secure_delete = ON", "journal_size_limit = 33554432"):
            connection.execute(f"PRAGMA {pragma}")
        connection.create_function(_RELEASE_CHECK, 0, int)
        self._mark_in_use(connection)
        return connection

    def _mark_in_use(self, connection: Connection) -> None:
        if self._locks:
            connection.execute("PRAGMA user_version").fetchall()  # the first read makes the -shm file
            self._locks.mark_in_use()

    def writing(self) -> AbstractContextManager:
        return self._locks.writing() if self._locks else nullcontext()

    def closing(self) -> AbstractContextManager:
        return self._locks.closing() if self._locks else nullcontext()

    def explain(self, error: Exception, connection: Connection | None) -> StoreError:
        code = getattr(error, "sqlite_errorname", "")
        if code in ("SQLITE_CONSTRAINT_UNIQUE", "SQLITE_CONSTRAINT_PRIMARYKEY"):
            return Conflict(tr("that is on the desk already ({})").format(error))
        if str(error).startswith("Could not decode"):
            return DamagedText(
                tr("{}: some text in it is damaged: run `sigdesk audit verify`").format(self.name)
            )
        kind = [*code.split("_"), "", ""][1]
        if kind in ("FULL", "IOERR"):
            cause = tr("the disk is full") if kind == "FULL" else tr("the disk is full or failing")
            words = tr("{}: {}, so nothing was saved; free some space and try again")
            return StoreError(words.format(self.name, cause), cause)
        causes = {
            "NOTADB": tr("this file is not a sigdesk desk"),
            "BUSY": tr("another program has kept the desk locked for a minute; try again"),
            "CORRUPT": tr("the file is damaged; restore a backup with `sigdesk admin restore`"),
        }
        return StoreError(f"{self.name}: {causes.get(kind, error)}")

    def execute(self, connection: Connection, statements: Sequence[Statement]) -> list[QueryResult]:
        cursors = (connection.execute(*statement) for statement in statements)
        return [
            QueryResult([column[0] for column in cursor.description or ()], cursor.fetchall())
            for cursor in cursors
        ]

    def load(self, connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
        connection.executemany(table.insert_sql, rows)

    def stream(self, connection: Connection, sql: str, parameters: Sequence[Any]) -> Iterator[tuple]:
        return connection.execute(sql, parameters)

    def login(self, connection: Connection) -> str:
        return psutil.Process().username()  # getpass would believe an environment variable

    def stored_format(self, connection: Connection) -> int | None:
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != APPLICATION_ID:
            raise StoreError(tr("{}: this database is not a sigdesk desk").format(self.name))
        return version if tables else None

    def change_tables(self, connection: Connection, changes: Sequence[Table | Addition], number: int) -> None:
        # Loaded only here: it imports pandas, which would add half a second to every start.
        from sqlite_utils import Database

        self.path.chmod(0o600)
        database = Database(connection, execute_plugins=False)
        for change in changes:
            columns = {name: _PYTHON_TYPES.get(kind, str) for name, kind in change.columns.items()}
            if isinstance(change, Table):
                database.execute(database.create_table_sql(change.name, columns, pk=next(iter(columns))))
            else:
                for name, kind in columns.items():
                    database.table(change.name).add_column(name, kind)
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {number}")

    def copy_tables(self, connection: Connection, source: "Sqlite", tables: Sequence[Table]) -> None:
        """The tables must be empty: SQLite then copies their indexes too, and need not build them."""
        connection.execute("ATTACH ? AS source", (f"{source._uri}?mode=ro",))
        for table in tables:
            connection.execute(f"INSERT INTO main.{table.name} SELECT * FROM source.{table.name}")

    def protect(self, connection: Connection) -> None:
        connection.execute("DROP TRIGGER IF EXISTS main.head_release")
        connection.execute(
            f'CREATE TRIGGER main.head_release BEFORE UPDATE ON head BEGIN SELECT "{_RELEASE_CHECK}"(); END'
        )
        for table in TABLES.values():
            fixed = table.kind is Kind.HISTORY or table.name == "log"
            unchanging = table.kind is Kind.EVIDENCE or table.name == "blobs"
            for verb in ("UPDATE", "DELETE") if fixed else ("UPDATE",) if unchanging else ():
                connection.execute(
                    f"CREATE TRIGGER IF NOT EXISTS main.{table.name}_no_{verb.lower()} BEFORE {verb} "
                    f"ON {table.name} BEGIN SELECT RAISE(ABORT, '{table.name} is append-only'); END"
                )

    def prepare(self, connection: Connection) -> None:
        if self._locks and not self._locks.marked:  # a new desk, or a backup that is put to work
            with self.writing():
                connection.execute("PRAGMA journal_mode = WAL")
                self._mark_in_use(connection)

    def read_damaged_text(self, connection: Connection) -> None:
        connection.text_factory = lambda stored: stored.decode(errors="replace")

    def scrub(self, connection: Connection) -> None:
        with self.writing():
            connection.execute("DROP TABLE IF EXISTS sqlite_stat4")  # the planner's samples hold names too
            # secure_delete zeroes what was deleted, but not the copies that moving rows between pages left.
            connection.execute("VACUUM")
            busy = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        if busy:
            raise StoreError(tr("a long read keeps old pages in the desk's -wal file"))
