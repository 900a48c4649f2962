"""The orders that still need someone: soonest due first, then oldest, each held by one workstation."""

from dataclasses import dataclass, replace
from datetime import timedelta

from sigdesk.desk.errors import ClaimLost, DeskError
from sigdesk.desk.orders import Order, State
from sigdesk.desk.part import Part
from sigdesk.desk.roles import Permission
from sigdesk.language import tr
from sigdesk.store.table import Row, marks
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import timestamp

FOR_SUPERVISORS: tuple[State, ...] = ("referred", "awaiting")
UNCLAIMED = {"claim": None, "claimed_by": None, "claimed_until": None}
# Times sort as text, and "~" comes after them all.
_PLACE = "SELECT coalesce(due, '~') || received_at || id FROM orders WHERE id = ?"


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
    open: int = 0
    parked: int = 0
    referred: int = 0
    awaiting: int = 0
    unprepared: int = 0  # among all those
    failed: int = 0  # files


class Queue(Part):
    def list(self, wanted: QueueFilter = OPEN, limit: int = 500, offset: int = 0) -> list[Order]:
        where, parameters = wanted.where()
        page = f"SELECT id FROM queue q WHERE {where} ORDER BY place LIMIT ? OFFSET ?"
        return self.desk.orders.select(
            f"WHERE o.id IN ({page}) ORDER BY q.place", [*parameters, limit, offset]
        )

    def count(self, wanted: QueueFilter = OPEN) -> int:
        where, parameters = wanted.where()
        return self.store.value(f"SELECT count(*) FROM queue q WHERE {where}", parameters)

    def counts(self) -> Counts:
        rows = self.store.query("SELECT state, count(*) AS orders FROM queue GROUP BY state")
        return Counts(
            **{row["state"]: row["orders"] for row in rows},
            unprepared=self.store.value("SELECT count(*) FROM queue WHERE prepared = 0"),
            failed=self.store.value("SELECT count(*) FROM files WHERE state = 'failed'"),
        )

    def claim_next(self, wanted: QueueFilter = OPEN) -> Order | None:
        """The first order that no one holds, this client included: call it again to look ahead."""
        with self.desk.write(Permission.DECIDE) as tx:
            if not self.desk.roles.may(Permission.SUPERVISE):
                wanted = replace(wanted, states=tuple(set(wanted.states) - set(FOR_SUPERVISORS)))
            where, parameters = wanted.where()
            order_id = self.store.value(
                f"SELECT id FROM queue q WHERE {where} AND coalesce(claimed_until, '') <= ? "
                # No one is handed their own accept to confirm.
                "AND (state <> 'awaiting' OR ? <> (SELECT operator FROM decisions WHERE order_id = q.id "
                f"ORDER BY step DESC LIMIT 1)) ORDER BY place LIMIT 1{self.store.skip_locked}",
                [*parameters, tx.now, self.store.login],
            )
            return self._take(tx, order_id) if order_id else None

    def claim(self, order_id: str) -> Order:
        """A chosen order. A login may take one over from itself, as after a crash."""
        with self.desk.write(Permission.DECIDE) as tx:
            row = self.locked_row(tx, order_id)
            if row is None:
                raise ClaimLost(tr("this order has been decided"))
            self.check_free(tx, row)
            if row["state"] in FOR_SUPERVISORS:
                self.desk.require(Permission.SUPERVISE)
            return self._take(tx, order_id)

    def renew(self) -> set[str]:
        """Extends this client's leases, and returns the orders that it still holds."""
        with self.store.transaction() as tx:
            tx.execute(
                "UPDATE queue SET claimed_until = ? WHERE claim = ?", (self.lease(tx), self.desk.client)
            )
            return set(self.store.column("SELECT id FROM queue WHERE claim = ?", (self.desk.client,)))

    def release(self, order_id: str | None = None) -> None:
        """Gives back one order, or all that this client holds."""
        with self.store.transaction() as tx:
            held = self.store.column(
                f"SELECT id FROM queue WHERE claim = ?{self.store.for_update}", (self.desk.client,)
            )
            for one in held:
                if order_id in (None, one):
                    tx.update("queue", one, **UNCLAIMED)

    def park(self, order_id: str) -> None:
        self._move(order_id, "open", "parked", "order.park")

    def resume(self, order_id: str) -> None:
        self._move(order_id, "parked", "open", "order.resume")

    def set_customer(self, order_id: str, customer_id: str | None) -> None:
        """The operator's choice for a claimed order, which no preparation overrides."""
        with self.desk.write(Permission.DECIDE) as tx:
            row = self.hold(tx, order_id)
            chosen = {"customer_id": customer_id and self.desk.customers.get(customer_id).id}
            outdated = {"band": None, "prepared": 0, "revision": row["revision"] + 1}
            tx.update(
                "queue", order_id, customer_source="operator" if customer_id else "", **chosen, **outdated
            )
            tx.log("order.customer", order_id, **chosen)

    def enter(self, tx: Transaction, order_id: str, state: State, **values: object) -> None:
        """Puts an order in the queue, or changes its state there; either way no one holds it."""
        tx.execute(
            f"INSERT INTO queue (id, place, revision, prepared) VALUES (?, ({_PLACE}), 0, 0) "
            "ON CONFLICT DO NOTHING",
            (order_id, order_id),
        )
        tx.update("queue", order_id, state=state, **UNCLAIMED, **values)

    def reorder(self, tx: Transaction, order_id: str) -> None:
        tx.execute(f"UPDATE queue SET place = ({_PLACE}) WHERE id = ?", (order_id, order_id))

    def locked_row(self, tx: Transaction, order_id: str) -> Row | None:
        tx.lock(order_id)
        return self.store.one(f"SELECT * FROM queue WHERE id = ?{self.store.for_update}", (order_id,))

    def hold(self, tx: Transaction, order_id: str) -> Row:
        """Locks an order that this client has claimed. A lease that ran out counts until another takes it."""
        row = self.locked_row(tx, order_id)
        if row is None:
            raise ClaimLost(tr("this order has been decided already"))
        if row["claim"] != self.desk.client:
            self.check_free(tx, row)
            raise ClaimLost(tr("this order has changed, or is open in another window: open it again"))
        return row

    def check_free(self, tx: Transaction, row: Row) -> None:
        if (row["claimed_until"] or "") > tx.now and row["claimed_by"] != self.store.login:
            raise ClaimLost(tr("{} is working on this order").format(row["claimed_by"]))

    def lease(self, tx: Transaction) -> str:
        return timestamp(tx.time + timedelta(seconds=self.desk.settings.get("lease_seconds")))

    def _take(self, tx: Transaction, order_id: str) -> Order:
        tx.update(
            "queue",
            order_id,
            claim=self.desk.client,
            claimed_by=self.store.login,
            claimed_until=self.lease(tx),
        )
        return self.desk.orders.get(order_id)

    def _move(self, order_id: str, before: State, after: State, action: str) -> None:
        with self.desk.write(Permission.DECIDE) as tx:
            row = self.locked_row(tx, order_id)
            if row is None or row["state"] != before:
                raise DeskError(
                    tr("this order is {}, not {}").format(row["state"] if row else "decided", before)
                )
            self.check_free(tx, row)
            # Whoever resumes the order that they have open keeps it.
            tx.update("queue", order_id, state=after, **(UNCLAIMED if after == "parked" else {}))
            tx.log(action, order_id)
