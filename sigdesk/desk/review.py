"""QA: samples of decisions for a second, blind look, and the truth once it is known."""

import heapq
import random
from dataclasses import dataclass
from typing import Literal, get_args

from sigdesk.desk.decisions import add_note
from sigdesk.desk.errors import DeskError, NotAllowed
from sigdesk.desk.history import EVERYTHING, SUPERSEDED, HistoryFilter
from sigdesk.desk.part import Part
from sigdesk.desk.roles import Permission
from sigdesk.language import tr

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


class Review(Part):
    def draw_sample(
        self, count: int, wanted: HistoryFilter = EVERYTHING, seed: int | None = None
    ) -> list[str]:
        """Ids of random decisions on a signature that still stand and were not sampled before."""
        self.desk.require(Permission.REVIEW)
        where, parameters = wanted.where()
        candidates = self.store.stream(
            f"SELECT d.id FROM decisions d WHERE {where} AND d.about_signature = 1 AND d.decision <> 'refer' "
            f"AND d.score IS NOT NULL AND NOT {SUPERSEDED} AND {_HAS_EVIDENCE} "
            "AND NOT EXISTS (SELECT 1 FROM samples s WHERE s.id = d.id)",
            parameters,
        )
        chance = random.Random(seed).random
        drawn = [decision_id for (decision_id,) in heapq.nsmallest(count, candidates, key=lambda _: chance())]
        with self.desk.write(Permission.REVIEW) as tx:
            for decision_id in drawn:
                tx.insert("samples", id=decision_id, at=tx.now, source="random")
            if drawn:
                tx.log("sample.draw", count=len(drawn))
        return drawn

    def waiting(self) -> list[str]:
        """Ids of the sampled decisions that this login can still look at: on a team desk, not its own."""
        self.desk.require(Permission.REVIEW)
        return self.store.column(
            # CROSS JOIN makes SQLite start from the few samples.
            "SELECT s.id FROM samples s CROSS JOIN decisions d WHERE d.id = s.id "
            f"AND NOT EXISTS (SELECT 1 FROM second_looks l WHERE l.id = s.id) AND {_HAS_EVIDENCE} "
            "AND (d.by_model = 1 OR d.operator <> ?) ORDER BY s.at, s.salt",
            (self.store.login if self.store.shared else "",),
        )

    def record_second_look(
        self, decision_id: str, decision: str, seconds: float = 0.0, note: str = ""
    ) -> None:
        if decision not in ("accept", "reject"):
            raise DeskError(tr("a second look is accept or reject, not {!r}").format(decision))
        with self.desk.write(Permission.REVIEW) as tx:
            tx.lock(decision_id)
            first = self.desk.history.get(decision_id)
            if self.store.shared and first.operator == self.store.login:
                raise NotAllowed(tr("a second look must come from someone else"))
            if self.second_look(decision_id):
                raise DeskError(tr("this decision has had its second look"))
            values = {"at": tx.now, "reviewer": self.store.login, "decision": decision, "seconds": seconds}
            tx.insert("second_looks", id=decision_id, **values)
            add_note(tx, f"{decision_id}/look", first.order_id, note)
            tx.log("second-look", decision_id)

    def second_look(self, decision_id: str) -> SecondLook | None:
        row = self.store.one(
            "SELECT at, reviewer, decision, seconds, coalesce(note, '') AS note FROM second_looks l "
            "LEFT JOIN notes n ON n.id = l.id || '/look' WHERE l.id = ?",
            (decision_id,),
        )
        return SecondLook(**row) if row else None

    def record_truth(self, order_id: str, truth: str, source: str, note: str = "") -> None:
        """A later truth for the same order takes the place of this one, which stays on record."""
        for name, value, known in (("truth", truth, TRUTHS), ("source", source, TRUTH_SOURCES)):
            if value not in known:
                raise DeskError(tr("the {} is one of {}, not {!r}").format(name, ", ".join(known), value))
        with self.desk.write(Permission.RECORD_TRUTH) as tx:
            tx.lock(order_id)
            self.desk.orders.get(order_id)
            values = {"truth": truth, "source": source, "recorded_by": self.store.login, "at": tx.now}
            truth_id = tx.insert("truths", order_id=order_id, step=len(self.truths(order_id)) + 1, **values)
            add_note(tx, truth_id, order_id, note)
            tx.log("truth", order_id)

    def truths(self, order_id: str) -> list[Truth]:
        """Oldest first: the last one holds."""
        rows = self.store.query(
            "SELECT at, truth, source, recorded_by, coalesce(note, '') AS note FROM truths t "
            "LEFT JOIN notes n ON n.id = t.id WHERE t.order_id = ? ORDER BY step",
            (order_id,),
        )
        return [Truth(**row) for row in rows]
