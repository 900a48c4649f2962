"""Thumbnails of a signature's ink. A full check for a copy is slow, so these choose the few to check."""

from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np

from sigdesk.vision.features import Features
from sigdesk.vision.image import resize

_WIDTH, _HEIGHT = 32, 12
# What is left of a stamp tilts and shifts a copy in its frame. These undo that, at twice a sketch's size.
_NUDGES = [
    np.array([[1, 0, across], [tilt, 1, down - tilt * _WIDTH]], float)
    for tilt, across, down in product((-0.05, 0, 0.05), (-1.5, 0, 1.5), (-1, 0, 1))
]


def sketch(features: Features | None) -> bytes | None:
    return None if features is None or features.problem else resize(features.ink, _WIDTH, _HEIGHT).tobytes()


def most_alike(features: Features, sketches: Sequence[bytes], count: int) -> list[int]:
    """Returns the indexes of the sketches that are most like the signature, the best first."""
    if not sketches:
        return []
    size = (2 * _WIDTH, 2 * _HEIGHT)
    ink = resize(features.ink, *size)
    nudged = np.vstack([cv2.warpAffine(ink, nudge, size) for nudge in _NUDGES])
    own = _unit_rows(resize(nudged, _WIDTH, _HEIGHT * len(_NUDGES)))
    likeness = (_unit_rows(np.frombuffer(b"".join(sketches), np.uint8)) @ own.T).max(axis=1)
    return np.argsort(-likeness)[:count].tolist()


def _unit_rows(sketches: np.ndarray) -> np.ndarray:
    """Scales the sketches so that the product of two is their correlation."""
    inks = np.sqrt(sketches.reshape(-1, _WIDTH * _HEIGHT), dtype=np.float32)
    inks -= inks.mean(axis=1, keepdims=True)
    return inks / (np.linalg.norm(inks, axis=1, keepdims=True) + 1e-9)
