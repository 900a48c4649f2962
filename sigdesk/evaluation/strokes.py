"""Draws a signature that was recorded on a tablet as a pen would have left it on paper."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from sigdesk.evaluation.rates import EvaluationError
from sigdesk.vision.image import resize

_WIDTH, _MARGIN = 440, 8  # pixels, at about 200 dpi
_FINER = 2  # It is drawn this much larger and then shrunk, so that a pen may be 2.5 pixels wide.
_LEAST_SMOOTHING = 2.0  # pixels along the stroke
_SHADES = 6


@lru_cache(maxsize=8)
def _steps(file: Path) -> np.ndarray:
    try:
        return np.load(file)["steps"]
    except (OSError, ValueError, KeyError, IndexError) as error:
        raise EvaluationError(f"{file} holds no array of pen movements named 'steps'") from error


@lru_cache(maxsize=8)
def _resolution(file: Path) -> int:
    """The smallest move that the tablet often reports, on its coarser axis."""
    moves = np.abs(_steps(file)[:, :2]).T
    return max(int(np.quantile(axis[axis > 0], 0.05)) if axis.any() else 1 for axis in moves)


def draw_strokes(file: Path, start: int, count: int) -> np.ndarray:
    """Ink (uint8) from rows of steps in x, y, time and pressure. The same rows always get the same pen."""
    points = _steps(file)[start : start + count].cumsum(0).astype(np.float32)
    down = points[:, 3] > 0
    if down.sum() < 2:
        raise EvaluationError(f"{file.name} has no strokes in the {count} rows from {start}")
    low, high = points[down, :2].min(0), points[down, :2].max(0)
    scale = _WIDTH / max(high[0] - low[0], 1.3 * (high[1] - low[1]), 1)
    points[:, :2] = (points[:, :2] - low) * scale + _MARGIN
    width, height = ((high - low) * scale + 2 * _MARGIN).astype(int).tolist()
    # A slow forger would show the tablet's steps, which paper does not have.
    smoothing = max(2 * _resolution(file) * scale, _LEAST_SMOOTHING)

    # The pen and the weight of the hand are drawn by chance, so that neither tells a forgery.
    rng = np.random.default_rng([start, count])
    thickness, fading = int(rng.integers(3, 8)), rng.uniform(0, 0.5)
    points[:, 3] = 1 - fading * (1 - np.minimum(points[:, 3] / np.quantile(points[down, 3], 0.8), 1))
    pieces: list[list[np.ndarray]] = [[] for _ in range(_SHADES + 1)]
    lifts = np.flatnonzero(np.diff(down)) + 1
    for stroke in np.split(points, lifts)[0 if down[0] else 1 :: 2]:
        line = _smoothed(stroke[:, [0, 1, 3]], smoothing)
        shades = np.round((2 * line[:, 2] - 1) * _SHADES).astype(int).clip(0, _SHADES)
        starts = [0, *np.flatnonzero(np.diff(shades)) + 1]
        for first, last in zip(starts, [*starts[1:], len(line)], strict=True):
            pieces[shades[first]].append(np.round(line[first : last + 1, :2] * _FINER).astype(np.int32))
    ink = np.zeros((height * _FINER, width * _FINER), np.uint8)
    for shade, lines in enumerate(pieces):
        cv2.polylines(ink, lines, False, 255 * (1 + shade / _SHADES) / 2, thickness)
    return resize(ink, width, height)


def _smoothed(stroke: np.ndarray, smoothing: float) -> np.ndarray:
    """The stroke as a curve with a point at every pixel of its length."""
    from scipy.interpolate import Akima1DInterpolator
    from scipy.ndimage import gaussian_filter1d

    lengths = np.hypot(*np.diff(stroke[:, :2], axis=0).T)
    stroke, along = stroke[np.r_[True, lengths > 0.01]], np.r_[0, lengths[lengths > 0.01].cumsum()]
    if len(stroke) < 2:
        return np.repeat(stroke, 2, axis=0)
    curve = Akima1DInterpolator(along, stroke, method="makima")
    line = curve(np.linspace(0, along[-1], int(along[-1]) + 2))
    return gaussian_filter1d(line, smoothing, axis=0, mode="nearest")
