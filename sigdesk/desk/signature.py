"""One boxed signature with its score: what the operator sees, and what a decision keeps."""

import json
from dataclasses import dataclass, field

from sigdesk.desk.reuse import sketch
from sigdesk.language import tr
from sigdesk.store.table import Row
from sigdesk.vision import reasons
from sigdesk.vision.bands import Band, Thresholds
from sigdesk.vision.box import Box
from sigdesk.vision.features import Features
from sigdesk.vision.image import Image, decode_png

# Every reason of a signature and every concern of an order, in words.
EXPLANATIONS = reasons.REASONS | {
    "reused": tr("This looks like a copy of the signature on another of the customer's orders."),
    "grew": tr("The file grew after this order was decided."),
    "mismatch": tr("A box on this order was a mismatch."),
    "unscorable": tr("A box on this order could not be scored."),
}
WORST_FIRST: tuple[Band, ...] = ("mismatch", "unscorable", "unsure", "match")


@dataclass(frozen=True, eq=False)
class Signature:
    page: int  # of the file, from 0
    turn: int  # quarter turns clockwise, made before the box was drawn
    box: Box
    raw: Image = field(repr=False)
    cleaned: Image = field(repr=False)
    customer_id: str | None
    signatory_id: str | None
    specimen_ids: tuple[str, ...]
    specimen_scores: tuple[float | None, ...]
    score: float | None
    band: Band
    reasons: tuple[str, ...]  # keys of EXPLANATIONS
    thresholds: Thresholds | None
    condition: str
    stamped: bool
    copy_of: str | None  # the other order, if the signature was reused
    models: dict[str, str]
    version: str  # of the specimens, models and bands that it was scored with
    features: Features | None = field(default=None, repr=False)

    @property
    def concerns(self) -> set[str]:
        """What makes an accept need a second person."""
        if self.band == "unscorable":
            return {"unscorable"}
        return set(self.reasons) | ({"mismatch"} if self.band == "mismatch" else set())

    def to_row(self) -> Row:
        """Without the images, which each table keeps in its own way."""
        box, thresholds = self.box, self.thresholds
        return {name: getattr(self, name) for name in _AS_THEY_ARE + _LISTS} | {
            "x": box.x,
            "y": box.y,
            "width": box.width,
            "height": box.height,
            "mismatch_threshold": thresholds and thresholds.mismatch,
            "match_threshold": thresholds and thresholds.match,
            "stamped": self.stamped,
            "models": self.models,
            "sketch": sketch(self.features),
        }

    @classmethod
    def from_row(cls, row: Row, raw: bytes, cleaned: bytes, features: Features | None = None) -> "Signature":
        scored = row["match_threshold"] is not None
        return cls(
            **{name: row[name] for name in _AS_THEY_ARE},
            **{name: tuple(json.loads(row[name])) for name in _LISTS},  # type: ignore[arg-type]
            box=Box(row["x"], row["y"], row["width"], row["height"]),
            raw=decode_png(raw),
            cleaned=decode_png(cleaned),
            thresholds=Thresholds(row["mismatch_threshold"], row["match_threshold"]) if scored else None,
            stamped=bool(row["stamped"]),
            models=json.loads(row["models"]),
            features=features,
        )


_AS_THEY_ARE = (
    "page",
    "turn",
    "customer_id",
    "signatory_id",
    "score",
    "band",
    "condition",
    "copy_of",
    "version",
)
_LISTS = ("specimen_ids", "specimen_scores", "reasons")


def worst(signatures: tuple[Signature, ...]) -> Signature | None:
    """The one whose band and score stand for the whole order."""
    return min(signatures, key=lambda one: (WORST_FIRST.index(one.band), one.score or 0), default=None)
