"""Reads decisions back: searched, or one by one as they were seen."""

import json
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sigdesk.desk.errors import NotFound
from sigdesk.desk.records import signature_rows
from sigdesk.desk.records.base import Records, contains
from sigdesk.desk.records.customers import search_patterns
from sigdesk.desk.records.decisions import SUPERSEDED, TRUTH
from sigdesk.desk.rules.reasons import Verdict
from sigdesk.desk.rules.signature import Signature
from sigdesk.language import tr
from sigdesk.store.chain import Entry
from sigdesk.store.table import Row, marks
from sigdesk.store.values import storable, timestamp
from sigdesk.vision.bands import Band

MODEL = "(model)"  # stands for the operator of a straight-through acceptance

# The aliases that `HistoryFilter.where` uses; a query needs only `decisions d` for it to work.
DECISIONS_JOINED = """
    decisions d LEFT JOIN orders o ON o.id = d.order_id LEFT JOIN customers c ON c.id = d.customer_id
    LEFT JOIN files f ON f.id = d.file_id LEFT JOIN notes n ON n.id = d.id LEFT JOIN payments p ON p.id = d.id
"""
OPERATOR = f"CASE WHEN d.by_model = 1 THEN '{MODEL}' ELSE d.operator END"
# As they stood at the decision. Format 1 kept them only with the order.
AS_DECIDED = {name: f"coalesce(p.{name}, o.{name})" for name in ("reference", "amount", "currency")}


@dataclass(frozen=True)
class HistoryFilter:
    since: datetime | None = None
    until: datetime | None = None  # exclusive
    operator: str | None = None  # a login, or MODEL
    customer_id: str | None = None
    order_id: str | None = None
    band: str | None = None
    decision: str | None = None
    disagrees: bool = False  # only accepted mismatches, and matches rejected for their signature
    text: str = ""  # part of a customer's name or account, or of a note; the start of a reference; an id

    def where(self) -> tuple[str, list[Any]]:
        wanted: dict[str, Any] = {
            "d.at >= ?": self.since and timestamp(self.since),
            "d.at < ?": self.until and timestamp(self.until),
            "d.by_model = ?": int(self.operator == MODEL),
            "d.operator = ? AND d.by_model <> 1": self.operator != MODEL and self.operator,
            "d.customer_id = ?": self.customer_id,
            "d.order_id = ?": self.order_id,
            "d.band = ?": self.band,
            "d.decision = ?": self.decision,
            "d.disagrees = ?": int(self.disagrees),
        }
        clauses = [clause for clause, value in wanted.items() if value]
        parameters = [wanted[clause] for clause in clauses]
        if text := storable(self.text).strip():
            clauses.append(_MENTIONS)
            parameters += [*search_patterns(text), text, text, text + "\U0010ffff"]
            parameters += [text.upper(), text.upper() + "\U0010ffff", contains(text), text]
        return " AND ".join(clauses) or "1 = 1", parameters


_CUSTOMER = "(search LIKE ? ESCAPE '!' OR search LIKE ? ESCAPE '!')"
_ORDER = "(id = ? OR (reference >= ? AND reference < ?) OR (reference >= ? AND reference < ?))"
_NOTE = "note LIKE ? ESCAPE '!'"
# One condition in two forms: for text that few decisions have, and for trying each of a few decisions.
_MENTIONS = f"""d.id IN (
    SELECT id FROM decisions WHERE customer_id IN (SELECT id FROM customers WHERE {_CUSTOMER})
    UNION ALL SELECT id FROM decisions WHERE order_id IN (SELECT id FROM orders WHERE {_ORDER})
    UNION ALL SELECT id FROM notes WHERE {_NOTE} UNION ALL SELECT ?)"""
_MENTIONS_ONE_BY_ONE = f"""((SELECT 1 FROM customers WHERE id = d.customer_id AND {_CUSTOMER}) = 1
    OR (SELECT 1 FROM orders WHERE id = d.order_id AND {_ORDER}) = 1
    OR (SELECT 1 FROM notes WHERE id = d.id AND {_NOTE}) = 1 OR d.id = ?)"""
_RECENT = 5000
EVERYTHING = HistoryFilter()


@dataclass(frozen=True)
class Decision:
    """Names, references and notes are empty once erased."""

    id: str
    order_id: str
    at: str
    operator: str
    seconds: float
    decision: Verdict
    reason: str
    about_signature: bool
    pending: bool  # an accept that needed a second person
    corrects: str | None
    superseded: bool  # the order has a later decision
    score: float | None  # of its worst signature, like the band
    band: Band
    flags: tuple[str, ...]  # the order's concerns at the time
    obstacles: tuple[str, ...]  # the codes of all that stood in the way of a one-key accept
    disagrees: bool
    channel: str | None
    models: dict[str, str]
    file_id: str
    document: str
    pages: range
    customer_id: str | None
    customer_name: str
    account: str
    reference: str
    amount: str
    currency: str
    payee: str
    payee_account: str
    signed_by: str  # the signatories' names
    file_name: str
    note: str
    truth: str | None

    @classmethod
    def from_row(cls, row: Row) -> "Decision":
        row |= {
            "operator": MODEL if row["by_model"] else row["operator"],
            "flags": tuple(row["flags"].split()),
            "obstacles": tuple((row["obstacles"] or "").split()),
            "models": json.loads(row["models"]),
            "pages": range(row["first_page"], row["first_page"] + row["page_count"]),
        }
        plain: dict[Any, Any] = {bool: bool, str: lambda value: value or ""}
        return cls(
            **{one.name: plain.get(one.type, lambda value: value)(row[one.name]) for one in fields(cls)}
        )


_AS_DECIDED = ", ".join(f"{value} AS {name}" for name, value in AS_DECIDED.items())
_SELECT = f"""
    SELECT d.*, c.name AS customer_name, c.account, f.name AS file_name, p.payee, p.payee_account,
        p.signed_by, {_AS_DECIDED},
        n.note, {SUPERSEDED} AS superseded, {TRUTH} AS truth
    FROM {DECISIONS_JOINED}
"""
_NEWEST_FIRST = "ORDER BY d.at DESC, d.id DESC"


class History(Records):
    def search(
        self, wanted: HistoryFilter = EVERYTHING, limit: int = 200, after: Decision | None = None
    ) -> list[Decision]:
        """Newest first. For the next page, pass the last decision of this one."""
        where, parameters = wanted.where()
        older, position = ("(d.at, d.id) < (?, ?)", [after.at, after.id]) if after else ("1 = 1", [])
        page = f"SELECT d.id FROM decisions d WHERE {older} AND {{}} {_NEWEST_FIRST} LIMIT ?"
        ids = []
        if _MENTIONS in where:  # Common text fills the page from recent decisions, with no look at the rest.
            oldest = f"SELECT at FROM decisions d WHERE {older} {_NEWEST_FIRST} LIMIT 1 OFFSET {_RECENT}"
            if since := self.store.value(oldest, position):
                recent = f"d.at >= ? AND {where.replace(_MENTIONS, _MENTIONS_ONE_BY_ONE)}"
                ids = self.store.column(page.format(recent), [*position, since, *parameters, limit])
        if len(ids) < limit:
            ids = self.store.column(page.format(where), [*position, *parameters, limit])
        return self.select(f"WHERE d.id IN ({marks(ids)}) {_NEWEST_FIRST}", ids)

    def count(self, wanted: HistoryFilter = EVERYTHING) -> int:
        where, parameters = wanted.where()
        return self.store.value(f"SELECT count(*) FROM decisions d WHERE {where}", parameters)

    def get(self, decision_id: str) -> Decision:
        for decision in self.select("WHERE d.id = ?", [storable(decision_id)]):
            return decision
        raise NotFound(tr("there is no decision {} on this desk").format(decision_id))

    def my_last(self) -> Decision | None:
        return next(iter(self.search(HistoryFilter(operator=self.store.login), limit=1)), None)

    def select(self, clauses: str, parameters: list[Any]) -> list[Decision]:
        return [Decision.from_row(row) for row in self.store.query(_SELECT + clauses, parameters)]

    def signatures(self, decision_id: str) -> tuple[Signature, ...]:
        """As the operator saw them; none once erased. `desk.specimens.images` gives their specimens."""
        rows = self.store.query(
            "SELECT * FROM signatures WHERE decision_id = ? ORDER BY number", (decision_id,)
        )
        blob = self.store.blob
        return tuple(signature_rows.from_row(row, blob(row["raw"]), blob(row["cleaned"])) for row in rows)

    def entry(self, decision_id: str) -> Entry | None:
        """The decision's place in the log."""
        row = self.store.one("SELECT * FROM log WHERE subject = ? AND action = 'decision'", (decision_id,))
        return Entry(**row) if row else None

    def operators(self) -> list[str]:
        """Every login that has decided. It hops along the index, and reads none of the rest."""
        logins: list[str] = []
        sql = "SELECT min(operator) FROM decisions WHERE operator > ?"
        while login := self.store.value(sql, (logins[-1] if logins else "",)):
            logins.append(login)
        return logins
