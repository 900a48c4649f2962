"""Makes a photo, a crooked scan or a negative look like a straight scan, and maps boxes back from it."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import cv2
import numpy as np

from sigdesk.vision.box import Box
from sigdesk.vision.image import Image, resize, to_grey
from sigdesk.vision.ink import is_faxed
from sigdesk.vision.page_ink import LONG_SIDE, page_ink, thumbnail
from sigdesk.vision.sheet_edges import sheet_corners

LONGEST_CROP = 800  # pixels; a picture no longer than this is a signature already cut out
_LEAST_SKEW = 1.2  # degrees; a scanner's usual slip harms nothing, and turning the page would blur it
_UNEVEN_LIGHT = 14  # grey levels between the darker and the brighter quarter of the paper
_FOCAL_LENGTH = 0.8  # of a phone's camera, against the picture's long side
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)


@dataclass(frozen=True)
class Correction:
    """What straightens a page, in the order of these fields. It applies to the page at any resolution."""

    negative: bool = False
    # The sheet's corners, clockwise from the top left, as shares of the picture's width and height.
    perspective: tuple[tuple[float, float], ...] | None = None
    skew: float = 0  # degrees to turn it anticlockwise
    shadows: bool = False

    def to_json(self) -> dict[str, Any]:
        stored = {**asdict(self), "perspective": [list(corner) for corner in self.perspective or ()]}
        return {name: value for name, value in stored.items() if value}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Correction":
        corners = tuple((x, y) for x, y in stored.get("perspective", ()))
        return replace(cls(**stored), perspective=corners or None)


def positive(image: Image) -> Image:
    """The image, inverted if it is a negative."""
    return straightened(image, Correction(negative=is_negative(image)), 0)


def straightened(page: Image, correction: Correction | None, turn: int) -> Image:
    """The page as the operator sees it: corrected, then turned by `turn` quarter turns clockwise."""
    if correction:
        if correction.negative:
            page = cv2.bitwise_not(page)
        if correction.perspective or correction.skew:
            page = _warped(page, *_movement(page.shape, correction))
        if correction.shadows:
            light = resize(_light(page), page.shape[1], page.shape[0])
            page = cv2.divide(page, light, scale=250)
    return np.ascontiguousarray(np.rot90(page, -turn))


def box_on_original(box: Box, shape: tuple[int, ...], correction: Correction | None, turn: int) -> Box:
    """Where a box of the straightened page lies on the page as it came, whose `shape` is given."""
    move, (width, height) = _movement(shape, correction or Correction())
    for _ in range(turn % 4):
        move = np.array([(0, -1, height), (1, 0, 0), (0, 0, 1)]) @ move
        width, height = height, width
    # A box's corners hold little ink and swing out furthest, so they are cut off.
    outline = np.array([(0.2, 0), (0.8, 0), (1, 0.2), (1, 0.8), (0.8, 1), (0.2, 1), (0, 0.8), (0, 0.2)])
    outline = outline * (box.width, box.height) + (box.x, box.y)
    points = cv2.perspectiveTransform(outline[None], np.linalg.inv(move))[0]
    last = np.subtract(shape[1::-1], 1)
    low = np.clip(points.min(axis=0).round(), 0, last)
    high = np.clip(points.max(axis=0).round(), low + 1, last + 1)
    return replace(Box.between(*low, *high), confidence=box.confidence)


def find_correction(page: Image) -> Correction | None:
    """The correction that the page needs, or None."""
    small = thumbnail(page)
    correction = Correction(negative=is_negative(small))
    if max(page.shape) > LONGEST_CROP and min(small.shape[:2]) > 64:
        corners = sheet_corners(straightened(small, correction, 0))
        if corners is not None:
            shares = (corners / small.shape[1::-1]).round(4).tolist()
            correction = replace(correction, perspective=tuple((x, y) for x, y in shares))
        sheet = straightened(small, correction, 0)
        darker, brighter = np.percentile(to_grey(_light(sheet))[::4, ::4], (25, 75))
        shadows = bool(correction.perspective or brighter - darker > _UNEVEN_LIGHT) and not is_faxed(page)
        correction = replace(correction, skew=_skew(sheet), shadows=shadows)
    return None if correction == Correction() else correction


def is_negative(image: Image) -> bool:
    """Whether it is light writing on a dark ground, as against a dim photo or a sheet on a dark desk."""
    grey = to_grey(thumbnail(image))
    if np.median(grey[::4, ::4]) > 150:
        return False
    ground = cv2.medianBlur(grey, 31)
    lighter = np.count_nonzero(cv2.subtract(grey, ground) > 50)
    darker = np.count_nonzero(cv2.subtract(ground, grey) > 30)
    return bool(lighter > 3 * darker + 20)


def _skew(sheet: Image) -> float:
    """The angle at which the ink falls most sharply into lines, or 0 if none stands out."""
    rows, columns = np.nonzero(page_ink(to_grey(sheet)) > 80)
    # A signature alone on a page slants as its writer likes.
    if len(rows) < 300 or max(rows.std(), columns.std()) < 0.1 * LONG_SIDE:
        return 0
    # The jitter keeps the grid of pixels from passing for lines.
    rng = np.random.default_rng(0)
    chosen = rng.integers(len(rows), size=4000)
    points = (np.stack([columns[chosen], rows[chosen]]) + rng.random((2, 4000))).astype(np.float32)

    def sharpness(degrees: np.ndarray) -> np.ndarray:
        """For each angle, how abruptly the amount of ink changes from one row, or column, to the next."""
        angles, reach = np.radians(np.r_[degrees, degrees + 90]), LONG_SIDE // 2
        directions = np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32) / 3
        # Each direction counts its points in a range of bins of its own.
        bins = directions @ points + reach * (2 * np.arange(len(angles), dtype=np.float32)[:, None] + 1)
        counts = np.bincount(bins.astype(np.intp).ravel(), minlength=2 * reach * len(angles))
        return np.square(np.diff(counts.reshape(2, len(degrees), -1))).sum(axis=2).max(axis=0)

    coarse = sharpness(np.arange(-45, 45))
    angles = coarse.argmax() - 45 + np.arange(-0.8, 0.9, 0.1)
    fine = sharpness(angles)
    best = float(angles[fine.argmax()])
    stands_out = fine.max() > max(2.5 * np.median(coarse), 1.3 * coarse[45])
    return round(best, 1) if stands_out and abs(best) >= _LEAST_SKEW else 0


def _light(page: Image) -> Image:
    """A small picture of the paper with nothing on it."""
    paper = cv2.morphologyEx(thumbnail(page, 384), cv2.MORPH_CLOSE, np.ones((19, 19), np.uint8))
    # What is darker than any shadow is print or the desk.
    return cv2.blur(np.maximum(paper, max(int(paper.max()) // 3, 1)), (3, 3))


def _movement(shape: tuple[int, ...], correction: Correction) -> tuple[np.ndarray, tuple[int, int]]:
    """The matrix from the page's pixels to the corrected page's, and that page's width and height."""
    move, size = np.eye(3), np.array(shape[1::-1], float)
    if correction.perspective:
        corners = (np.array(correction.perspective) * size).astype(np.float32)
        from_square = cv2.getPerspectiveTransform(_SQUARE, corners)
        # The sheet's true proportions follow from where its sides point, as seen from the camera.
        depth = from_square[2, :2]
        sides = np.vstack(
            [from_square[:2, :2] - np.outer(size / 2, depth), _FOCAL_LENGTH * size.max() * depth]
        )
        lengths = np.linalg.norm(sides, axis=0)
        size = (lengths * np.sqrt(cv2.contourArea(corners) / lengths.prod())).round()
        move = np.diag([*size, 1]) @ np.linalg.inv(from_square)
    if correction.skew:
        turning = np.vstack([cv2.getRotationMatrix2D((0, 0), correction.skew, 1), (0, 0, 1)])
        larger = (np.abs(turning[:2, :2]) @ size).round()  # so that no corner is lost
        turning[:2, 2] = larger / 2 - turning[:2, :2] @ size / 2
        move, size = turning @ move, larger
    return move, (int(size[0]), int(size[1]))


def _warped(page: Image, move: np.ndarray, size: tuple[int, int]) -> Image:
    paper = np.atleast_1d(np.median(page[::16, ::16], axis=(0, 1))).tolist()
    warped = cv2.warpPerspective(page, move, size, flags=cv2.INTER_LINEAR, borderValue=paper)
    # A fax stays black and white, since its bands are not those of a scan.
    return cv2.threshold(warped, 140, 255, cv2.THRESH_BINARY)[1] if is_faxed(page) else warped
