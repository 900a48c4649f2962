"""Tells a signature that is so simple that anyone could copy it."""

from collections.abc import Sequence
from statistics import median

from sigdesk.vision.features import Features

# One val writer in nine is under it, and their forgers score high twice as often as other writers' do.
_FEWEST_CROSSINGS = 4.0


def are_simple(specimens: Sequence[Features]) -> bool:
    counts = [specimen.crossings for specimen in specimens if not specimen.problem]
    return bool(counts and median(counts) < _FEWEST_CROSSINGS)
