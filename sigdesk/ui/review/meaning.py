"""Says in words why a signature is in its band, and what that band meant in testing."""

from sigdesk.desk.rules.signature import Signature
from sigdesk.language import tr
from sigdesk.ui.words import flag_sentence
from sigdesk.vision.bands import Calibration

NOTICEABLY_LOWER = 0.05  # of a score


def score_meaning(calibration: Calibration, signature: Signature) -> str:
    """The figures from testing describe scores, so they are left out where a flag chose the band."""
    if signature.score is None or (signature.band == "unsure" and signature.reasons):
        return " ".join(map(flag_sentence, signature.reasons))
    is_own = calibration.calibrated_here(signature.condition, signature.band)
    parts = _why(calibration, signature), _in_testing(calibration, signature), calibration_text(is_own)
    return " ".join(filter(None, parts))


def calibration_text(is_own: bool) -> str:
    if is_own:
        return tr("Calibrated on this bank's signatures.")
    return tr("Not calibrated on this bank's signatures.")


def tested_text(calibration: Calibration, references: str, truth: str, band: str) -> str:
    """How many test signatures fell in a band.

    The bands of an earlier release have only shares, and a small share is never rounded to 0%.
    """
    share = calibration.tested[references][truth].get(band, 0)
    if total := calibration.counts.get(references, {}).get(truth):
        return tr("{:,} of {:,}").format(round(share * total), total)
    if share in (0, 1):
        return f"{share:.0%}"
    if (to_nearer_end := min(share, 1 - share)) < 0.001:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if to_nearer_end < 0.1 else f"{share:.0%}"


def _why(calibration: Calibration, signature: Signature) -> str:
    """Explains a band or a score that the scale alone would not."""
    score, thresholds = signature.score or 0, signature.thresholds
    if signature.band == "unsure" and thresholds:
        if score >= thresholds.match:
            return tr("It is like the past signatures, but unlike the specimens.")
        # Only a simple signature has a higher threshold than the usual one.
        if score >= calibration.thresholds.get(signature.condition, thresholds).match:
            return tr("This signature is easy to copy, so a match takes a higher score.")
    specimen_scores = [against for against in signature.specimen_scores if against is not None]
    if score <= min(specimen_scores, default=0) - NOTICEABLY_LOWER:
        if score >= min(signature.past_scores, default=1):
            return tr("The past signatures lower the score.")
        return tr("The specimens are more like each other than like this, which lowers the score.")
    return tr("The score is too close to call: judge by eye.") if signature.band == "unsure" else ""


def _in_testing(calibration: Calibration, signature: Signature) -> str:
    references = signature.condition.split("/")[0]
    captions = {"genuine": tr("genuine {}"), "forged": tr("forged {}"), "other": tr("other people {}")}
    counts = [
        caption.format(tested_text(calibration, references, truth, signature.band))
        for truth, caption in captions.items()
        if truth in calibration.tested.get(references, {})
    ]
    return tr("In testing, these fell in this band: {}.").format(", ".join(counts)) if counts else ""
