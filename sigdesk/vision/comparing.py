"""Scores for the models that weigh no history: a vector's cosine, and the comparer of format 2."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import cv2
import numpy as np

from sigdesk.vision.features import Features
from sigdesk.vision.image import Image, resize, to_rgb
from sigdesk.vision.ink import ink_of, inked_area
from sigdesk.vision.manifest import Preprocessing
from sigdesk.vision.runtime import Model

MOST_AMONG = 6  # Only this many specimens are compared with each other, or the pairs would be too many.


@dataclass(frozen=True)
class Scores:
    overall: float
    each: list[float]  # against each specimen alone
    without_history: float
    past: dict[Features, float] = field(default_factory=dict)  # against each past signature that was used
    stranger: bool = False  # It is plainly another person's signature, and so no copy.


def compare_grids(comparer: Model, questioned: Features, specimens: Sequence[Features]) -> Scores:
    everyone, rows = [questioned, *specimens], range(1, len(specimens) + 1)
    overall, each = comparer.run(
        cells=np.stack([features.cells for features in everyone]),
        pairs=np.array([*((0, row) for row in rows), *combinations(rows[:MOST_AMONG], 2)]),
    )
    return Scores(float(overall), each[: len(specimens)].tolist(), float(overall))


def compare_vectors(questioned: Features, specimens: Sequence[Features]) -> Scores:
    vectors = np.stack([features.cells.ravel() for features in (questioned, *specimens)]).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    each = ((vectors[1:] @ vectors[0] + 1) / 2).tolist()
    overall = float(np.mean(each))
    return Scores(overall, each, overall)


def vector_input(crop: Image, height: int, width: int, preprocessing: Preprocessing) -> Image:
    """What a vector model takes, in training too: RGB of a fixed size."""
    if preprocessing != "crop":
        ink = ink_of(crop)
        area = inked_area(cv2.blur(ink, (3, 3)) > 60, crop.shape)
        crop = (255 - ink if preprocessing == "ink" else crop)[area]
    return to_rgb(resize(crop, width, height))
