"""Draws strokes as a pen would: through their points, thinner where it is fast, tapering as it lifts."""

from itertools import pairwise

import cv2
import numpy as np

from sigdesk.vision.image import resize

_STEPS = np.linspace(0, 1, 8, endpoint=False)[:, None] ** np.arange(4)
_CATMULL_ROM = _STEPS @ np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
_OVERSAMPLING = 3
_MARGIN = 6


def trace(points: np.ndarray, roundness: float) -> np.ndarray:
    """A smooth path through the points; `roundness` is how much a fluent hand cuts its corners."""
    padded = np.vstack([points[:1], points, points[-1:]])
    windows = np.stack([padded[first : first + len(points) - 1] for first in range(4)], axis=1)
    path = np.vstack([(_CATMULL_ROM @ windows).reshape(-1, 2), points[-1:]])
    return cv2.GaussianBlur(path, (1, 0), 0.1, sigmaY=roundness, borderType=cv2.BORDER_REPLICATE)


def wander(rng: np.random.Generator, count: int, period: float, columns: int = 2) -> np.ndarray:
    """Smooth noise of about unit size, `count` rows long, that changes over `period` rows."""
    knots = rng.normal(size=(int(count / period) + 2, columns))
    return cv2.resize(knots, (columns, count), interpolation=cv2.INTER_CUBIC)


def draw(paths: list[np.ndarray], rng: np.random.Generator, width: int, fluency: float) -> np.ndarray:
    """Ink (float32, 0 to 1) at most `width` wide. A slow, copying hand has a `fluency` near 0."""
    points = np.vstack(paths)
    low, high = points.min(0), points.max(0)
    scale = (width - 2 * _MARGIN) / max(high[0] - low[0], 1.3 * (high[1] - low[1]))
    across, down = np.rint((high - low) * scale + 2 * _MARGIN).astype(int)
    canvas = np.zeros((down * _OVERSAMPLING, across * _OVERSAMPLING), np.uint8)
    nib = rng.uniform(1.7, 3.0) * _OVERSAMPLING * (width / 440) ** 0.5
    for path in paths:
        pixels = (np.c_[path[:, 0] - low[0], high[1] - path[:, 1]] * scale + _MARGIN) * _OVERSAMPLING
        step = np.diff(pixels, axis=0)
        speed = np.hypot(*step.T) + 1e-6
        lift = np.clip(np.arange(len(step), 0, -1) / 9, 0, 1)
        swing = 0.16 * step[:, 1] / speed - 0.12 * np.clip(speed / np.median(speed) - 1, -1, 2)
        pressure = 1 + 0.07 * wander(rng, len(step), 14, 1)[:, 0] + fluency * (swing - 0.55 * (1 - lift))
        shades = np.clip(90 + 145 * pressure, 60, 255).tolist()
        widths = np.maximum(nib * (0.35 + 0.65 * pressure), 1).astype(int).tolist()
        ends = np.rint(pixels * 16).astype(int).tolist()
        for (start, end), shade, thickness in zip(pairwise(ends), shades, widths, strict=True):
            cv2.line(canvas, start, end, shade, thickness, cv2.LINE_8, shift=4)
    return resize(canvas, across, down).astype(np.float32) / 255
