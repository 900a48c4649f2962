"""Takes a crop through the steps before the verifier: laying out, cleaning, framing and screening."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sigdesk.vision.cleaning import Marks, lift, mark, reconsidered
from sigdesk.vision.frame import Frame, frame
from sigdesk.vision.image import Image, checked
from sigdesk.vision.ink import Patch, lay_out
from sigdesk.vision.runtime import Model
from sigdesk.vision.screening import problem_with
from sigdesk.vision.straightening import is_negative

_MOST_INK = 0.2  # of a crop


@dataclass(frozen=True)
class Preprocessed:
    crop: Image
    patch: Patch
    marks: Marks | None  # None where the cleaner was skipped
    frame: Frame
    problem: str | None  # why it is no signature: a key of REASONS

    @property
    def cleaned(self) -> Image:
        return lift(self.crop, self.patch, self.marks) if self.marks and self.crop.size else self.crop


def preprocess(crops: Sequence[Image], cleaner: Model | None, reconsider: bool) -> list[Preprocessed]:
    """With `reconsider`, a small crop that the cleaner doubts gets a second look."""
    crops = [_positive(checked(crop)) for crop in crops]
    patches = [lay_out(crop if crop.size else np.zeros((1, 1), np.uint8)) for crop in crops]
    marked = mark(cleaner, patches) if cleaner else [None] * len(patches)
    preprocessed = []
    for crop, patch, marks in zip(crops, patches, marked, strict=True):
        if cleaner and marks and reconsider:
            marks = reconsidered(cleaner, patch, marks)
        framed = frame(patch, marks.maps if marks else None)
        problem = problem_with(patch, framed, marks.signed if marks else 1)
        preprocessed.append(Preprocessed(crop, patch, marks, framed, problem))
    return preprocessed


def _positive(crop: Image) -> Image:
    """Inverts a negative. A crop under a heavy stamp is mostly dark too, but has more light pixels."""
    if crop.size and is_negative(crop) and np.mean(crop > crop.min() / 2 + crop.max() / 2) < _MOST_INK:
        return 255 - crop
    return crop
