"""Training scenes: a page with signatures and stamps added, then turned, scaled, cut and degraded."""

import cv2
import numpy as np

from sigdesk.samples.people import pick
from sigdesk.training.locator.stock import Page, Stock
from sigdesk.vision.image import resize

SIDE = 576
MOST_BOXES = 16
_PAGE_PER_SCAN = 0.34  # a page on the network's canvas against the same page at 200 dpi


def _overlaps_any(corners: np.ndarray, boxes: list[np.ndarray], most: float) -> bool:
    for box in boxes:
        shared = np.maximum(np.minimum(corners[2:], box[2:]) - np.maximum(corners[:2], box[:2]), 0).prod()
        if shared > most * min((box[2:] - box[:2]).prod(), (corners[2:] - corners[:2]).prod()):
            return True
    return False


def _shrink(
    ink: np.ndarray, width: float, height: float, faxed: bool, rng: np.random.Generator
) -> np.ndarray:
    """As the ink would look on the canvas after another pen, or a fax, had made it heavier or lighter."""
    if faxed:
        ink = cv2.threshold(ink, rng.uniform(50, 150), 255, cv2.THRESH_BINARY)[1]
    if rng.random() < 0.25:
        ink = cv2.dilate(ink, np.ones((rng.integers(2, 4),) * 2, np.uint8))
    small = resize(ink, max(round(width), 4), max(round(height), 4))
    return cv2.convertScaleAbs(small, alpha=rng.uniform(0.85, 1.5) if faxed else rng.uniform(0.4, 1.3))


def _tilt(ink: np.ndarray, degrees: float) -> np.ndarray:
    """Turned, and cut to the ink again."""
    ink = np.pad(ink, [[ink.shape[1] // 5], [ink.shape[0] // 5]])
    height, width = ink.shape
    ink = cv2.warpAffine(ink, cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1), (width, height))
    x, y, width, height = cv2.boundingRect(cv2.threshold(ink, 20, 255, cv2.THRESH_BINARY)[1])
    return ink[y : y + height, x : x + width] if width else ink


def _press(page: np.ndarray, ink: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Returns the corners of where it went, which is wholly on the page."""
    ink = ink[: page.shape[0], : page.shape[1]]
    size = np.array(ink.shape[::-1])
    left, top = np.clip(centre - size / 2, 0, page.shape[::-1] - size).astype(int)
    under = page[top : top + size[1], left : left + size[0]]
    under[:] = cv2.add(under, cv2.multiply(255 - under, ink, scale=1 / 255))
    return np.array([left, top, left + size[0], top + size[1]], np.float32)


def _free_area(page: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The emptiest of a few places, most of them low on the page."""
    size = np.array([rng.uniform(110, 230), rng.uniform(30, 85)])
    starts = rng.uniform((0.04, 0.1), (0.96, 0.97), (5, 2)) ** (1, 0.6) * np.maximum(
        page.shape[::-1] - size, 0
    )
    areas = np.hstack([starts, starts + size]).astype(int)
    return min(areas, key=lambda area: cv2.mean(page[area[1] : area[3], area[0] : area[2]])[0])


def _sign(
    page: np.ndarray,
    area: np.ndarray,
    boxes: list[np.ndarray],
    stock: Stock,
    faxed: bool,
    rng: np.random.Generator,
) -> None:
    ink = pick(rng, pick(rng, stock.signatures))
    shape = ink.shape[0] / ink.shape[1] * rng.uniform(0.8, 1.25)
    room = area[2:] - area[:2]
    width = min(room[0] * rng.uniform(0.55, 1.1), room[1] * rng.uniform(0.8, 1.5) / shape)
    ink = _tilt(_shrink(ink, width, width * shape, faxed, rng), rng.normal(0, 4))
    size = np.array(ink.shape[::-1])
    centre = (area[:2] + area[2:]) / 2 + np.maximum(room - size, 12) * rng.uniform(-0.5, 0.5, 2)
    if not _overlaps_any(np.r_[centre - size / 2, centre + size / 2], boxes, 0.25):
        boxes.append(_press(page, ink, centre) + np.array([-3, -3, 3, 3]))


def _stamp(
    page: np.ndarray, area: np.ndarray, ink: np.ndarray, faxed: bool, rng: np.random.Generator
) -> None:
    height, width = np.multiply(ink.shape, _PAGE_PER_SCAN * rng.uniform(0.7, 1.35))
    ink = _tilt(_shrink(ink, width, height, faxed, rng), rng.normal(0, 10))
    centre = area[:2] + (area[2:] - area[:2]) * rng.normal(0.5, (0.18, 0.25))
    _press(page, ink[::-1, ::-1] if rng.random() < 0.08 else ink, centre)


def _fill_in(source: Page, stock: Stock, rng: np.random.Generator) -> tuple[np.ndarray, list[np.ndarray]]:
    page, boxes, faxed = source.ink.copy(), list(source.boxes), rng.random() < 0.4
    areas = [area for area in source.signing_areas if rng.random() < 0.7] if rng.random() < 0.8 else []
    if rng.random() < 0.3:
        first = _free_area(page, rng)
        step = (first[2:] - first[:2]) * pick(rng, ((0, 1), (0, 1), (1, 0))) * rng.uniform(0.8, 1.5)
        run = (first + np.tile(step, 2) * place for place in range(pick(rng, (1, 1, 1, 2, 3, 4))))
        areas += [area for area in run if (area[2:] < page.shape[::-1]).all()]
    for area in areas[: MOST_BOXES - len(boxes)]:
        _sign(page, area, boxes, stock, faxed, rng)
    generated = len(source.signing_areas) > 0
    stamped = [box for box in boxes if rng.random() < (0.45 if generated else 0.15)]
    stamped += [
        area for area in source.signing_areas if rng.random() < 0.15 and not _overlaps_any(area, boxes, 0)
    ]
    stamped += [_free_area(page, rng) for _ in range(rng.poisson(0.4))]
    for area in stamped:
        _stamp(page, area, pick(rng, stock.stamps), faxed, rng)
    for _ in range(rng.poisson(0.7 if generated else 0.1)):
        _stamp(page, _free_area(page, rng), pick(rng, stock.figures), faxed, rng)
    return page, boxes


def _degrade(scene: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if rng.random() < 0.2:
        scene = cv2.GaussianBlur(scene, (3, 3), rng.uniform(0.4, 1))
    curve = np.linspace(0, 1, 256) ** rng.uniform(0.65, 1.5) * rng.uniform(190, 330)
    scene = cv2.LUT(scene, curve.clip(0, 255).astype(np.uint8))
    if rng.random() < 0.35:  # the grain of paper and scanner
        grain = rng.integers(0, rng.integers(3, 32), (SIDE // 2, SIDE // 2), np.uint8)
        scene = cv2.add(scene, np.tile(grain, (2, 2)))
    if rng.random() < 0.15:  # a fax's specks and streaks
        count = rng.integers(20, 1500)
        scene[rng.integers(SIDE, size=count), rng.integers(SIDE, size=count)] = rng.integers(40, 220, count)
        scene[:, rng.integers(SIDE, size=rng.integers(3))] = rng.choice([0, 160])
    return scene


def make_scene(stock: Stock, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, int]:
    """Ink, boxes as `network.losses` takes them, and the quarter turns clockwise that make it upright."""
    page, boxes = _fill_in(pick(rng, pick(rng, stock.pages)), stock, rng)
    turns = int(rng.integers(1, 4)) if rng.random() < 0.22 else 0
    zoom = rng.uniform(1.3, 2.2) if rng.random() < 0.08 else np.exp(rng.uniform(-0.3, 0.27))
    size = np.array(page.shape[::-1])
    slack = np.abs(size - SIDE / zoom) / 2 + 30
    middle = size / 2 + slack * rng.uniform(-1, 1, 2)
    if boxes and rng.random() < 0.7:  # Keep one signature in view.
        box, reach = pick(rng, boxes), SIDE / zoom / 2 - 8
        middle = np.clip(middle, box[2:] - reach, box[:2] + reach)
    tilt = rng.normal(0, 3 if rng.random() < 0.15 else 0.7)
    move = cv2.getRotationMatrix2D((0, 0), 90 * turns + tilt, zoom).astype(float)
    move[:, 0] *= rng.uniform(0.9, 1.1)
    move[:, 2] = SIDE / 2 - move[:, :2] @ middle
    scene = cv2.warpAffine(page, move, (SIDE, SIDE))
    if rng.random() < 0.2:  # A fax machine prints its header upright, whichever way the page went in.
        _press(scene, pick(rng, stock.fax_headers), np.array([SIDE / 2, rng.uniform(4, 20)]))

    labels = np.zeros((MOST_BOXES, 5), np.float32)
    for label, (left, top, right, bottom) in zip(labels, boxes, strict=False):
        x, y = (left + right) / 2, (top + bottom) / 2
        # The middles of its sides, since a box's corners swing out further than the ink does.
        sides = np.array([(left, y, 1), (right, y, 1), (x, top, 1), (x, bottom, 1)]) @ move.T
        whole = np.r_[sides.min(axis=0), sides.max(axis=0)]
        seen = whole.clip(0, SIDE)
        share = (seen[2:] - seen[:2]).prod() / (whole[2:] - whole[:2]).prod()
        label[:] = *seen, 1 if share > 0.7 else -1 if share > 0 else 0
    return _degrade(scene, rng), labels, turns
