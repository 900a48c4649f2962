"""Finds the signatures in a file: on an order's pages, turned upright, and in specimen files."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigdesk.documents import Document
from sigdesk.vision.box import Box
from sigdesk.vision.image import Image
from sigdesk.vision.locator import SIGNED, page_ink
from sigdesk.vision.verifier import Verifier

_LONGEST_CROP = 800  # pixels; a picture no longer than this is a signature already cut out
_DECLARATION_PAGES = 5


@dataclass(frozen=True)
class Found:
    page: int
    turn: int  # quarter turns clockwise; the box is on the turned page
    box: Box
    crop: Image


@dataclass(frozen=True)
class UprightPage:
    index: int
    turn: int
    image: Image
    boxes: list[Box]  # best first

    def cut(self, box: Box) -> Found:
        return Found(self.index, self.turn, box, box.cut(self.image))


def upright_page(verifier: Verifier, document: Document, index: int) -> UprightPage:
    image = document.page(index)
    if max(image.shape) <= _LONGEST_CROP:
        whole = Box(0, 0, image.shape[1], image.shape[0])
        return UprightPage(index, 0, image, [] if verifier.describe(image).problem else [whole])
    survey = verifier.survey(image)
    if not survey.turn:
        return UprightPage(index, 0, image, survey.boxes)
    image = np.ascontiguousarray(np.rot90(image, -survey.turn))
    return UprightPage(index, survey.turn, image, verifier.locate(image))


def find_signature(verifier: Verifier, document: Document, page: int | None, box: Box | None) -> Found | None:
    """The given box; or else the best one on the given page, or on the first page that is signed."""
    if box:
        return Found(page or 0, 0, box, box.cut(document.page(page or 0)))
    for index in range(len(document)) if page is None else [page]:
        upright = upright_page(verifier, document, index)
        if upright.boxes:
            return upright.cut(upright.boxes[0])
    return None


def declared_crops(verifier: Verifier, document: Document) -> list[Image]:
    """Every signature on a declaration's first pages of which the locator is sure, in reading order."""
    pages = (
        upright_page(verifier, document, index) for index in range(min(len(document), _DECLARATION_PAGES))
    )
    return [
        page.cut(box).crop
        for page in pages
        for box in sorted(page.boxes, key=lambda box: box.x + 2 * box.y)
        if box.confidence >= SIGNED
    ]


def specimen_crops(verifier: Verifier, document: Document) -> list[Image]:
    """The picture of one signature as it is, or the signatures on a declaration."""
    first = document.page(0)
    return (declared_crops(verifier, document) if _is_sheet(first) else []) or [first]


def _is_sheet(image: Image) -> bool:
    """A page, as against one signature scanned finely: it is large, and its marks are many or small."""
    if max(image.shape) <= _LONGEST_CROP:
        return False
    ink = (page_ink(image) > 96).astype(np.uint8)
    count, _, marks, _ = cv2.connectedComponentsWithStats(ink)
    heights = marks[1:, cv2.CC_STAT_HEIGHT]
    return count > 1 and bool(np.count_nonzero(heights >= 4) > 80 or heights.max() < len(ink) / 6)
