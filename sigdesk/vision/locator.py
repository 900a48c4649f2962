"""Finds the signatures on a page, and which way up the page is, with one pass of one small network."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigdesk.vision.box import Box
from sigdesk.vision.image import Image, resize, to_grey
from sigdesk.vision.runtime import Model

LONG_SIDE, SHORT_SIDE = 768, 608  # the canvas, upright or on its side: two fixed shapes suit a GPU
STRIDE = 8  # pixels of the canvas to one cell of the network's answer

# Confidences, chosen on val pages and generated pages.
SIGNED = 0.5  # a page is signed if its best box reaches this
CANDIDATE = 0.2  # weaker boxes on a signed page are offered down to this
TURNED = 0.5  # below this a page is left as it came

_SMALLEST_PAGE = 700  # pixels; anything shorter is a cutting from a page, and must not be enlarged
_IN_THE_MARGIN = 0.7  # what is left of the confidence in a box at the head or the side of a page
_MOST_BOXES = 12
_SAME_SIGNATURE = 0.4  # overlap


@dataclass(frozen=True)
class Survey:
    boxes: list[Box]  # best first, on the page as it was given; none if it is unsigned
    turn: int  # quarter turns clockwise that make the page upright


def page_ink(page: Image) -> np.ndarray:
    """The page at the network's scale, from 0 for paper of any shade to 255 for its darkest print."""
    long, short = sorted(page.shape[:2], reverse=True)
    scale = min(LONG_SIDE / long, SHORT_SIDE / short) if long >= _SMALLEST_PAGE else 0.5
    height, width = (max(1, round(side * scale)) for side in page.shape[:2])
    grey = to_grey(page)
    while grey.shape[0] >= 2 * height and grey.shape[1] >= 2 * width:  # Halving has a fast path.
        rows, columns = grey.shape[0] // 2, grey.shape[1] // 2
        grey = resize(grey[: 2 * rows, : 2 * columns], columns, rows)
    grey = resize(grey, width, height)
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((21, 21), np.uint8))
    ink = 255 - cv2.divide(grey, cv2.max(paper, 64), scale=255)
    ink[paper < 64] = 0  # the black beyond a page's edge
    darkest = cv2.minMaxLoc(cv2.blur(ink, (2, 2)))[1]
    return cv2.convertScaleAbs(ink, alpha=255 / max(darkest, 100))


def survey(model: Model, page: Image, signed: float = SIGNED, candidate: float = CANDIDATE) -> Survey:
    if min(page.shape[:2]) < 2 * STRIDE:
        return Survey([], 0)
    ink = page_ink(page)
    height, width = ink.shape
    canvas = np.zeros((LONG_SIDE, SHORT_SIDE) if height >= width else (SHORT_SIDE, LONG_SIDE), np.float32)
    canvas[:height, :width] = ink / np.float32(255)
    confidences, corners, turns = (output[0] for output in model.run(ink=canvas[None, None]))
    on_page = np.clip(corners.reshape(4, -1).T / (width, height, width, height), 0, 1)
    # The network sees no position, but writing up there or out there is nearly always a note or a letterhead.
    across, down = (on_page[:, :2] + on_page[:, 2:]).T / 2
    likely = np.where((down < 0.2) | (np.abs(across - 0.5) > 0.4), _IN_THE_MARGIN, 1)
    boxes = _merge(confidences.ravel() * likely, on_page * np.tile(page.shape[1::-1], 2), candidate)
    return Survey(
        boxes if boxes and boxes[0].confidence >= signed else [],
        int(turns.argmax()) if turns.max() >= TURNED else 0,
    )


def _merge(confidences: np.ndarray, corners: np.ndarray, candidate: float) -> list[Box]:
    """Each cell near a signature's middle proposes a box; those that agree with the best one are averaged."""
    order = np.flatnonzero((confidences >= candidate) & (corners[:, 2:] - corners[:, :2] >= 2).all(axis=1))
    order = order[np.argsort(-confidences[order])]
    confidences, corners = confidences[order], corners[order]
    boxes: list[Box] = []
    while len(corners) and len(boxes) < _MOST_BOXES:
        areas = np.prod(corners[:, 2:] - corners[:, :2], axis=1)
        sides = np.minimum(corners[:, 2:], corners[0, 2:]) - np.maximum(corners[:, :2], corners[0, :2])
        shared = np.prod(np.maximum(sides, 0), axis=1)
        overlaps = shared / (areas + areas[0] - shared)
        mean = np.average(corners, axis=0, weights=confidences**2 * (overlaps > 0.6))
        left, top, right, bottom = (round(edge) for edge in mean)
        boxes.append(Box(left, top, right - left, bottom - top, float(confidences[0])))
        others = (overlaps < _SAME_SIGNATURE) & (shared < 0.75 * np.minimum(areas, areas[0]))
        confidences, corners = confidences[others], corners[others]
    return boxes
