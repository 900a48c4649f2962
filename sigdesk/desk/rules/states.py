"""The states of an order, and the moves between them."""

from dataclasses import dataclass
from typing import Literal

from sigdesk.desk.errors import DeskError
from sigdesk.language import tr

State = Literal["open", "parked", "referred", "awaiting", "decided"]
Move = Literal["park", "resume", "accept", "pass-on", "reject", "refer", "reopen"]


@dataclass(frozen=True)
class Meaning:
    label: str
    closes_as: str  # its part of the day's close
    waiting: bool = True  # it has a place in the queue
    for_supervisors: bool = False


STATES: dict[State, Meaning] = {
    "open": Meaning(tr("Open", "not yet decided"), "open"),
    "parked": Meaning(tr("Parked"), "open"),
    "referred": Meaning(tr("Referred"), "referred", for_supervisors=True),
    "awaiting": Meaning(tr("Awaiting a second person"), "referred", for_supervisors=True),
    "decided": Meaning(tr("Decided"), "decided", waiting=False),
}
WAITING = tuple(state for state, meaning in STATES.items() if meaning.waiting)
FOR_SUPERVISORS = tuple(state for state, meaning in STATES.items() if meaning.for_supervisors)

# The states that each move starts from, and the one that it leads to. A correction starts from "decided".
MOVES: dict[Move, tuple[tuple[State, ...], State]] = {
    "park": (("open",), "parked"),
    "resume": (("parked",), "open"),
    "accept": (tuple(STATES), "decided"),
    "pass-on": (tuple(STATES), "awaiting"),  # an accept that needs a second person
    "reject": (tuple(STATES), "decided"),
    "refer": (tuple(STATES), "referred"),
    "reopen": (tuple(STATES), "referred"),  # something has changed under a decision
}


def state_after(move: Move, state: State = "open") -> State:
    allowed, after = MOVES[move]
    if state not in allowed:
        raise DeskError(tr("that cannot be done to an order in the state “{}”").format(STATES[state].label))
    return after
