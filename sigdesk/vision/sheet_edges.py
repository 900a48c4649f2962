"""Finds the sheet of paper in a photo: the four straight edges that best enclose the picture's middle."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from sigdesk.vision.image import Image, to_grey, to_rgb
from sigdesk.vision.page_ink import thumbnail

_SIZE = 384  # pixels along the picture while its edges are sought
_STEP = 10  # the least change of colour across an edge
_CLEAREST = 2  # lines tried for each side
_RUN_ON = 12
_BULGE = 1.5  # A sheet is never quite flat, so its outline is drawn this far outside it.
_SMALLEST, _LARGEST = 0.1, 0.9  # the sheet's share of the picture; a larger one is a scan with a border
_ALONG = np.arange(-_SIZE, _SIZE)


@dataclass(frozen=True)
class _Edge:
    """The points p with p . outward = distance, where p is measured from the picture's middle."""

    outward: np.ndarray
    distance: float
    support: np.ndarray | None = None  # a running sum along it; None for the picture's own border

    @property
    def along(self) -> np.ndarray:
        return np.array([-self.outward[1], self.outward[0]])

    @property
    def clear(self) -> float:
        """The support of its best stretch."""
        return 0 if self.support is None else (self.support - np.minimum.accumulate(self.support)).max()

    def support_between(self, start: np.ndarray, end: np.ndarray) -> float:
        if self.support is None:
            return 0
        first, last = (min(max(int(point @ self.along) + _SIZE, 0), 2 * _SIZE - 1) for point in (start, end))
        return float(self.support[last] - self.support[first])

    def runs_on(self, corner: np.ndarray, forwards: bool) -> bool:
        """Whether the edge goes on past the corner."""
        start = corner + self.along * (4 if forwards else -4 - _RUN_ON)
        return self.support_between(start, start + self.along * _RUN_ON) > 0.5 * _RUN_ON


def sheet_corners(picture: Image) -> np.ndarray | None:
    """The sheet's corners in pixels, clockwise from the top left.

    None unless three of its edges show, and there is no print beyond them.
    """
    small = to_rgb(thumbnail(picture, _SIZE))
    paper = cv2.medianBlur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)), 5)
    middle = np.array(paper.shape[1::-1]) / 2
    edges = list(max(product(*_edges_by_side(paper, middle)), key=_merit))
    if _merit(edges) <= 0:
        return None
    corners = _corners(edges)
    for side, edge in enumerate(edges):
        if edge.support is None:  # The hidden edge runs like the one opposite, beyond all that shows.
            outward = -edges[side - 2].outward
            edges[side] = _Edge(outward, float((corners @ outward).max()))
    corners = _corners([_Edge(edge.outward, edge.distance + _BULGE) for edge in edges])
    corners = ((corners + middle) * len(picture) / len(paper)).astype(np.float32)
    if not cv2.isContourConvex(corners) or cv2.contourArea(corners) > 1.5 * np.prod(picture.shape[:2]):
        return None
    inside = cv2.fillConvexPoly(np.zeros(picture.shape[:2], np.uint8), corners.astype(np.int32), 1)
    if not _SMALLEST < inside.mean() < _LARGEST or _is_printed_outside(picture, inside):
        return None
    return corners


def _merit(edges: Sequence[_Edge]) -> float:
    """How much of the outline shows in the picture, or 0 if it cannot be a sheet's."""
    if sum(edge.support is None for edge in edges) > 1:
        return 0
    corners, merit = _corners(edges), 0.0
    for side, edge in enumerate(edges):
        if edge.support is not None:
            start, end = corners[side], corners[side - 3]
            support = edge.support_between(start, end)
            # A line across the sheet, such as a fold or a table's edge, has the sheet going on at both ends.
            across = edges[side - 1].runs_on(start, True) and edges[side - 3].runs_on(end, False)
            if across or support < 0.15 * np.hypot(*(end - start)):
                return 0
            merit += support
    return merit


def _edges_by_side(paper: Image, middle: np.ndarray) -> list[list[_Edge]]:
    """The possible edges of the top, right, bottom and left: the picture's border, and long lines."""
    directions = np.array([(0.0, -1), (1, 0), (0, 1), (-1, 0)])
    sides = [[_Edge(outward, abs(outward @ middle))] for outward in directions]
    outlines = cv2.Canny(paper, 2 * _STEP, 4 * _STEP)
    lines = cv2.HoughLines(outlines, 1.5, np.pi / 180, _SIZE // 9)
    points = np.argwhere(outlines)[:, ::-1] - middle
    for number, (distance, angle) in enumerate([] if lines is None else lines.reshape(-1, 2)[:150]):
        outward = np.array([np.cos(angle), np.sin(angle)])
        distance = distance - outward @ middle
        outward, distance = outward * np.copysign(1, distance), abs(distance)
        if number == 0:  # The sides are told apart by the longest edge, however the sheet is turned.
            tilt = (angle + np.pi / 4) % (np.pi / 2) - np.pi / 4
            directions = directions @ np.array([(np.cos(tilt), np.sin(tilt)), (-np.sin(tilt), np.cos(tilt))])
        found = sides[int(np.argmax(directions @ outward))]
        known = any(abs(edge.distance - distance) < 8 and edge.outward @ outward > 0.99 for edge in found[1:])
        if distance > 20 and not known:
            found.append(_measured(paper, points[np.abs(points @ outward - distance) < 3], outward, middle))
    return [[border, *_worth_trying(found)] for border, *found in sides]


def _worth_trying(edges: list[_Edge]) -> list[_Edge]:
    """The clearest edges and the outermost one. A table's shaded rows may be clearer than the sheet."""
    clear = sorted((edge for edge in edges if edge.clear > _SIZE / 10), key=lambda edge: -edge.clear)
    return clear[:_CLEAREST] + sorted(clear[_CLEAREST:], key=lambda edge: -edge.distance)[:1]


def _measured(paper: Image, points: np.ndarray, roughly: np.ndarray, middle: np.ndarray) -> _Edge:
    """The line through the points. Its support grows where the colour changes across it."""
    across, down, x, y = cv2.fitLine(points.astype(np.float32), cv2.DIST_HUBER, 0, 0.01, 0.01).ravel()
    outward = np.array([down, -across], float)
    outward *= np.copysign(1, outward @ roughly)
    edge = _Edge(outward, float(outward @ (x, y)))
    line = middle + edge.distance * outward + np.outer(_ALONG, edge.along)
    inner, outer = ((line + offset * outward).round().astype(int) for offset in (-4, 4))
    seen = ((np.minimum(inner, outer) >= 0) & (np.maximum(inner, outer) < paper.shape[1::-1])).all(axis=1)
    step = paper[inner[seen, 1], inner[seen, 0]].astype(int) - paper[outer[seen, 1], outer[seen, 0]]
    support = np.zeros(len(line))
    # Paper is mostly brighter than what it lies on.
    support[seen] = np.where(np.abs(step).max(axis=1) < _STEP, -1, np.where(step.sum(axis=1) > 0, 1, 0.5))
    return _Edge(outward, edge.distance, support.cumsum())


def _corners(edges: Sequence[_Edge]) -> np.ndarray:
    """Each edge's start, where it meets the one before it."""
    outward, distance = (
        np.array([edge.outward for edge in edges]),
        np.array([edge.distance for edge in edges]),
    )
    before = [3, 0, 1, 2]
    (a, b), (c, d) = outward[before].T, outward.T
    crossings = np.stack([d * distance[before] - b * distance, a * distance - c * distance[before]], axis=1)
    return crossings / np.maximum(a * d - b * c, 0.01)[:, None]


def _is_printed_outside(picture: Image, inside: np.ndarray) -> bool:
    """Whether there is print outside the outline, which is then a form's panel or a shadow's edge."""
    grey = to_grey(picture)
    ground = cv2.medianBlur(grey, 15)
    marks = (grey < 0.65 * ground) & (ground > 0.4 * np.median(ground[inside > 0]))
    outside = marks & (cv2.dilate(inside, np.ones((13, 13), np.uint8)) == 0)
    # Where the paper's own shade goes on, a lone signature is enough.
    colours = cv2.medianBlur(to_rgb(picture)[::4, ::4].copy(), 5)
    paper = np.median(colours[inside[::4, ::4] > 0], axis=0)
    rows, columns = np.nonzero(outside)
    on_paper = np.abs(colours[rows // 4, columns // 4] - paper).max(axis=1) < 0.12 * paper.max()
    return bool(on_paper.sum() > 40 or len(rows) > 0.1 * np.count_nonzero(marks & (inside > 0)) + 100)
