"""Runs the cleaner, and removes from the crop the ink that is not the pen's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from sigdesk.vision.image import Image, resize
from sigdesk.vision.ink import Patch, paper_of
from sigdesk.vision.runtime import Model

MULTIPLE = 32  # of a patch's sides, since the cleaner halves them five times
_SURELY_SIGNED = 0.9  # Val signatures of an ordinary size all pass this.
_LESS_ENLARGED = 1.8
# A doubtful stroke is either kept or removed, since half of it would show as a ghost on the screen.
_DECISIVE = np.clip((np.arange(256) / 255 - 0.3) / 0.35 * 255, 0, 255).astype(np.uint8)


@dataclass(frozen=True)
class Marks:
    maps: np.ndarray  # uint8, 2 x the patch's size: each pixel's share of pen ink, and of other ink
    signed: float  # the chance that there is handwriting at all


def mark(cleaner: Model, patches: Sequence[Patch]) -> list[Marks]:
    """Marks each patch's pen ink and other ink. Sheets of one shape go through the cleaner together."""
    by_shape = defaultdict(list)
    for place, patch in enumerate(patches):
        by_shape[patch.darkness.shape].append(place)
    marks: dict[int, Marks] = {}
    for places in by_shape.values():
        maps, signed = cleaner.run(darkness=np.stack([patches[place].darkness for place in places]))
        marks.update(zip(places, map(Marks, maps, signed.tolist()), strict=True))
    return [marks[place] for place in range(len(patches))]


def reconsidered(cleaner: Model, patch: Patch, marks: Marks) -> Marks:
    """Marks a small crop again, less enlarged, if the cleaner doubts that it holds handwriting.

    Enlarging a small signature in an ordinary pen makes its strokes as thick as a stamp's.
    """
    height, width = patch.darkness.shape[:2]
    scale = _LESS_ENLARGED * np.sqrt(np.prod(patch.size) / (height * width))
    if marks.signed >= _SURELY_SIGNED or scale >= 1:
        return marks
    sides = (max(round(side * scale / MULTIPLE), 2) * MULTIPLE for side in (width, height))
    (again,) = mark(cleaner, [replace(patch, darkness=resize(patch.darkness, *sides))])
    maps = np.stack([resize(layer, width, height) for layer in again.maps])
    return Marks(maps, again.signed) if again.signed > marks.signed else marks


def lift(crop: Image, patch: Patch, marks: Marks) -> Image:
    """The cleaned crop. A pixel can only move towards the paper, so no ink is ever drawn."""
    part = crop[patch.area]
    share = cv2.bitwise_not(resize(cv2.LUT(marks.maps[0], _DECISIVE), *patch.size))
    ink = cv2.subtract(paper_of(part), part)
    lifted = cv2.multiply(ink, share if part.ndim == 2 else cv2.merge([share] * 3), scale=1 / 255)
    cleaned = crop.copy()
    cleaned[patch.area] = cv2.add(part, lifted)
    return cleaned
