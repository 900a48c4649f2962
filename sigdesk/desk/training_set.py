"""The signatures on a desk whose writer is known, for training the bank's own models."""

from dataclasses import dataclass
from typing import Literal

from sigdesk.desk.desk import Desk
from sigdesk.desk.records.decisions import SUPERSEDED, TRUTH
from sigdesk.desk.rules.permissions import Permission

# The truth of an order with several signatures does not say which of them was forged.
_CROPS = f"""
    SELECT s.signatory_id, s.raw, s.stamped, d.channel, {TRUTH} AS truth,
        d.decision = 'accept' AND d.pending = 0 AND d.by_model = 0 AS accepted,
        EXISTS (SELECT 1 FROM signatures o WHERE o.decision_id = d.id AND o.number > 0) AS several
    FROM signatures s JOIN decisions d ON d.id = s.decision_id
    WHERE s.customer_id = ? AND s.score IS NOT NULL AND s.reasons = '[]' AND NOT {SUPERSEDED}
    ORDER BY s.id DESC
"""


@dataclass(frozen=True)
class KnownSignature:
    customer_id: str
    signatory_id: str
    kind: Literal["specimen", "genuine", "forged"]
    image: str  # for `desk.image`
    stamped: bool = False
    channel: str | None = None


def training_set(desk: Desk, customers: int, each: int) -> list[KnownSignature]:
    """Lists specimens, and each signatory's newest `each` crops of a kind. Customers with decisions lead.

    A crop is genuine if that is its recorded truth, or if a person accepted it and no truth is known.
    """
    desk.require(Permission.ADMINISTER)
    chosen = desk.store.column(
        "SELECT id FROM customers c WHERE id IN (SELECT customer_id FROM specimens WHERE state = 'active') "
        "ORDER BY EXISTS (SELECT 1 FROM signatures WHERE customer_id = c.id) DESC, id LIMIT ?",
        (customers,),
    )
    known = [crop for customer_id in chosen for crop in _of_customer(desk, customer_id, each)]
    desk.log_export("training-set", Permission.ADMINISTER, customers=len(chosen), images=len(known))
    return known


def _of_customer(desk: Desk, customer_id: str, each: int) -> list[KnownSignature]:
    groups: dict[tuple[str, str], dict[str, KnownSignature]] = {}
    for row in desk.store.query(_CROPS, (customer_id,)):
        kind = row["truth"] or ("genuine" if row["accepted"] else None)
        if kind == "genuine" or (kind == "forged" and not row["several"]):
            group = groups.setdefault((row["signatory_id"], kind), {})
            if len(group) < each:
                facts = (row["raw"], bool(row["stamped"]), row["channel"])
                group[row["raw"]] = KnownSignature(customer_id, row["signatory_id"], kind, *facts)  # type: ignore[arg-type]
    specimens = desk.specimens.in_use(customer_id)
    return [
        KnownSignature(customer_id, specimen.signatory_id, "specimen", specimen.image)
        for specimen in specimens
    ] + [crop for group in groups.values() for crop in group.values()]
