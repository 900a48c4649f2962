"""Finds the order that a signature was copied from.

Telling a copy takes milliseconds a pair, so tiny sketches of the ink first pick the few worth that.
"""

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from sigdesk.store.errors import StoreError
from sigdesk.store.table import Row
from sigdesk.vision.features import Features
from sigdesk.vision.image import decode_png, resize

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk

DEPTH = 500  # of the customer's latest decided signatures, and as many on waiting orders
_CHECKED, _CHECKED_AHEAD = 3, 6
_LATEST = "WHERE customer_id = ? AND order_id <> ? AND sketch IS NOT NULL ORDER BY id DESC LIMIT ?"


def sketch(features: Features | None) -> bytes | None:
    return None if features is None or features.problem else resize(features.ink, 32, 12).tobytes()


def copied_from(
    desk: "Desk", features: Features, customer_id: str, order_id: str | None, ahead: bool
) -> str | None:
    """The id of another of the customer's orders, decided or prepared, that has this very signing."""
    parameters = (customer_id, order_id or "", DEPTH)
    rows = desk.store.query(f"SELECT order_id, sketch, raw FROM signatures {_LATEST}", parameters)
    rows += desk.store.query(f"SELECT order_id, sketch, id FROM prepared_signatures {_LATEST}", parameters)
    others = {row["sketch"]: row for row in reversed(rows)}
    if not others or (own := sketch(features)) is None:
        return None
    inks = np.sqrt(np.frombuffer(b"".join([own, *others]), np.uint8).reshape(-1, len(own)), dtype=np.float32)
    inks -= inks.mean(axis=1, keepdims=True)
    likeness = inks[1:] @ inks[0] / (np.linalg.norm(inks[1:], axis=1) + 1e-9)
    candidates = list(others.values())
    for place in np.argsort(-likeness)[: _CHECKED_AHEAD if ahead else _CHECKED]:
        theirs = _features(desk, candidates[place])
        if theirs and desk.verifier.is_copy(features, theirs):
            return candidates[place]["order_id"]
    return None


def _features(desk: "Desk", candidate: Row) -> Features | None:
    if "raw" in candidate:
        return desk.scoring.features([candidate["raw"]])[0]
    row = desk.store.one("SELECT * FROM prepared_signatures WHERE id = ?", (candidate["id"],))
    if row is None:  # decided or prepared again this instant
        return None
    if row["features_model"] == desk.verifier.features_version:
        return Features.from_bytes(row["features"])
    features = desk.verifier.describe(decode_png(row["raw"]))
    with suppress(StoreError), desk.store.transaction() as tx:  # a full disk only costs time
        tx.execute(
            "UPDATE prepared_signatures SET features = ?, features_model = ? WHERE id = ?",
            (features.to_bytes(), features.version, row["id"]),
        )
    return features
