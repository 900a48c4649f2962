"""Imports truths (genuine, forged or another person's) from a list of fraud cases or disputes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from sigdesk.desk.actions.qa import record_truth
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.records.history import NAMINGS, Naming
from sigdesk.desk.rules.decisions import checked_note
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import tr
from sigdesk.tables import Row, TableError, heading, read_table

Result = Literal["recorded", "replaced", "unchanged", "failed"]
RESULT_NAMES: dict[Result, str] = {
    "recorded": tr("New"),
    "replaced": tr("Replaces an earlier truth"),
    "unchanged": tr("Known already"),
    "failed": tr("Failed"),
}

_REQUIRED = {"truth": ("finding", "label")}
_OPTIONAL = {
    "order": (),
    "order id": (),
    "reference": ("ref", "order reference", "payment reference"),
    "file": ("file name",),
    "source": ("known from",),
    "note": ("notes", "comment", "case", "case number"),
}
_NAMING_COLUMNS: dict[str, tuple[Naming, ...]] = {
    "order": NAMINGS,
    "order id": ("id",),
    "reference": ("reference",),
    "file": ("file",),
}
# "Fraud" is none of these, since a fraud may well bear a genuine signature.
_TRUTHS = {
    "genuine": ("authentic",),
    "forged": ("forgery",),
    "other": ("other person", "another person", "another person's"),
}
_SOURCES = {
    "call-back": ("call", "a call-back"),
    "fraud-case": ("fraud", "a fraud case"),
    "customer-complaint": ("complaint", "dispute", "a customer's complaint"),
    "document-examiner": ("examiner", "a document examiner"),
    "other": ("another source",),
}


@dataclass(frozen=True)
class TruthRowReport:
    row: int
    result: Result
    text: str  # the order's reference or file, or why the row failed
    order_id: str = ""
    truth: str = ""
    source: str = ""
    note: str = ""


@dataclass(frozen=True)
class TruthsReport:
    rows: list[TruthRowReport]
    notes: list[str]  # on the sheets and columns that were not used

    def count(self, *results: Result) -> int:
        return sum(row.result in results for row in self.rows)


def import_truths(desk: Desk, path: Path, source: str = "", dry_run: bool = False) -> TruthsReport:
    """Records the good rows together. `source` is for rows that name none. A repeat changes nothing."""
    desk.require(Permission.RECORD_TRUTH)
    table = read_table(path, _REQUIRED, _OPTIONAL, one_of=list(_NAMING_COLUMNS))
    rows = _without_repeats([_read(desk, row, source) for row in table])
    if not dry_run:
        with desk.write(Permission.RECORD_TRUTH):
            new = (row for row in rows if row.result in ("recorded", "replaced"))
            for row in sorted(new, key=lambda row: row.order_id):  # so that two imports lock in one order
                record_truth(desk, row.order_id, row.truth, row.source, row.note)
    return TruthsReport(rows, table.notes)


def _read(desk: Desk, row: Row, usual_source: str) -> TruthRowReport:
    try:
        order = desk.orders.get(_order_id(desk, row))
        truth = _one_of(row, "truth", _TRUTHS)
        source = _one_of(row, "source", _SOURCES) if row["source"] or not usual_source else usual_source
        note = checked_note(row["note"])
    except (TableError, DeskError) as error:
        return TruthRowReport(row.number, "failed", str(error).removeprefix(f"{row.where}: "))
    known = [earlier.truth for earlier in desk.qa.truths(order.id)][-1:]
    result: Result = "unchanged" if known == [truth] else "replaced" if known else "recorded"
    return TruthRowReport(row.number, result, order.title, order.id, truth, source, note)


def _order_id(desk: Desk, row: Row) -> str:
    """The one order that fits all that the row says."""
    given = {column: text for column in _NAMING_COLUMNS if (text := row[column])}
    if not given:
        raise row.error(tr("it names no order"))
    fitting = (
        set(desk.history.orders_named(text, _NAMING_COLUMNS[column])) for column, text in given.items()
    )
    found, named = sorted(set.intersection(*fitting)), ", ".join(given.values())
    if not found:
        raise row.error(tr("no order has the id, the reference or the file name {}").format(named))
    if len(found) > 1:
        raise row.error(tr("several orders match {}. Give one's id: {}").format(named, ", ".join(found[-5:])))
    return found[0]


def _one_of(row: Row, column: str, words: Mapping[str, tuple[str, ...]]) -> str:
    text = row.need(column)
    for name, others in words.items():
        if heading(text) in map(heading, (name, *others)):
            return name
    raise row.error(tr("{!r} is none of {}").format(text[:60], ", ".join(words)))


def _without_repeats(rows: list[TruthRowReport]) -> list[TruthRowReport]:
    """Fails the rows that contradict each other, and counts only the first of those that agree."""
    by_order: dict[str, list[TruthRowReport]] = {}
    for row in rows:
        if row.order_id:
            by_order.setdefault(row.order_id, []).append(row)

    def checked(row: TruthRowReport) -> TruthRowReport:
        same_order = by_order.get(row.order_id, [row])
        if other := next((other for other in same_order if other.truth != row.truth), None):
            return TruthRowReport(
                row.row, "failed", tr("row {} gives this order another truth").format(other.row)
            )
        return row if row is same_order[0] else replace(row, result="unchanged")

    return list(map(checked, rows))
