"""Finds the signatures in a file: on an order's pages, made upright, and in specimen files and cards."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import cv2
import numpy as np

from sigdesk.documents import Document
from sigdesk.vision.box import Box
from sigdesk.vision.features import Features
from sigdesk.vision.image import Image, to_grey
from sigdesk.vision.locator import SIGNED
from sigdesk.vision.page_ink import page_ink
from sigdesk.vision.straightening import LONGEST_CROP, Correction, find_correction, is_negative, straightened
from sigdesk.vision.verifier import Verifier

_DECLARATION_PAGES = 5
_MOST_CROPS = 24  # kept of one order, however many pages it has
_MOST_NAMED = 8  # candidates whose name is compared, which takes as long as scoring them
_MOST_SCORED = 4
_SAME_NAME = 0.5  # of `Verifier.same_name`
_INITIALS = 0.6  # their greatest size, against the order's largest signature
_SMALL, _MARGIN = 0.2, 0.15  # shares of the page: the greatest size of initials, and where they are put
_AS_SURE = 0.1  # how much less confidence than a signatory's box a stranger's may have beside it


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
class Candidate:
    """A box that may hold a signature."""

    page: int
    turn: int
    box: Box
    correction: Correction | None
    size: float  # the box's diagonal, against the page's short side
    in_margin: bool

    @classmethod
    def on(cls, page: UprightPage, box: Box) -> "Candidate":
        height, width = page.image.shape[:2]
        size = float(np.hypot(box.width, box.height) / min(height, width))
        in_margin = bool(np.abs(np.divide(box.middle, (width, height)) - 0.5).max() > 0.5 - _MARGIN)
        return cls(page.index, page.turn, box, page.correction, size, in_margin)

    @property
    def sure(self) -> bool:
        return self.box.confidence >= SIGNED


@dataclass(frozen=True)
class Choice:
    signatures: list[Found]  # to score, best first
    candidates: list[Candidate]  # to offer the operator: those signatures first, and initials last
    signed_pages: list[int]  # not those that are only initialled
    cover: int | None  # one of the signed pages, whose signature was passed over as a cover sheet's


class SignatureFinder:
    """Chooses an order's signatures from its pages, which it is given in turn and does not keep."""

    def __init__(self) -> None:
        self._candidates: list[Candidate] = []
        self._crops: dict[Candidate, Image] = {}
        self._pairs: dict[tuple[Candidate, Candidate], Found] = {}  # neighbours that may be one signature
        self._ink: dict[int, float] = {}  # how much is on each page

    def add(self, page: UprightPage) -> None:
        self._ink[page.index] = float(page_ink(to_grey(page.image)).mean())
        candidates = [Candidate.on(page, box) for box in page.boxes + page.doubtful]
        self._candidates += candidates
        self._crops |= {candidate: candidate.box.cut(page.image) for candidate in candidates}
        for first, second in combinations(candidates[:_MOST_SCORED], 2):
            if first.sure and _adjoin(first.box, second.box):
                whole = replace(Box.around([first.box, second.box]), confidence=first.box.confidence)
                self._pairs[first, second] = page.cut(whole)
        initials = self._initials()
        kept = sorted(self._crops, key=lambda candidate: (candidate in initials, -candidate.box.confidence))
        self._crops = {candidate: self._crops[candidate] for candidate in kept[:_MOST_CROPS]}
        self._pairs = {pair: found for pair, found in self._pairs.items() if set(pair) <= self._crops.keys()}

    def choose(self, verifier: Verifier, specimens: Sequence[Features] = ()) -> Choice:
        """Chooses the signatures to score. `specimens` are those of all the payer's signatories, if known.

        Only the likeness of the name is used, and never the score. Otherwise a forger who signed several
        times would have the best attempt picked out.
        """
        initials = self._initials()
        crops = {candidate: crop for candidate, crop in self._crops.items() if candidate not in initials}
        named: list[Candidate] = []
        if specimens and (len(crops) > 1 or not all(candidate.sure for candidate in crops)):
            crops, named = self._by_name(crops, lambda crop: verifier.same_name(crop, specimens) or 0)
        strangers = [candidate for candidate in crops if candidate.sure and candidate not in named]
        cover = self._cover(named or strangers)
        chosen = [
            candidate
            for candidate in named + [stranger for stranger in strangers if not _is_stray(stranger, named)]
            if candidate.page != cover
        ][:_MOST_SCORED]
        sure = [candidate for candidate in self._candidates if candidate.sure]
        pages = {candidate.page for candidate in sure + named if candidate not in initials}
        marked = pages | {candidate.page for candidate in sure}
        others = [other for other in self._candidates if other.page in marked and other not in chosen]
        others.sort(key=lambda candidate: (candidate in initials, -candidate.box.confidence))
        signatures = [
            Found(candidate.page, candidate.turn, candidate.box, crops[candidate], candidate.correction)
            for candidate in chosen
        ]
        return Choice(signatures, chosen + others, sorted(pages), cover if cover in pages else None)

    def _by_name(
        self, crops: dict[Candidate, Image], likeness: Callable[[Image], float]
    ) -> tuple[dict[Candidate, Image], list[Candidate]]:
        """The crops, with the two parts of any one name joined, and those that bear a signatory's name."""
        crops = dict(crops)
        names = {candidate: likeness(crops[candidate]) for candidate in list(crops)[:_MOST_NAMED]}
        for (first, second), found in self._pairs.items():
            if first not in names or second not in names:
                continue
            whole = likeness(found.crop)
            if whole >= _SAME_NAME and whole > max(names[first], names[second]):
                joined = replace(first, box=found.box)
                del crops[first], crops[second], names[first], names[second]
                crops[joined], names[joined] = found.crop, whole
        named = [candidate for candidate, name in names.items() if name >= _SAME_NAME]
        return crops, sorted(named, key=lambda candidate: -candidate.box.confidence)

    def _initials(self) -> set[Candidate]:
        """Small marks in the margins of an order of several pages that is signed in full somewhere."""
        largest = max((candidate.size for candidate in self._candidates if candidate.sure), default=0)
        limit = min(_INITIALS * largest, _SMALL)
        marks = {
            candidate for candidate in self._candidates if candidate.in_margin and candidate.size < limit
        }
        # On the page of the full signatures alone, a small mark is more likely a second signatory's.
        signed = {
            candidate.page for candidate in self._candidates if candidate.sure and candidate not in marks
        }
        return marks if any(mark.sure and mark.page not in signed for mark in marks) else set()

    def _cover(self, signatures: list[Candidate]) -> int | None:
        """The first page, if it is a cover sheet: a later page has more on it, and bears a signature."""
        first = min(self._ink, default=None)
        fuller = first is not None and any(self._ink[found.page] > self._ink[first] for found in signatures)
        return first if fuller else None


def _adjoin(first: Box, second: Box) -> bool:
    """Whether they lie as close as the two lines, or the two words, of one signature."""
    both, gap = Box.around([first, second]), 0.5 * min(first.height, second.height)
    return both.width < first.width + second.width + gap and both.height < first.height + second.height + gap


def _is_stray(stranger: Candidate, named: list[Candidate]) -> bool:
    """Whether it is a note or a word, on a page where the locator is surer of a signatory's signature."""
    beside = [candidate.box.confidence for candidate in named if candidate.page == stranger.page]
    return bool(beside) and stranger.box.confidence < max(beside) - _AS_SURE


def find_signature(
    verifier: Verifier,
    document: Document,
    page: int | None,
    box: Box | None,
    specimens: Sequence[Features] = (),
) -> Found | None:
    """The signature in the given box, or else the best on the given page, or in the whole document."""
    if box:
        crop = box.cut(document.page(page or 0))
        return Found(page or 0, 0, box, _positive(crop))
    finder = SignatureFinder()
    for index in range(len(document)) if page is None else [page]:
        finder.add(upright_page(verifier, document, index))
    return next(iter(finder.choose(verifier, specimens).signatures), None)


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
    """The picture of one signature, dark on light, or the signatures on a declaration."""
    first = _positive(document.page(0))
    return (declared_crops(verifier, document) if is_sheet(first) else []) or [first]


def _positive(image: Image) -> Image:
    return straightened(image, Correction(negative=is_negative(image)), 0)


def is_sheet(image: Image) -> bool:
    """Whether it is a whole page, and not one signature scanned finely: its marks are many or small."""
    if max(image.shape) <= LONGEST_CROP:
        return False
    ink = (page_ink(to_grey(image)) > 96).astype(np.uint8)
    count, _, marks, _ = cv2.connectedComponentsWithStats(ink)
    heights = marks[1:, cv2.CC_STAT_HEIGHT]
    return count > 1 and bool(np.count_nonzero(heights >= 4) > 80 or heights.max() < len(ink) / 6)
