"""A page made upright, with the boxes on it that may hold a signature."""

from dataclasses import dataclass, field

import numpy as np

from sigdesk.documents import Document
from sigdesk.vision.box import Box
from sigdesk.vision.image import Image
from sigdesk.vision.locator import SIGNED
from sigdesk.vision.straightening import LONGEST_CROP, Correction, find_correction, straightened
from sigdesk.vision.verifier import Verifier

_MARGIN = 0.15  # the share of the page, along each edge, in which initials are put


@dataclass(frozen=True)
class Found:
    page: int
    turn: int  # quarter turns clockwise
    box: Box  # on `straightened(page, correction, turn)`
    crop: Image
    correction: Correction | None = None


@dataclass(frozen=True)
class UprightPage:
    index: int
    turn: int
    image: Image  # corrected and turned
    boxes: list[Box]  # best first; none if it is unsigned
    correction: Correction | None = None
    doubtful: list[Box] = field(default_factory=list)  # what may be signatures too

    def cut(self, box: Box) -> Found:
        return Found(self.index, self.turn, box, box.cut(self.image), self.correction)


def upright_page(verifier: Verifier, document: Document, index: int) -> UprightPage:
    """Straightens and turns a page, and boxes its signatures. A small picture is one signature."""
    image = document.page(index)
    if max(image.shape) <= LONGEST_CROP:
        correction = find_correction(image)
        image = straightened(image, correction, 0)
        whole = Box(0, 0, image.shape[1], image.shape[0])
        return UprightPage(index, 0, image, [] if verifier.describe(image).problem else [whole], correction)
    survey = verifier.survey(image)
    sure = sum(box.confidence >= SIGNED for box in survey.candidates)
    boxes, doubtful = survey.candidates[:sure], survey.candidates[sure:]
    return UprightPage(index, survey.turn, survey.upright, boxes, survey.correction, doubtful)


@dataclass(frozen=True)
class CandidateBox:
    """A box that may hold a signature."""

    page: int
    turn: int
    box: Box
    correction: Correction | None
    size: float  # the box's diagonal, against the page's short side
    in_margin: bool

    @classmethod
    def on(cls, page: UprightPage, box: Box) -> "CandidateBox":
        height, width = page.image.shape[:2]
        size = float(np.hypot(box.width, box.height) / min(height, width))
        in_margin = bool(np.abs(np.divide(box.middle, (width, height)) - 0.5).max() > 0.5 - _MARGIN)
        return cls(page.index, page.turn, box, page.correction, size, in_margin)

    @property
    def sure(self) -> bool:
        return self.box.confidence >= SIGNED
