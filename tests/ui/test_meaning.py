from types import SimpleNamespace

import pytest

from sigdesk.ui.review.meaning import score_meaning
from sigdesk.vision.bands import Calibration, Thresholds

USUAL = Thresholds(0.2, 0.8)
SHARES = {"forged": {"match": 0.0004, "unsure": 0.9996}}
CALIBRATION = Calibration(
    {"history/unstamped/scan": USUAL},
    {},
    "a sample",
    own_data=True,
    tested={"history": SHARES, "several": SHARES},
    counts={"history": {"forged": 18}},
    fitted={"history/unstamped/scan": ["match", "mismatch"]},
)


def meaning(band, score, **others):
    usual = {"condition": "history/unstamped/scan", "thresholds": USUAL, "specimen_scores": (0.5, None)}
    values = usual | {"reasons": (), "past_scores": ()} | others
    return score_meaning(CALIBRATION, SimpleNamespace(band=band, score=score, **values))


def test_a_band_is_quoted_in_counts_for_its_own_condition():
    assert meaning("match", 0.9) == (
        "In testing, these fell in this band: forged 0 of 18. Calibrated on this bank's signatures."
    )
    assert meaning("match", 0.9, condition="several/stamped/fax") == (
        "In testing, these fell in this band: forged <0.1%. Not calibrated on this bank's signatures."
    )


@pytest.mark.parametrize(
    ("score", "others", "why"),
    [
        (0.6, {}, "The score is too close to call"),
        (0.9, {"reasons": ("poor",)}, "The picture is too faint"),
        (0.9, {"reasons": ("copy",)}, "This looks like a copy"),
        (0.9, {}, "It is like the past signatures, but unlike the specimens"),
        (0.85, {"thresholds": Thresholds(0.2, 0.9)}, "This signature is easy to copy"),
        (0.3, {}, "The specimens are more like each other"),
        (0.3, {"past_scores": (0.25, 0.6)}, "The past signatures lower the score"),
    ],
)
def test_unsure_says_why(score, others, why):
    assert meaning("unsure", score, **others).startswith(why)
