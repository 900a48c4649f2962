"""Training scenes: a page that was filled in, then mirrored, turned, scaled, cut and degraded."""

import cv2
import numpy as np

from sigdesk.samples.people import pick
from sigdesk.training.locator.filling import MOST_BOXES, fill_in, press
from sigdesk.training.locator.network import NO_TURN
from sigdesk.training.locator.stock import Stock

SIDE = 576


def _degrade(scene: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if rng.random() < 0.2:
        scene = cv2.GaussianBlur(scene, (3, 3), rng.uniform(0.4, 1))
    if rng.random() < 0.15:  # a copier that thickens every line
        scene = cv2.addWeighted(scene, 0.5, cv2.dilate(scene, np.ones((2, 2), np.uint8)), 0.7, 0)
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
    page, boxes = fill_in(pick(rng, pick(rng, stock.pages)), stock, rng)
    turns = int(rng.integers(1, 4)) if rng.random() < 0.26 else 0
    zoom = rng.uniform(1.3, 2.2) if rng.random() < 0.08 else np.exp(rng.uniform(-0.3, 0.27))
    size = np.array(page.shape[::-1])
    slack = np.abs(size - SIDE / zoom) / 2 + 30
    middle = size / 2 + slack * rng.uniform(-1, 1, 2)
    if boxes and rng.random() < 0.7:  # Keep one signature in view.
        box, reach = pick(rng, boxes), SIDE / zoom / 2 - 8
        middle = np.clip(middle, box[2:] - reach, box[:2] + reach)
    tilt = rng.normal(0, 3 if rng.random() < 0.15 else 0.7)
    move = cv2.getRotationMatrix2D((0, 0), 90 * turns + tilt, zoom).astype(float)
    mirrored = rng.random() < 0.25  # a new page to the network, but none to learn the turn from
    move[:, 0] *= np.exp(rng.normal(0, 0.09)) * (-1 if mirrored else 1)
    move[:, 2] = SIDE / 2 - move[:, :2] @ middle
    scene = cv2.warpAffine(page, move, (SIDE, SIDE))
    if rng.random() < 0.2:  # A fax machine prints its header upright, whichever way the page went in.
        press(scene, pick(rng, stock.fax_headers), np.array([SIDE / 2, rng.uniform(4, 20)]))

    labels = np.zeros((MOST_BOXES, 5), np.float32)
    for label, (left, top, right, bottom) in zip(labels, boxes, strict=False):
        x, y = (left + right) / 2, (top + bottom) / 2
        # The middles of its sides, since a box's corners swing out further than the ink does.
        sides = np.array([(left, y, 1), (right, y, 1), (x, top, 1), (x, bottom, 1)]) @ move.T
        whole = np.r_[sides.min(axis=0), sides.max(axis=0)]
        seen = whole.clip(0, SIDE)
        share = (seen[2:] - seen[:2]).prod() / (whole[2:] - whole[:2]).prod()
        label[:] = *seen, 1 if share > 0.7 else -1 if share > 0 else 0
    return _degrade(scene, rng), labels, NO_TURN if mirrored else turns
