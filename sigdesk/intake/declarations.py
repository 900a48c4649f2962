"""Finds the specimens in a file: the picture of one signature, a declaration or a signature card."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from sigdesk.desk.rules.customers import MAX_SPECIMENS
from sigdesk.documents import Document
from sigdesk.intake.upright import Found, UprightPage, upright_page
from sigdesk.vision.box import Box
from sigdesk.vision.image import Image, to_grey
from sigdesk.vision.page_ink import page_ink
from sigdesk.vision.straightening import LONGEST_CROP, positive
from sigdesk.vision.verifier import Verifier

_DECLARATION_PAGES = 5
_MOST_PICTURES = MAX_SPECIMENS + 1  # so that enrolment refuses too many, and drops none in silence


@dataclass(frozen=True)
class CardRow:
    """The signatures that stand side by side on a signature card: as a rule, one person's."""

    page: int
    box: Box  # around them all, on the upright page
    signatures: list[Found]  # from left to right


def signature_rows(page: UprightPage) -> list[CardRow]:
    """The page's signatures in rows, from the top down."""
    rows: list[list[Box]] = []
    # A doubtful box counts if it stands in a column and in a row of sure ones.
    gaps = [box for box in page.doubtful if all(_is_in_line(box, page.boxes, axis) for axis in (0, 1))]
    for box in sorted(page.boxes + gaps, key=lambda box: box.middle[1]):
        row = rows[-1] if rows else []
        level = row and box.middle[1] - np.mean([other.middle[1] for other in row])
        if row and level < 0.6 * np.median([other.height for other in (box, *row)]):
            row.append(box)
        else:
            rows.append([box])
    return [
        CardRow(page.index, Box.around(row), [page.cut(box) for box in sorted(row, key=lambda box: box.x)])
        for row in rows
    ]


def _is_in_line(box: Box, others: list[Box], axis: int) -> bool:
    reach = (box.width, box.height)[axis] / 3
    return any(abs(other.middle[axis] - box.middle[axis]) < reach for other in others)


def card_rows(verifier: Verifier, document: Document) -> Iterator[CardRow]:
    """The rows of signatures on a card's or a declaration's first pages."""
    for index in range(min(len(document), _DECLARATION_PAGES)):
        yield from signature_rows(upright_page(verifier, document, index))


def declared_crops(verifier: Verifier, document: Document) -> list[Image]:
    """Every signature on a declaration, in reading order."""
    return [found.crop for row in card_rows(verifier, document) for found in row.signatures]


def specimen_crops(verifier: Verifier, document: Document) -> list[Image]:
    """Each picture of one signature, dark on light, and the signatures on a declaration."""
    first_pages = {part.pages.start for part in document.parts}
    crops = []
    for index in range(min(len(document), _MOST_PICTURES)):
        page = positive(document.page(index))
        # A large page further on may be the blank back of a declaration.
        if (index in first_pages or max(page.shape) <= LONGEST_CROP) and not is_sheet(page):
            crops.append(page)
        elif index < _DECLARATION_PAGES:
            rows = signature_rows(upright_page(verifier, document, index))
            crops += [found.crop for row in rows for found in row.signatures]
    return crops or [positive(document.page(0))]


def file_warnings(document: Document) -> list[str]:
    """Names what did not open in a file of specimens, and each damaged page that may supply one."""
    damage = filter(None, map(document.damage, range(min(len(document), _MOST_PICTURES))))
    return [f"{document.name}: {warning}" for warning in (*document.warnings, *damage)]


def is_sheet(image: Image) -> bool:
    """Whether it is a whole page, and not one signature scanned finely: its marks are many or small."""
    if max(image.shape) <= LONGEST_CROP:
        return False
    ink = (page_ink(to_grey(image)) > 96).astype(np.uint8)
    count, _, marks, _ = cv2.connectedComponentsWithStats(ink)
    heights = marks[1:, cv2.CC_STAT_HEIGHT]
    return count > 1 and bool(np.count_nonzero(heights >= 4) > 80 or heights.max() < len(ink) / 6)
