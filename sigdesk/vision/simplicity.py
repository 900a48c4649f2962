"""Tells a signature that is so simple that anyone could copy it."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from sigdesk.vision.features import Features

# One val writer in nine is under it, and their forgers score high twice as often as other writers' do.
_FEWEST_CROSSINGS = 4.0


def crossings(features: Features) -> float:
    """How many strokes a row and a column of the frame cross, on average and together."""
    ink = features.ink > 0.3 * features.ink.max()
    across, down = np.count_nonzero(ink[:, 1:] > ink[:, :-1]), np.count_nonzero(ink[1:] > ink[:-1])
    return float(across / ink.shape[0] + down / ink.shape[1])


def are_simple(specimens: Sequence[Features]) -> bool:
    counts = [crossings(specimen) for specimen in specimens if not specimen.problem]
    return bool(counts and median(counts) < _FEWEST_CROSSINGS)
