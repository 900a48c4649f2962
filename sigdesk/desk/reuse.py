"""Finds the order that a signature was copied from.

Telling a copy takes milliseconds a pair, so tiny sketches of the ink first pick the few worth that.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING

import cv2
import numpy as np

from sigdesk.store.errors import StoreError
from sigdesk.store.table import Row
from sigdesk.vision.features import Features
from sigdesk.vision.image import decode_png, resize

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk

DEPTH = 500  # of the customer's latest decided signatures, and as many on waiting orders
_CHECKED, _CHECKED_AHEAD = 2, 6
_LATEST = "WHERE customer_id = ? AND order_id <> ? AND sketch IS NOT NULL ORDER BY id DESC LIMIT ?"
_WIDTH, _HEIGHT = 32, 12
# What is left of a stamp tilts and shifts a copy in its frame. These undo that, at twice a sketch's size.
_NUDGES = [
    np.array([[1, 0, across], [tilt, 1, down - tilt * _WIDTH]], float)
    for tilt, across, down in product((-0.05, 0, 0.05), (-1.5, 0, 1.5), (-1, 0, 1))
]
_OTHER_CORE = ThreadPoolExecutor(1, "sigdesk-reuse")

# Each new box on an order meets the same specimens and the same few earlier signatures.
unpacked = lru_cache(maxsize=16)(Features.from_bytes)


def sketch(features: Features | None) -> bytes | None:
    return None if features is None or features.problem else resize(features.ink, _WIDTH, _HEIGHT).tobytes()


def start_search(
    desk: "Desk", features: Features, customer_id: str | None, order_id: str | None, ahead: bool
) -> Callable[[], str | None]:
    """Returns the call that waits for the answer: another of the customer's orders with this very signing.

    For an operator, the search goes on beside whatever the caller does meanwhile.
    """
    rows = _most_alike(desk, features, customer_id, order_id) if customer_id and not features.problem else []
    suspects = [(row, _features(desk, row)) for row in rows[: _CHECKED_AHEAD if ahead else _CHECKED]]
    is_copy = desk.verifier.is_copy

    def original() -> str | None:
        return next(
            (row["order_id"] for row, theirs in suspects if theirs and is_copy(features, theirs)), None
        )

    return original if ahead or not suspects else _OTHER_CORE.submit(original).result


def _most_alike(desk: "Desk", features: Features, customer_id: str, order_id: str | None) -> list[Row]:
    parameters = (customer_id, order_id or "", DEPTH)
    rows = desk.store.query(f"SELECT order_id, sketch, raw FROM signatures {_LATEST}", parameters)
    rows += desk.store.query(f"SELECT order_id, sketch, id FROM prepared_signatures {_LATEST}", parameters)
    others = {row["sketch"]: row for row in reversed(rows)}
    if not others:
        return []
    size = (2 * _WIDTH, 2 * _HEIGHT)
    ink = resize(features.ink, *size)
    nudged = np.vstack([cv2.warpAffine(ink, nudge, size) for nudge in _NUDGES])
    own = _unit_rows(resize(nudged, _WIDTH, _HEIGHT * len(_NUDGES)))
    likeness = (_unit_rows(np.frombuffer(b"".join(others), np.uint8)) @ own.T).max(axis=1)
    candidates = list(others.values())
    return [candidates[place] for place in np.argsort(-likeness)]


def _unit_rows(sketches: np.ndarray) -> np.ndarray:
    """So that the product of two is their correlation."""
    inks = np.sqrt(sketches.reshape(-1, _WIDTH * _HEIGHT), dtype=np.float32)
    inks -= inks.mean(axis=1, keepdims=True)
    return inks / (np.linalg.norm(inks, axis=1, keepdims=True) + 1e-9)


def _features(desk: "Desk", candidate: Row) -> Features | None:
    if "raw" in candidate:
        return desk.scoring.features([candidate["raw"]])[0]
    row = desk.store.one("SELECT * FROM prepared_signatures WHERE id = ?", (candidate["id"],))
    if row is None:  # decided or prepared again this instant
        return None
    if row["features_model"] == desk.verifier.features_version:
        return unpacked(row["features"])
    features = desk.verifier.describe(decode_png(row["raw"]))
    with suppress(StoreError), desk.store.transaction() as tx:  # a full disk only costs time
        tx.execute(
            "UPDATE prepared_signatures SET features = ?, features_model = ? WHERE id = ?",
            (features.to_bytes(), features.version, row["id"]),
        )
    return features
