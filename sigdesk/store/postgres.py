"""A team's desk: a PostgreSQL database."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import lru_cache
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.sql import Identifier

from sigdesk.language import tr
from sigdesk.store.engine import Connection, Engine, QueryResult, Statement
from sigdesk.store.errors import Conflict, ConnectionLost, StoreError
from sigdesk.store.schema import FORMAT, TABLES
from sigdesk.store.table import Addition, Kind, Table, Type
from sigdesk.store.values import new_id

# After one statement of a pipeline has raised its error, psycopg would warn of each that was skipped.
logging.getLogger("psycopg").setLevel(logging.ERROR)
# A pulled cable is noticed within seconds. The URL can override these.
_TIMEOUTS = {"connect_timeout": 5, "keepalives_idle": 5, "keepalives_interval": 2, "tcp_user_timeout": 15000}
# A confirmed decision is on the server's disk, and a workstation that vanishes soon loses its locks.
# Compiling a query would cost a search more than it saves.
# The rest keeps the server's configuration from changing how times and numbers are read.
_SESSION = f"""
    SET synchronous_commit = on; SET lock_timeout = '60s'; SET tcp_user_timeout = '30s'; SET jit = off;
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET DateStyle = 'ISO'; SET TimeZone = 'UTC'; SET extra_float_digits = 3; SET sigdesk.format = '{FORMAT}'
"""
# Whatever began before the given transaction may still see deleted rows, and so keeps them in the files.
_OLDER_READERS = """
    SELECT (SELECT count(*) FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND (
            age(backend_xid) >= age(%(now)s::xid) OR age(backend_xmin) >= age(%(now)s::xid)
            AND coalesce(datname, current_database()) = current_database()))
        + (SELECT count(*) FROM pg_replication_slots WHERE age(xmin) >= age(%(now)s::xid))
        + (SELECT count(*) FROM pg_prepared_xacts WHERE age(transaction) >= age(%(now)s::xid))
"""
_READERS_SECONDS = 3
_SQL_TYPES = {Type.INTEGER: "BIGINT", Type.REAL: "DOUBLE PRECISION", Type.BYTES: "BYTEA"}
_TEXT = 'TEXT COLLATE "C"'  # sorts as SQLite does

_OWNER = "pg_has_role(session_user, (SELECT relowner FROM pg_class WHERE oid = TG_RELID), 'MEMBER')"
_HOLDS = "EXISTS (SELECT FROM {{schema}}.roles WHERE login = session_user AND role IN ({}))"
_ADMINISTRATOR = _HOLDS.format("'administrator'")
_ERASER = _HOLDS.format("'administrator', 'supervisor'")
# What the server checks for itself, by name: the condition, and the message when it does not hold.
_GUARDS = {
    "fixed": ("false", "history is append-only"),
    "actor": ("NEW.actor = session_user", "the actor must be the login"),
    # A window that was open during an upgrade would go on by the old rules.
    "release": (
        "nullif(current_setting('sigdesk.format', true), '')::int "
        ">= (SELECT format FROM {schema}.desk_format)",
        "this desk was upgraded: upgrade sigdesk on this workstation",
    ),
    "operator": (f"NEW.operator = session_user OR {_OWNER}", "the operator must be the login"),
    "roles": (f"{_ADMINISTRATOR} OR {_OWNER}", "only an administrator may change roles"),
    "erase": (f"{_ERASER} OR {_OWNER}", "only an administrator or a supervisor may erase"),
    "head": (
        "NEW.seq > OLD.seq AND EXISTS (SELECT FROM {schema}.log WHERE seq = NEW.seq AND hash = NEW.hash)",
        "the head only moves forward, to an entry of the log",
    ),
}


def _guards(table: Table) -> dict[str, str]:
    """Returns the guards on a table, with the statements that each one checks."""
    if table.kind is Kind.WORKING:
        return {}
    if table.name == "roles":
        return {"roles": "INSERT OR UPDATE OR DELETE"}
    if table.name == "head":
        return {"head": "UPDATE", "fixed": "INSERT OR DELETE"}
    if table.kind is Kind.HISTORY or table.name == "log":
        signed = {"log": {"actor": "INSERT", "release": "INSERT"}, "decisions": {"operator": "INSERT"}}
        return {"fixed": "UPDATE OR DELETE"} | signed.get(table.name, {})
    return {"erase": "DELETE"} | ({} if table.kind is Kind.RECORD else {"fixed": "UPDATE"})


def _schema(connection: Connection) -> str:
    return connection.execute("SELECT quote_ident(current_schema())").fetchone()[0]


def _need_owner(connection: Connection) -> None:
    """Refuses a login that does not own the tables, for which GRANT and VACUUM would only warn."""
    owner = "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = 'log'::regclass"
    if not connection.execute(owner).fetchone()[0]:
        raise StoreError(tr("only the login that owns the desk's tables can do this"))


@lru_cache(maxsize=512)
def _in_psycopg_style(sql: str) -> str:
    # ILIKE ignores the case of ASCII letters, as SQLite's LIKE does.
    return sql.replace("%", "%%").replace("?", "%s").replace(" LIKE ", " ILIKE ")


def _answer(cursor: Any) -> QueryResult:
    # The cursor's `description` also looks up each column's type, which takes longer than most queries.
    result = cursor.pgresult
    names = [result.fname(place).decode() for place in range(result.nfields)]
    return QueryResult(names, cursor.fetchall() if names else [])


class Postgres(Engine):
    shared = True
    failure = psycopg.Error
    begin_write = "BEGIN ISOLATION LEVEL READ COMMITTED"
    begin_read = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    for_update = " FOR UPDATE"
    skip_locked = " FOR UPDATE SKIP LOCKED"
    clock_sql = "SELECT clock_timestamp()"
    lock_sql = "SELECT pg_advisory_xact_lock(hashtextextended(({}), 0))"

    def __init__(self, url: str) -> None:
        # An unescaped @ or / puts part of a password in the host's or the database's name, and
        # the driver quotes a URL that it cannot read: neither may reach a message.
        try:
            options: dict[str, Any] = conninfo_to_dict(url)
        except (psycopg.Error, UnicodeError):
            options = {"host": "@"}
        ports = options.get("port", "").replace(",", "")  # each of several hosts may have one, or none
        if any("@" in options.get(part, "") for part in ("host", "dbname")) or not f"0{ports}".isdecimal():
            raise StoreError(
                tr(
                    "the desk's URL cannot be read. Write postgresql://LOGIN@HOST/DATABASE, and "
                    "percent-encode any @ / ? or % in a password, or keep it in a .pgpass file"
                )
            )
        self._options: dict[str, Any] = _TIMEOUTS | options | {"client_encoding": "utf8"}
        port = f":{options['port']}" if ports else ""
        self.name = f"postgresql://{options.get('host', '')}{port}/{options.get('dbname', '')}"

    def connect(self) -> Connection:
        connection = psycopg.connect(autocommit=True, **self._options)
        connection.execute(_SESSION)
        return connection

    def explain(self, error: Exception, connection: Connection | None) -> StoreError:
        cause = str(error).strip().partition("\n")[0]  # further lines quote the row's values
        if connection is None or connection.closed:
            return ConnectionLost(tr("no connection to {}: {}").format(self.name, cause))
        if isinstance(error, psycopg.errors.UniqueViolation):
            return Conflict(tr("that is on the desk already ({})").format(cause))
        if isinstance(error, psycopg.errors.InsufficientPrivilege):
            advice = tr("if this login should use the desk, its owner runs `sigdesk admin allow`")
            return StoreError(f"{self.name}: {cause}; {advice}")
        return StoreError(f"{self.name}: {cause}")

    def execute(self, connection: Connection, statements: Sequence[Statement]) -> list[QueryResult]:
        with connection.pipeline() if len(statements) > 1 else nullcontext():
            cursors = [connection.execute(_in_psycopg_style(sql), values) for sql, values in statements]
        return list(map(_answer, cursors))

    def load(self, connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
        with connection.cursor().copy(f"COPY {table.name} ({', '.join(table.columns)}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def stream(self, connection: Connection, sql: str, parameters: Sequence[Any]) -> Iterator[tuple]:
        with connection.cursor(name=f"stream_{new_id()}") as cursor:
            yield from cursor.execute(_in_psycopg_style(sql), parameters)

    def login(self, connection: Connection) -> str:
        return connection.execute("SELECT session_user").fetchone()[0]

    def stored_format(self, connection: Connection) -> int | None:
        found = "SELECT 1 FROM pg_tables WHERE tablename = 'desk_format' AND schemaname = current_schema()"
        if not connection.execute(found).fetchone():
            return None
        return connection.execute("SELECT format FROM desk_format").fetchone()[0]

    def change_tables(self, connection: Connection, changes: Sequence[Table | Addition], number: int) -> None:
        if number == 1:
            connection.execute("CREATE TABLE desk_format AS SELECT 0 AS format")
        else:
            _need_owner(connection)
        for change in changes:
            columns = [f"{name} {_SQL_TYPES.get(kind, _TEXT)}" for name, kind in change.columns.items()]
            if isinstance(change, Table):
                key = next(iter(change.columns))
                connection.execute(f"CREATE TABLE {change.name} ({', '.join(columns)}, PRIMARY KEY ({key}))")
            else:
                for column in columns:
                    connection.execute(f"ALTER TABLE {change.name} ADD {column}")
        connection.execute("UPDATE desk_format SET format = %s", (number,))

    def protect(self, connection: Connection) -> None:
        # Tables are named with their schema, and the path is fixed: a temporary table cannot stand in.
        schema = _schema(connection)
        for name, (condition, message) in _GUARDS.items():
            connection.execute(
                f"CREATE OR REPLACE FUNCTION guard_{name}() RETURNS trigger LANGUAGE plpgsql "
                "SET search_path = pg_catalog, pg_temp AS $$ BEGIN "
                f"IF ({condition.format(schema=schema)}) IS NOT TRUE THEN RAISE '{message}'; END IF; "
                "RETURN CASE TG_OP WHEN 'DELETE' THEN OLD ELSE NEW END; END $$"
            )
        for table in TABLES.values():
            for name, statements in _guards(table).items():
                connection.execute(
                    f"CREATE OR REPLACE TRIGGER guard_{name} BEFORE {statements} ON {table.name} "
                    f"FOR EACH ROW EXECUTE FUNCTION guard_{name}()"
                )
        groups = connection.execute(
            "SELECT pg_get_userbyid(grantee) FROM pg_class, aclexplode(relacl) WHERE oid = 'log'::regclass "
            "AND privilege_type = 'INSERT' AND grantee NOT IN (relowner, 0)"
        )
        for (group,) in groups.fetchall():
            self.grant(connection, group)

    def has_login(self, connection: Connection, login: str) -> bool:
        sql = "SELECT 1 FROM pg_roles WHERE rolname::text = %s AND rolcanlogin"
        return bool(connection.execute(sql, (login,)).fetchone())

    def grant(self, connection: Connection, group: str) -> None:
        _need_owner(connection)
        grantee = Identifier(group).as_string(connection)
        connection.execute(f"GRANT USAGE ON SCHEMA {_schema(connection)} TO {grantee}")
        connection.execute(f"GRANT SELECT ON desk_format TO {grantee}")
        for table in TABLES.values():
            refused = _guards(table).get("fixed", "")
            verbs = [verb for verb in ("SELECT", "INSERT", "UPDATE", "DELETE") if verb not in refused]
            connection.execute(f"GRANT {', '.join(verbs)} ON {table.name} TO {grantee}")

    def prepare(self, connection: Connection) -> None:
        pass

    def read_damaged_text(self, connection: Connection) -> None:
        pass  # the server stores none

    def scrub(self, connection: Connection) -> None:
        _need_owner(connection)
        now = connection.execute("SELECT pg_current_xact_id()::xid::text").fetchone()[0]
        deadline = time.monotonic() + _READERS_SECONDS
        while connection.execute(_OLDER_READERS, {"now": now}).fetchone()[0]:
            if time.monotonic() > deadline:
                raise StoreError(
                    tr("an older transaction, such as a backup, an export or a standby's, keeps erased rows")
                )
            time.sleep(0.1)
        erasable = (
            name for name, table in TABLES.items() if table.kind is not Kind.HISTORY and name != "log"
        )
        connection.execute(f"VACUUM (FULL, ANALYZE) {', '.join(erasable)}")
        connection.execute("VACUUM FULL pg_statistic")  # the planner's old samples hold names too
