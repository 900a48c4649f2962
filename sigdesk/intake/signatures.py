"""Chooses an order's signatures from the boxes on its pages."""

from collections.abc import Sequence
from dataclasses import dataclass

from sigdesk.documents import Document
from sigdesk.intake.naming import Surroundings, by_name
from sigdesk.intake.upright import CandidateBox, Found, UprightPage, upright_page
from sigdesk.vision.box import Box
from sigdesk.vision.features import Features
from sigdesk.vision.image import Image, to_grey
from sigdesk.vision.page_ink import page_ink
from sigdesk.vision.straightening import positive
from sigdesk.vision.verifier import Verifier

_MOST_CROPS = 24  # kept of one order, however many pages it has
_MOST_SURROUNDINGS = 3
_MOST_SCORED = 4
_INITIALS = 0.6  # their greatest size, against the order's largest signature
_SMALL = 0.2  # their greatest size, against the page
_AS_SURE = 0.1  # how much less confidence than a signatory's box a stranger's may have beside it


@dataclass(frozen=True)
class ChosenSignatures:
    signatures: list[Found]  # to score, best first
    candidates: list[CandidateBox]  # to offer the operator: those signatures first, and initials last
    signed_pages: list[int]  # not those that are only initialled
    cover: int | None  # one of the signed pages, whose signature was passed over as a cover sheet's


class SignatureFinder:
    """Chooses an order's signatures from its pages, which it is given in turn and does not keep."""

    def __init__(self) -> None:
        self._candidates: list[CandidateBox] = []
        self._crops: dict[CandidateBox, Image] = {}
        self._surroundings: dict[CandidateBox, Surroundings] = {}  # of the likeliest candidates
        self._ink: dict[int, float] = {}  # how much is on each page

    def add(self, page: UprightPage) -> None:
        self._ink[page.index] = float(page_ink(to_grey(page.image)).mean())
        candidates = [CandidateBox.on(page, box) for box in page.boxes + page.doubtful]
        self._candidates += candidates
        self._crops |= {candidate: candidate.box.cut(page.image) for candidate in candidates}
        initials = self._initials()
        kept = sorted(self._crops, key=lambda candidate: (candidate in initials, -candidate.box.confidence))
        self._crops = {candidate: self._crops[candidate] for candidate in kept[:_MOST_CROPS]}
        likeliest = kept[:_MOST_SURROUNDINGS]
        known = self._surroundings | {
            candidate: Surroundings.of(candidate.box, page)
            for candidate in candidates
            if candidate in likeliest
        }
        self._surroundings = {candidate: known[candidate] for candidate in likeliest if candidate in known}

    def choose(self, verifier: Verifier, specimens: Sequence[Features] = ()) -> ChosenSignatures:
        """Chooses the signatures to score. `specimens` are those of all the payer's signatories, if known."""
        initials = self._initials()
        crops = {candidate: crop for candidate, crop in self._crops.items() if candidate not in initials}
        named: list[CandidateBox] = []
        if specimens:
            crops, named = by_name(verifier, specimens, crops, self._surroundings)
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
        return ChosenSignatures(signatures, chosen + others, sorted(pages), cover if cover in pages else None)

    def _initials(self) -> set[CandidateBox]:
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

    def _cover(self, signatures: list[CandidateBox]) -> int | None:
        """The first page, if it is a cover sheet: a later page has more on it, and bears a signature."""
        first = min(self._ink, default=None)
        fuller = first is not None and any(self._ink[found.page] > self._ink[first] for found in signatures)
        return first if fuller else None


def _is_stray(stranger: CandidateBox, named: list[CandidateBox]) -> bool:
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
        return Found(page or 0, 0, box, positive(crop))
    finder = SignatureFinder()
    for index in range(len(document)) if page is None else [page]:
        finder.add(upright_page(verifier, document, index))
    return next(iter(finder.choose(verifier, specimens).signatures), None)
