"""Turns the picture of a line into text, with the recogniser's confidence in each letter."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sigdesk.intake.reading import ocr_models
from sigdesk.vision.image import Image, resize
from sigdesk.vision.runtime import Model


class LineSize(NamedTuple):
    """The size at which a line is read. The time grows with both numbers."""

    height: int  # in pixels
    stretch: int  # pixels of width for each line height of the line's length


QUICK, CAREFUL, FULL = LineSize(16, 33), LineSize(32, 38), LineSize(48, 46)
_WIDTHS = (16, 6000)  # pixels


@dataclass(frozen=True)
class Transcript:
    text: str
    positions: np.ndarray  # of each letter, in pixels from the left
    confidences: np.ndarray  # of each letter, from 0 to 1


class Recogniser:
    def __init__(self) -> None:
        self._model = Model("OCR", ocr_models.RECOGNISER.read_bytes(), gpu=False, threads=1)
        self._alphabet = ["", *self._model.metadata["alphabet"]]  # The last letter is the space.

    def read(self, ink: Image, size: LineSize) -> Transcript:
        """In `ink`, 0 is paper."""
        chances = self._model.run(x=line_input(ink, size))[0][0]
        # The model gives a letter or a blank for each step along the line, and repeats count once (CTC).
        best = chances.argmax(axis=1)
        steps = np.flatnonzero((best > 0) & (best != np.r_[0, best[:-1]]))
        text = "".join(self._alphabet[letter] for letter in best[steps])
        steps = steps[len(text) - len(text.lstrip()) : len(text.rstrip())]
        # A letter may last for two steps, and a doubtful space does no harm.
        following = np.minimum(steps + 1, len(best) - 1)
        confidences = np.maximum(chances[steps, best[steps]], chances[following, best[steps]])
        confidences[best[steps] == len(self._alphabet) - 1] = 1
        return Transcript(text.strip(), (steps + 0.5) * ink.shape[1] / len(best), confidences)


def line_input(ink: Image, size: LineSize) -> np.ndarray:
    width = int(np.clip(round(size.stretch * ink.shape[1] / ink.shape[0]), *_WIDTHS))
    small = resize(ink, width, size.height).astype(np.float32)
    return ocr_models.as_input(1 - 2 * small / max(small.max(), 1))
