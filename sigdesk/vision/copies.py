"""Tells a copy of a signature from a second signing: only a copy lies exactly on its original."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from sigdesk.vision.features import Features
from sigdesk.vision.threads import map_in_threads

# These are correlations. On val writers, second signings fit up to 0.7 and faxed copies from 0.8.
_COPY_FIT = 0.74
_WORTH_A_CLOSE_LOOK = 0.8  # after a rough alignment
_MAY_BE_RESCANNED = 0.7  # of the outlines; every rescan passes it, and one second signing in ten
_NEAREST = 2
_MOST_REMEMBERED = 20_000
_remembered: dict[tuple[int, int], bool] = {}


def is_copy(signature: Features, other: Features) -> bool:
    """Whether the two are the same signing. Answers are remembered, since references recur at every order."""
    key = signature.digest, other.digest
    if (answer := _remembered.get(key)) is None:
        if len(_remembered) > _MOST_REMEMBERED:
            _remembered.clear()
        answer = _remembered[key] = _lies_on(signature, other)
    return answer


def is_copy_of_any(questioned: Features, references: Sequence[Features], threads: int | None) -> bool:
    """Whether it is a copy of a reference. Only those with the nearest outlines are checked closely."""
    nearest = sorted(references, key=lambda reference: -reference.outline @ questioned.outline)[:_NEAREST]
    return any(map_in_threads(partial(is_copy, questioned), nearest, threads))


def _lies_on(signature: Features, other: Features) -> bool:
    warp, likeness = _refine(signature.ink, other.ink, np.eye(2, 3, dtype=np.float32), shrink=4, blur=2)
    if likeness < _WORTH_A_CLOSE_LOOK:
        return False
    warp = _refine(signature.ink, other.ink, warp, shrink=2, blur=1)[0]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    ink, cover = (
        cv2.warpAffine(layer, warp, layer.shape[::-1], flags=flags)
        for layer in (signature.ink, signature.cover)
    )
    seen = 1 - 0.8 * _softened(np.maximum(cover, other.cover), 1.5)
    # A difference of blurs keeps the strokes' middle lines, which a fax's thickening does not move.
    first, second = ((_softened(layer, 1.2) - _softened(layer, 2.5)) * seen for layer in (ink, other.ink))
    return bool(np.vdot(first, second) > _COPY_FIT * np.linalg.norm(first) * np.linalg.norm(second))


def originals(specimens: Sequence[Features]) -> list[int]:
    """For each specimen, the index of the first one that it is a copy of, or else its own index."""
    outlines = np.array([specimen.outline for specimen in specimens])
    alike = outlines @ outlines.T
    indexes = [0]
    for index, specimen in enumerate(specimens[1:], 1):
        nearest = int(alike[index, :index].argmax())
        repeats = alike[index, nearest] > _MAY_BE_RESCANNED and is_copy(specimen, specimens[nearest])
        indexes.append(indexes[nearest] if repeats else index)
    return indexes


def align(ink: np.ndarray, onto: np.ndarray) -> np.ndarray:
    """The affine map, 2 x 3, from the pixels of the frame `onto` to those of the frame `ink`."""
    warp = _refine(ink, onto, np.eye(2, 3, dtype=np.float32), shrink=4, blur=2)[0]
    return _refine(ink, onto, warp, shrink=2, blur=1)[0]


def _refine(
    ink: np.ndarray, onto: np.ndarray, warp: np.ndarray, shrink: int, blur: float
) -> tuple[np.ndarray, float]:
    """A better warp, and the correlation that it reaches."""
    fixed, moving = (_softened(_shrunk(layer, shrink), blur) for layer in (onto, ink))
    units = np.array([1, 1, shrink], np.float32)
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 2e-3)
    everywhere = np.ones(fixed.shape, np.uint8)
    try:
        likeness, found = cv2.findTransformECC(
            fixed, moving, warp / units, cv2.MOTION_AFFINE, stop, everywhere, 1
        )
    except cv2.error:  # the two have too little in common to converge
        return warp, 0.0
    return found * units, likeness


def _shrunk(layer: np.ndarray, shrink: int) -> np.ndarray:
    return cv2.resize(layer, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)


def _softened(layer: np.ndarray, blur: float) -> np.ndarray:
    return cv2.GaussianBlur(layer * np.float32(1 / 255), (0, 0), blur)
