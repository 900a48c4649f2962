"""Finds the words of stamps and watermarks, which are large or slanting and may lie over other print."""

from collections.abc import Iterator

import cv2
import numpy as np

from sigdesk.intake.reading import ocr_models
from sigdesk.intake.reading.segmenting import scaled
from sigdesk.vision.image import Image, resize, to_grey
from sigdesk.vision.runtime import Model

_LONG_SIDE = 1170  # pixels: A4 at 100 dpi
_DETECTOR_PIXELS = 70_000  # the page's size for the detector, which takes sides in steps of 32
_FAINTEST_INK = 12  # grey levels under the paper, after pale ink has been darkened


class StampFinder:
    def __init__(self) -> None:
        self._detector = Model("OCR", ocr_models.rapidocr_model("det"), gpu=False, threads=1)

    def words(self, page: Image) -> Iterator[Image]:
        """The ink of each word, turned level."""
        grey = _thick_strokes(page)
        scale = (_DETECTOR_PIXELS / grey.size) ** 0.5
        height, width = (max(32, round(side * scale / 32) * 32) for side in grey.shape)
        cores = self._text_cores(resize(grey, width, height))
        for outline in cv2.findContours(cores, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            points = outline[:, 0] * (grey.shape[1] / width, grey.shape[0] / height)
            if (ink := _stamped_word(grey, cv2.minAreaRect(points.astype(np.float32)))) is not None:
                yield ink

    def _text_cores(self, small: Image) -> Image:
        """Marks the middle of each word. The detector is spared the empty bands of the page."""
        has_ink = (small < 255 - _FAINTEST_INK).reshape(len(small) // 32, -1).any(axis=1).repeat(32)
        cores = np.zeros_like(small)
        if has_ink.any():
            cores[has_ink] = (
                self._detector.run(x=ocr_models.as_input(small[has_ink] / 127.5 - 1))[0][0, 0] > 0.3
            )
        return cores


def _thick_strokes(page: Image) -> Image:
    """The page at 100 dpi without its ordinary print, and with pale ink made darker."""
    grey = to_grey(page)
    grey = scaled(grey, min(_LONG_SIDE / max(grey.shape), 1))
    thick = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    paper = np.full_like(thick, np.median(thick[::8, ::8]))
    return cv2.bitwise_not(cv2.convertScaleAbs(cv2.subtract(paper, thick), alpha=2))


def _stamped_word(page: Image, core: cv2.typing.RotatedRect) -> Image | None:
    """The ink of the word around a core, or None if the word is neither large nor slanting."""
    middle, (length, height), angle = core
    if length < height:
        length, height, angle = height, length, angle + 90
    angle = (angle + 90) % 180 - 90
    is_large, is_aslant = height > 0.021 * min(page.shape), 6 < abs(angle) < 70
    if not ((is_large or is_aslant) and max(2 * height, 0.07 * min(page.shape)) < length < 25 * height):
        return None
    margin = 1.5 * length * height / (length + height) + 0.004 * min(page.shape)
    size = round(length + margin), round(height + margin)
    turn = cv2.getRotationMatrix2D(middle, angle, 1)
    turn[:, 2] = turn[:, 2] + np.divide(size, 2) - middle
    word = cv2.warpAffine(page, turn, size, borderMode=cv2.BORDER_REPLICATE)
    return word.max() - word
