"""QA's samples and second looks, and the truth about orders once it is known."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

from sigdesk.desk.records.base import Records
from sigdesk.desk.records.decisions import SUPERSEDED
from sigdesk.desk.records.history import History, HistoryFilter
from sigdesk.store.transaction import Transaction

TruthName = Literal["genuine", "forged", "other"]  # "other": another person's own signature
TRUTHS: tuple[TruthName, ...] = get_args(TruthName)
TRUTH_SOURCES = ("call-back", "fraud-case", "customer-complaint", "document-examiner", "other")

_HAS_EVIDENCE = "EXISTS (SELECT 1 FROM signatures g WHERE g.decision_id = d.id)"


@dataclass(frozen=True)
class SecondLook:
    at: str
    reviewer: str
    decision: str  # "accept" or "reject": agreement, never truth
    seconds: float
    note: str


@dataclass(frozen=True)
class Truth:
    at: str
    truth: TruthName
    source: str
    recorded_by: str
    note: str


class Qa(Records):
    def unsampled(self, wanted: HistoryFilter) -> Iterator[str]:
        """Yields the ids of decisions on a signature that still stand and were not sampled before."""
        where, parameters = History(self.store).where(wanted)
        rows = self.store.stream(
            f"SELECT d.id FROM decisions d WHERE {where} AND d.about_signature = 1 AND d.decision <> 'refer' "
            f"AND d.score IS NOT NULL AND NOT {SUPERSEDED} AND {_HAS_EVIDENCE} "
            "AND NOT EXISTS (SELECT 1 FROM samples s WHERE s.id = d.id)",
            parameters,
        )
        return (decision_id for (decision_id,) in rows)

    def waiting(self) -> list[str]:
        """Lists the sampled decisions that this login can still look at: on a team desk, not its own."""
        return self.store.column(
            # CROSS JOIN makes SQLite start from the few samples.
            "SELECT s.id FROM samples s CROSS JOIN decisions d WHERE d.id = s.id "
            f"AND NOT EXISTS (SELECT 1 FROM second_looks l WHERE l.id = s.id) AND {_HAS_EVIDENCE} "
            "AND (d.by_model = 1 OR d.operator <> ?) ORDER BY s.at, s.salt",
            (self.store.login if self.store.shared else "",),
        )

    def second_look(self, decision_id: str) -> SecondLook | None:
        row = self.store.one(
            "SELECT at, reviewer, decision, seconds, coalesce(note, '') AS note FROM second_looks l "
            "LEFT JOIN notes n ON n.id = l.id || '/look' WHERE l.id = ?",
            (decision_id,),
        )
        return SecondLook(**row) if row else None

    def truths(self, order_id: str) -> list[Truth]:
        """Lists an order's truths, oldest first. The last one holds."""
        rows = self.store.query(
            "SELECT at, truth, source, recorded_by, coalesce(note, '') AS note FROM truths t "
            "LEFT JOIN notes n ON n.id = t.id WHERE t.order_id = ? ORDER BY step",
            (order_id,),
        )
        return [Truth(**row) for row in rows]

    def add_sample(self, tx: Transaction, decision_id: str, source: str) -> None:
        tx.insert("samples", id=decision_id, at=tx.now, source=source)

    def add_second_look(self, tx: Transaction, decision_id: str, decision: str, seconds: float) -> None:
        look = {"at": tx.now, "reviewer": self.store.login, "decision": decision, "seconds": seconds}
        tx.insert("second_looks", id=decision_id, **look)

    def add_truth(self, tx: Transaction, order_id: str, **values: Any) -> str:
        known = {"step": len(self.truths(order_id)) + 1, "recorded_by": self.store.login, "at": tx.now}
        return tx.insert("truths", order_id=order_id, **known | values)
