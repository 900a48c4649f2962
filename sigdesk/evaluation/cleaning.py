"""Measures the cleaner on twins: one signature with a stamp and without."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from sigdesk.evaluation.labels import LabelledSignature
from sigdesk.evaluation.protocols import Figures
from sigdesk.evaluation.rates import share_interval
from sigdesk.vision.image import Image, to_grey
from sigdesk.vision.verifier import Verifier

_DARK = 0.7  # of the paper's brightness
_WITHIN_TWO_PIXELS = (np.hypot(*np.mgrid[-2:3, -2:3]) <= 2).astype(np.uint8)


class Cleaning(NamedTuple):
    kept: float  # share of the pen's ink; NaN where there is none
    gone: float  # share of the stamp's ink away from the pen; NaN where there is none
    added: int  # dark pixels with no ink near them in the input


def measure_cleaning(unstamped: Image, stamped: Image, cleaned: Image) -> Cleaning:
    paper = np.median(to_grey(unstamped))
    pen, before, after = (to_grey(image) < _DARK * paper for image in (unstamped, stamped, cleaned))
    stamp = before & ~_near(pen)
    return Cleaning(
        float(_near(after)[pen].mean()) if pen.any() else np.nan,
        float(1 - after[stamp].mean()) if stamp.any() else np.nan,
        int((after & ~_near(before)).sum()),
    )


def cleaner_figures(signatures: Sequence[LabelledSignature], verifier: Verifier) -> Figures:
    """The cleaner's averages over the twins, in all and by channel. Empty if there are no twins."""
    twins = {signature.original: signature for signature in signatures if not signature.stamp}
    measured = {}
    for signature in signatures:
        if signature.stamp and signature.original in twins:
            unstamped, stamped = twins[signature.original].read(), signature.read()
            if unstamped.shape[:2] == stamped.shape[:2]:
                cleaning = measure_cleaning(unstamped, stamped, verifier.clean(stamped))
                if not np.isnan(cleaning).any():
                    measured[signature] = cleaning

    def averages(crops: list[LabelledSignature]) -> Figures:
        kept, gone, added = np.array([measured[crop] for crop in crops]).T
        writers = [(crop.writer, crop.writer) for crop in crops]
        return {
            "crops": len(crops),
            "kept": float(kept.mean()),
            "kept_interval": share_interval(kept, writers),
            "gone": float(gone.mean()),
            "gone_interval": share_interval(gone, writers),
            "added_pixels": float(added.mean()),
        }

    groups = {"all": list(measured)}
    for signature in measured:
        groups.setdefault(signature.channel, []).append(signature)
    return {name: averages(crops) for name, crops in groups.items() if name and crops}


def _near(mask: np.ndarray) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), _WITHIN_TWO_PIXELS) > 0
