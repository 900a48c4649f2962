"""Tells a copy from a second signing: only a copy lies on its original all along its strokes."""

import cv2
import numpy as np

from sigdesk.vision.features import Features

COPY_FIT = 0.95


def align(ink: np.ndarray, onto: np.ndarray) -> np.ndarray:
    """The affine map, 2 x 3, from the pixels of the frame `onto` to those of the frame `ink`."""
    warp = np.eye(2, 3, dtype=np.float32)
    for shrink, blur in ((4, 2.0), (2, 1.0)):
        fixed, moving = (_softened(layer, shrink, blur) for layer in (onto, ink))
        units = np.array([1, 1, shrink], np.float32)
        try:
            stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 2e-3)
            warp = (
                cv2.findTransformECC(fixed, moving, warp / units, cv2.MOTION_AFFINE, stop, None, 1)[1] * units
            )
        except cv2.error:  # the two have too little in common to converge
            break
    return warp


def pull(layer: np.ndarray, warp: np.ndarray) -> np.ndarray:
    return cv2.warpAffine(layer, warp, layer.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def fit(one: Features, other: Features) -> float:
    """The correlation of two signatures' ink once aligned, away from what a stamp covered."""
    warp = align(one.ink, other.ink)
    first, second = (_softened(layer, 1, 1.5) for layer in (pull(one.ink, warp), other.ink))
    seen = 1 - _softened(np.maximum(pull(one.cover, warp), other.cover), 1, 1.5) * 0.8
    first, second = first * seen, second * seen
    return float(np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-9))


def _softened(layer: np.ndarray, shrink: int, blur: float) -> np.ndarray:
    small = cv2.resize(layer, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small.astype(np.float32) / 255, (0, 0), blur)
