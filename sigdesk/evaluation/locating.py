"""How well the locator finds signatures, on pages whose true boxes are listed as in Tobacco-800."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image as Pillow

from sigdesk.documents import read_image
from sigdesk.errors import SigdeskError
from sigdesk.tables import read_table
from sigdesk.vision.box import Box
from sigdesk.vision.image import Image
from sigdesk.vision.verifier import Verifier

RIGHT = 0.5  # the overlap with a true box at which a found box is right


@dataclass(frozen=True)
class LocatorFigures:
    signed_pages: int
    first_box_right: int
    unsigned_pages: int
    unsigned_with_box: int
    signatures: int
    signatures_found: int
    false_boxes: int
    average_precision: float

    def __str__(self) -> str:
        return (
            f"First box right: {self.first_box_right} of {self.signed_pages} signed pages\n"
            f"Given a box: {self.unsigned_with_box} of {self.unsigned_pages} unsigned pages\n"
            f"Signatures found: {self.signatures_found} of {self.signatures}\n"
            f"False boxes a page: {self.false_boxes / (self.signed_pages + self.unsigned_pages):.2f}\n"
            f"AP50: {self.average_precision:.3f}"
        )


def read_boxed_pages(folder: Path, split: str) -> dict[Path, list[Box]]:
    """Each page's true boxes, from pages.csv (file, split) and boxes.csv (file, x, y, width, height).

    If every page is signed, boxes.csv may have the split, and pages.csv is not needed.
    """
    boxes, sides = defaultdict(list), ("x", "y", "width", "height")
    for row in read_table(folder / "boxes.csv", ("file", *sides)):
        if not all(row[side].removeprefix("-").isdecimal() for side in sides):
            raise row.error("x, y, width and height must be whole numbers of pixels")
        boxes[row.file("file")].append(Box(*(int(row[side]) for side in sides)))
    listed = folder / "pages.csv"
    pages = read_table(listed if listed.exists() else folder / "boxes.csv", ("file", "split"))
    return {row.file("file"): boxes[row.file("file")] for row in pages if row["split"].lower() == split}


def open_boxed_page(file: Path, boxes: Sequence[Box]) -> tuple[Image, list[Box]]:
    """The page and its boxes. Opening a fax stretches its pixels, so the boxes are stretched too."""
    page = read_image(file)
    with Pillow.open(file) as stored:
        scale = np.tile(np.divide(page.shape[1::-1], stored.size), 2)
    sides = (scale * (box.x, box.y, box.width, box.height) for box in boxes)
    return page, [Box(*map(round, four)) for four in sides]


def _hits(found: Sequence[Box], true: Sequence[Box]) -> list[bool]:
    """Whether each found box is right. A true box counts once, for the most confident box on it."""
    unfound, hits = list(true), []
    for box in found:
        nearest = max(unfound, key=box.overlap, default=None)
        hits.append(nearest is not None and box.overlap(nearest) >= RIGHT)
        if nearest and hits[-1]:
            unfound.remove(nearest)
    return hits


def locator_figures(found: Sequence[Sequence[Box]], true: Sequence[Sequence[Box]]) -> LocatorFigures:
    """The figures for one list of found boxes and one of true boxes for each page."""
    pages = [(boxes, _hits(boxes, truth), bool(truth)) for boxes, truth in zip(found, true, strict=True)]
    confidences = np.array([box.confidence for boxes, _, _ in pages for box in boxes])
    ranked = np.array([hit for _, hits, _ in pages for hit in hits], bool)[np.argsort(-confidences)]
    precision = np.cumsum(ranked) / np.arange(1, len(ranked) + 1)
    best_from_here = np.maximum.accumulate(precision[::-1])[::-1]
    return LocatorFigures(
        signed_pages=sum(signed for _, _, signed in pages),
        first_box_right=sum(hits[0] for _, hits, _ in pages if hits),
        unsigned_pages=sum(not signed for _, _, signed in pages),
        unsigned_with_box=sum(bool(boxes) for boxes, _, signed in pages if not signed),
        signatures=sum(map(len, true)),
        signatures_found=int(ranked.sum()),
        false_boxes=int((~ranked).sum()),
        average_precision=float(best_from_here[ranked].sum() / max(sum(map(len, true)), 1)),
    )


def evaluate_locator(verifier: Verifier, folder: Path, split: str) -> LocatorFigures:
    boxed = read_boxed_pages(folder, split)
    if not boxed:
        raise SigdeskError(f"{folder} lists no {split} pages")
    opened = (open_boxed_page(file, boxes) for file, boxes in boxed.items())
    found, true = zip(*((verifier.locate(page), boxes) for page, boxes in opened), strict=True)
    return locator_figures(found, true)
