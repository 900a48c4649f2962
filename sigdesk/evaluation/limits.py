"""The errors that the bands can make, and the most of each that a bank allows."""

import math
from collections.abc import Mapping

Limits = Mapping[str, float]  # shares, by truth

ERRORS = {"forged": "match", "other": "match", "genuine": "mismatch"}  # the band that is wrong for each truth
LIMITS: Limits = {"forged": 0.02, "other": 0.001, "genuine": 0.02}
LAXEST = 0.1  # A threshold is read from the scores' tail, which a higher limit would leave.
TRUTH_WORDS = {"genuine": "genuine signatures", "forged": "skilled forgeries", "other": "other people"}


def signatures_needed(limit: float) -> int:
    """How many signatures without an error show, with 95% confidence, that the limit is kept."""
    return math.ceil(round(3 / limit, 6))
