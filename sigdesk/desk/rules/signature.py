"""One boxed signature with its score: what the operator sees, and what a decision keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sigdesk.language import tr
from sigdesk.vision import reasons
from sigdesk.vision.bands import Band, Thresholds
from sigdesk.vision.box import Box
from sigdesk.vision.features import Features
from sigdesk.vision.image import Image

# Every reason of a signature and every concern of an order, in words.
EXPLANATIONS = reasons.REASONS | {
    "reused": tr("This looks like a copy of the signature on another order."),
    "leaver": tr("This looks like the signature of someone who may not sign for the customer now."),
    "grew": tr("The file grew after an order in it was decided."),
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
    correction: dict[str, Any] | None = None  # how the page was straightened before its turn
    picked: bool = False  # the operator chose the signatory
    alone_band: Band | None = None  # against the specimens alone
    past_ids: tuple[str, ...] = ()  # the past signatures that had a part in the score
    past_scores: tuple[float, ...] = ()
    features: Features | None = field(default=None, repr=False)
    # The sketches that were searched for its original; None for a signature that was read from the desk.
    searched: frozenset[bytes] | None = field(default=None, repr=False)

    @property
    def concerns(self) -> set[str]:
        """The codes of the doubts about it, each of which makes an accept need a second person."""
        if self.band == "unscorable":
            return {"unscorable"}
        # A poor picture casts no doubt on the signature: it is only "unsure".
        return set(self.reasons) - {"poor"} | ({"mismatch"} if self.band == "mismatch" else set())

    def held_down(self, reason: str) -> "Signature":
        """Returns the signature with one more reason. A match then becomes "unsure"."""
        band = "unsure" if self.band == "match" else self.band
        return replace(self, band=band, reasons=tuple(dict.fromkeys((*self.reasons, reason))))

    def reused_from(self, order_id: str | None) -> "Signature":
        return replace(self.held_down("reused"), copy_of=order_id) if order_id else self


def worst(signatures: Sequence[Signature]) -> Signature | None:
    """Returns the signature whose band and score stand for the whole order."""
    return min(
        signatures, key=lambda signed: (WORST_FIRST.index(signed.band), signed.score or 0), default=None
    )
