"""Pieces of ink (uint8, from 0 for paper to 255), and how they are cut, turned and pressed onto a page."""

from typing import NamedTuple

import cv2
import numpy as np

from sigdesk.samples import scanning
from sigdesk.training.material import as_float
from sigdesk.vision.image import Image, resize


class Writing(NamedTuple):
    ink: np.ndarray
    line_width: float  # of its strokes, in pixels

    @classmethod
    def of(cls, ink: np.ndarray, longest: int = 320) -> "Writing":
        ink = cut_to_ink(ink)
        ink = scaled(ink, min(longest / max(ink.shape), 1))
        ink = cv2.convertScaleAbs(ink, alpha=255 / max(float(np.percentile(ink, 99.5)), 60))
        edges = (
            np.abs(np.diff(ink.astype(np.int16), axis=0)).sum() + np.abs(np.diff(ink.astype(np.int16))).sum()
        )
        return cls(ink, 2.55 * float(ink.sum()) / max(edges, 1))

    def sized(self, width: float, height: float, line_width: float) -> np.ndarray:
        """Resizes the writing and sets its line's width, so that the width does not give its source away."""
        scale = np.sqrt(width * height / self.ink.size)
        extra = round(line_width / scale - self.line_width)
        ink = self.ink
        if extra > 0:
            nib = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (min(extra, 8) + 1,) * 2)
            ink = cv2.dilate(np.pad(ink, extra // 2), nib)
        elif (thinning := min(-extra, int(self.line_width * 0.45))) > 0:
            ink = cv2.erode(ink, np.ones((thinning + 1,) * 2, np.uint8))
        return resize(ink, max(round(width), 4), max(round(height), 4))


def cut_to_ink(ink: np.ndarray) -> np.ndarray:
    """Cuts to all but a trace of the ink, so that a stray speck does not widen the box."""
    for axis in (0, 1):
        running = ink.sum(axis=1 - axis).cumsum()
        first, last = np.searchsorted(running, running[-1] * np.array([0.002, 0.998]))
        ink = ink.take(range(first, last + 1), axis)
    return ink


def scaled(ink: np.ndarray, scale: float) -> np.ndarray:
    return resize(ink, max(round(ink.shape[1] * scale), 2), max(round(ink.shape[0] * scale), 2))


def tilt(ink: np.ndarray, degrees: float, slant: float = 0) -> np.ndarray:
    move = cv2.getRotationMatrix2D((0, 0), degrees, 1).astype(float)
    move[:, 1] -= slant * move[:, 0]
    size = np.abs(move[:, :2]) @ ink.shape[::-1] + 2
    move[:, 2] = size / 2 - move[:, :2] @ ink.shape[::-1] / 2
    ink = cv2.warpAffine(ink, move, (int(size[0]), int(size[1])))
    x, y, across, down = cv2.boundingRect(cv2.threshold(ink, 40, 255, cv2.THRESH_BINARY)[1])
    return ink[y : y + down, x : x + across] if across else ink


def press(page: Image, ink: np.ndarray, x: float, y: float, colour: scanning.Colour) -> None:
    """Darkens the RGB page in place, with the ink's top left at (x, y)."""
    scanning.press(page, as_float(ink), int(x), int(y), colour)
