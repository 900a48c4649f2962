"""QA: draws decisions for a second, blind look, and records that look and the truth."""

import heapq
import random

from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError, NotAllowed
from sigdesk.desk.records.history import EVERYTHING, HistoryFilter
from sigdesk.desk.records.qa import TRUTH_SOURCES, TRUTHS
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import tr


def draw_sample(
    desk: Desk, count: int, wanted: HistoryFilter = EVERYTHING, seed: int | None = None
) -> list[str]:
    """Draws random decisions on a signature that still stand and were not sampled before, by id."""
    desk.require(Permission.REVIEW)
    chance = random.Random(seed).random
    drawn = heapq.nsmallest(count, desk.qa.unsampled(wanted), key=lambda _: chance())
    with desk.write(Permission.REVIEW) as tx:
        for decision_id in drawn:
            desk.qa.add_sample(tx, decision_id, "random")
        if drawn:
            tx.log("sample.draw", count=len(drawn))
    return drawn


def record_second_look(
    desk: Desk, decision_id: str, decision: str, seconds: float = 0.0, note: str = ""
) -> None:
    if decision not in ("accept", "reject"):
        raise DeskError(tr("a second look is accept or reject, not {!r}").format(decision))
    with desk.write(Permission.REVIEW) as tx:
        tx.lock(decision_id)
        first = desk.history.get(decision_id)
        if desk.store.shared and first.operator == desk.login:
            raise NotAllowed(tr("a second look must come from someone else"))
        if desk.qa.second_look(decision_id):
            raise DeskError(tr("this decision has had its second look"))
        desk.qa.add_second_look(tx, decision_id, decision, seconds)
        desk.decisions.add_note(tx, f"{decision_id}/look", first.order_id, note)
        tx.log("second-look", decision_id)


def record_truth(desk: Desk, order_id: str, truth: str, source: str, note: str = "") -> None:
    """Records what a signature turned out to be. A later truth overrides it, and both stay on record."""
    if truth not in TRUTHS:
        raise DeskError(tr("the truth is one of {}, not {!r}").format(", ".join(TRUTHS), truth))
    if source not in TRUTH_SOURCES:
        raise DeskError(tr("the source is one of {}, not {!r}").format(", ".join(TRUTH_SOURCES), source))
    with desk.write(Permission.RECORD_TRUTH) as tx:
        tx.lock(desk.orders.get(order_id).id)
        desk.decisions.add_note(
            tx, desk.qa.add_truth(tx, order_id, truth=truth, source=source), order_id, note
        )
        tx.log("truth", order_id)
