"""Runs the cleaner, and removes from the crop the ink that is not the pen's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from sigdesk.vision.image import Image, resize
from sigdesk.vision.ink import Sheet, paper_of
from sigdesk.vision.runtime import Model

# On screen a doubtful stroke is kept or taken whole: half of one would be a ghost.
_DECISIVE = np.clip((np.arange(256) / 255 - 0.3) / 0.35 * 255, 0, 255).astype(np.uint8)


@dataclass(frozen=True)
class Marks:
    maps: np.ndarray  # uint8, 2 x the sheet's size: each pixel's share of pen ink, and of other ink
    signed: float  # the chance that there is handwriting at all


def mark(cleaner: Model, sheets: Sequence[Sheet]) -> list[Marks]:
    """Marks each sheet's pen ink and other ink. Sheets of one shape go through the cleaner together."""
    by_shape = defaultdict(list)
    for place, sheet in enumerate(sheets):
        by_shape[sheet.darkness.shape].append(place)
    marks: dict[int, Marks] = {}
    for places in by_shape.values():
        maps, signed = cleaner.run(darkness=np.stack([sheets[place].darkness for place in places]))
        marks.update(zip(places, map(Marks, maps, signed.tolist()), strict=True))
    return [marks[place] for place in range(len(sheets))]


def lift(crop: Image, sheet: Sheet, marks: Marks) -> Image:
    """The cleaned crop. A pixel can only move towards the paper, so no ink is ever drawn."""
    part = crop[sheet.area]
    share = cv2.bitwise_not(resize(cv2.LUT(marks.maps[0], _DECISIVE), *sheet.size))
    ink = cv2.subtract(paper_of(part), part)
    lifted = cv2.multiply(ink, share if part.ndim == 2 else cv2.merge([share] * 3), scale=1 / 255)
    cleaned = crop.copy()
    cleaned[sheet.area] = cv2.add(part, lifted)
    return cleaned
