"""The log in words: filtered by date, person and order, a page at a time or as an export."""

import json
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.permissions import Permission
from sigdesk.drafts import replacing
from sigdesk.reports.words import ACTIONS, VERDICT_NAMES
from sigdesk.reports.writers import file_digest, table_writer
from sigdesk.store.table import marks
from sigdesk.store.values import storable, timestamp

# An entry holds only ids. The names come from the desk as it is now, so they go with an erasure.
_SELECT = """
    SELECT l.seq, l.at, l.actor, l.action, l.subject, l.body, l.hash, d.decision,
        coalesce(c.name, nullif(o.reference, ''), f.name, '')
    FROM log l LEFT JOIN customers c ON c.id = l.subject LEFT JOIN decisions d ON d.id = l.subject
    LEFT JOIN orders o ON o.id = coalesce(d.order_id, l.subject)
    LEFT JOIN files f ON f.id = coalesce(o.file_id, l.subject)
"""
_ID_LENGTH = 28


class LogLine(NamedTuple):
    entry: int
    at: str
    person: str
    what: str
    about: str  # a customer's name, an order's reference or a file's name; or what was exported or set
    details: str  # as JSON
    action: str
    subject: str
    hash: str


@dataclass(frozen=True)
class LogFilter:
    since: datetime | None = None
    until: datetime | None = None  # exclusive
    person: str | None = None
    order_ids: tuple[str, ...] | None = None  # None for any order, or none
    action: str = ""  # its start
    after: int = 0  # an entry's number


def log_page(desk: Desk, wanted: LogFilter, limit: int = 200, before: LogLine | None = None) -> list[LogLine]:
    """Returns a page of the log, newest first. For the next, pass its last line as `before`."""
    desk.require(Permission.AUDIT)
    where, parameters = _where(desk, wanted)
    if before:
        where, parameters = f"{where} AND (l.at, l.seq) < (?, ?)", [*parameters, before.at, before.entry]
    sql = f"{_SELECT} WHERE {where} ORDER BY l.at DESC, l.seq DESC LIMIT ?"
    return [_line(*row) for row in desk.store.stream(sql, [*parameters, limit])]


def log_lines(desk: Desk, wanted: LogFilter) -> Iterator[LogLine]:
    """Yields the log's lines, oldest first."""
    desk.require(Permission.AUDIT)
    return _lines(desk, wanted)


def lines_of_order(desk: Desk, order_id: str) -> list[LogLine]:
    """Lists what was done to an order. Unlike the whole log, that needs no further permission."""
    return list(_lines(desk, LogFilter(order_ids=(order_id,))))


def export_log(desk: Desk, path: Path, wanted: LogFilter) -> int:
    """Returns how many entries were written. No file appears unless the export is logged."""
    desk.require(Permission.AUDIT)
    with replacing(path) as draft:
        with closing(_lines(desk, wanted)) as lines:
            count = table_writer(path)(draft, LogLine._fields, lines)
        desk.log_export("log", Permission.AUDIT, count=count, sha256=file_digest(draft))
    return count


def _lines(desk: Desk, wanted: LogFilter) -> Generator[LogLine, None, None]:
    where, parameters = _where(desk, wanted)
    chosen = f"l.seq IN (SELECT l.seq FROM log l WHERE {where})"  # or the order would choose the index
    for row in desk.store.stream(f"{_SELECT} WHERE {chosen} ORDER BY l.seq", parameters):
        yield _line(*row)


def _where(desk: Desk, wanted: LogFilter) -> tuple[str, list[Any]]:
    conditions = {
        "l.at >= ?": wanted.since and timestamp(wanted.since),
        "l.at < ?": wanted.until and timestamp(wanted.until),
        "l.actor = ?": wanted.person and storable(wanted.person),
        "l.action >= ?": storable(wanted.action),
        "l.action < ?": wanted.action and f"{storable(wanted.action)}~",
        "l.seq > ?": wanted.after,
    }
    clauses = [clause for clause, value in conditions.items() if value]
    parameters = [conditions[clause] for clause in clauses]
    if wanted.order_ids is not None:
        entries = [seq for order_id in wanted.order_ids for seq in _entries_of(desk, order_id)]
        clauses.append(f"l.seq IN ({marks(entries)})")
        parameters += entries
    return " AND ".join(clauses) or "1 = 1", parameters


def _entries_of(desk: Desk, order_id: str) -> list[int]:
    """Finds the entries about the order, its decisions, its files and their copies, and their exports."""
    store = desk.store
    decisions = store.query("SELECT id, file_id FROM decisions WHERE order_id = ?", (order_id,))
    files = {row["file_id"] for row in decisions}
    files.update(store.column("SELECT file_id FROM orders WHERE id = ?", (order_id,)))
    earlier = "SELECT id FROM files WHERE original_id IN ({})"
    while more := set(store.column(earlier.format(marks(files)), [*files])) - files:
        files |= more
    own = [order_id, *(row["id"] for row in decisions)]
    subjects, named = [*own, *files], " OR ".join(["body LIKE ?"] * len(own))
    # A split is logged under the order that was split, and names the rows of the orders that it made.
    splits = store.column(
        f"SELECT seq FROM log WHERE subject IN (SELECT id FROM orders WHERE file_id IN ({marks(files)})) "
        "AND action = 'order.split' AND body LIKE ?",
        [*files, f'%"{order_id}"%'],
    )
    return splits + store.column(
        f"SELECT seq FROM log WHERE subject IN ({marks(subjects)}) "
        f"UNION ALL SELECT seq FROM log WHERE subject IN ('evidence', 'file') AND ({named})",
        [*subjects, *(f'%"{own_id}"%' for own_id in own)],
    )


def _line(
    seq: int, at: str, actor: str, action: str, subject: str, body: str, digest: str, verdict: str, name: str
) -> LogLine:
    details = body.partition(',"details":')[2][:-1]  # Parsing the rows before them would take far longer.
    what = VERDICT_NAMES[verdict] if verdict and action == "decision" else ACTIONS.get(action, action)
    about = name or ("" if len(subject) == _ID_LENGTH and subject.isalnum() else subject)
    return LogLine(seq, at, actor, what, about, details and _spaced(details), action, subject, digest)


@lru_cache
def _spaced(compact_json: str) -> str:
    return json.dumps(json.loads(compact_json))
