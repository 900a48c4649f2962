"""Proposes boxes along the pen's ink, for when the locator cuts a signature or merges two."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, pairwise

import cv2
import numpy as np

from sigdesk.vision.box import Box
from sigdesk.vision.cleaning import MULTIPLE, mark
from sigdesk.vision.features import Features, outline_of
from sigdesk.vision.frame import frame, pen_ink
from sigdesk.vision.image import Image, resize
from sigdesk.vision.ink import Area, Patch, darkness_of, ink_level, stretched, strongest
from sigdesk.vision.runtime import Model

_PIXELS = 260_000  # that the area is scaled to, which leaves a pen about as wide as in a crop
# Lengths are in the cleaner's pixels, in which a signature is some 300 long.
_INK = 70  # of 255
_LETTER_GAP, _MARGIN = 5, 6
_SPECK = 25  # pixels of ink
_MOST_WORDS = 9
_OTHER_SHAPE = 0.55  # the log of the ratio between two aspects
_LEAST_LIKENESS = 0.15  # of two outlines


def pen_boxes(cleaner: Model, area: Image, near: Box, specimens: Sequence[Features]) -> list[Box]:
    """Boxes around runs of words that are level with `near`. Those shaped most like a specimen come first."""
    scale = min(np.sqrt(_PIXELS / area.shape[0] / area.shape[1]), 1.5)
    ink, top, bottom = _pen_ink(cleaner, area, scale), near.y * scale, near.bottom * scale
    runs = {run for row in _rows(_marks(ink), top, bottom) for run in _runs(_words(row))}
    likeness = {run: _likeness(run.cut(ink), specimens) for run in runs}
    alike = sorted((run for run in runs if likeness[run] > _LEAST_LIKENESS), key=lambda run: -likeness[run])
    loose = (run.grown(_MARGIN, _MARGIN, ink) for run in alike)
    return [Box.between(*np.divide((box.x, box.y, box.right, box.bottom), scale)) for box in loose]


def _pen_ink(cleaner: Model, area: Image, scale: float) -> np.ndarray:
    height, width = (max(int(side * scale), 1) for side in area.shape[:2])
    darkness = darkness_of(resize(area, width, height))
    darkness = cv2.copyMakeBorder(darkness, 0, -height % MULTIPLE, 0, -width % MULTIPLE, cv2.BORDER_CONSTANT)
    level = ink_level(strongest(darkness), 0.95)
    patch = Patch(stretched(darkness, level), _whole(darkness), level)
    return pen_ink(patch, mark(cleaner, [patch])[0].maps)[:height, :width]


def _whole(image: Image) -> Area:
    return slice(0, image.shape[0]), slice(0, image.shape[1])


def _marks(ink: np.ndarray) -> list[Box]:
    """The boxes of the strokes that touch or nearly touch, without specks."""
    inked = (ink > _INK).view(np.uint8)
    joined = cv2.morphologyEx(inked, cv2.MORPH_CLOSE, np.ones((_LETTER_GAP, _LETTER_GAP), np.uint8))
    marks = cv2.connectedComponentsWithStats(joined)[2][1:].tolist()
    return [Box(*sides) for *sides, pixels in marks if pixels >= _SPECK]


def _rows(marks: list[Box], top: float, bottom: float) -> Iterator[list[Box]]:
    """The marks between the two heights, and then with those of a line above, below, or both."""
    for above, below in (top, bottom), (0, bottom), (top, np.inf), (0, np.inf):
        yield [box for box in marks if above <= box.middle[1] <= below]


def _words(marks: list[Box]) -> list[Box]:
    """Groups the marks from left to right, parting them at the widest gaps."""
    marks = sorted(marks, key=lambda box: box.x)
    reached = np.maximum.accumulate([box.right for box in marks])
    gaps = np.array([box.x - right for box, right in zip(marks[1:], reached, strict=False)])
    cuts = sorted(place + 1 for place in np.argsort(-gaps)[: _MOST_WORDS - 1] if gaps[place] > -_LETTER_GAP)
    return [Box.around(marks[start:end]) for start, end in pairwise([0, *cuts, len(marks)]) if marks]


def _runs(words: list[Box]) -> Iterator[Box]:
    for first, last in combinations_with_replacement(range(len(words)), 2):
        yield Box.around(words[first : last + 1])


def _likeness(ink: np.ndarray, specimens: Sequence[Features]) -> float:
    """The correlation with the nearest specimen's outline, among those of about the same aspect."""
    framed = frame(Patch(ink, _whole(ink), 255))
    outline, aspect = outline_of(framed.layers[0]), framed.proportions[0]
    shaped = (specimen for specimen in specimens if abs(specimen.proportions[0] - aspect) < _OTHER_SHAPE)
    return max((float(specimen.outline @ outline) for specimen in shaped), default=0.0)
