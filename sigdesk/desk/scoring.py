"""Scores a crop for a customer, with the desk's models and bands: the one way that anything is scored."""

from collections.abc import Sequence
from contextlib import suppress

from sigdesk.desk.part import Part
from sigdesk.desk.reuse import start_search, unpacked
from sigdesk.desk.roles import Permission
from sigdesk.desk.signature import Signature
from sigdesk.desk.specimens import Specimen
from sigdesk.store.errors import StoreError
from sigdesk.store.table import marks
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import sha256
from sigdesk.vision.box import Box
from sigdesk.vision.features import Features
from sigdesk.vision.image import Image


class Scoring(Part):
    def score(
        self,
        crop: Image,
        customer_id: str | None,
        *,
        box: Box | None = None,
        page: int = 0,
        turn: int = 0,
        order_id: str | None = None,
        signatory_id: str | None = None,
        ahead: bool = False,
    ) -> Signature:
        """The crop against a signatory's specimens, or against those of the customer's likeliest one.

        Give the `order_id`: the desk then remembers a mismatch or a flag, whatever is boxed later.
        `ahead` says that no one is waiting, so that more orders are checked for reuse.
        """
        self.desk.require(Permission.READ)
        specimens = self.desk.specimens.in_use(customer_id) if customer_id else []
        version, verifier = self._version(specimens), self.desk.verifier
        cleaned, features = verifier.examine(crop)
        copied_from = start_search(self.desk, features, customer_id, order_id, ahead)
        groups: dict[str | None, list[Specimen]] = {}
        for specimen in specimens:
            if signatory_id in (None, specimen.signatory_id):
                groups.setdefault(specimen.signatory_id, []).append(specimen)
        groups = groups or {signatory_id: []}
        results = {
            signatory: verifier.compare(features, self.features([one.image for one in group]))
            for signatory, group in groups.items()
        }
        best = max(results, key=lambda signatory: results[signatory].score or 0)
        result = results[best]
        copy_of = copied_from()
        signature = Signature(
            page=page,
            turn=turn,
            box=box or Box(0, 0, crop.shape[1], crop.shape[0]),
            raw=crop,
            cleaned=cleaned,
            customer_id=customer_id,
            signatory_id=best,
            specimen_ids=tuple(one.id for one in groups[best]),
            specimen_scores=result.specimen_scores,
            score=result.score,
            band="unsure" if copy_of and result.band == "match" else result.band,
            reasons=result.reasons + (("reused",) if copy_of else ()),
            thresholds=result.thresholds,
            condition=result.condition or "",
            stamped=features.stamped,
            copy_of=copy_of,
            models=verifier.versions,
            version=version,
            features=features,
        )
        if order_id and customer_id:
            self.desk.orders.raise_concerns(order_id, signature.concerns)
        return signature

    def is_current(self, signature: Signature, customer_id: str | None) -> bool:
        """False once the customer, their specimens (by an expiry too), the models or the bands differ."""
        specimens = self.desk.specimens.in_use(customer_id) if customer_id else []
        return (signature.customer_id, signature.version) == (customer_id, self._version(specimens))

    def _version(self, specimens: Sequence[Specimen]) -> str:
        return sha256(" ".join([self.desk.models.version(), *(one.id for one in specimens)]).encode())[:16]

    def features(self, images: Sequence[str]) -> list[Features]:
        """Of stored images, by hash: from the cache, which is filled as they are needed."""
        verifier = self.desk.verifier
        rows = self.store.query(
            f"SELECT image, data FROM features WHERE image IN ({marks(images)}) AND model = ?",
            [*images, verifier.features_version],
        )
        known = {row["image"]: unpacked(row["data"]) for row in rows}
        if missing := [image for image in dict.fromkeys(images) if image not in known]:
            described = verifier.describe_many([self.desk.image(image) for image in missing])
            known |= zip(missing, described, strict=True)
            with suppress(StoreError), self.store.transaction() as tx:  # a full disk only costs time
                for image in missing:
                    self.remember(tx, image, known[image])
        return [known[image] for image in images]

    def remember(self, tx: Transaction, image: str, features: Features) -> None:
        """Caches the features of a stored image, unless it has just been erased."""
        tx.execute(
            "INSERT INTO features (id, image, model, data) SELECT ?, hash, ?, ? FROM blobs WHERE hash = ? "
            "ON CONFLICT DO NOTHING",
            (f"{image}/{features.version}", features.version, features.to_bytes(), image),
        )
