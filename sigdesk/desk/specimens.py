"""Specimens: enrolled in versions, and kept after they expire or are revoked, since decisions name them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal

from sigdesk.desk.customers import check_signatures_needed
from sigdesk.desk.errors import DeskError
from sigdesk.desk.part import Part
from sigdesk.desk.roles import Permission
from sigdesk.language import tr
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import sha256, timestamp
from sigdesk.vision.features import Features
from sigdesk.vision.image import Image, encode_png
from sigdesk.vision.reasons import REASONS

MAX_SPECIMENS = 20  # in use at once, for one signatory


@dataclass(frozen=True)
class Specimen:
    id: str
    customer_id: str
    signatory_id: str
    version: int  # the signatory's first enrolment is 1
    image: str  # for `desk.image`
    state: Literal["waiting", "active", "expired", "revoked", "declined"]
    expires_at: str | None
    enrolled_by: str
    enrolled_at: str


@dataclass(frozen=True)
class Checked:
    """Crops that are fit to enrol. Making these is the slow part, and needs no transaction."""

    images: tuple[bytes, ...]  # PNG
    features: tuple[Features, ...]
    odd: tuple[int, ...]  # places of those that disagree with the rest: warn before enrolling

    @property
    def hashes(self) -> list[str]:
        return [sha256(image) for image in self.images]


@dataclass(frozen=True)
class Enrolment:
    signatory_id: str
    specimen_ids: tuple[str, ...]  # the new ones; an image that is there already is not added again
    waiting: bool  # for a second person


_SELECT = f"SELECT {', '.join(field.name for field in fields(Specimen))} FROM specimens"


class Specimens(Part):
    def of(self, customer_id: str) -> list[Specimen]:
        """All that the customer has ever had, oldest first."""
        now = self.store.now()
        rows = self.store.query(f"{_SELECT} WHERE customer_id = ? ORDER BY id", (customer_id,))
        for row in rows:
            if row["state"] == "active" and row["expires_at"] and row["expires_at"] <= now:
                row["state"] = "expired"
        return [Specimen(**row) for row in rows]

    def in_use(self, customer_id: str) -> list[Specimen]:
        return [specimen for specimen in self.of(customer_id) if specimen.state == "active"]

    def images(self, specimen_ids: Sequence[str]) -> list[Image]:
        return [self.desk.image(self._row("specimens", one, "specimen")["image"]) for one in specimen_ids]

    def check(self, crops: Sequence[Image], beside: str | None = None) -> Checked:
        """Refuses a crop with no signature. They should agree with the signatory `beside`'s specimens."""
        if not 0 < len(crops) <= MAX_SPECIMENS:
            raise DeskError(tr("enrol from 1 to {} specimens at a time").format(MAX_SPECIMENS))
        verifier = self.desk.verifier
        features = verifier.describe_many(crops)
        for number, described in enumerate(features, 1):
            if described.problem:
                raise DeskError(
                    tr("specimen {} is unscorable, so it is refused. {}").format(
                        number, REASONS[described.problem]
                    )
                )
        images = tuple(map(encode_png, crops))
        kept = self.in_use(self._row("signatories", beside, "signatory")["customer_id"]) if beside else []
        others = {one.image for one in kept if one.signatory_id == beside} - set(map(sha256, images))
        odd = verifier.odd_specimens([*features, *self.desk.scoring.features(sorted(others))])
        return Checked(images, tuple(features), tuple(place for place in odd if place < len(crops)))

    def enrol(
        self,
        customer_id: str,
        signatory: str,
        specimens: Checked,
        *,
        expires: datetime | None = None,
        replace: bool = False,
    ) -> Enrolment:
        """Adds specimens for the signatory of that name. With `replace`, their others are revoked."""
        with self.desk.write(Permission.ENROL) as tx:
            tx.lock(customer_id)
            customer = self.desk.customers.get(customer_id)
            if expires and timestamp(expires) <= tx.now:
                raise DeskError(tr("the specimens' expiry date has passed already"))
            signatory_id = self.desk.customers.signatory_named(tx, customer_id, signatory)
            earlier = [one for one in self.of(customer_id) if one.signatory_id == signatory_id]
            live = {one.image: one for one in earlier if one.state in ("active", "waiting")}
            given = dict(
                zip(specimens.hashes, zip(specimens.images, specimens.features, strict=True), strict=True)
            )
            revoke = [
                one.id
                for image, one in live.items()
                if replace and image not in given and one.state == "active"
            ]
            if len(live.keys() | given.keys()) - len(revoke) > MAX_SPECIMENS:
                raise DeskError(
                    tr("a signatory has at most {} specimens: revoke some first").format(MAX_SPECIMENS)
                )
            added = []
            for digest, (image, features) in given.items():
                if digest not in live:
                    self.desk.scoring.remember(tx, tx.put_blob(image), features)
                    values = {"customer_id": customer_id, "signatory_id": signatory_id, "image": digest}
                    added.append(
                        tx.insert(
                            "specimens",
                            **values,
                            version=max((one.version for one in earlier), default=0) + 1,
                            state="waiting",
                            expires_at=timestamp(expires) if expires else None,
                            enrolled_by=self.store.login,
                            enrolled_at=tx.now,
                        )
                    )
            if not added and not revoke:
                return Enrolment(signatory_id, (), any(one.state == "waiting" for one in live.values()))
            tx.log("specimen.enrol", customer_id)
            summary = tr("Enrol {} and revoke {} specimens of {} for {}").format(
                len(added), len(revoke), signatory, customer.name
            )
            done = self._request(tx, customer_id, summary, activate=added, revoke=revoke)
        return Enrolment(signatory_id, tuple(added), not done)

    def revoke(self, customer_id: str, specimen_ids: Sequence[str]) -> bool:
        """True if done, false if it waits for a second person."""
        with self.desk.write(Permission.ENROL) as tx:
            if not specimen_ids or not set(specimen_ids) <= {one.id for one in self.in_use(customer_id)}:
                raise DeskError(tr("only a specimen that the customer has in use can be revoked"))
            summary = tr("Revoke {} specimens of {}").format(
                len(specimen_ids), self.desk.customers.get(customer_id).name
            )
            return self._request(tx, customer_id, summary, revoke=list(specimen_ids))

    def set_signatures_needed(self, customer_id: str, count: int) -> bool:
        """Any one signatory (1) or two jointly (2). True if done, false if it waits for a second person."""
        check_signatures_needed(count)
        with self.desk.write(Permission.ENROL) as tx:
            rule = tr("any one signatory") if count == 1 else tr("two signatories jointly")
            summary = tr("Let {} sign for {}").format(rule, self.desk.customers.get(customer_id).name)
            return self._request(tx, customer_id, summary, signatures_needed=count)

    def _request(self, tx: Transaction, customer_id: str, summary: str, **change: object) -> bool:
        return self.desk.approvals.request(tx, "specimens", customer_id, summary, customer_id, **change)

    def apply(
        self,
        tx: Transaction,
        customer_id: str,
        activate: Sequence[str] = (),
        revoke: Sequence[str] = (),
        **rule: int,
    ) -> None:
        """Carries out a request, once `Approvals` lets it through."""
        tx.lock(customer_id)
        for state, specimen_ids in (("active", activate), ("revoked", revoke)):
            for specimen_id in specimen_ids:
                tx.update("specimens", specimen_id, state=state)
        tx.update("customers", customer_id, specimens_changed_at=tx.now, **rule)
        self.desk.preparations.outdate(tx, customer_id)
        tx.log("specimen.change", customer_id, activated=len(activate), revoked=len(revoke), **rule)
