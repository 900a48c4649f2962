"""Scores a crop for a customer, with the desk's models and bands: the one way that anything is scored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sigdesk.desk.desk import Desk
from sigdesk.desk.records.past_signatures import PastSignature
from sigdesk.desk.reuse import start_search
from sigdesk.desk.rules.customers import Specimen, references
from sigdesk.desk.rules.signature import Signature
from sigdesk.desk.rules.sketches import most_alike, sketch
from sigdesk.desk.stored_features import features_of
from sigdesk.store.values import sha256
from sigdesk.vision.box import Box
from sigdesk.vision.features import Features
from sigdesk.vision.image import Image

if TYPE_CHECKING:
    from sigdesk.vision.verifier import Result

_OTHER_SPECIMENS_CHECKED = 2


@dataclass(frozen=True)
class _Panel:
    """The panel of a customer's signatories as it stands now, with their specimens."""

    specimens: list[Specimen]  # in every state, revoked ones too
    groups: dict[str, list[Specimen]]  # what each signatory is compared with
    absent: set[str]  # those who may not sign: leavers, and those whose term has not begun
    version: str


def score(
    desk: Desk,
    crop: Image,
    customer_id: str | None,
    *,
    box: Box | None = None,
    page: int = 0,
    turn: int = 0,
    correction: dict[str, Any] | None = None,
    order_id: str | None = None,
    signatory_id: str | None = None,
    ahead: bool = False,
) -> Signature:
    """Scores a crop against a signatory's specimens and past signatures; by default, the likeliest one's.

    It writes nothing to the log: a box that an operator tries goes through `actions.amend.try_box`.
    `ahead` says that no one is waiting, so that more orders are checked for reuse.
    """
    panel, verifier = _panel(desk, customer_id), desk.verifier
    cleaned, features = verifier.examine(crop)
    search = (
        None
        if features.problem or not customer_id
        else start_search(desk, features, customer_id, order_id, ahead)
    )
    best, result, past = _compare(desk, features, panel, order_id, signatory_id)
    group = panel.groups.get(best or "", [])
    used = [
        (earlier.id, value)
        for earlier, value in zip(past, result.history_scores, strict=False)
        if value is not None
    ]
    signature = Signature(
        page=page,
        turn=turn,
        box=box or Box(0, 0, crop.shape[1], crop.shape[0]),
        raw=crop,
        cleaned=cleaned,
        customer_id=customer_id,
        signatory_id=best,
        specimen_ids=tuple(specimen.id for specimen in group),
        specimen_scores=result.specimen_scores,
        score=result.score,
        band=result.band,
        reasons=result.reasons,
        thresholds=result.thresholds,
        condition=result.condition or "",
        stamped=features.stamped,
        copy_of=None,
        models=verifier.versions,
        version=panel.version,
        correction=correction,
        picked=signatory_id is not None,
        alone_band=result.specimen_band,
        past_ids=tuple(past_id for past_id, _ in used),
        past_scores=tuple(value for _, value in used),
        features=features,
        searched=search[1] if search else None,
    )
    if best in panel.absent and (signature.picked or result.band in ("match", "unsure")):
        signature = signature.held_down("leaver")
    if search and _copies_one_of(desk, features, [other for other in panel.specimens if other not in group]):
        signature = signature.held_down("copy")
    signature = signature.reused_from(search[0]() if search else None)
    # A copy of a past signature is a copy of another order, and not of a specimen.
    if signature.copy_of in {earlier.order_id for earlier in past} and not _copies_one_of(
        desk, features, group
    ):
        return replace(signature, reasons=tuple(reason for reason in signature.reasons if reason != "copy"))
    return signature


def is_current(desk: Desk, signatures: Sequence[Signature], customer_id: str | None) -> bool:
    """Whether the scores still hold: for this customer, their specimens and past, and the desk's models."""
    if not signatures:
        return True
    past_ids = sorted({past_id for signature in signatures for past_id in signature.past_ids})
    panel, undisputed = desk.store.together(
        lambda: _panel(desk, customer_id), lambda: desk.past_signatures.are_undisputed(past_ids)
    )
    return undisputed and all(
        (signature.customer_id, signature.version) == (customer_id, panel.version) for signature in signatures
    )


def past_signatures(desk: Desk, customer_id: str, signatory_id: str) -> list[PastSignature]:
    """Lists the past signatures that count in a signatory's scores now, newest first."""
    return _past(desk, _panel(desk, customer_id), signatory_id, None)


def absent_signatories(desk: Desk, customer_id: str | None) -> set[str]:
    """Returns the ids of the customer's signatories whose term has ended, or has not begun."""
    if not customer_id:
        return set()
    signatories, now = desk.store.together(lambda: desk.customers.signatories(customer_id), desk.store.now)
    return {signatory.id for signatory in signatories if not signatory.may_sign(now)}


def _panel(desk: Desk, customer_id: str | None) -> _Panel:
    specimens, absent, models = desk.store.together(
        lambda: desk.specimens.of(customer_id) if customer_id else [],
        lambda: absent_signatories(desk, customer_id),
        desk.models.version,
    )
    groups = references(specimens)
    absent |= {signatory for signatory, group in groups.items() if group[0].state != "active"}
    active = [specimen.id for specimen in specimens if specimen.state == "active"]
    version = sha256(" ".join([models, *active, *sorted(absent)]).encode())[:16]
    return _Panel(specimens, groups, absent, version)


def _compare(
    desk: Desk, features: Features, panel: _Panel, order_id: str | None, signatory_id: str | None
) -> tuple[str | None, "Result", list[PastSignature]]:
    """The specimens alone choose the signatory. Only then do that signatory's past signatures count."""
    verifier = desk.verifier
    choices = [signatory_id] if signatory_id else list(panel.groups)
    if features.problem or not choices:
        return signatory_id, verifier.compare(features, []), []
    specimens = {
        choice: features_of(desk, [specimen.image for specimen in panel.groups.get(choice, [])])
        for choice in choices
    }
    alone = {choice: verifier.compare(features, specimens[choice]) for choice in choices if len(choices) > 1}
    best = max(alone, key=lambda choice: alone[choice].score or 0) if alone else choices[0]
    past = _past(desk, panel, best, order_id)
    if alone and not past:
        return best, alone[best], []
    history = features_of(desk, [earlier.image for earlier in past])
    return best, verifier.compare(features, specimens[best], history=history), past


def _past(desk: Desk, panel: _Panel, signatory_id: str, order_id: str | None) -> list[PastSignature]:
    """Lists a signatory's past signatures, except those that were judged only against revoked specimens."""
    from sigdesk.vision.verifier import HISTORY

    if signatory_id in panel.absent or signatory_id not in panel.groups:
        return []
    unrevoked = {specimen.id for specimen in panel.specimens if specimen.state != "revoked"}
    found = desk.past_signatures.of(panel.specimens[0].customer_id, signatory_id, HISTORY)
    promoted = {specimen.image for specimen in panel.groups[signatory_id]}  # These count as specimens now.
    others = (past for past in found if past.order_id != order_id and past.image not in promoted)
    return [past for past in others if unrevoked & set(past.specimen_ids)]


def _copies_one_of(desk: Desk, features: Features, specimens: list[Specimen]) -> bool:
    known = [
        other for other in features_of(desk, [specimen.image for specimen in specimens]) if not other.problem
    ]
    places = most_alike(features, [sketch(other) or b"" for other in known], _OTHER_SPECIMENS_CHECKED)
    return any(desk.verifier.is_copy(features, known[place]) for place in places)
