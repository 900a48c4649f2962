"""Reads decisions back: searched, or one by one as they were seen."""

import json
from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import PureWindowsPath
from typing import Any, Literal, get_args

from sigdesk.desk.errors import DeskError, NotFound
from sigdesk.desk.records import signature_rows
from sigdesk.desk.records.base import Records
from sigdesk.desk.records.decisions import SUPERSEDED, TRUTH
from sigdesk.desk.records.mentions import Mention, mentions, sql_lower
from sigdesk.desk.records.search_index import SearchIndex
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
        """Returns all but the text as a condition on `d`, which is `decisions` or `search_rows`."""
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


_RECENT = 2000  # decisions that a search tries one by one, before it turns to the indexes
EVERYTHING = HistoryFilter()


@dataclass(frozen=True)
class Decision:
    """A saved decision. Its names, reference and note are empty once they are erased."""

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
            **{
                field.name: plain.get(field.type, lambda value: value)(row[field.name])
                for field in fields(cls)
            }
        )


_AS_DECIDED = ", ".join(f"{value} AS {name}" for name, value in AS_DECIDED.items())
_SELECT = f"""
    SELECT d.*, c.name AS customer_name, c.account, f.name AS file_name, p.payee, p.payee_account,
        {SIGNED_BY} AS signed_by, {_AS_DECIDED},
        n.note, {SUPERSEDED} AS superseded, {TRUTH} AS truth
    FROM {DECISIONS_JOINED}
"""


class History(Records):
    def search(
        self, wanted: HistoryFilter = EVERYTHING, limit: int = 200, after: Decision | None = None
    ) -> list[Decision]:
        """Returns a page of decisions, newest first. For the next, pass its last decision as `after`."""
        where, parameters = wanted.plain_conditions()
        if after:
            where += " AND d.at <= ? AND (d.at < ? OR d.decision_id < ?)"
            parameters += [after.at, after.at, after.id]
        if found := mentions(wanted.text):
            page = self._mentioning(found, where, parameters, limit)
        else:
            page = self._newest(where, parameters, limit)
        ids = [decision_id for _, decision_id in page]
        return self.select(f"WHERE d.id IN ({marks(ids)}) ORDER BY d.at DESC, d.id DESC", ids)

    def _mentioning(self, found: list[Mention], where: str, parameters: list[Any], limit: int) -> list[Place]:
        """Finds a page of matches among the recent decisions or, if they hold too few, by the indexes."""
        times, periods = self.store.together(
            lambda: self.store.column(
                f"SELECT d.at FROM search_rows d WHERE {where} ORDER BY d.at DESC LIMIT {_RECENT}", parameters
            ),
            SearchIndex(self.store).periods,
        )
        anywhere = " OR ".join(mention.test for mention in found)
        recent = f"d.at IN ({marks(times)}) AND {_unindexed(f'{where} AND ({anywhere})')}"
        values = chain(times, parameters, *(mention.parameters for mention in found))
        page = self._newest(recent, list(values), limit)
        if len(page) == limit or len(times) < _RECENT:
            return page
        searches = []
        for mention in found:
            # By period, a search stops with the period that fills the page. In the other order,
            # || keeps the engine from reading the whole history by time.
            order = "d.period DESC, d.at DESC" if mention.by_period else "d.at || '' DESC"
            searches.append(
                partial(self._newest, *_indexed(mention, periods, where, parameters), limit, order)
            )
        return sorted(set().union(*self.store.together(*searches)), reverse=True)[:limit]

    def _newest(self, where: str, parameters: list[Any], limit: int, order: str = "d.at DESC") -> list[Place]:
        sql = f"SELECT d.at, d.decision_id FROM search_rows d WHERE {where} ORDER BY {order}, 2 DESC LIMIT ?"
        asked = limit + limit // 4  # A decision has a row for each of its signatures.
        while True:
            rows = self.store.query(sql, [*parameters, asked])
            places = list(dict.fromkeys((row["at"], row["decision_id"]) for row in rows))
            if len(places) >= limit or len(rows) < asked:
                return places[:limit]
            asked *= 2

    def where(self, wanted: HistoryFilter) -> tuple[str, list[Any]]:
        """Returns the filter as a condition on `decisions d`, for a query that reads all that pass it."""
        where, parameters = wanted.plain_conditions()
        if not (found := mentions(wanted.text)):
            return where, parameters
        periods = SearchIndex(self.store).periods()
        conditions, values = zip(
            *(_indexed(mention, periods, where, parameters) for mention in found), strict=True
        )
        ids = " UNION ALL ".join(
            f"SELECT d.decision_id FROM search_rows d WHERE {each}" for each in conditions
        )
        return f"d.id IN ({ids})", list(chain.from_iterable(values))

    def count(self, wanted: HistoryFilter = EVERYTHING) -> int:
        where, parameters = self.where(wanted)
        return self.store.value(f"SELECT count(*) FROM decisions d WHERE {where}", parameters)

    def get(self, decision_id: str) -> Decision:
        for decision in self.select("WHERE d.id = ?", [storable(decision_id)]):
            return decision
        raise NotFound(tr("there is no decision {} on this desk").format(decision_id))

    def of_order(self, order_id: str) -> list[Decision]:
        """Lists an order's decisions, oldest first."""
        return self.select("WHERE d.order_id = ? ORDER BY d.step", [order_id])

    def my_last(self) -> Decision | None:
        mine = (
            "SELECT id FROM decisions WHERE operator = ? AND by_model <> 1 ORDER BY at DESC, id DESC LIMIT 1"
        )
        return next(iter(self.select(f"WHERE d.id = ({mine})", [self.store.login])), None)

    def select(self, clauses: str, parameters: list[Any]) -> list[Decision]:
        return [Decision.from_row(row) for row in self.store.query(_SELECT + clauses, parameters)]

    def signatures(self, decision_id: str) -> tuple[Signature, ...]:
        """Returns a decision's signatures as the operator saw them, or none once they are erased."""
        rows = self.store.query(
            "SELECT * FROM signatures WHERE decision_id = ? ORDER BY number", (decision_id,)
        )
        blob = self.store.blob
        return tuple(signature_rows.from_row(row, blob(row["raw"]), blob(row["cleaned"])) for row in rows)

    def entry(self, decision_id: str) -> Entry | None:
        """Returns the decision's entry in the log."""
        row = self.store.one("SELECT * FROM log WHERE subject = ? AND action = 'decision'", (decision_id,))
        return Entry(**row) if row else None

    def operators(self) -> list[str]:
        """Lists every login that has decided."""
        return self._logins("decisions", "operator")

    def actors(self) -> list[str]:
        """Lists every login in the log."""
        return self._logins("log", "actor")

    def _logins(self, table: str, column: str) -> list[str]:
        """Lists a column's distinct values, by one look in its index for each."""
        logins: list[str] = []
        sql = f"SELECT min({column}) FROM {table} WHERE {column} > ?"
        while login := self.store.value(sql, (logins[-1] if logins else "",)):
            logins.append(login)
        return logins

    def orders_named(self, text: str, kinds: Collection[Naming] = NAMINGS) -> list[str]:
        """Finds the orders that have this whole id, reference or file name, in any letter case."""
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
        """Returns the id of the one order that `orders_named` finds. Raises if there are none or several."""
        found = self.orders_named(text)
        if not found:
            raise NotFound(tr("no order has the id, the reference or the file name {}").format(text))
        if len(found) > 1:
            words = tr("several orders answer to {}. Give one's id: {}")
            raise DeskError(words.format(text, ", ".join(found[-5:]) + ", …" * (len(found) > 5)))
        return found[0]


def _indexed(
    mention: Mention, periods: list[str], where: str, parameters: list[Any]
) -> tuple[str, list[Any]]:
    """Returns the condition that finds a mention through its index, and applies the filters on the way."""
    condition, values = f"{mention.indexed} AND {_unindexed(where)}", [*mention.parameters, *parameters]
    if mention.by_period:
        return f"d.period IN ({marks(periods)}) AND {condition}", [*periods, *values]
    if mention.possible:
        return f"{mention.possible} AND {condition}", [*mention.parameters, *values]
    return condition, values


def _unindexed(condition: str) -> str:
    """Wraps a condition so that the engine chooses no index for it."""
    return f"CASE WHEN {condition} THEN 1 ELSE 0 END = 1"
