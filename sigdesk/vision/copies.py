"""Tells a copy from a second signing: only a copy lies on its original all along its strokes."""

from collections.abc import Sequence

import cv2
import numpy as np

from sigdesk.vision.features import Features

# Chosen on val writers, between the closest second signings (0.5, generated ones 0.7) and faxed copies (0.8).
_COPY_FIT = 0.74
_WORTH_A_CLOSE_LOOK = 0.8  # the coarse correlation
_MAY_BE_RESCANNED = 0.7  # unaligned; on val writers, all rescans pass it and one second signing in ten
_MOST_REMEMBERED = 20_000
_remembered: dict[tuple[int, int], bool] = {}


def is_copy(one: Features, other: Features) -> bool:
    """Remembers its answers, since a signatory's references meet each other at every order."""
    key = one.digest, other.digest
    if (answer := _remembered.get(key)) is None:
        if len(_remembered) > _MOST_REMEMBERED:
            _remembered.clear()
        answer = _remembered[key] = _lies_on(one, other)
    return answer


def _lies_on(one: Features, other: Features) -> bool:
    warp, likeness = _refine(one.ink, other.ink, np.eye(2, 3, dtype=np.float32), shrink=4, blur=2)
    if likeness < _WORTH_A_CLOSE_LOOK:
        return False
    warp = _refine(one.ink, other.ink, warp, shrink=2, blur=1)[0]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    ink, cover = (
        cv2.warpAffine(layer, warp, layer.shape[::-1], flags=flags) for layer in (one.ink, one.cover)
    )
    seen = 1 - 0.8 * _softened(np.maximum(cover, other.cover), 1.5)
    # A difference of blurs keeps the strokes' middle lines, which a fax's thickening does not move.
    first, second = ((_softened(layer, 1.2) - _softened(layer, 2.5)) * seen for layer in (ink, other.ink))
    return bool(np.vdot(first, second) > _COPY_FIT * np.linalg.norm(first) * np.linalg.norm(second))


def originals(specimens: Sequence[Features]) -> list[int]:
    """For each specimen, the place of the first that is the same signing: as a rule, its own."""
    alike = np.corrcoef([_shrunk(specimen.ink, 8).ravel() for specimen in specimens])
    places = [0]
    for place, specimen in enumerate(specimens[1:], 1):
        nearest = int(alike[place, :place].argmax())
        repeats = alike[place, nearest] > _MAY_BE_RESCANNED and is_copy(specimen, specimens[nearest])
        places.append(places[nearest] if repeats else place)
    return places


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
