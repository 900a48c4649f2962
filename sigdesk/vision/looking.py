"""Runs the locator on a page or on a part of it, and turns its answer into boxes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from sigdesk.vision.box import Box
from sigdesk.vision.image import Image, to_grey, to_rgb
from sigdesk.vision.page_ink import LONG_SIDE, SHORT_SIDE, ink_on, page_ink, shrink
from sigdesk.vision.runtime import Model

STRIDE = 8  # pixels of the canvas to one cell of the network's answer
_WINDOW = (256, 320)  # the canvas of a closer look
_MOST_BOXES = 32  # a signature card's worth
_SAME_SIGNATURE, _INSIDE = 0.4, 0.75  # the overlap of two boxes, and the share of one within the other


@dataclass(frozen=True)
class Look:
    ink: np.ndarray  # what the network saw
    confidences: np.ndarray  # one for each cell
    corners: np.ndarray  # N x 4: each cell's box, in the page's pixels
    turns: np.ndarray  # the chance that 0, 1, 2 or 3 quarter turns clockwise make the picture upright

    def boxes(self, weakest: float) -> list[Box]:
        """Each cell near a signature's middle proposes a box; those that agree with the best are averaged."""
        sides = self.corners[:, 2:] - self.corners[:, :2]
        order = np.flatnonzero((self.confidences >= weakest) & (sides >= 2).all(axis=1))
        order = order[np.argsort(-self.confidences[order])]
        confidences, corners = self.confidences[order], self.corners[order]
        boxes: list[Box] = []
        while len(corners) and len(boxes) < _MOST_BOXES:
            overlaps, same = _against_first(corners)
            mean = np.average(corners, axis=0, weights=confidences**2 * (overlaps > 0.6))
            boxes.append(replace(Box.between(*mean), confidence=float(confidences[0])))
            confidences, corners = confidences[~same], corners[~same]
        return boxes


def distinct(boxes: Iterable[Box]) -> list[Box]:
    """Best first, with one box for each signature."""
    waiting, kept = sorted(boxes, key=lambda box: -box.confidence), []
    while waiting:
        kept.append(waiting[0])
        _, same = _against_first(np.array([(box.x, box.y, box.right, box.bottom) for box in waiting]))
        waiting = [box for box, is_same in zip(waiting, same, strict=True) if not is_same]
    return kept


def _against_first(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each box's overlap with the first, and whether it is the same signature."""
    areas = np.prod(corners[:, 2:] - corners[:, :2], axis=1)
    sides = np.minimum(corners[:, 2:], corners[0, 2:]) - np.maximum(corners[:, :2], corners[0, :2])
    shared = np.prod(np.maximum(sides, 0), axis=1)
    overlaps = shared / (areas + areas[0] - shared)
    return overlaps, (overlaps >= _SAME_SIGNATURE) | (shared >= _INSIDE * np.minimum(areas, areas[0]))


def sees_colour(model: Model) -> bool:
    """Whether the locator takes colour. That of format 2 does not, and cannot take a closer look either."""
    return model.input_shape[1] == 3


def look_at_page(model: Model, page: Image) -> Look:
    ink = page_ink(page if sees_colour(model) else to_grey(page))
    canvas = (LONG_SIDE, SHORT_SIDE) if len(ink) >= ink.shape[1] else (SHORT_SIDE, LONG_SIDE)
    return _look(model, ink, canvas, Box(0, 0, page.shape[1], page.shape[0]))


def enlargement(box: Box, scale: float) -> float:
    """How much larger a closer look shows the box than a look at the page's `scale` does."""
    height, width = _WINDOW
    return min(2, 0.72 * width / box.width / scale, 0.72 * height / box.height / scale)


def look_closer(model: Model, page: Image, box: Box, scale: float) -> Look:
    """Runs the locator on an enlarged window around the box."""
    canvas, closer = np.array(_WINDOW[::-1]), scale * enlargement(box, scale)
    sides = np.minimum(canvas / closer, page.shape[1::-1]).astype(int)
    corner = np.clip(box.middle - sides / 2, 0, page.shape[1::-1] - sides).astype(int)
    window = Box.between(*corner, *(corner + sides))
    ink = ink_on(shrink(window.cut(page), *(sides * closer).astype(int).clip(1).tolist()))
    return _look(model, ink, _WINDOW, window)


def _look(model: Model, ink: np.ndarray, shape: tuple[int, int], area: Box) -> Look:
    """`ink` shows the `area` of the page, and goes on a canvas of `shape`."""
    height, width = ink.shape[:2]
    layers = to_rgb(ink).transpose(2, 0, 1) if sees_colour(model) else ink[None]
    canvas = np.zeros((1, len(layers), *shape), np.float32)
    canvas[0, :, :height, :width] = layers / np.float32(255)
    confidences, corners, turns = (output[0] for output in model.run(ink=canvas))
    shares = np.clip(corners.reshape(4, -1).T / ((width, height) * 2), 0, 1)
    on_page = shares * ((area.width, area.height) * 2) + (area.x, area.y) * 2
    return Look(ink, confidences.ravel(), on_page, turns)
