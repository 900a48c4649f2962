"""The cache of stored images' features, by image and model. It is not logged."""

from collections.abc import Sequence
from functools import lru_cache

from sigdesk.desk.records.base import Records
from sigdesk.store.table import marks
from sigdesk.store.transaction import Transaction
from sigdesk.vision.features import Features

# Each new box on an order meets the same specimens and the same past signatures.
unpacked = lru_cache(maxsize=48)(Features.from_bytes)


class FeatureCache(Records):
    def known(self, images: Sequence[str], model: str) -> dict[str, Features]:
        sql = f"SELECT image, data FROM features WHERE image IN ({marks(images)}) AND model = ?"
        return {row["image"]: unpacked(row["data"]) for row in self.store.query(sql, [*images, model])}

    def remember(self, tx: Transaction, image: str, features: Features) -> None:
        """Caches an image's features, unless the image has just been erased."""
        tx.execute(
            "INSERT INTO features (id, image, model, data) SELECT ?, hash, ?, ? FROM blobs WHERE hash = ? "
            "ON CONFLICT DO NOTHING",
            (f"{image}/{features.version}", features.version, features.to_bytes(), image),
        )

    def clear(self, tx: Transaction) -> None:
        tx.execute("DELETE FROM features")
