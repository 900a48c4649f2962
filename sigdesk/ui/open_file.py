"""Draws the pages of an open file as the window shows them, straightened and turned, and keeps a few."""

from collections import OrderedDict
from typing import TYPE_CHECKING, Any

import cv2

from sigdesk.desk.desk import Desk
from sigdesk.documents import Document
from sigdesk.documents.renderer import Renderer
from sigdesk.vision.box import Box
from sigdesk.vision.image import Image
from sigdesk.vision.straightening import Correction, straightened

if TYPE_CHECKING:
    from sigdesk.intake.upright import UprightPage
    from sigdesk.vision.verifier import Verifier

KEPT_PAGES = 3
THUMBNAIL_PIXELS = 176
_ROTATIONS = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}


class OpenFile:
    """An open file. Its pages count from 0. Drawing blocks, so do it on a worker thread."""

    def __init__(self, document: Document, pages: range | None = None) -> None:
        self.document = document
        self.pages = pages or range(len(document))
        self.turns: dict[int, int] = {}  # quarter turns clockwise, by page
        self.corrections: dict[int, dict[str, Any]] = {}  # of the pages that are straightened
        self._drawn: OrderedDict[tuple[int, int, bool], Image] = OrderedDict()

    @classmethod
    def of_file(cls, desk: Desk, renderer: Renderer, file_id: str, pages: range) -> "OpenFile":
        content = desk.files.content(file_id)
        return cls(renderer.open(content.data, name=content.name), pages)

    def turn(self, page: int) -> int:
        return self.turns.get(page, 0)

    def ready(self, page: int) -> Image | None:
        """The page, if it has been drawn as it is turned now."""
        return self._drawn.get((page, self.turn(page), page in self.corrections))

    def page(self, page: int, turn: int | None = None) -> Image:
        turn = self.turn(page) if turn is None else turn
        is_straightened = page in self.corrections
        image = self._drawn.get(key := (page, turn, is_straightened))
        if image is None:
            correction = Correction.from_json(self.corrections[page]) if is_straightened else None
            self._drawn[key] = image = straightened(self.document.page(page), correction, turn)
            while len(self._drawn) > KEPT_PAGES:
                self._drawn.popitem(last=False)
        return image

    def survey(self, verifier: "Verifier", page: int) -> "UprightPage":
        """Finds which way up the page is, and where it is signed."""
        from sigdesk.intake.upright import upright_page  # slow to load, and seldom needed at the start

        return upright_page(verifier, self.document, page)

    def thumbnail(self, page: int) -> Image:
        return turned(self.document.page(page, THUMBNAIL_PIXELS), self.turn(page))


def turned(image: Image, turn: int) -> Image:
    return cv2.rotate(image, _ROTATIONS[turn % 4]) if turn % 4 else image


def turned_box(box: Box, page_height: int) -> Box:
    """Where a box lies after its page has made a quarter turn clockwise."""
    return Box(page_height - box.y - box.height, box.x, box.height, box.width, box.confidence)
