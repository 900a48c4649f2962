"""Finds the sheet of paper in a photo: the four straight edges that best enclose the picture's middle."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from sigdesk.vision.image import Image, to_grey, to_rgb
from sigdesk.vision.page_ink import thumbnail

_SIZE = 384  # pixels along the picture while its edges are sought
_STEP = 10  # the least change of colour across an edge
_EACH_SIDE = 3  # lines tried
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

    def support_between(self, start: np.ndarray, end: np.ndarray) -> float:
        if self.support is None:
            return 0
        first, last = (min(max(int(point @ self.along) + _SIZE, 0), 2 * _SIZE - 1) for point in (start, end))
        return float(self.support[last] - self.support[first])


def sheet_corners(picture: Image) -> np.ndarray | None:
    """Clockwise from the top left, in pixels. None unless three edges show, with no print beyond them."""
    small = to_rgb(thumbnail(picture, _SIZE))
    paper = cv2.medianBlur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)), 5)
    middle = np.array(paper.shape[1::-1]) / 2
    choices = [list(edges) for edges in product(*_edges_by_side(paper, middle))]
    choices = [edges for edges in choices if sum(edge.support is None for edge in edges) < 2]
    if not choices:
        return None
    edges = max(choices, key=lambda edges: sum(_supports(edges)))
    corners = _corners(edges)
    lengths = np.linalg.norm(np.roll(corners, -1, axis=0) - corners, axis=1)
    for side, (edge, support, length) in enumerate(zip(list(edges), _supports(edges), lengths, strict=True)):
        if edge.support is None:  # The hidden edge runs like the one opposite, beyond all that shows.
            outward = -edges[side - 2].outward
            edges[side] = _Edge(outward, float((corners @ outward).max()))
        elif support < 0.15 * length:
            return None
    corners = ((_corners(edges) + middle) * len(picture) / len(paper)).astype(np.float32)
    share = cv2.contourArea(corners) / (picture.shape[0] * picture.shape[1])
    if not cv2.isContourConvex(corners) or share > 1.5:
        return None
    inside = cv2.fillConvexPoly(np.zeros(picture.shape[:2], np.uint8), corners.astype(np.int32), 1)
    return (
        corners if _SMALLEST < inside.mean() < _LARGEST and not _is_printed_outside(picture, inside) else None
    )


def _edges_by_side(paper: Image, middle: np.ndarray) -> list[list[_Edge]]:
    """For the top, right, bottom and left: the picture's border, and the longest straight edges."""
    directions = np.array([(0.0, -1), (1, 0), (0, 1), (-1, 0)])
    sides = [[_Edge(outward, abs(outward @ middle))] for outward in directions]
    outlines = cv2.Canny(paper, 2 * _STEP, 4 * _STEP)
    lines = cv2.HoughLines(outlines, 1.5, np.pi / 180, _SIZE // 9)
    points = np.argwhere(outlines)[:, ::-1] - middle
    for number, (distance, angle) in enumerate([] if lines is None else lines.reshape(-1, 2)[:80]):
        outward = np.array([np.cos(angle), np.sin(angle)])
        distance = distance - outward @ middle
        outward, distance = outward * np.copysign(1, distance), abs(distance)
        if number == 0:  # The sides are told apart by the longest edge, however the sheet is turned.
            tilt = (angle + np.pi / 4) % (np.pi / 2) - np.pi / 4
            directions = directions @ np.array([(np.cos(tilt), np.sin(tilt)), (-np.sin(tilt), np.cos(tilt))])
        found = sides[int(np.argmax(directions @ outward))]
        known = any(abs(edge.distance - distance) < 8 and edge.outward @ outward > 0.99 for edge in found[1:])
        if len(found) <= _EACH_SIDE and distance > 20 and not known:
            found.append(_measured(paper, points[np.abs(points @ outward - distance) < 3], outward, middle))
    return sides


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


def _corners(edges: list[_Edge]) -> np.ndarray:
    """Each edge's start, where it meets the one before it."""
    outward, distance = (
        np.array([edge.outward for edge in edges]),
        np.array([edge.distance for edge in edges]),
    )
    before = [3, 0, 1, 2]
    (a, b), (c, d) = outward[before].T, outward.T
    crossings = np.stack([d * distance[before] - b * distance, a * distance - c * distance[before]], axis=1)
    return crossings / np.maximum(a * d - b * c, 0.01)[:, None]


def _supports(edges: list[_Edge]) -> list[float]:
    corners = _corners(edges)
    return [edge.support_between(corners[side], corners[side - 3]) for side, edge in enumerate(edges)]


def _is_printed_outside(picture: Image, inside: np.ndarray) -> bool:
    """A panel on a form and a hard shadow have edges too, and a cut there would hide part of the order."""
    grey = to_grey(picture)
    ground = cv2.medianBlur(grey, 15)
    marks = (grey < 0.65 * ground) & (ground > 0.4 * np.median(ground[inside > 0]))
    outside = cv2.dilate(inside, np.ones((21, 21), np.uint8)) == 0
    return bool(np.count_nonzero(marks & outside) > 0.05 * np.count_nonzero(marks & (inside > 0)) + 20)
