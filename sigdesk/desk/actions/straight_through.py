"""Straight-through acceptance: the model alone accepts clear matches. It is off until switched on."""

import secrets
from dataclasses import asdict, dataclass
from decimal import Decimal

from sigdesk.desk.actions.decide import case_of, encoded, is_routine, save
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.decisions import TRUTH
from sigdesk.desk.rules.decisions import Draft
from sigdesk.desk.rules.obstacles import obstacles
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.signature import Signature
from sigdesk.desk.rules.straight_through import Policy
from sigdesk.desk.scoring import is_current
from sigdesk.store.transaction import Transaction


@dataclass(frozen=True)
class PolicyPreview:
    """What a policy would have done on the desk's history."""

    policy: Policy
    orders: int  # all that have a decision
    taken: int
    rejected: int  # of those taken, how many people rejected in the end
    referred: int  # or have left with a supervisor
    not_genuine: int  # and how many are known not to be genuine


def current_policy(desk: Desk) -> Policy | None:
    """Returns the policy, or None while it is off. It holds only for the models that it was previewed on."""
    stored = desk.settings.get("straight_through")
    if not stored or stored.pop("models") != desk.models.version():
        return None
    return Policy(**stored | {"limit": Decimal(stored["limit"])})


def preview_policy(desk: Desk, policy: Policy) -> PolicyPreview:
    desk.require(Permission.SUPERVISE)
    rows = desk.store.stream(
        f"SELECT o.amount, o.currency, {TRUTH}, "
        "(SELECT decision FROM decisions WHERE order_id = d.order_id ORDER BY step DESC LIMIT 1) "
        "FROM decisions d JOIN orders o ON o.id = d.order_id WHERE d.routine = 1 AND o.amount <> ''"
    )
    taken = rejected = referred = not_genuine = 0
    for amount, currency, truth, decision in rows:
        if policy.covers(Decimal(amount), currency):
            taken += 1
            rejected += decision == "reject"
            referred += decision == "refer"
            not_genuine += truth not in (None, "genuine")
    orders = desk.store.value("SELECT count(*) FROM decisions WHERE step = 1")
    return PolicyPreview(policy, orders, taken, rejected, referred, not_genuine)


def switch_on(desk: Desk, preview: PolicyPreview) -> None:
    """Switches the preview's policy on, and logs the preview that the supervisor saw."""
    policy = preview.policy.to_json()
    with desk.write(Permission.SUPERVISE) as tx:
        desk.settings.put(tx, "straight_through", policy | {"models": desk.models.version()})
        tx.log("straight-through.on", **asdict(preview) | {"policy": policy})


def switch_off(desk: Desk) -> None:
    with desk.write(Permission.APPROVE) as tx:
        if desk.settings.get("straight_through"):
            desk.settings.put(tx, "straight_through", None)
            tx.log("straight-through.off")


def consider(desk: Desk, tx: Transaction, order_id: str, signatures: tuple[Signature, ...]) -> None:
    """Accepts a locked order that has just been prepared, if the policy takes it and no one has it open."""
    if not (policy := current_policy(desk)):
        return
    order = desk.orders.get(order_id)
    is_free = (order.state, order.claimed_by) == ("open", None)
    if is_free and policy.covers(order.details.amount, order.details.currency):
        draft = Draft(order_id, "accept", customer_id=order.customer_id, signatures=signatures)
        desk.orders.lock_signed_page(tx, order_id)
        case = case_of(desk, order, draft)
        if is_routine(desk, case, obstacles(case)) and is_current(desk, signatures, draft.customer_id):
            if secrets.SystemRandom().random() < policy.sample_share:
                desk.qa.add_sample(tx, draft.id, "straight-through")
            save(desk, tx, draft, case, [], encoded(draft), by_model=True)
