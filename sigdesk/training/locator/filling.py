"""Fills a page in, at the network's scale: signatures get a box, and stamps and notes do not."""

import cv2
import numpy as np

from sigdesk.samples.people import pick
from sigdesk.training.locator.stock import Page, Stock, cut_to_ink
from sigdesk.vision.image import resize

MOST_BOXES = 16
_PAGE_PER_SCAN = 0.34  # a page on the network's canvas against the same page at 200 dpi


def press(page: np.ndarray, ink: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Returns the corners of where it went, which is wholly on the page."""
    ink = ink[: page.shape[0], : page.shape[1]]
    size = np.array(ink.shape[::-1])
    left, top = np.clip(centre - size / 2, 0, page.shape[::-1] - size).astype(int)
    under = page[top : top + size[1], left : left + size[0]]
    under[:] = cv2.add(under, cv2.multiply(255 - under, ink, scale=1 / 255))
    return np.array([left, top, left + size[0], top + size[1]], np.float32)


def fill_in(source: Page, stock: Stock, rng: np.random.Generator) -> tuple[np.ndarray, list[np.ndarray]]:
    """The page's ink, and the corners of each signature on it."""
    clerk = _Clerk(source.ink.copy(), stock, rng)
    generated = len(source.signing_areas) > 0
    areas = [area for area in source.signing_areas if rng.random() < 0.7] if rng.random() < 0.8 else []
    if len(source.boxes) == 1 and rng.random() < 0.3:  # another's signature, or none, under a real closing
        left, top, right, bottom = source.boxes[0].clip(2).astype(int)
        clerk.page[top - 2 : bottom + 2, left - 2 : right + 2] = 0
        areas += list(source.boxes) * (rng.random() < 0.85)
    else:
        clerk.boxes += list(source.boxes)
    if rng.random() < 0.35:
        areas += clerk.signing_block()
    for area in areas[: MOST_BOXES - len(clerk.boxes)]:
        clerk.sign(area)
    stamped = [box for box in clerk.boxes if rng.random() < (0.45 if generated else 0.1)]
    stamped += [area for area in source.signing_areas if rng.random() < 0.15 and not clerk.is_signed(area, 0)]
    for area in stamped + [clerk.free_area() for _ in range(rng.poisson(0.3))]:
        clerk.stamp(area)
    for _ in range(rng.poisson(0.9 if generated else 0.25)):
        clerk.write(pick(rng, stock.figures), clerk.free_area(), rng.normal(0, 6))
    for _ in range(rng.poisson(0.2)):
        clerk.write(pick(rng, stock.notes), clerk.free_area(), rng.normal(10, 16))
    return clerk.page, clerk.boxes


def _new_signature(stock: Stock, rng: np.random.Generator) -> np.ndarray:
    """Real signers are few, so some are joined to another's ending, and some are cut to initials."""
    group, kind = pick(rng, stock.signatures), rng.random()
    ink, ending = pick(rng, group), pick(rng, group)
    height, width = ink.shape
    if kind < 0.25:
        seam = int(width * rng.uniform(0.25, 0.7))
        return cut_to_ink(np.hstack([ink[:, :seam], resize(ending, width, height)[:, seam:]]))
    return cut_to_ink(ink[:, : int(height * rng.uniform(1, 2))]) if kind < 0.35 else ink


def _tilt(ink: np.ndarray, degrees: float, slant: float = 0) -> np.ndarray:
    margin = max(ink.shape) // 2
    height, width = np.add(ink.shape, 2 * margin)
    move = cv2.getRotationMatrix2D((0, 0), degrees, 1).astype(float)
    move[:, 1] -= slant * move[:, 0]
    move[:, 2] = (width / 2, height / 2) - move[:, :2] @ ink.shape[::-1] / 2
    ink = cv2.warpAffine(ink, move, (int(width), int(height)))
    x, y, across, down = cv2.boundingRect(cv2.threshold(ink, 20, 255, cv2.THRESH_BINARY)[1])
    return ink[y : y + down, x : x + across] if across else ink


class _Clerk:
    """Areas and boxes are corners: left, top, right, bottom."""

    def __init__(self, page: np.ndarray, stock: Stock, rng: np.random.Generator) -> None:
        self.page, self._stock, self._rng, self._faxed = page, stock, rng, rng.random() < 0.45
        self.boxes: list[np.ndarray] = []

    def is_signed(self, area: np.ndarray, share: float) -> bool:
        for box in self.boxes:
            shared = np.maximum(np.minimum(area[2:], box[2:]) - np.maximum(area[:2], box[:2]), 0).prod()
            if shared > share * min((box[2:] - box[:2]).prod(), (area[2:] - area[:2]).prod()):
                return True
        return False

    def free_area(self) -> np.ndarray:
        """The emptiest of a few places, most of them low on the page."""
        size = np.exp(self._rng.uniform(np.log((70, 20)), np.log((240, 85))))
        room = np.maximum(self.page.shape[::-1] - size, 0)
        starts = self._rng.uniform((0.04, 0.1), (0.96, 0.97), (4, 2)) ** (1, 0.6) * room
        areas = np.hstack([starts, starts + size]).astype(int)
        return min(areas, key=lambda area: cv2.mean(self.page[area[1] : area[3], area[0] : area[2]])[0])

    def signing_block(self) -> list[np.ndarray]:
        """Places to sign, close under or beside each other, with their rules, typed names and dates."""
        rng, first = self._rng, self.free_area()
        size = first[2:] - first[:2]
        stacked, ruled, named, dated = rng.random(4) < (0.7, 0.55, 0.55, 0.35)
        step = size * ((0, rng.uniform(0.7, 1.6)) if stacked else (rng.uniform(1, 1.6), 0))
        run = (first + np.tile(step, 2) * place for place in range(pick(rng, (1, 1, 1, 2, 2, 3, 4, 6))))
        areas = [area for area in run if (area[2:] < self.page.shape[::-1]).all()]
        for area in areas:
            line = np.array([(area[0] + area[2]) / 2, area[1] + 0.75 * size[1]])
            if ruled:
                press(self.page, np.full((1, int(size[0] * 1.2)), rng.integers(110, 256), np.uint8), line)
            if named:
                name = pick(rng, self._stock.names)
                press(self.page, name, np.add(line, (rng.normal(0, 12), len(name) / 2 + 2)))
            if dated and stacked:
                beside = area + np.array([1, 0, 1, 0]) * size[0] * rng.uniform(0.9, 1.3)
                self.write(pick(rng, self._stock.figures), beside, rng.normal(0, 4))
        return [area for area in areas if rng.random() < 0.9]

    def sign(self, area: np.ndarray) -> None:
        rng, room = self._rng, area[2:] - area[:2]
        ink = _new_signature(self._stock, rng)
        shape = ink.shape[0] / ink.shape[1] * np.exp(rng.normal(0, 0.18))
        width = min(room[0] * rng.uniform(0.55, 1.1), room[1] * rng.uniform(0.8, 1.5) / shape)
        degrees = rng.uniform(-15, 45) if rng.random() < 0.14 else rng.normal(1, 4)
        ink = _tilt(self._shrink(ink, width, width * shape), degrees, rng.normal(0, 0.15))
        size = np.array(ink.shape[::-1])
        centre = (area[:2] + area[2:]) / 2 + np.maximum(room - size, 12) * rng.uniform(-0.5, 0.5, 2)
        if not self.is_signed(np.r_[centre - size / 2, centre + size / 2], 0.35):
            self.boxes.append(press(self.page, ink, centre) + np.array([-3, -3, 3, 3]))

    def stamp(self, area: np.ndarray) -> None:
        rng, ink = self._rng, pick(self._rng, self._stock.stamps)
        centre = area[:2] + (area[2:] - area[:2]) * rng.normal(0.5, (0.18, 0.25))
        press(self.page, self._to_scale(ink, rng.normal(0, 10) + 180 * (rng.random() < 0.08)), centre)

    def write(self, ink: np.ndarray, area: np.ndarray, degrees: float) -> None:
        ink, centre = self._to_scale(ink, degrees), (area[:2] + area[2:]) / 2
        half = np.array(ink.shape[::-1]) / 2
        if not self.is_signed(np.r_[centre - half, centre + half], 0.15):
            press(self.page, ink, centre)

    def _to_scale(self, ink: np.ndarray, degrees: float) -> np.ndarray:
        height, width = np.multiply(ink.shape, _PAGE_PER_SCAN * self._rng.uniform(0.7, 1.4))
        return _tilt(self._shrink(ink, width, height), degrees)

    def _shrink(self, ink: np.ndarray, width: float, height: float) -> np.ndarray:
        """As the ink would look on the canvas after another pen, or a fax, made it heavier or lighter."""
        rng = self._rng
        if self._faxed:
            ink = cv2.threshold(ink, rng.uniform(50, 150), 255, cv2.THRESH_BINARY)[1]
        if rng.random() < 0.35:
            ink = cv2.dilate(ink, np.ones((rng.integers(2, 5),) * 2, np.uint8))
        small = resize(ink, max(round(width), 4), max(round(height), 4))
        gain = rng.uniform(0.85, 1.6) if self._faxed else rng.uniform(0.4, 1.4)
        return cv2.convertScaleAbs(small, alpha=gain)
