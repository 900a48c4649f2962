"""A signature as a row. Decisions and preparations each keep its images in their own way."""

import json

import numpy as np

from sigdesk.desk.rules.signature import Signature
from sigdesk.desk.rules.sketches import sketch
from sigdesk.store.table import Row
from sigdesk.vision.bands import Thresholds
from sigdesk.vision.box import Box
from sigdesk.vision.features import Features
from sigdesk.vision.image import decode_png

_AS_THEY_ARE = (
    *("page", "turn", "customer_id", "signatory_id", "score", "band", "alone_band", "condition"),
    *("copy_of", "version"),
)
_LISTS = ("specimen_ids", "specimen_scores", "reasons", "past_ids", "past_scores")
_NO_IMAGE = np.zeros((0, 0), np.uint8)


def to_row(signature: Signature) -> Row:
    box, thresholds = signature.box, signature.thresholds
    names = (*_AS_THEY_ARE, *_LISTS, "stamped", "picked", "models", "correction")
    return {name: getattr(signature, name) for name in names} | {
        "x": box.x,
        "y": box.y,
        "width": box.width,
        "height": box.height,
        "mismatch_threshold": thresholds and thresholds.mismatch,
        "match_threshold": thresholds and thresholds.match,
        "sketch": sketch(signature.features),
    }


def from_row(
    row: Row, raw: bytes | None, cleaned: bytes | None, features: Features | None = None
) -> Signature:
    scored = row["match_threshold"] is not None
    return Signature(
        **{name: row[name] for name in _AS_THEY_ARE},
        **{name: tuple(json.loads(row[name] or "[]")) for name in _LISTS},  # type: ignore[arg-type]
        box=Box(row["x"], row["y"], row["width"], row["height"]),
        raw=decode_png(raw) if raw else _NO_IMAGE,
        cleaned=decode_png(cleaned) if cleaned else _NO_IMAGE,
        thresholds=Thresholds(row["mismatch_threshold"], row["match_threshold"]) if scored else None,
        stamped=bool(row["stamped"]),
        picked=bool(row["picked"]),
        models=json.loads(row["models"]),
        correction=json.loads(row["correction"] or "null"),
        features=features,
    )
