"""A whole page, small and with its paper divided out, as straightening and the locator look at it."""

import cv2
import numpy as np

from sigdesk.vision.image import Image, resize, to_grey

LONG_SIDE, SHORT_SIDE = 768, 608  # the locator's canvas, upright or on its side
_SMALLEST_PAGE = 700  # pixels; anything shorter is a cutting from a page, and must not be enlarged


def shrink(image: Image, width: int, height: int) -> Image:
    """`resize`, but quicker on a large picture."""
    while image.shape[0] >= 2 * height and image.shape[1] >= 2 * width:  # Halving has a fast path.
        rows, columns = image.shape[0] // 2, image.shape[1] // 2
        image = resize(image[: 2 * rows, : 2 * columns], columns, rows)
    return resize(image, width, height)


def thumbnail(image: Image, longest: int = LONG_SIDE) -> Image:
    scale = min(longest / max(image.shape[:2]), 1)
    height, width = (max(1, round(side * scale)) for side in image.shape[:2])
    return shrink(image, width, height)


def ink_on(image: Image) -> np.ndarray:
    """From 0 for paper of any shade to 255 for the darkest print, in each of the image's channels."""
    paper = cv2.morphologyEx(image, cv2.MORPH_CLOSE, np.ones((21, 21), np.uint8))
    ink = 255 - cv2.divide(image, np.maximum(paper, 64), scale=255)
    ink[to_grey(paper) < 64] = 0  # the black beyond a page's edge
    darkest = cv2.minMaxLoc(cv2.blur(to_grey(ink), (2, 2)))[1]
    return cv2.convertScaleAbs(ink, alpha=255 / max(darkest, 100))


def page_ink(page: Image) -> np.ndarray:
    """The page's ink at the size that fits the locator's canvas."""
    long, short = sorted(page.shape[:2], reverse=True)
    scale = min(LONG_SIDE / long, SHORT_SIDE / short) if long >= _SMALLEST_PAGE else 0.5
    height, width = (max(1, round(side * scale)) for side in page.shape[:2])
    return ink_on(shrink(page, width, height))
