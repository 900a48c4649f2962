"""Training scenes: a page that was filled in, then mirrored, turned, scaled, cut and degraded.

A scene shows the page as the locator's first look does, or up to twice as large, as its second look does.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from sigdesk.samples.people import pick
from sigdesk.training import clutter
from sigdesk.training.locator.filling import MOST_BOXES, fill_in
from sigdesk.training.locator.forms import printed_form
from sigdesk.training.locator.inks import press
from sigdesk.training.locator.network import NO_TURN
from sigdesk.training.locator.stock import Stock, TrainingPage
from sigdesk.training.material import as_bytes
from sigdesk.vision.image import Image, resize, to_grey, to_rgb
from sigdesk.vision.page_ink import ink_on

_SHARES = {"forms": 0.5, "tobacco": 0.25, "generated": 0.15, "blanks": 0.05, "cheques": 0.05}
_POOL = 24  # pages
_SCENES_A_PAGE = 2  # Filling a page in costs as much as a few scenes of it.
_WHITE = (255, 255, 255)


class PageScene(NamedTuple):
    ink: np.ndarray  # RGB
    boxes: np.ndarray  # as `network.losses` takes them
    turn: int  # quarter turns clockwise that make it upright
    strokes: np.ndarray  # the signatures' ink alone, at half the size


def filled_page(stock: Stock, rng: np.random.Generator) -> TrainingPage:
    shares = {kind: share for kind, share in _SHARES.items() if kind == "forms" or kind in stock.pages}
    kind = rng.choice(list(shares), p=np.divide(list(shares.values()), sum(shares.values())))
    return fill_in(printed_form(stock, rng) if kind == "forms" else pick(rng, stock.pages[kind]), stock, rng)


def filled_pages(stock: Stock, rng: np.random.Generator) -> Iterator[TrainingPage]:
    """Endless filled pages. Each comes a few times, among others."""
    waiting: list[TrainingPage] = []
    while True:
        while len(waiting) < _POOL:
            waiting += [filled_page(stock, rng)] * _SCENES_A_PAGE
        yield waiting.pop(rng.integers(len(waiting)))


def _capture(scene: Image, side: int, rng: np.random.Generator) -> Image:
    """Passes the scene through a fax, a scanner or a phone, and shrinks it to `side` pixels."""
    channel = rng.choice(["fax", "grey", "colour"], p=[0.14, 0.14, 0.72])
    if rng.random() < 0.07:
        ink, colour = clutter.pattern(scene.shape, rng)
        press(scene, as_bytes(ink), 0, 0, colour)
    if channel != "colour":
        scene = to_grey(scene)
    if channel == "fax":
        scene = cv2.threshold(scene, rng.uniform(150, 215), 255, cv2.THRESH_BINARY)[1]
    scene = resize(scene, side, side)
    if rng.random() < 0.35:
        scene = cv2.GaussianBlur(scene, (0, 0), rng.uniform(0.4, 1))
    if rng.random() < 0.15:  # a copier that thickens every line, or a phone that sharpens it
        scene = cv2.addWeighted(scene, 1.8, cv2.blur(scene, (3, 3)), -0.8, 0)
    scene = cv2.LUT(scene, (255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0.1, 0.3))).astype(np.uint8))
    if channel == "colour":
        vividness = rng.uniform(0.3, 1.25)
        scene = cv2.addWeighted(scene, vividness, to_rgb(to_grey(scene)), 1 - vividness, 0)
        if rng.random() < 0.4:  # coloured paper, in uneven light
            light = rng.uniform(0.65, 1, (3, 3, 1)) * (255 - rng.uniform(0, 80, 3) * rng.random())
            scene = cv2.multiply(scene, resize(light.astype(np.uint8), side, side), scale=1 / 255)
    if rng.random() < 0.35:  # the grain of paper and sensor
        grain = np.tile(rng.integers(0, rng.integers(3, 22), (side // 2, side // 2), np.uint8), (2, 2))
        scene = cv2.subtract(scene, to_rgb(grain) if channel == "colour" else grain)
    if channel == "fax":  # specks and streaks
        count = int(rng.exponential(120))
        scene[rng.integers(side, size=count), rng.integers(side, size=count)] = rng.integers(40, 220, count)
        scene[:, rng.integers(side, size=rng.integers(2))] = rng.choice([90, 255])
    elif rng.random() < 0.5:
        saved = cv2.imencode(".jpg", scene, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 95))])[1]
        scene = np.asarray(cv2.imdecode(saved, cv2.IMREAD_UNCHANGED))
    return scene


def make_scene(
    page: TrainingPage, stock: Stock, side: int, close: bool, rng: np.random.Generator
) -> PageScene:
    turns = int(rng.integers(1, 4)) if not close and rng.random() < 0.17 else 0
    zoom = rng.uniform(0.7, 1.15) if close else 0.5 * np.exp(rng.uniform(-0.22, 0.3))
    size, reach = np.array(page.image.shape[1::-1]), side / zoom / 2
    middle = size / 2 + (np.abs(size / 2 - reach) + 40) * rng.uniform(-1, 1, 2)
    if page.boxes and rng.random() < 0.7:  # Keep one signature in view.
        box = pick(rng, page.boxes)
        middle = np.clip(middle, box[2:] - reach + 30, box[:2] + reach - 30)
    elif page.fields and close:
        middle = pick(rng, page.fields)[:2] + rng.normal(40, 60, 2)
    tilt = rng.normal(0, 3 if rng.random() < 0.15 else 0.7)
    move = cv2.getRotationMatrix2D((0, 0), 90 * turns + tilt, zoom).astype(float)
    mirrored = rng.random() < 0.1  # a new page to the network, but none to learn the turn from
    move[:, 0] *= np.exp(rng.normal(0, 0.07)) * (-1 if mirrored else 1)
    move[:, 2] = side / 2 - move[:, :2] @ middle
    finer = 1 if close else 2  # Warping straight to a small size would break thin lines.
    scene = cv2.warpAffine(page.image, move * finer, (side * finer,) * 2, borderValue=_WHITE)
    scene = to_rgb(_capture(scene, side, rng))
    if not close and rng.random() < 0.15:  # A fax machine prints its header upright on any page.
        press(scene, pick(rng, stock.fax_headers), -rng.uniform(0, 100), rng.uniform(0, 12), (0, 0, 0))

    labels = np.zeros((MOST_BOXES, 5), np.float32)
    for label, (left, top, right, bottom) in zip(labels, page.boxes, strict=False):
        x, y = (left + right) / 2, (top + bottom) / 2
        # The middles of its sides, since a box's corners swing out further than the ink does.
        sides = np.array([(left, y, 1), (right, y, 1), (x, top, 1), (x, bottom, 1)]) @ move.T
        whole = np.r_[sides.min(axis=0), sides.max(axis=0)]
        seen = whole.clip(0, side)
        share = (seen[2:] - seen[:2]).prod() / (whole[2:] - whole[:2]).prod()
        label[:] = *seen, 1 if share > 0.7 else -1 if share > 0 else 0
    ink = cv2.convertScaleAbs(ink_on(scene), alpha=rng.uniform(0.75, 1.1))
    assert page.strokes is not None
    strokes = resize(cv2.warpAffine(page.strokes, move * finer, (side * finer,) * 2), side // 2, side // 2)
    return PageScene(ink, labels, NO_TURN if mirrored or close else turns, strokes)
