"""How often a blind second look came to the same decision. That is agreement, never truth."""

from dataclasses import dataclass

from sigdesk.desk.desk import Desk
from sigdesk.desk.records.history import EVERYTHING, Decision, HistoryFilter
from sigdesk.desk.records.qa import SecondLook

_LISTED = 200


@dataclass(frozen=True)
class Agreement:
    looks: int
    agreed: int
    listed: list[tuple[Decision, SecondLook]]  # disagreements first, then the newest


def agreement(desk: Desk, wanted: HistoryFilter = EVERYTHING) -> Agreement:
    where, parameters = desk.history.where(wanted)
    # CROSS JOIN makes SQLite start from the few looks, not from the many decisions.
    source = f"FROM second_looks l CROSS JOIN decisions d WHERE d.id = l.id AND {where}"
    same = "CASE WHEN l.decision = d.decision THEN 1 ELSE 0 END"
    with desk.store.snapshot():
        ((looks, agreed),) = desk.store.stream(f"SELECT count(*), sum({same}) {source}", parameters)
        ids = desk.store.column(
            f"SELECT d.id {source} ORDER BY {same}, l.at DESC LIMIT {_LISTED}", parameters
        )
        listed = [(desk.history.get(id), look) for id in ids if (look := desk.qa.second_look(id))]
    return Agreement(looks, agreed or 0, listed)
