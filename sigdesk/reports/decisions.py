"""The export of decisions: a table with a row for each, and a manifest that ties the file to the log."""

import hmac
import json
from collections.abc import Callable, Generator
from contextlib import closing
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from sigdesk import __version__
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.decisions import SUPERSEDED, TRUTH
from sigdesk.desk.records.history import (
    AS_DECIDED,
    DECISIONS_JOINED,
    EVERYTHING,
    MODEL,
    OPERATOR,
    SIGNED_BY,
    HistoryFilter,
)
from sigdesk.desk.rules.permissions import Permission
from sigdesk.reports.writers import Row, file_digest, replacing, table_writer
from sigdesk.store.values import timestamp

# The pseudonymised variant puts a keyed hash in place of these two, and leaves out _IDENTIFYING.
_PEOPLE = ("operator", "customer_id")
_IDENTIFYING = (
    *("customer", "account", "reference", "amount", "currency", "file", "document", "note"),
    *("signatories", "payee", "payee_account", "verified_account"),
)
COLUMNS = {
    "id": "d.id",
    "at": "d.at",
    "operator": OPERATOR,
    "customer_id": "d.customer_id",
    "customer": "c.name",
    "account": "c.account",
    "reference": AS_DECIDED["reference"],
    "amount": AS_DECIDED["amount"],
    "currency": AS_DECIDED["currency"],
    "decision": "d.decision",
    "reason": "d.reason",
    "note": "n.note",
    "seconds": "d.seconds",
    "score": "d.score",
    "band": "d.band",
    "flags": "d.flags",
    "disagrees": "d.disagrees",
    "outcome": "d.outcome",
    "corrects": "d.corrects",
    "superseded": f"CASE WHEN {SUPERSEDED} THEN 1 ELSE 0 END",
    "second_look": "l.decision",
    "truth": TRUTH,
    "order_id": "d.order_id",
    "file": "f.name",
    "document": "d.document",
    "channel": "d.channel",
    "signatures": "(SELECT count(*) FROM signatures WHERE decision_id = d.id)",
    "page": "g.page + 1",
    "turn": "g.turn",
    "box": "g.x || ' ' || g.y || ' ' || g.width || ' ' || g.height",
    "specimen_scores": "g.specimen_scores",
    "mismatch_threshold": "g.mismatch_threshold",
    "match_threshold": "g.match_threshold",
    "models": "d.models",
    "signatories": SIGNED_BY,
    "payee": "p.payee",
    "payee_account": "p.payee_account",
    "verified_account": "p.account",
    "obstacles": "d.obstacles",
}
# Of several signatures, the row describes the one whose band and score stand for the order.
_SOURCE = f"""{DECISIONS_JOINED} LEFT JOIN second_looks l ON l.id = d.id
    LEFT JOIN signatures g
        ON g.decision_id = d.id AND g.band = d.band AND coalesce(g.score, -1) = coalesce(d.score, -1)"""
_ROWS_A_REPORT = 5000


def manifest_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.manifest.json")


def export_decisions(
    desk: Desk,
    path: Path,
    wanted: HistoryFilter = EVERYTHING,
    *,
    pseudonymised: bool = False,
    progress: Callable[[int], object] | None = None,
) -> dict[str, Any]:
    """Writes the decisions, oldest first, and returns the manifest. No file appears unless it is logged."""
    desk.require(Permission.EXPORT)
    write = table_writer(path)
    columns = [name for name in COLUMNS if not (pseudonymised and name in _IDENTIFYING)]
    pseudonym = _pseudonyms(desk.pseudonym_key) if pseudonymised else None
    with replacing(manifest_path(path)) as manifest_draft, replacing(path) as draft:
        with desk.store.snapshot(), closing(_rows(desk, columns, wanted, pseudonym, progress)) as rows:
            read_at = desk.store.head()
            count = write(draft, columns, rows)
        facts: dict[str, Any] = {
            "count": count,
            "sha256": file_digest(draft),
            "pseudonymised": pseudonymised,
            "as_of_entry": read_at.seq,
        }
        filters = _filters(wanted)
        without_text = filters | ({"text": "(withheld)"} if wanted.text else {})
        head = desk.log_export("decisions", filters=without_text, **facts)
        if pseudonym:
            filters = {
                key: pseudonym(value) if key in _PEOPLE else value for key, value in without_text.items()
            }
        manifest = {"file": path.name, **facts, "filters": filters, "head": head.hash, "head_entry": head.seq}
        manifest |= {"exported_at": desk.store.now(), "sigdesk": __version__}
        manifest_draft.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    return manifest


def _rows(
    desk: Desk,
    columns: list[str],
    wanted: HistoryFilter,
    pseudonym: Callable[[str], str] | None,
    progress: Callable[[int], object] | None,
) -> Generator[Row, None, None]:
    where, parameters = desk.history.where(wanted)
    selected = ", ".join(COLUMNS[name] for name in columns)
    sql = f"SELECT {selected} FROM {_SOURCE} WHERE {where} ORDER BY d.at, d.id"
    converted: dict[str, Callable[[str], str]] = {
        "specimen_scores": _spaced_scores,
        "models": _spaced_versions,
    }
    converted |= dict.fromkeys(_PEOPLE, pseudonym) if pseudonym else {}
    conversions = [(columns.index(name), convert) for name, convert in converted.items()]
    previous, count = None, 0
    for row in desk.store.stream(sql, parameters):
        if row[0] == previous:  # two signatures with one score
            continue
        previous, count = row[0], count + 1
        if progress and not count % _ROWS_A_REPORT:
            progress(count)
        cells = list(row)
        for place, convert in conversions:
            cells[place] = cells[place] and convert(cells[place])
        yield cells


def _spaced_scores(stored: str) -> str:
    return stored.strip("[]").replace(",", "")


@lru_cache
def _spaced_versions(stored: str) -> str:
    return " ".join(f"{model}:{version}" for model, version in json.loads(stored).items())


def _pseudonyms(key: bytes) -> Callable[[str], str]:
    """A pseudonym is the same in all of a desk's exports. Its "p" keeps spreadsheets from seeing a number."""

    @lru_cache(maxsize=100_000)
    def pseudonym(name: str) -> str:
        return name if name == MODEL else "p" + hmac.digest(key, name.encode(), "sha256").hex()[:16]

    return pseudonym


def _filters(wanted: HistoryFilter) -> dict[str, Any]:
    chosen = {name: value for name, value in vars(wanted).items() if value}
    return {
        name: timestamp(value) if isinstance(value, datetime) else value for name, value in chosen.items()
    }
