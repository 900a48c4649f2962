"""Saves a decision, having checked under its locks all that the window showed."""

from dataclasses import replace
from functools import partial

from sigdesk.desk.actions.amend import note_concerns
from sigdesk.desk.actions.claim import check_correctable, check_held
from sigdesk.desk.cases import load_case
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import ClaimLost, DeskError, StaleScore
from sigdesk.desk.reuse import searched_again, unsearched
from sigdesk.desk.rules import straight_through
from sigdesk.desk.rules.case import Case
from sigdesk.desk.rules.decisions import Draft, Receipt, check_accept, outcome_of, state_left_by, told_of
from sigdesk.desk.rules.obstacles import Obstacle, flags, needs_second_person, obstacles
from sigdesk.desk.rules.orders import Order, payment_key
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.reasons import reason_for
from sigdesk.desk.rules.signature import worst
from sigdesk.desk.rules.states import FOR_SUPERVISORS
from sigdesk.desk.scoring import is_current
from sigdesk.language import tr
from sigdesk.store.transaction import Transaction
from sigdesk.vision.image import encode_png

Images = list[tuple[bytes, bytes]]  # each signature's raw and cleaned crop, as PNG


def decide(desk: Desk, draft: Draft) -> Receipt:
    """Saves a decision, which is on the disk when this returns. After ConnectionLost, send it again.

    Raises Obstructed for an accept whose obstacles are not lifted.
    """
    reason_for(draft.decision, draft.reason)
    images = encoded(draft)
    with desk.store.transaction() as tx:
        if draft.customer_id:
            tx.lock(draft.customer_id)
        desk.queue.lock(tx, draft.order_id)
        desk.orders.lock_signed_page(tx, draft.order_id)
        _prefetch(desk, tx, draft)
        desk.require_to_write(Permission.DECIDE)
        if saved := desk.decisions.find(draft.id):
            if (saved["order_id"], saved["decision"]) != (draft.order_id, draft.decision):
                raise DeskError(tr("another decision was saved under this id: make a correction instead"))
            return Receipt(draft.id, state_left_by(saved["decision"], saved["pending"]))
        order = desk.orders.get(draft.order_id)
        _check_turn(desk, draft, order)
        _check_signatures(desk, draft, order)
        signatures = tuple(searched_again(desk, signed, order.id, False) for signed in draft.signatures)
        draft = replace(draft, signatures=signatures)
        case = case_of(desk, order, draft)
        found = obstacles(case)
        if draft.decision == "accept":
            check_accept(draft, case, found)
        return save(desk, tx, draft, case, found, images)


def encoded(draft: Draft) -> Images:
    return [(encode_png(signature.raw), encode_png(signature.cleaned)) for signature in draft.signatures]


def case_of(desk: Desk, order: Order, draft: Draft) -> Case:
    """Reads the case that a draft decides. The customer, the order and its signed page must be locked."""
    case = load_case(desk, order, draft.customer_id)
    return replace(case, signatures=draft.signatures, shown_pages=draft.shown_pages)


def is_routine(desk: Desk, case: Case, found: list[Obstacle]) -> bool:
    """Whether straight-through acceptance would take the order, but for its limit. Previews count these."""
    if not (case.customer_id and straight_through.is_routine(case, found)):
        return False
    return _is_quiet(desk, case.customer_id, case.order.id)


def save(
    desk: Desk,
    tx: Transaction,
    draft: Draft,
    case: Case,
    found: list[Obstacle],
    images: Images,
    by_model: bool = False,
) -> Receipt:
    """Writes a decision that has passed its checks."""
    order, told = case.order, told_of(draft, case)
    pending = draft.decision == "accept" and needs_second_person(case, found)
    # These read before the first write, which drops what was prefetched.
    routine, key, now = is_routine(desk, case, found), told.key if told else _new_key(desk, order), tx.now
    note_concerns(desk, tx, order.id, draft.signatures, found=False)
    crops = [(tx.put_blob(raw), tx.put_blob(cleaned)) for raw, cleaned in images]
    is_repeat = case.told is not None and told is None
    desk.decisions.add(
        tx,
        draft,
        crops,
        step=len(case.steps) + 1,
        at=now,
        operator=desk.login,
        by_model=by_model,
        pending=pending,
        outcome=None if is_repeat else outcome_of(draft, pending, told.outcome if told else None),
        payment_key=key,
        flags=" ".join(sorted(flags(case))),
        obstacles=" ".join(dict.fromkeys(obstacle.code for obstacle in found)),
        routine=routine,
        channel=order.channel,
        file_id=order.file_id,
        document=order.document,
        first_page=order.pages.start,
        page_count=len(order.pages),
    )
    signed_by = ", ".join(signer.name for signer in case.signers())
    kept = {"fingerprint": order.fingerprint, "mandate_id": case.mandate.id, "signed_by": signed_by}
    desk.decisions.add_payment(tx, draft.id, order.id, case.payment, order.facts, **kept)
    for signature, (raw, _) in zip(draft.signatures, crops, strict=True):
        if signature.features:
            desk.features.remember(tx, raw, signature.features)
    state = state_left_by(draft.decision, pending)
    if state == "decided":
        if told and told.lost:
            desk.outcomes.adopt(tx, told.key, order.id)
        desk.queue.leave(tx, order.id)
        desk.preparations.remove(tx, order.id)
    else:
        is_chosen = draft.customer_id and not (
            draft.customer_id == order.customer_id and order.customer_source
        )
        chosen = {"customer_id": draft.customer_id, "customer_source": "operator"} if is_chosen else {}
        leading = worst(draft.signatures)
        desk.queue.enter(tx, order.id, state, band=leading.band if leading else "unscorable", **chosen)
    desk.search_index.refresh(tx, [order.id])
    tx.log("decision", draft.id)
    return Receipt(draft.id, state)


def _prefetch(desk: Desk, tx: Transaction, draft: Draft) -> None:
    """Fetches, under the locks, what the checks and the save read. Leaving a read out only costs time."""
    read_order = partial(desk.orders.get, draft.order_id)

    def order() -> Order:
        # If the shown order is stale, its queries differ from those of the checks, and go unused.
        return draft.order or read_order()

    desk.store.prefetch(
        read_order,
        lambda: desk.require_to_write(Permission.DECIDE),
        lambda: tx.now,
        desk.settings.lease,
        lambda: desk.decisions.find(draft.id),
        lambda: desk.queue.row(draft.order_id),
        lambda: is_current(desk, draft.signatures, draft.customer_id),
        *(partial(unsearched, desk, signature, draft.order_id, False) for signature in draft.signatures),
        lambda: load_case(desk, order(), draft.customer_id),
        lambda: draft.customer_id and _is_quiet(desk, draft.customer_id, draft.order_id),
        lambda: _new_key(desk, order()),
    )


def _is_quiet(desk: Desk, customer_id: str, order_id: str) -> bool:
    """Whether the order has one signature, and nothing about the customer has changed lately or waits to."""
    specimens, changed_at, findings, signatures, cutoff, approvals = desk.store.together(
        lambda: desk.specimens.of(customer_id),
        lambda: desk.customers.changed_at(customer_id),
        lambda: desk.preparations.findings(order_id),
        lambda: desk.preparations.signatures(order_id, images=False),
        lambda: desk.settings.days_ago("new_specimen_days"),
        lambda: desk.approvals.waiting(customer_id),
    )
    expiries = [specimen.expires_at or "" for specimen in specimens if specimen.state == "expired"]
    signed_pages = {candidate.page for candidate in findings.candidates} if findings else set()
    is_unchanged = max([changed_at, *expiries]) <= cutoff and not approvals
    return len(signatures) == 1 and len(signed_pages) <= 1 and is_unchanged


def _new_key(desk: Desk, order: Order) -> str:
    """Makes the order's payment key. After a restore, a copy of the order may have taken the usual one."""
    key = payment_key(order.document, order.pages.start)
    is_taken = desk.outcomes.lost_rows("payment_key = ? AND adopted_by <> ?", key, order.id)
    return f"{key}-{order.id[-8:]}" if is_taken else key


def _check_turn(desk: Desk, draft: Draft, order: Order) -> None:
    """Checks that this order is this login's to decide, now."""
    queued = desk.queue.row(order.id)
    if draft.corrects is None:
        if check_held(desk, queued)["state"] in FOR_SUPERVISORS:
            desk.require(Permission.SUPERVISE)
        return
    if order.last_decision_id != draft.corrects:
        raise ClaimLost(tr("only an order's last decision can be corrected, and there is a later one"))
    last = desk.decisions.steps(order.id)[-1]
    check_correctable(desk, last, queued)
    if queued and last.file_id != order.file_id:
        raise ClaimLost(tr("the file grew after that decision: a supervisor takes it from the queue"))


def _check_signatures(desk: Desk, draft: Draft, order: Order) -> None:
    for signature in draft.signatures:
        if signature.page not in order.pages:
            raise DeskError(tr("page {} is not part of this order").format(signature.page + 1))
        if signature.customer_id != draft.customer_id:
            raise StaleScore(tr("the signature was scored for another customer"))
    if not is_current(desk, draft.signatures, draft.customer_id):
        raise StaleScore(tr("the specimens or the models have changed: the signature must be scored again"))
