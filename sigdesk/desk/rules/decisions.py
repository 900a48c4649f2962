"""A decision before it is saved, whether it may be, and what it tells the payment system."""

from dataclasses import dataclass, field
from typing import Any

from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.case import Case
from sigdesk.desk.rules.obstacles import Obstacle
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.payments import Payment, Told
from sigdesk.desk.rules.reasons import Verdict, reason_for
from sigdesk.desk.rules.signature import Signature, worst
from sigdesk.desk.rules.states import State, state_after
from sigdesk.language import tr
from sigdesk.store.values import new_id

MAX_NOTE = 10_000


@dataclass(frozen=True)
class Draft:
    """A decision to be saved. Sending the same draft again changes nothing."""

    order_id: str
    decision: Verdict
    reason: str = ""  # a key of REASON_CODES
    note: str = ""
    customer_id: str | None = None
    signatures: tuple[Signature, ...] = ()  # as shown
    shown_pages: frozenset[int] = frozenset()
    waived: frozenset[str] = frozenset()  # the codes of the obstacles that the reason was given for
    payment: Payment | None = None  # as shown
    seconds: float = 0.0
    keys: int | None = None  # how many the operator pressed on the order
    corrects: str | None = None  # the order's last decision; a correction needs no claim
    order: Order | None = None  # as shown; it only lets the commit fetch its reads a round trip sooner
    id: str = field(default_factory=new_id)


@dataclass(frozen=True)
class Receipt:
    id: str
    state: State  # the order's, as this decision left it


class Obstructed(DeskError):
    """An accept has obstacles that nothing has lifted. Load the case again, and show them."""

    def __init__(self, found: list[Obstacle]) -> None:
        super().__init__(" ".join(obstacle.text for obstacle in found))
        self.obstacles = found


def check_accept(draft: Draft, case: Case, found: list[Obstacle]) -> None:
    if draft.payment not in (None, case.payment):
        words = tr("The order's details changed while it was open: look at them again.")
        raise Obstructed([Obstacle("changed", "look", words)])
    if standing := [obstacle for obstacle in found if not _is_lifted(obstacle, draft)]:
        raise Obstructed(standing)


def _is_lifted(obstacle: Obstacle, draft: Draft) -> bool:
    """Whether the draft lifts an obstacle. Whoever accepts has looked, so "unsure" costs no key."""
    if obstacle.lift in ("reason", "second"):
        return bool(draft.reason) and obstacle.code in draft.waived
    return obstacle.code == "unsure"


def checked_note(note: str) -> str:
    if len(note) > MAX_NOTE:
        raise DeskError(tr("the note is too long: the limit is {:,} characters").format(MAX_NOTE))
    return note.strip()


def told_of(draft: Draft, case: Case) -> Told | None:
    """Returns the earlier outcome that this decision follows. Rejecting a second copy reverses none."""
    if draft.decision == "accept":
        return case.told or case.lost_twin
    return None if case.told and case.told.lost and draft.reason == "duplicate" else case.told


def outcome_of(draft: Draft, pending: bool, told: str | None) -> str | None:
    """Returns "final" or "reversal" if the payment system is to hear of it. `told` is what it last heard."""
    if draft.decision in ("refer", told) or pending:
        return None
    return "reversal" if told else "final"


def state_left_by(decision: Verdict, pending: bool) -> State:
    return state_after("pass-on" if pending else decision)


def summary_of(draft: Draft) -> dict[str, Any]:
    """Returns the columns of a decision that follow from its draft alone."""
    reason, leading = reason_for(draft.decision, draft.reason), worst(draft.signatures)
    band = leading.band if leading else "unscorable"
    return {
        "id": draft.id,
        "order_id": draft.order_id,
        "corrects": draft.corrects,
        "seconds": max(0.0, draft.seconds),
        "keys": draft.keys,
        "decision": draft.decision,
        "reason": reason.code,
        "about_signature": reason.about_signature,
        "customer_id": draft.customer_id,
        "score": leading and leading.score,
        "band": band,
        "disagrees": (draft.decision, band) == ("accept", "mismatch")
        or (reason.about_signature and (draft.decision, band) == ("reject", "match")),
        "models": leading.models if leading else {},
    }
