"""The desk remembers each doubtful box on an order, so that a real mismatch cannot be boxed away."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sigdesk.desk.rules.signature import Signature
from sigdesk.vision.box import Box

COPIES = frozenset({"copy", "reused"})
_SAME_BOX = 0.7  # of overlap; a smaller change is no redrawing
_SAME_INK = 0.05


@dataclass(frozen=True)
class Concern:
    code: str  # a key of EXPLANATIONS
    page: int | None = None
    box: Box | None = None
    found: bool = False  # sigdesk drew the box, and not the operator
    resembles: bool = False  # its ink looked like an attempt at the signatory's name


def concerns_of(signature: Signature, found: bool) -> list[Concern]:
    thresholds, score = signature.thresholds, signature.score
    # A forger writes the right name, and stays near the threshold. Other handwriting falls far below it.
    resembles = thresholds is not None and score is not None and score >= thresholds.mismatch / 2
    box = replace(signature.box, confidence=1.0)
    return [Concern(code, signature.page, box, found, resembles) for code in sorted(signature.concerns)]


def standing(concerns: Iterable[Concern], signatures: Sequence[Signature]) -> set[str]:
    """Returns the codes that count against an order with these signatures boxed."""
    codes = {concern.code for concern in concerns if not _was_a_bad_box(concern, signatures)}
    return codes.union(*(signature.concerns for signature in signatures))


def _was_a_bad_box(concern: Concern, signatures: Sequence[Signature]) -> bool:
    """Whether the doubt came from sigdesk's own box, which the operator has since put right."""
    if not (concern.found and concern.box) or concern.code in COPIES or not signatures:
        return False
    overlaps = [
        (concern.box.overlap(signed.box), signed) for signed in signatures if signed.page == concern.page
    ]
    on_its_ink = [(overlap, signed) for overlap, signed in overlaps if overlap > _SAME_INK]
    if on_its_ink:  # it cut a signature, or held two
        return all(overlap < _SAME_BOX and signed.band == "match" for overlap, signed in on_its_ink)
    return not concern.resembles
