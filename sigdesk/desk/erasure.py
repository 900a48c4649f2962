"""Legal holds, retention and erasure. Decisions stay, with no name, image or note, and the chain holds."""

from dataclasses import dataclass
from datetime import timedelta

from sigdesk.desk.errors import DeskError
from sigdesk.desk.history import SUPERSEDED
from sigdesk.desk.part import Part
from sigdesk.desk.removal import Removal
from sigdesk.desk.roles import Permission
from sigdesk.desk.traces import Traces
from sigdesk.language import tr
from sigdesk.store.schema import TABLES
from sigdesk.store.table import Type
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import timestamp

# A hold keeps whole files as they came, and so also the other orders in them.
_HELD = """
    SELECT id FROM orders WHERE file_id IN (SELECT file_id FROM orders WHERE id IN (
        SELECT order_id FROM decisions WHERE customer_id IN (SELECT customer_id FROM holds)
        UNION SELECT id FROM queue WHERE customer_id IN (SELECT customer_id FROM holds)))
"""


@dataclass(frozen=True)
class Hold:
    customer_id: str
    customer_name: str
    note: str
    placed_by: str
    placed_at: str


class Erasure(Part):
    def holds(self) -> list[Hold]:
        self.desk.require(Permission.READ)
        rows = self.store.query(
            "SELECT customer_id, name AS customer_name, note, placed_by, placed_at "
            "FROM holds h JOIN customers c ON c.id = h.customer_id ORDER BY h.id"
        )
        return [Hold(**row) for row in rows]

    def place_hold(self, customer_id: str, note: str = "") -> None:
        with self.desk.write(Permission.ADMINISTER) as tx:
            tx.lock("holds")
            if self._hold_on(customer_id):
                raise DeskError(
                    tr("{} is under a legal hold already").format(self.desk.customers.get(customer_id).name)
                )
            tx.insert(
                "holds", customer_id=customer_id, note=note, placed_by=self.store.login, placed_at=tx.now
            )
            tx.log("hold.place", self.desk.customers.get(customer_id).id)

    def lift_hold(self, customer_id: str) -> None:
        with self.desk.write(Permission.ADMINISTER) as tx:
            if not (hold_id := self._hold_on(customer_id)):
                raise DeskError(
                    tr("{} is not under a legal hold").format(self.desk.customers.get(customer_id).name)
                )
            tx.erase("holds", hold_id)
            tx.log("hold.lift", customer_id)

    def erase_customer(self, customer_id: str) -> bool:
        """True if done, false if it waits for a second person. May raise Unprepared."""
        with self.desk.write(Permission.ADMINISTER) as tx:
            summary = tr("Erase {}, with all their orders and specimens").format(self._erasable(customer_id))
            done = self.desk.approvals.request(tx, "erasure", customer_id, summary, customer_id)
        return self._finish(done)

    def out_of_reach(self, customer_id: str) -> list[str]:
        """What erasing the customer would leave, in sentences for the administrator. Ask before erasing."""
        self.desk.require(Permission.ADMINISTER)
        return Traces(self, customer_id).out_of_reach()

    def expired_orders(self) -> int:
        """How many orders `apply_retention` would erase now."""
        self.desk.require(Permission.ADMINISTER)
        cutoff = self._cutoff()
        return len(self._expired(cutoff)) if cutoff else 0

    def apply_retention(self) -> bool:
        """Erases orders decided before the retention period. True if done, false if it waits."""
        with self.desk.write(Permission.ADMINISTER) as tx:
            if not (cutoff := self._cutoff()):
                raise DeskError(tr("nothing expires on this desk: set retention_days first"))
            summary = tr("Erase the {:,} orders decided before {}").format(
                len(self._expired(cutoff)), cutoff[:10]
            )
            done = self.desk.approvals.request(tx, "retention", "", summary, cutoff=cutoff)
        return self._finish(done)

    def scrub(self) -> None:
        """Rewrites the database's files, so that no erased bytes stay. A local desk does this itself."""
        self.desk.require(Permission.ADMINISTER)
        self.store.call(self.store.engine.scrub)

    def remove_customer(self, tx: Transaction, customer_id: str) -> None:
        """Carries out an erasure, once `Approvals` lets it through."""
        tx.lock("holds")
        tx.lock(customer_id)
        self._erasable(customer_id)
        traces = Traces(self, customer_id)
        orders = traces.orders()
        if not set(orders).isdisjoint(self.store.column(_HELD)):
            raise DeskError(
                tr("nothing was erased: one of the orders shares a file with one under a legal hold")
            )
        removal = Removal(self, tx)
        removal.orders(orders)
        for file_id in traces.failed_files():
            removal.file(file_id)
        self.desk.preparations.forget(tx, customer_id)
        images = set(self.store.column("SELECT image FROM specimens WHERE customer_id = ?", (customer_id,)))
        for pair_id in traces.study_pairs(images | removal.blobs):
            removal.matching(TABLES["study_pairs"], "id", [pair_id])
        removal.rows(Type.CUSTOMER, [customer_id])
        tx.erase("customers", customer_id)
        tx.drop_unused_blobs(removal.blobs)
        tx.log("erasure.customer", customer_id)

    def remove_expired(self, tx: Transaction, cutoff: str) -> None:
        """Carries out retention, once `Approvals` lets it through."""
        tx.lock("holds")
        removal = Removal(self, tx)
        removal.orders(self._expired(cutoff))
        dismissed = "SELECT id FROM files WHERE state = 'dismissed' AND received_at < ? AND name <> ''"
        for file_id in self.store.column(dismissed, (cutoff,)):
            removal.file(file_id)
        tx.drop_unused_blobs(removal.blobs)
        tx.log("erasure.retention", cutoff=cutoff)

    def _finish(self, done: bool) -> bool:
        if done and not self.store.shared:
            self.scrub()
        return done

    def _hold_on(self, customer_id: str) -> str | None:
        return self.store.value("SELECT id FROM holds WHERE customer_id = ?", (customer_id,))

    def _erasable(self, customer_id: str) -> str:
        name = self.desk.customers.get(customer_id).name
        if self._hold_on(customer_id):
            raise DeskError(tr("{} is under a legal hold, so nothing of theirs can be erased").format(name))
        return name

    def _cutoff(self) -> str | None:
        days = self.desk.settings.get("retention_days")
        return timestamp(self.store.time() - timedelta(days=days)) if days else None

    def _expired(self, cutoff: str) -> list[str]:
        return self.store.column(
            f"SELECT o.id FROM decisions d JOIN orders o ON o.id = d.order_id "
            f"WHERE d.at < ? AND NOT {SUPERSEDED} "
            f"AND o.id NOT IN (SELECT id FROM queue) AND o.id NOT IN ({_HELD})",
            (cutoff,),
        )
