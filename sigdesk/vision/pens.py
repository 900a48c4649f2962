"""Tells two pens apart by their colour, where two people's signatures touch."""

import cv2
import numpy as np

from sigdesk.vision.box import Box
from sigdesk.vision.image import Image
from sigdesk.vision.ink import darkness_of, paper_of, strongest

_INK = 70  # darkness, of 255
_OTHER_COLOUR = 25  # on a scale from 0 for red to 255 for blue
_LEAST_SHARE = 0.15  # of the ink
_APART = 0.25  # the distance between the two inks' middles, as a share of the box's width


def each_pen_alone(page: Image, box: Box) -> list[Image]:
    """Two copies of the page, each with one pen erased from the box. Empty unless there are two pens."""
    if page.ndim == 2:
        return []
    crop = box.cut(page)
    darkness = darkness_of(crop)
    inked = strongest(darkness) > _INK
    blurred = cv2.blur(darkness, (3, 3)).astype(np.float32)
    hues = (127 + 127 * (blurred[..., 0] - blurred[..., 2]) / (blurred.max(axis=2) + 1)).astype(np.uint8)
    if not inked.any():
        return []
    bluer = hues > cv2.threshold(hues[inked], 0, 1, cv2.THRESH_OTSU)[0]
    one, other = inked & bluer, inked & ~bluer
    if min(one.sum(), other.sum()) < _LEAST_SHARE * inked.sum():
        return []
    distance = abs(one.nonzero()[1].mean() - other.nonzero()[1].mean())
    if hues[one].mean() - hues[other].mean() < _OTHER_COLOUR or distance < _APART * box.width:
        return []
    pages = [page.copy(), page.copy()]
    for copy, ink in zip(pages, (one, other), strict=True):
        lifted = cv2.dilate(ink.view(np.uint8), np.ones((5, 5), np.uint8))[..., None]
        copy[box.y : box.bottom, box.x : box.right] = np.where(lifted, paper_of(crop), crop)
    return pages
