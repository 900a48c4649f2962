"""A page as a phone sees it: lying askew on a desk, in perspective and in uneven light."""

from dataclasses import replace

import cv2
import numpy as np

from sigdesk.samples.pages import SamplePage
from sigdesk.samples.people import pick
from sigdesk.vision.box import Box
from sigdesk.vision.image import Image, resize, to_rgb

_DESKS = ((120, 84, 52), (70, 72, 78), (168, 134, 96), (52, 74, 102))
_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_FRAME = 1.3  # the photo's sides against the page's


def photographed(page: SamplePage, rng: np.random.Generator, degrees: float | None = None) -> SamplePage:
    """A photo of the page, by default up to 12 degrees askew. Its boxes are in the photo's pixels."""
    image, move = photograph(page.image, rng, degrees)
    return replace(page, image=image, boxes=tuple(moved_box(box, move) for box in page.boxes))


def photograph(
    page: Image, rng: np.random.Generator, degrees: float | None = None, desk: Image | None = None
) -> tuple[Image, np.ndarray]:
    """The photo, and the matrix from the page's pixels to the photo's."""
    size = np.array(page.shape[1::-1])
    width, height = (int(side) for side in size * _FRAME)
    turning = cv2.getRotationMatrix2D((0, 0), rng.uniform(-12, 12) if degrees is None else degrees, 1)
    flat = _CORNERS * size
    nearness = 1 + _CORNERS @ rng.uniform((-0.08, -0.2), (0.08, 0.05))  # A phone is mostly tipped forwards.
    corners = (flat / nearness[:, None]) @ turning[:, :2].T + np.array([width, height]) / 2
    move = cv2.getPerspectiveTransform((flat + size / 2).astype(np.float32), corners.astype(np.float32))
    if desk is None:
        desk = (rng.normal(1, 0.06, (90, 4, 1)) * pick(rng, _DESKS)).astype(np.uint8)  # the grain of wood
    photo = resize(desk, width, height)
    cv2.warpPerspective(to_rgb(page), move, (width, height), photo, borderMode=cv2.BORDER_TRANSPARENT)
    light = rng.uniform(0.62, 1, (3, 2, 1)) * (250, 243, 228)
    photo = cv2.multiply(photo, resize(light.astype(np.uint8), width, height), scale=1 / 255)
    return cv2.GaussianBlur(photo, (0, 0), rng.uniform(0.5, 0.9)), move


def moved_box(box: Box, move: np.ndarray) -> Box:
    corners = cv2.perspectiveTransform((_CORNERS * (box.width, box.height) + box.middle)[None], move)[0]
    return Box.between(*corners.min(axis=0), *corners.max(axis=0))
