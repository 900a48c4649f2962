"""Legal holds, retention and erasure. Decisions stay, with no name, image or note, and the chain holds."""

from collections.abc import Sequence

from sigdesk.desk.actions.amend import prepare_anew
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.records.removal import Removal
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.traces import Traces
from sigdesk.documents.renderer import Renderer
from sigdesk.language import ngettext, tr
from sigdesk.store.errors import StoreError
from sigdesk.store.transaction import Transaction


def place_hold(desk: Desk, customer_id: str, note: str = "") -> None:
    with desk.write(Permission.ADMINISTER) as tx:
        tx.lock("holds")
        name = desk.customers.get(customer_id).name
        if desk.holds.find(customer_id):
            raise DeskError(tr("{} is under a legal hold already").format(name))
        desk.holds.add(tx, customer_id, note)
        tx.log("hold.place", customer_id)


def lift_hold(desk: Desk, customer_id: str) -> None:
    with desk.write(Permission.ADMINISTER) as tx:
        if not (hold_id := desk.holds.find(customer_id)):
            raise DeskError(tr("{} is not under a legal hold").format(desk.customers.get(customer_id).name))
        desk.holds.remove(tx, hold_id)
        tx.log("hold.lift", customer_id)


def erase_customer(desk: Desk, customer_id: str) -> bool:
    """Erases a customer. Returns False if that waits for a second person, and may raise Unprepared."""
    with desk.write(Permission.ADMINISTER) as tx:
        summary = tr("Erase {}, with all their orders and specimens").format(_erasable(desk, customer_id))
        if done := desk.approvals.request(tx, "erasure", customer_id, summary, customer_id):
            apply_erasure(desk, tx, customer_id)
    if done and not desk.store.shared:
        scrub(desk)
    return done


def apply_erasure(desk: Desk, tx: Transaction, customer_id: str) -> None:
    for name in ("holds", "reuse", customer_id):
        tx.lock(name)
    _erasable(desk, customer_id)
    traces = Traces(desk, customer_id)
    orders = set(traces.orders())
    if not orders.isdisjoint(desk.holds.held_orders()):
        raise DeskError(tr("nothing was erased: one of the orders shares a file with one under a legal hold"))
    if any(row["order_id"] in orders or row["customer_id"] == customer_id for row in desk.outcomes.unread()):
        raise DeskError(
            tr(
                "nothing was erased: the payment system has yet to read an outcome of this customer's. Try "
                "again after it has polled. If none reads this desk: `sigdesk admin set payment_system off`"
            )
        )
    removal = Removal(desk.store, tx)
    _remove_orders(desk, tx, removal, sorted(orders))
    for file_id in traces.failed_files():
        removal.file(file_id)
    desk.queue.outdate_under_way(tx)  # a preparation that is under way may suggest the customer
    for order_id in desk.preparations.naming(customer_id):
        prepare_anew(desk, tx, order_id)
    images = {specimen.image for specimen in desk.specimens.of(customer_id)}
    removal.rows("study_pairs", "id", traces.study_pairs(images | removal.blobs))
    removal.customer(customer_id)
    removal.finish()
    tx.log("erasure.customer", customer_id)


def out_of_reach(desk: Desk, customer_id: str) -> list[str]:
    """Says what erasing the customer would leave behind. Call it before erasing."""
    desk.require(Permission.ADMINISTER)
    return Traces(desk, customer_id).out_of_reach()


def count_expired(desk: Desk) -> int:
    """Counts the orders that `erase_expired` would erase now."""
    desk.require(Permission.ADMINISTER)
    return (
        len(_expired(desk, desk.settings.days_ago("retention_days")))
        if desk.settings.get("retention_days")
        else 0
    )


def erase_expired(desk: Desk) -> bool:
    """Erases orders decided before the retention period. True if done, false if it waits."""
    with desk.write(Permission.ADMINISTER) as tx:
        if not desk.settings.get("retention_days"):
            raise DeskError(tr("nothing expires on this desk: set retention_days first"))
        cutoff = desk.settings.days_ago("retention_days")
        count = len(_expired(desk, cutoff))
        words = ngettext("Erase {:,} order decided before {}", "Erase {:,} orders decided before {}", count)
        summary = words.format(count, cutoff[:10])
        if done := desk.approvals.request(tx, "retention", "", summary, cutoff=cutoff):
            apply_retention(desk, tx, cutoff)
    if done and not desk.store.shared:
        scrub(desk)
    return done


def apply_retention(desk: Desk, tx: Transaction, cutoff: str) -> None:
    tx.lock("holds")
    removal = Removal(desk.store, tx)
    _remove_orders(desk, tx, removal, _expired(desk, cutoff))
    removal.leftovers_before(cutoff)
    removal.finish()
    tx.log("erasure.retention", cutoff=cutoff)


def scrub(desk: Desk) -> None:
    """Rewrites the database's files, so that no erased bytes stay. A local desk does this itself."""
    desk.require(Permission.ADMINISTER)
    try:
        desk.store.call(desk.store.engine.scrub)
    except StoreError as error:
        words = tr("what was erased is erased, but its bytes are still in the database's files: {}. {}")
        advice = tr("Put that right, and run `sigdesk admin scrub`")
        raise DeskError(words.format(error.cause or error, advice)) from error


def _erasable(desk: Desk, customer_id: str) -> str:
    name = desk.customers.get(customer_id).name
    if desk.holds.find(customer_id):
        raise DeskError(tr("{} is under a legal hold, so nothing of theirs can be erased").format(name))
    return name


def _expired(desk: Desk, cutoff: str) -> list[str]:
    unread = {row["order_id"] for row in desk.outcomes.unread()}
    return [order_id for order_id in desk.holds.unheld_orders_before(cutoff) if order_id not in unread]


def _remove_orders(desk: Desk, tx: Transaction, removal: Removal, order_ids: Sequence[str]) -> None:
    """Removes orders and their files. In a file that also holds other orders, their pages are blanked."""
    with Renderer() as renderer:
        for file_id in removal.orders(order_ids):
            kept = {page for order in desk.orders.of_file(file_id) for page in order.pages}
            removal.file(file_id, renderer.blanked(desk.files.content(file_id).data, kept) if kept else None)
            tx.log("erasure.file", file_id)
