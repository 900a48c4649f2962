"""Gives the payment system its outcomes, and takes in those that it holds and that a restore lost."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from sigdesk.desk.cases import load_case
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.records.decisions import payment_from
from sigdesk.desk.records.outcomes import Outcome
from sigdesk.desk.rules.facts import COMPARED
from sigdesk.desk.rules.orders import Order, payment_key
from sigdesk.desk.rules.payments import Payment
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.states import state_after
from sigdesk.language import tr
from sigdesk.store.transaction import Transaction


class UnknownCursor(DeskError):
    """The payment system has read outcomes that this desk does not have."""


@dataclass(frozen=True)
class Reconciled:
    cursor: int  # for the payment system to go on from
    lost: int  # outcomes that were taken in
    reopened: int  # orders that now stand otherwise than the payment system has them


def read_feed(desk: Desk, after: int, write: Callable[[Sequence[str], Iterable[Outcome]], int]) -> int:
    """Hands `write` the outcomes that follow the cursor, and returns the cursor for the next call."""
    desk.require(Permission.FEED)
    start = desk.outcomes.entry_at(after)
    if start is None:
        raise UnknownCursor(
            tr(
                "the cursor {} is not in this desk's log: it comes from another desk, or this one was "
                "restored from a backup. After a restore, an administrator runs `sigdesk admin reconcile`"
            ).format(after)
        )
    end, cursor = start, after

    def outcomes() -> Iterator[Outcome]:
        nonlocal end, cursor
        for seq, outcome in desk.outcomes.after(start):
            end, cursor = seq, outcome.cursor
            yield outcome

    count = write(Outcome._fields, outcomes())
    if count or start > desk.outcomes.mark("acknowledged"):
        with desk.write(Permission.FEED) as tx:
            desk.outcomes.advance(tx, "acknowledged", start)
            desk.outcomes.advance(tx, "exported", end)
            if count:  # a poll that finds nothing is no export
                tx.log("export", "outcomes", after=after, up_to=cursor, count=count)
    return cursor


def reconcile(desk: Desk, lines: Sequence[Outcome]) -> Reconciled:
    """Takes in the outcomes that a restore lost. The lines must reach back to one that the desk has."""
    with desk.write(Permission.ADMINISTER) as tx:
        tx.lock("reconcile")
        lost = {line.decision_id: line for line in lines if not desk.decisions.find(line.decision_id)}
        common = {line.decision_id for line in lines} - lost.keys()
        start = _last_common(desk, common, min((line.at for line in lost.values()), default=None))
        known = {row["id"] for row in desk.outcomes.lost_rows("1 = 1")}
        new = sorted((line for line in lost.values() if line.decision_id not in known), key=attrgetter("at"))
        latest = {}
        for line in new:
            key, owner = _key_of(desk, line), desk.customers.by_account(line.account)
            desk.outcomes.add_lost(tx, line, key, owner.id if owner else None)
            latest[key] = line
        unread: dict[str, list[Outcome]] = {}
        for _, outcome in desk.outcomes.after(start):
            unread.setdefault(outcome.order_id, []).append(outcome)
        reopened = sum(_settle(desk, tx, key, line, unread) for key, line in latest.items())
        reopened += sum(_stop_repeat(desk, tx, outcomes) for outcomes in unread.values() if new)
        tx.log("feed.reconcile", lost=len(new), reopened=reopened)
    # The cursor is the latest possible, so that a second restore of the same backup refuses it too.
    with desk.store.snapshot():
        first_unread = next(desk.outcomes.after(start), None)
        cursor = desk.outcomes.cursor_of(first_unread[0] - 1 if first_unread else desk.store.head().seq)
    return Reconciled(cursor, len(new), reopened)


def _last_common(desk: Desk, decision_ids: set[str], first_lost: str | None) -> int:
    """Returns the log entry of the last outcome that both the desk and the payment system have."""
    entries = filter(None, map(desk.history.entry, decision_ids))
    seq, first = max((entry.seq for entry in entries), default=0), next(desk.outcomes.after(), None)
    if not seq and first and first_lost and first[1].at < first_lost:
        raise DeskError(tr("the file must reach back to an outcome from before the backup, and holds none"))
    return seq


def _key_of(desk: Desk, line: Outcome) -> str:
    """Returns a line's payment key. sigdesk 0.2.0 wrote none, so for its lines the order gives it."""
    orders = [] if line.key else desk.orders.select("WHERE o.id = ?", [line.order_id])
    return payment_key(orders[0].document, orders[0].pages.start) if orders else line.key or line.order_id


def _settle(desk: Desk, tx: Transaction, key: str, lost: Outcome, unread: dict[str, list[Outcome]]) -> bool:
    """Finds the order that a lost outcome belongs to, if it has been decided. True if it is reopened.

    What that order's decisions since the restore would tell the payment system is withheld.
    """
    payment = payment_from(desk.outcomes.lost_rows("id = ?", lost.decision_id)[0])
    twins = [
        order_id
        for order_id, outcomes in unread.items()
        if lost.outcome == outcomes[-1].outcome == "accept" and _is_twin(outcomes[-1], lost, payment)
    ]
    own = [order_id for order_id, outcomes in unread.items() if outcomes[0].key == key]
    own += desk.outcomes.orders_with(key, lost.order_id)
    order_id = next(iter([found for found in own if found in twins] + twins + own), None)
    if order_id is None:
        return False
    desk.queue.locked(tx, order_id)
    for outcome in unread.pop(order_id, []):
        desk.outcomes.withhold(tx, outcome.decision_id)
    order = desk.orders.get(order_id)
    if order.state != "decided":
        return False
    last = desk.history.get(order.last_decision_id or "")
    if (last.decision, last.reason, lost.outcome) == ("reject", "duplicate", "accept"):
        return False  # it was rejected as the second copy, and the first may yet arrive
    desk.outcomes.adopt(tx, key, order_id)
    if last.decision == lost.outcome and not _differs(desk, order, payment):
        return False
    _reopen(desk, tx, order)
    return True


def _stop_repeat(desk: Desk, tx: Transaction, unread: list[Outcome]) -> bool:
    """Withholds an accept that may repeat a lost one, as a second scan of the order does. True if it did."""
    if all(outcome.outcome == "reject" for outcome in unread):
        return False
    for order in desk.orders.select("WHERE o.id = ?", [unread[0].order_id]):  # unless it was erased
        case = load_case(desk, order, order.customer_id)
        if any(other.id is None for other in case.duplicates):
            desk.queue.locked(tx, order.id)
            for outcome in unread:
                desk.outcomes.withhold(tx, outcome.decision_id)
            _reopen(desk, tx, order)
            return True
    return False


def _reopen(desk: Desk, tx: Transaction, order: Order) -> None:
    chosen = {"customer_id": order.customer_id, "customer_source": "operator" if order.customer_id else ""}
    desk.queue.enter(tx, order.id, state_after("reopen"), **chosen)


def _is_twin(ours: Outcome, lost: Outcome, payment: Payment) -> bool:
    same_page = bool(lost.fingerprint) and ours.fingerprint == lost.fingerprint
    return same_page and not payment.contradicts(Payment(amount=ours.amount), "amount")


def _differs(desk: Desk, order: Order, lost: Payment) -> bool:
    row = desk.decisions.payment(order.last_decision_id or "")
    other_payer = lost.customer_id not in (None, order.customer_id)
    return other_payer or (row is not None and lost.contradicts(payment_from(row), *COMPARED))
