"""The close of a day: what arrived on it, and where each arrival stands now. Days are this machine's."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.states import STATES
from sigdesk.store.values import timestamp

PARTS = ("decided", "open", "referred", "duplicate", "failed")

# A file that grew counts once, when it first came. One that failed and was then taken counts when taken.
_ARRIVALS = """
    SELECT CASE WHEN path = '' THEN 'erased' ELSE state END, count(*) FROM files
    WHERE state IN ('queued', 'duplicate', 'failed', 'dismissed', 'replaced')
        AND received_at >= ? AND received_at < ? AND (state <> 'replaced' OR original_id IS NOT NULL)
        AND id NOT IN (SELECT original_id FROM files WHERE state = 'replaced' AND original_id IS NOT NULL)
    GROUP BY 1
"""
# The third column counts orders with no file of their own: they were split off, or outlived an erasure.
_ORDERS = """
    SELECT coalesce(q.state, (SELECT max('decided') FROM decisions WHERE order_id = o.id), 'lost'), count(*),
        sum(CASE WHEN o.first_page > 0 OR f.path = '' THEN 1 ELSE 0 END)
    FROM orders o JOIN files f ON f.id = o.file_id LEFT JOIN queue q ON q.id = o.id
    WHERE o.received_at >= ? AND o.received_at < ? GROUP BY 1
"""


@dataclass(frozen=True)
class Close:
    received: int  # counted from the files, and the rest from the orders, so that a lost one shows
    decided: int
    open: int  # parked ones too
    referred: int  # those that await a second person too
    duplicate: int
    failed: int
    erased: int  # files of that day that have since been erased, and are in no other figure

    @property
    def unaccounted(self) -> int:
        return self.received - sum(getattr(self, part) for part in PARTS)


def day_start(day: date) -> datetime:
    return datetime.combine(day, time()).astimezone()


def day_end(day: date) -> datetime:
    return day_start(day + timedelta(1))


def close_day(desk: Desk, day: date) -> Close:
    desk.require(Permission.EXPORT)
    span = timestamp(day_start(day)), timestamp(day_end(day))
    with desk.store.snapshot():
        files = Counter(dict(desk.store.stream(_ARRIVALS, span)))
        states = list(desk.store.stream(_ORDERS, span))
    orders: Counter[str] = Counter()
    for state, count, _ in states:
        orders[STATES[state].closes_as if state in STATES else "lost"] += count
    erased = files.pop("erased", 0)
    return Close(
        received=files.total() + sum(parts for *_, parts in states),
        decided=orders["decided"],
        open=orders["open"],
        referred=orders["referred"],
        duplicate=files["duplicate"],
        failed=files["failed"] + files["dismissed"],
        erased=erased,
    )
