"""Enrols and revokes specimens, and rules on past signatures."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sigdesk.desk.actions.customers import set_signatory, signatory_terms
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError, NotFound
from sigdesk.desk.records.past_signatures import PastSignature
from sigdesk.desk.rules.customers import MAX_SPECIMENS
from sigdesk.desk.rules.names import checked_name
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.signatories import Terms
from sigdesk.desk.stored_features import features_of
from sigdesk.language import ngettext, tr
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import sha256, timestamp
from sigdesk.vision.features import Features
from sigdesk.vision.image import Image, encode_png
from sigdesk.vision.reasons import REASONS


@dataclass(frozen=True)
class Checked:
    """Crops that are fit to enrol. Making these is the slow part, and needs no transaction."""

    images: tuple[bytes, ...]  # PNG
    features: tuple[Features, ...]
    odd: tuple[int, ...]  # the indexes of those that disagree with the rest: warn before enrolling
    simple: bool = False  # anyone could copy this signature: warn of that too
    resembles: str = ""  # an enrolled signatory whose name is nearly that of this new one

    @property
    def hashes(self) -> list[str]:
        return [sha256(image) for image in self.images]

    def warnings(self) -> list[str]:
        odd = ", ".join(str(place + 1) for place in self.odd)
        return [
            *[tr("the specimens disagree with each other: check number {}").format(odd)] * bool(odd),
            *[tr("the signature is so simple that anyone could copy it")] * self.simple,
            *[tr("if this is {}, spell the name that way").format(self.resembles)] * bool(self.resembles),
        ]


@dataclass(frozen=True)
class Enrolment:
    signatory_id: str
    specimen_ids: tuple[str, ...]  # the new ones; an image that is there already is not added again
    waiting: bool  # for a second person


def check_specimens(
    desk: Desk, crops: Sequence[Image], beside: str | None = None, features: Sequence[Features] | None = None
) -> Checked:
    """Refuses a crop with no signature, and notes those that disagree with the rest.

    `beside` is a signatory whose specimens count among the rest. Pass the crops' `features` if you have them.
    """
    if not 0 < len(crops) <= MAX_SPECIMENS:
        raise DeskError(tr("enrol from 1 to {} specimens at a time").format(MAX_SPECIMENS))
    verifier = desk.verifier
    features = features or verifier.describe_many(crops)
    for number, described in enumerate(features, 1):
        if described.problem:
            words = tr("specimen {} is unscorable, so it is refused. {}")
            raise DeskError(words.format(number, REASONS[described.problem]))
    images = tuple(map(encode_png, crops))
    kept = desk.specimens.in_use(desk.customers.signatory(beside).customer_id) if beside else []
    others = {specimen.image for specimen in kept if specimen.signatory_id == beside} - set(
        map(sha256, images)
    )
    together = [*features, *features_of(desk, sorted(others))]
    odd = tuple(place for place in verifier.odd_specimens(together) if place < len(crops))
    return Checked(images, tuple(features), odd, verifier.is_simple(together))


def enrol_specimens(
    desk: Desk,
    customer_id: str,
    signatory: str,
    specimens: Checked,
    *,
    expires: datetime | None = None,
    replace: bool = False,
) -> Enrolment:
    """Adds specimens for the signatory of that name. With `replace`, their others are revoked."""
    with desk.write(Permission.ENROL) as tx:
        tx.lock(customer_id)
        customer = desk.customers.get(customer_id)
        if expires and timestamp(expires) <= tx.now:
            raise DeskError(tr("the specimens' expiry date has passed already"))
        known, name = desk.customers.find_signatory(customer_id, signatory), checked_name(signatory)
        if known and known.leave_reason and not known.may_sign(tx.now):
            raise DeskError(tr("{} has left: if they are back, change their dates first").format(known.name))
        signatory_id = known.id if known else desk.customers.add_signatory(tx, customer_id, name)
        earlier = [old for old in desk.specimens.of(customer_id) if old.signatory_id == signatory_id]
        live = {old.image: old for old in earlier if old.state in ("active", "waiting")}
        given = dict(
            zip(specimens.hashes, zip(specimens.images, specimens.features, strict=True), strict=True)
        )
        revoke = [
            old.id for old in live.values() if replace and old.image not in given and old.state == "active"
        ]
        if len(live.keys() | given.keys()) - len(revoke) > MAX_SPECIMENS:
            raise DeskError(
                tr("a signatory has at most {} specimens: revoke some first").format(MAX_SPECIMENS)
            )
        values = {
            "customer_id": customer_id,
            "signatory_id": signatory_id,
            "version": max((old.version for old in earlier), default=0) + 1,
            "expires_at": timestamp(expires) if expires else None,
        }
        added = []
        for digest, (image, features) in given.items():
            if digest not in live:
                desk.features.remember(tx, tx.put_blob(image), features)
                added.append(desk.specimens.add(tx, image=digest, **values))
        if not added and not revoke:
            return Enrolment(signatory_id, (), any(old.state == "waiting" for old in live.values()))
        tx.log("specimen.enrol", customer_id)
        signing_class = desk.customers.signatory(signatory_id).signing_class
        summary = tr("Change the specimens of {} for {}: enrol {}, revoke {}").format(
            f"{name} ({signing_class})" if signing_class else name, customer.name, len(added), len(revoke)
        )
        return Enrolment(
            signatory_id, tuple(added), not _request(desk, tx, customer_id, summary, added, revoke)
        )


def enrol_signatory(
    desk: Desk, customer_id: str, name: str, terms: dict[str, Any], specimens: Checked | None, **options: Any
) -> Enrolment:
    """Adds the signatory if they are new, and gives them the terms and the specimens, if any are given.

    `terms` are some of the fields of Terms, and the others stay. A new signatory's need no approval of their
    own, since they count only once specimens are approved. `options` are those of `enrol_specimens`.
    """
    with desk.write(Permission.ENROL) as tx:
        tx.lock(desk.customers.get(customer_id).id)
        if known := desk.customers.find_signatory(customer_id, name):
            signatory_id = known.id
            waiting = bool(terms) and not set_signatory(desk, known.id, **vars(Terms.of(known)) | terms)
        else:
            stored = signatory_terms(**vars(Terms(**terms)))
            signatory_id = desk.customers.add_signatory(tx, customer_id, checked_name(name), **stored)
            tx.log("customer.signatory", customer_id, signatory=signatory_id)
            waiting = False
        if specimens is None:
            return Enrolment(signatory_id, (), waiting)
        enrolled = enrol_specimens(desk, customer_id, name, specimens, **options)
        return Enrolment(signatory_id, enrolled.specimen_ids, waiting or enrolled.waiting)


def revoke_specimens(desk: Desk, customer_id: str, specimen_ids: Sequence[str]) -> bool:
    """Revokes specimens. Returns False if that waits for a second person."""
    with desk.write(Permission.ENROL) as tx:
        owners = {specimen.id: specimen.signatory_id for specimen in desk.specimens.in_use(customer_id)}
        if not specimen_ids or not set(specimen_ids) <= owners.keys():
            raise DeskError(tr("only a specimen that the customer has in use can be revoked"))
        names = sorted({desk.customers.signatory(owners[specimen_id]).name for specimen_id in specimen_ids})
        words = ngettext(
            "Revoke {} specimen of {} for {}", "Revoke {} specimens of {} for {}", len(specimen_ids)
        )
        summary = words.format(len(specimen_ids), ", ".join(names), desk.customers.get(customer_id).name)
        return _request(desk, tx, customer_id, summary, [], list(specimen_ids))


def strike_past_signature(desk: Desk, past_id: str) -> None:
    """Keeps a past signature out of all later scores. Its order stays accepted."""
    with desk.write(Permission.SUPERVISE) as tx:
        customer_id = desk.customers.signatory(_past(desk, past_id).signatory_id).customer_id
        tx.lock(customer_id)
        desk.past_signatures.strike(tx, past_id)
        desk.queue.outdate(tx, customer_id)
        tx.log("signature.strike", customer_id, signature=past_id)


def promote_past_signature(desk: Desk, past_id: str) -> Enrolment:
    """Makes a past signature a specimen, which on a team desk waits for a second person like any other."""
    desk.require(Permission.SUPERVISE)
    past = _past(desk, past_id)
    signatory = desk.customers.signatory(past.signatory_id)
    checked = check_specimens(desk, [desk.image(past.image)], signatory.id)
    return enrol_specimens(desk, signatory.customer_id, signatory.name, checked)


def apply_specimens(
    desk: Desk, tx: Transaction, customer_id: str, activate: Sequence[str] = (), revoke: Sequence[str] = ()
) -> None:
    tx.lock(customer_id)
    desk.specimens.set_state(tx, activate, "active")
    desk.specimens.set_state(tx, revoke, "revoked")
    desk.customers.note_change(tx, customer_id)
    desk.queue.outdate(tx, customer_id)
    tx.log("specimen.change", customer_id, activated=len(activate), revoked=len(revoke))


def _request(
    desk: Desk, tx: Transaction, customer_id: str, summary: str, activate: list[str], revoke: list[str]
) -> bool:
    change = {"activate": activate, "revoke": revoke}
    if done := desk.approvals.request(tx, "specimens", customer_id, summary, customer_id, **change):
        apply_specimens(desk, tx, customer_id, **change)
    return done


def _past(desk: Desk, past_id: str) -> PastSignature:
    if not desk.past_signatures.are_undisputed([past_id]):
        raise NotFound(tr("that is not a past signature, or no longer one"))
    return desk.past_signatures.get_all([past_id])[0]
