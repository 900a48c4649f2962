"""The orders that still need someone: soonest due first, then oldest. The queue is not logged."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sigdesk.desk.records.base import Records
from sigdesk.desk.records.orders import Orders
from sigdesk.desk.records.settings import Lease
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.states import State
from sigdesk.store.table import Row, marks
from sigdesk.store.transaction import Transaction

_UNCLAIMED = {"claim": None, "claimed_by": None, "claimed_until": None}
# Times sort as text, and "~" comes after them all.
_PLACE = "SELECT coalesce(due, '~') || received_at || id FROM orders WHERE id = ?"
_FREE = "(coalesce({0}, '') <= ? OR {0} > ?)"
_OUTDATE = "UPDATE queue SET prepared = 0, band = NULL, revision = revision + 1, preparing_until = NULL"


@dataclass(frozen=True)
class QueueFilter:
    states: tuple[State, ...] = ("open",)
    band: str | None = None
    channel: str | None = None
    customer_id: str | None = None

    def where(self) -> tuple[str, list]:
        wanted = {name: value for name, value in vars(self).items() if value and name != "states"}
        clauses = [f"q.state IN ({marks(self.states)})", *(f"q.{name} = ?" for name in wanted)]
        return " AND ".join(clauses), [*self.states, *wanted.values()]


OPEN = QueueFilter()


@dataclass(frozen=True)
class Counts:
    by_state: dict[State, int] = field(default_factory=dict)
    unprepared: int = 0  # among all those
    failed: int = 0  # files

    def of(self, *states: State) -> int:
        return sum(self.by_state.get(state, 0) for state in states)


class Queue(Records):
    def count(self, wanted: QueueFilter = OPEN) -> int:
        where, parameters = wanted.where()
        return self.store.value(f"SELECT count(*) FROM queue q WHERE {where}", parameters)

    def counts(self) -> Counts:
        rows, unprepared, failed = self.store.together(
            lambda: self.store.query("SELECT state, count(*) AS orders FROM queue GROUP BY state"),
            lambda: self.store.value("SELECT count(*) FROM queue WHERE prepared = 0"),
            lambda: self.store.value("SELECT count(*) FROM files WHERE state = 'failed'"),
        )
        return Counts({row["state"]: row["orders"] for row in rows}, unprepared, failed)

    def locked(self, tx: Transaction, order_id: str) -> Row | None:
        """Locks the order, and returns its row if it is waiting."""
        self.lock(tx, order_id)
        return self.row(order_id)

    def lock(self, tx: Transaction, order_id: str) -> None:
        tx.lock(order_id)
        tx.lock_row("queue", order_id)

    def row(self, order_id: str) -> Row | None:
        return self.store.one("SELECT * FROM queue WHERE id = ?", (order_id,))

    def first_unclaimed(self, wanted: QueueFilter, lease: Lease) -> str | None:
        """Locks the first free order and returns its id. No one is handed their own accept to confirm."""
        where, parameters = wanted.where()
        return self.store.value(
            f"SELECT id FROM queue q WHERE {where} AND {_FREE.format('claimed_until')} "
            "AND (state <> 'awaiting' OR ? <> (SELECT operator FROM decisions WHERE order_id = q.id "
            f"ORDER BY step DESC LIMIT 1)) ORDER BY place LIMIT 1{self.store.skip_locked}",
            [*parameters, lease.now, lease.latest, self.store.login],
        )

    def first_unprepared(self, lease: Lease, only: str | None = None, lock: bool = True) -> str | None:
        """Returns the id of the next order to prepare. One that is open on a screen comes first."""
        on_a_screen = "AND id IN (SELECT id FROM queue WHERE claim > '')"
        for among in ["AND id = ?"] if only else [on_a_screen, ""] if lock else [""]:
            if order_id := self.store.value(
                f"SELECT id FROM queue WHERE prepared = 0 AND {_FREE.format('preparing_until')} {among} "
                f"ORDER BY place LIMIT 1{self.store.skip_locked if lock else ''}",
                [lease.now, lease.latest, *filter(None, [only])],
            ):
                return order_id
        return None

    def held_by(self, client: str) -> Sequence[str]:
        return self.store.column(f"SELECT id FROM queue WHERE claim = ?{self.store.for_update}", (client,))

    def enter(self, tx: Transaction, order_id: str, state: State, **values: Any) -> None:
        """Puts an order in the queue, or changes its state there; either way no one holds it."""
        tx.execute(
            f"INSERT INTO queue (id, place, revision, prepared) VALUES (?, ({_PLACE}), 0, 0) "
            "ON CONFLICT DO NOTHING",
            (order_id, order_id),
        )
        self.unclaim(tx, order_id, state=state, **values)

    def leave(self, tx: Transaction, order_id: str) -> None:
        tx.erase("queue", order_id)

    def update(self, tx: Transaction, order_id: str, **values: Any) -> None:
        tx.update("queue", order_id, **values)

    def unclaim(self, tx: Transaction, order_id: str, **values: Any) -> None:
        self.update(tx, order_id, **_UNCLAIMED, **values)

    def unclaim_all(self, tx: Transaction) -> None:
        tx.execute(
            "UPDATE queue SET claim = NULL, claimed_by = NULL, claimed_until = NULL, preparing_until = NULL"
        )

    def reorder(self, tx: Transaction, order_id: str) -> None:
        tx.execute(f"UPDATE queue SET place = ({_PLACE}) WHERE id = ?", (order_id, order_id))

    def outdate(self, tx: Transaction, customer_id: str | None = None) -> None:
        """Has one customer's orders, or all, prepared again."""
        tx.execute(
            *((f"{_OUTDATE} WHERE customer_id = ?", (customer_id,)) if customer_id else (_OUTDATE, ()))
        )

    def outdate_order(self, tx: Transaction, order_id: str) -> None:
        """Has an order prepared again, and forgets its payer unless the operator chose them."""
        tx.execute(f"{_OUTDATE} WHERE id = ?", (order_id,))
        unchosen = "id = ? AND customer_source <> 'operator'"
        tx.execute(f"UPDATE queue SET customer_id = NULL, customer_source = '' WHERE {unchosen}", (order_id,))

    def outdate_unidentified(self, tx: Transaction) -> None:
        """Has the orders with no customer prepared again, since a new account may be their payer's."""
        tx.execute(f"{_OUTDATE} WHERE customer_id IS NULL AND (prepared = 1 OR preparing_until IS NOT NULL)")

    def outdate_under_way(self, tx: Transaction) -> None:
        tx.execute(f"{_OUTDATE} WHERE preparing_until IS NOT NULL")

    def list(self, wanted: QueueFilter = OPEN, limit: int = 500, offset: int = 0) -> list[Order]:
        where, parameters = wanted.where()
        page = f"SELECT id FROM queue q WHERE {where} ORDER BY place LIMIT ? OFFSET ?"
        return Orders(self.store).select(
            f"WHERE o.id IN ({page}) ORDER BY q.place", [*parameters, limit, offset]
        )
