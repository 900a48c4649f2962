"""Finds the signatures on a page, and which way up the page is, with one small network.

The network takes a first look at the whole page, and a second, closer look at each likely place.
"""

from dataclasses import dataclass

import numpy as np

from sigdesk.vision.box import Box
from sigdesk.vision.image import Image, to_grey, to_rgb
from sigdesk.vision.page_ink import LONG_SIDE, SHORT_SIDE, ink_on, page_ink, shrink
from sigdesk.vision.runtime import Model
from sigdesk.vision.straightening import Correction, box_on_original, find_correction, straightened

STRIDE = 8  # pixels of the canvas to one cell of the network's answer

# Confidences, chosen on val pages and generated pages.
SIGNED = 0.5  # a page is signed if its best box reaches this
CANDIDATE = 0.2  # weaker boxes are offered down to this
_TURNED = 0.5  # the first look must be this sure of a turn,
_UPRIGHT = 0.7  # and a look at the turned page this sure that it is now upright

_GLIMPSED = 0.1
_WINDOW = (256, 320)  # the canvas of the second look
_IN_THE_MARGIN = 0.7  # what is left of the confidence in a box at the head or the side of a page
_MOST_BOXES = 32  # a signature card's worth
_SAME_SIGNATURE = 0.4  # overlap


@dataclass(frozen=True)
class Survey:
    boxes: list[Box]  # best first, on the page as it was given; none if it is unsigned
    turn: int  # quarter turns clockwise that make the corrected page upright
    correction: Correction | None
    upright: Image  # the page, corrected and turned
    candidates: list[Box]  # best first, on `upright`: those boxes, and then doubtful ones


@dataclass(frozen=True)
class _Look:
    """The network's answer: each cell's confidence and box, and the chance of each turn."""

    confidences: np.ndarray
    corners: np.ndarray  # N x 4, as shares of the picture's width and height
    turns: np.ndarray


def survey(model: Model, page: Image) -> Survey:
    if min(page.shape[:2]) < 2 * STRIDE:
        return Survey([], 0, None, page, [])
    correction = find_correction(page)
    upright, turn = straightened(page, correction, 0), 0
    look = _first_look(model, upright)
    if look.turns[1:].max() >= _TURNED:
        turned = straightened(upright, None, int(look.turns.argmax()))
        if (again := _first_look(model, turned)).turns[0] >= _UPRIGHT:
            upright, turn, look = turned, int(look.turns.argmax()), again
    found = _looked_at_twice(model, upright, look) if _sees_colour(model) else _looked_at_once(upright, look)
    sure = [box_on_original(box, page.shape, correction, turn) for box in found if box.confidence >= SIGNED]
    return Survey(sure, turn, correction, upright, found)


def _looked_at_once(page: Image, look: _Look) -> list[Box]:
    # The network sees no position, but writing up there or out there is nearly always a note or a letterhead.
    across, down = (look.corners[:, :2] + look.corners[:, 2:]).T / 2
    likely = np.where((down < 0.2) | (np.abs(across - 0.5) > 0.4), _IN_THE_MARGIN, 1)
    return _merge(look.confidences * likely, look.corners * np.tile(page.shape[1::-1], 2), CANDIDATE)


def _looked_at_twice(model: Model, page: Image, look: _Look) -> list[Box]:
    return _looked_at_once(page, look)


def _second_look(model: Model, page: Image, box: Box, scale: float) -> list[Box] | None:
    """What a closer look finds at the box, or None if the box is too large to come closer.

    `scale` is that of the first look.
    """
    size = np.array(_WINDOW[::-1])
    closer = min(2 * scale, *(0.72 * size / (box.width, box.height)))
    if closer < 1.25 * scale:
        return None
    sides = np.minimum(size / closer, page.shape[1::-1]).astype(int)
    corner = np.clip(box.middle - sides / 2, 0, page.shape[1::-1] - sides).astype(int)
    window = Box(*corner.tolist(), *sides.tolist()).cut(page)
    look = _look(model, ink_on(shrink(window, *(sides * closer).astype(int).tolist())), _WINDOW)
    found = _merge(look.confidences, look.corners * np.tile(sides, 2) + np.tile(corner, 2), _GLIMPSED)
    return [other for other in found if other.overlap(box) > 0.2]


def _first_look(model: Model, page: Image) -> _Look:
    ink = page_ink(page if _sees_colour(model) else to_grey(page))
    return _look(model, ink, (LONG_SIDE, SHORT_SIDE) if len(ink) >= ink.shape[1] else (SHORT_SIDE, LONG_SIDE))


def _sees_colour(model: Model) -> bool:
    """The locator in a model folder of release 0.2.0 does not, and was trained for the first look alone."""
    return model.input_shape[1] == 3


def _look(model: Model, ink: np.ndarray, shape: tuple[int, int]) -> _Look:
    height, width = ink.shape[:2]
    layers = to_rgb(ink).transpose(2, 0, 1) if _sees_colour(model) else ink[None]
    canvas = np.zeros((1, len(layers), *shape), np.float32)
    canvas[0, :, :height, :width] = layers / np.float32(255)
    confidences, corners, turns = (output[0] for output in model.run(ink=canvas))
    return _Look(confidences.ravel(), np.clip(corners.reshape(4, -1).T / ((width, height) * 2), 0, 1), turns)


def _merge(confidences: np.ndarray, corners: np.ndarray, weakest: float) -> list[Box]:
    """Each cell near a signature's middle proposes a box; those that agree with the best one are averaged."""
    order = np.flatnonzero((confidences >= weakest) & (corners[:, 2:] - corners[:, :2] >= 2).all(axis=1))
    order = order[np.argsort(-confidences[order])]
    confidences, corners = confidences[order], corners[order]
    boxes: list[Box] = []
    while len(corners) and len(boxes) < _MOST_BOXES:
        areas = np.prod(corners[:, 2:] - corners[:, :2], axis=1)
        sides = np.minimum(corners[:, 2:], corners[0, 2:]) - np.maximum(corners[:, :2], corners[0, :2])
        shared = np.prod(np.maximum(sides, 0), axis=1)
        overlaps = shared / (areas + areas[0] - shared)
        mean = np.average(corners, axis=0, weights=confidences**2 * (overlaps > 0.6))
        boxes.append(Box.between(*mean, confidence=float(confidences[0])))
        others = (overlaps < _SAME_SIGNATURE) & (shared < 0.75 * np.minimum(areas, areas[0]))
        confidences, corners = confidences[others], corners[others]
    return boxes
