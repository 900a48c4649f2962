"""Reads decisions back: searched, or one by one as they were seen."""

import json
from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import PureWindowsPath
from typing import Any, Literal, get_args

from sigdesk.desk.errors import DeskError, NotFound
from sigdesk.desk.records import signature_rows
from sigdesk.desk.records.base import Records
from sigdesk.desk.records.decisions import SUPERSEDED, TRUTH
from sigdesk.desk.records.mentions import Mention, mentions, sql_lower
from sigdesk.desk.rules.names import folded, name_key
from sigdesk.desk.rules.reasons import Verdict
from sigdesk.desk.rules.signature import Signature
from sigdesk.language import tr
from sigdesk.store.chain import Entry
from sigdesk.store.table import Row, marks
from sigdesk.store.values import storable, timestamp
from sigdesk.vision.bands import Band

Naming = Literal["id", "reference", "file"]  # what an order can be called by; an id may be a decision's
NAMINGS: tuple[Naming, ...] = get_args(Naming)
Place = tuple[str, str]  # of a decision in the history: its time and its id
MODEL = "(model)"  # stands for the operator of a straight-through acceptance

# The aliases that `History.where` uses; a query needs only `decisions d` for it to work.
DECISIONS_JOINED = """
    decisions d LEFT JOIN orders o ON o.id = d.order_id LEFT JOIN customers c ON c.id = d.customer_id
    LEFT JOIN files f ON f.id = d.file_id LEFT JOIN notes n ON n.id = d.id LEFT JOIN payments p ON p.id = d.id
"""
OPERATOR = f"CASE WHEN d.by_model = 1 THEN '{MODEL}' ELSE d.operator END"
# As they stood at the decision. Format 1 kept them only with the order.
AS_DECIDED = {name: f"coalesce(p.{name}, o.{name})" for name in ("reference", "amount", "currency")}
# Format 1 kept no names with a decision, and asked for two signatories at most.
SIGNED_BY = """CASE WHEN d.payment_key IS NOT NULL THEN p.signed_by ELSE (
    SELECT min(y.name) || CASE WHEN min(y.name) = max(y.name) THEN '' ELSE ', ' || max(y.name) END
    FROM signatures x JOIN signatories y ON y.id = x.signatory_id
    WHERE x.decision_id = d.id AND x.band IN ('match', 'unsure')) END"""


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
    text: str = ""  # see `mentions` for where it is looked for
    channel: str | None = None

    def plain_conditions(self) -> tuple[str, list[Any]]:
        """All but the text, which `History.where` adds."""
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
            "d.channel = ?": self.channel,
        }
        clauses = [clause for clause, value in wanted.items() if value]
        return " AND ".join(clauses) or "1 = 1", [wanted[clause] for clause in clauses]


_RARE = 1500  # a text with fewer mentions is rare
_FIRST_TRIED, _MOST_TRIED = 2000, 40_000  # recent decisions, for a text that is not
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
        {SIGNED_BY} AS signed_by, {_AS_DECIDED},
        n.note, {SUPERSEDED} AS superseded, {TRUTH} AS truth
    FROM {DECISIONS_JOINED}
"""
_NEWEST_FIRST = "ORDER BY d.at DESC, d.id DESC"


class History(Records):
    def search(
        self, wanted: HistoryFilter = EVERYTHING, limit: int = 200, after: Decision | None = None
    ) -> list[Decision]:
        """Newest first. For the next page, pass the last decision of this one."""
        where, parameters = wanted.plain_conditions()
        if after:
            where, parameters = f"{where} AND (d.at, d.id) < (?, ?)", [*parameters, after.at, after.id]

        found = mentions(wanted.text)
        page = [] if found else self._newest(where, parameters, limit)
        for mention in found:
            floor = page[-1][0] if len(page) == limit else ""  # nothing older can get on to the page
            more = self._mentioning(mention, f"d.at >= ? AND {where}", [floor, *parameters], limit)
            page = sorted({*page, *more}, reverse=True)[:limit]
        ids = [decision_id for _, decision_id in page]
        return self.select(f"WHERE d.id IN ({marks(ids)}) {_NEWEST_FIRST}", ids)

    def _mentioning(self, mention: Mention, where: str, parameters: list[Any], limit: int) -> list[Place]:
        """A rare text is found by its index, and a common one by trying the recent decisions in turn."""
        ids = self.store.column(f"{mention.all_ids} LIMIT {_RARE}", mention.parameters)
        if len(ids) < _RARE:
            return (
                self._newest(f"{where} AND d.id IN ({marks(ids)})", [*parameters, *ids], limit) if ids else []
            )
        oldest = f"SELECT d.at FROM decisions d WHERE {where} ORDER BY d.at DESC LIMIT 1 OFFSET ?"
        for tried in _FIRST_TRIED, _MOST_TRIED:
            since = self.store.value(oldest, [*parameters, tried]) or ""
            recent = f"d.at >= ? AND {where} AND {mention.test}"
            found = self._newest(recent, [since, *parameters, *mention.parameters], limit)
            if len(found) == limit or not since:
                return found
            if len(found) * _MOST_TRIED < limit * tried:  # at this rate, going on would not fill the page
                break
        # CASE and || keep the filters and the order from drawing the engine away from the mention's index.
        passes, order = f"CASE WHEN {where} THEN 1 ELSE 0 END = 1", "ORDER BY d.at || '' DESC, d.id DESC"
        sql = f"SELECT d.at, d.id FROM {mention.joined('d')} AND {passes} {order} LIMIT ?"
        return self._places(sql, [*mention.parameters, *parameters, limit])

    def _newest(self, where: str, parameters: list[Any], limit: int) -> list[Place]:
        sql = f"SELECT d.at, d.id FROM decisions d WHERE {where} {_NEWEST_FIRST} LIMIT ?"
        return self._places(sql, [*parameters, limit])

    def _places(self, sql: str, parameters: list[Any]) -> list[Place]:
        return [(row["at"], row["id"]) for row in self.store.query(sql, parameters)]

    def where(self, wanted: HistoryFilter) -> tuple[str, list[Any]]:
        """The filter as a condition on `decisions d`, for a query that reads all that pass it."""
        where, parameters = wanted.plain_conditions()
        if not (found := mentions(wanted.text)):
            return where, parameters
        # Where a text's mentions outnumber the decisions that pass the rest, those are tried one by one.
        passing = self.store.value(f"SELECT count(*) FROM decisions d WHERE {where}", parameters)
        counted = "SELECT count(*) FROM ({} LIMIT ?) some_ids"
        common = [
            mention
            for mention in found
            if self.store.value(counted.format(mention.all_ids), [*mention.parameters, passing]) == passing
        ]
        rare = [mention for mention in found if mention not in common]
        listed = [f"d.id IN ({' UNION ALL '.join(mention.all_ids for mention in rare)})"] if rare else []
        either = " OR ".join([*listed, *(mention.test for mention in common)])
        values = [value for mention in rare + common for value in mention.parameters]
        return f"{where} AND ({either})", parameters + values

    def count(self, wanted: HistoryFilter = EVERYTHING) -> int:
        where, parameters = self.where(wanted)
        return self.store.value(f"SELECT count(*) FROM decisions d WHERE {where}", parameters)

    def get(self, decision_id: str) -> Decision:
        for decision in self.select("WHERE d.id = ?", [storable(decision_id)]):
            return decision
        raise NotFound(tr("there is no decision {} on this desk").format(decision_id))

    def of_order(self, order_id: str) -> list[Decision]:
        """Oldest first."""
        return self.select("WHERE d.order_id = ? ORDER BY d.step", [order_id])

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
        """Every login that has decided."""
        return self._logins("decisions", "operator")

    def actors(self) -> list[str]:
        """Every login in the log."""
        return self._logins("log", "actor")

    def _logins(self, table: str, column: str) -> list[str]:
        """It hops along the column's index, and reads none of the rest."""
        logins: list[str] = []
        sql = f"SELECT min({column}) FROM {table} WHERE {column} > ?"
        while login := self.store.value(sql, (logins[-1] if logins else "",)):
            logins.append(login)
        return logins

    def orders_named(self, text: str, kinds: Collection[Naming] = NAMINGS) -> list[str]:
        """Ids of the orders that have this whole id, reference or file name, in any letter case."""
        text = storable(text).strip()
        found: list[str] = []
        if text and "id" in kinds:
            decided = "SELECT order_id FROM decisions WHERE id = ? OR order_id = ?"
            found += self.store.column(
                f"SELECT id FROM orders WHERE id = ? UNION {decided}", [text.lower()] * 3
            )
        if text and "reference" in kinds:
            sql = "SELECT id, reference FROM orders WHERE reference IN (?, ?, ?) OR reference_key = ?"
            rows = self.store.query(sql, (text, text.upper(), text.lower(), name_key(text) or None))
            found += [row["id"] for row in rows if folded(row["reference"]) == folded(text)]
        if text and "file" in kinds:
            sql = "SELECT o.id FROM files f JOIN orders o ON o.file_id = f.id WHERE lower(f.name) = ?"
            found += self.store.column(sql, (sql_lower(PureWindowsPath(text).name) or None,))
        return sorted(set(found))

    def order_named(self, text: str) -> str:
        """The id of the only such order."""
        found = self.orders_named(text)
        if not found:
            raise NotFound(tr("no order has the id, the reference or the file name {}").format(text))
        if len(found) > 1:
            words = tr("several orders answer to {}. Give one's id: {}")
            raise DeskError(words.format(text, ", ".join(found[-5:]) + ", …" * (len(found) > 5)))
        return found[0]
