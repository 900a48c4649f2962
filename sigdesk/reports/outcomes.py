"""Final outcomes for the payment system, which keeps the cursor of the last one that it read."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from sigdesk.desk.desk import Desk
from sigdesk.desk.history import Outcome
from sigdesk.desk.roles import Permission
from sigdesk.errors import SigdeskError
from sigdesk.reports.writers import Row


def export_outcomes(desk: Desk, after: int, write: Callable[[Sequence[str], Iterable[Row]], int]) -> int:
    """Hands `write` the outcomes that follow the cursor, and returns the cursor for the next call."""
    desk.require(Permission.EXPORT)
    if not 0 <= after <= (last_entry := desk.store.head().seq):
        raise SigdeskError(
            f"the cursor {after} is not in this desk's log, which ends at {last_entry}: "
            "it comes from another desk, or this one was restored from an older backup"
        )
    cursor = after

    def rows() -> Iterator[Row]:
        nonlocal cursor
        for outcome in desk.history.outcomes(after):
            cursor = outcome.cursor
            yield outcome._replace(reversal=bool(outcome.reversal))

    if count := write(Outcome._fields, rows()):  # a poll that finds nothing is no export
        desk.log_export("outcomes", after=after, up_to=cursor, count=count)
    return cursor
