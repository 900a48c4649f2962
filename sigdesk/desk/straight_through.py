"""Straight-through acceptance: the model alone accepts clear matches. It is off until switched on."""

import secrets
from dataclasses import asdict, dataclass
from datetime import timedelta
from decimal import Decimal

from sigdesk.desk.decisions import Draft
from sigdesk.desk.errors import DeskError
from sigdesk.desk.history import TRUTH
from sigdesk.desk.orders import Order
from sigdesk.desk.part import Part
from sigdesk.desk.preparations import Preparation
from sigdesk.desk.roles import Permission
from sigdesk.language import tr
from sigdesk.store.values import timestamp

_TRUSTED_SOURCES = ("name", "sidecar", "text")  # of the customer; never OCR alone


@dataclass(frozen=True)
class Policy:
    limit: Decimal  # the largest amount that is taken
    currency: str  # orders in any other are left to people
    sample_share: float = 0.1  # goes to QA for a second look

    def __post_init__(self) -> None:
        if not (self.limit.is_finite() and self.limit > 0):
            raise DeskError(tr("the amount limit must be above zero"))
        if not 0 < self.sample_share <= 1:
            raise DeskError(tr("the share that is sampled to QA must be above 0 and at most 1"))

    def covers(self, amount: Decimal | None, currency: str) -> bool:
        return amount is not None and 0 < amount <= self.limit and currency.upper() == self.currency.upper()

    def to_json(self) -> dict:
        return asdict(self) | {"limit": str(self.limit)}


@dataclass(frozen=True)
class Preview:
    """What a policy would have done on the desk's history."""

    policy: Policy
    orders: int  # all that have a decision
    taken: int
    rejected: int  # of those taken, how many people rejected in the end
    referred: int  # or have left with a supervisor
    not_genuine: int  # and how many are known not to be genuine


class StraightThrough(Part):
    def policy(self) -> Policy | None:
        """None while it is off. New models or bands switch it off, since the preview no longer holds."""
        stored = self.desk.settings.get("straight_through")
        if not stored or stored.pop("models") != self.desk.models.version():
            return None
        return Policy(**stored | {"limit": Decimal(stored["limit"])})

    def preview(self, policy: Policy) -> Preview:
        self.desk.require(Permission.SUPERVISE)
        rows = self.store.stream(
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
        orders = self.store.value("SELECT count(*) FROM decisions WHERE step = 1")
        return Preview(policy, orders, taken, rejected, referred, not_genuine)

    def switch_on(self, preview: Preview) -> None:
        """Takes the preview that the supervisor saw, which goes on the log with the policy."""
        policy = preview.policy.to_json()
        with self.desk.write(Permission.SUPERVISE) as tx:
            self.desk.settings.put(tx, "straight_through", policy | {"models": self.desk.models.version()})
            tx.log("straight-through.on", **asdict(preview) | {"policy": policy})

    def switch_off(self) -> None:
        with self.desk.write(Permission.APPROVE) as tx:
            if self.policy():
                self.desk.settings.put(tx, "straight_through", None)
                tx.log("straight-through.off")

    def is_routine(self, order: Order, draft: Draft, concerns: set[str]) -> bool:
        """Every condition but the amount. Each decision records this, which is what the preview reads."""
        if concerns or [one.band for one in draft.signatures] != ["match"] or not draft.customer_id:
            return False
        if order.customer_id != draft.customer_id or order.customer_source not in _TRUSTED_SOURCES:
            return False
        found = self.store.value("SELECT count(*) FROM prepared_signatures WHERE order_id = ?", (order.id,))
        if found != 1 or len(self.desk.preparations.signed_pages(order.id) or ()) != 1:
            return False
        customer = self._row("customers", draft.customer_id, "customer")
        settled = timestamp(self.store.time() - timedelta(days=self.desk.settings.get("new_specimen_days")))
        specimens = self.desk.specimens.of(draft.customer_id)
        changes = [
            customer["specimens_changed_at"],
            *(one.expires_at or "" for one in specimens if one.state == "expired"),
        ]
        waiting = self.desk.approvals.is_waiting("specimens", draft.customer_id)
        return customer["signatures_needed"] == 1 and max(changes) <= settled and not waiting

    def consider(self, order_id: str, preparation: Preparation) -> None:
        """Accepts an order that has just been prepared, if the policy takes it and no one has it open."""
        if not (policy := self.policy()) or not preparation.customer_id:
            return
        with self.desk.write(Permission.RECEIVE) as tx:
            order = self.desk.orders.get(order_id)
            draft = Draft(
                order_id, "accept", customer_id=preparation.customer_id, signatures=preparation.signatures
            )
            if (
                (order.state, order.claimed_by, order.last_decision_id) == ("open", None, None)
                and policy.covers(order.details.amount, order.details.currency)
                and self.is_routine(order, draft, self.desk.orders.concerns(order_id))
                and self.desk.scoring.is_current(draft.signatures[0], draft.customer_id)
            ):
                if secrets.SystemRandom().random() < policy.sample_share:
                    tx.insert("samples", id=draft.id, at=tx.now, source="straight-through")
                self.desk.decisions.save(tx, draft, self.desk.decisions.encode(draft), by_model=True)
