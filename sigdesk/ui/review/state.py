"""The one owner of the review screen's state. Only the window's thread changes it, through its methods.

Other threads get plain values from it (`known`, a Mark) and bring plain values back (a Snapshot, a Score).
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, auto

from sigdesk.desk.rules.case import Case
from sigdesk.desk.rules.facts import Fact
from sigdesk.desk.rules.findings import Candidate, Findings, Preparation
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.signature import Signature, worst
from sigdesk.ui.review.values import Known, Mark, Reference, Score, Snapshot
from sigdesk.ui.sheets import Sheets, turned_box
from sigdesk.vision.box import Box
from sigdesk.vision.explaining import Explanation

SAME_PLACE = 0.5  # overlap


class Change(Enum):
    MOVED = auto()  # the mark in hand should be brought into view
    BOXES = auto()  # the page's boxes should be drawn again
    DETAILS = auto()  # anything else: a score, a fact, an obstacle


class Review:
    """One order, as the operator works on it."""

    def __init__(
        self, snapshot: Snapshot, sheets: Sheets | None, problem: str = "", correcting: bool = False
    ) -> None:
        self.sheets, self.correcting = sheets, correcting
        self.problem = problem  # why the file cannot be shown
        self.snapshot = snapshot
        self.findings = Findings()
        self.marks: tuple[Mark, ...] = ()
        self.place = 0  # of the mark in hand; just past the last while another is being added
        self.is_moving = False  # the box in hand has not come to rest
        self.shown_pages: frozenset[int] = frozenset()
        self.references: dict[str, Reference] = {}
        self._explanations: dict[tuple[Signature, str], Explanation | None] = {}
        self._seen: set[tuple[object, ...]] = set()
        self._touched = False  # the boxes are a person's, and no preparation may replace them
        self._revision: int | None = None
        self._listener: Callable[[Change], object] | None = None
        self.take(snapshot)

    @property
    def order(self) -> Order:
        return self.snapshot.case.order

    @property
    def case(self) -> Case:
        """What the desk's rules are asked about."""
        return replace(self.snapshot.case, signatures=self.signatures, shown_pages=self.shown_pages)

    @property
    def signatures(self) -> tuple[Signature, ...]:
        return tuple(mark.signature for mark in self.marks if mark.signature)

    @property
    def mark(self) -> Mark | None:
        return self.marks[self.place] if self.place < len(self.marks) else None

    @property
    def page(self) -> int:
        """The one that the mark in hand is on."""
        return self.mark.spot.page if self.mark else self.order.pages.start

    @property
    def is_read(self) -> bool:
        return self.order.inspection is not None or self.order.state == "decided"

    @property
    def needs_score(self) -> bool:
        return any(mark.needs_score for mark in self.marks)

    @property
    def needs_boxes(self) -> bool:
        """Neither a preparation nor a person has said where the signatures are."""
        return not (self.is_read or self._touched or self.marks)

    @property
    def known(self) -> Known:
        return Known(self.signatures, frozenset(self.references), self._revision)

    def unseen_place(self) -> int | None:
        """That of a scored mark which has not been in hand yet."""
        unseen = (mark for mark in self.marks if mark.signature and mark.look not in self._seen)
        return next(map(self.marks.index, unseen), None)

    def candidates(self) -> list[Candidate]:
        return [spot for spot in self.findings.candidates if self._is_straightened_as_read(spot.page)]

    def has_spare_candidate(self) -> bool:
        return any(not any(_is_same(spot, mark.spot) for mark in self.marks) for spot in self.candidates())

    def facts_on(self, page: int) -> list[Fact]:
        """Those whose place is known on the page as it is shown."""
        is_turned = not self.sheets or self.sheets.turn(page) != self.findings.turns.get(page, 0)
        if is_turned or not self._is_straightened_as_read(page):
            return []
        return [fact for fact in self.order.facts if fact.page == page and fact.box]

    def has_explanation(self, signature: Signature, specimen_id: str) -> bool:
        return (signature, specimen_id) in self._explanations

    def explanation(self, signature: Signature, specimen_id: str) -> Explanation | None:
        return self._explanations.get((signature, specimen_id))

    # The changes.

    def show_to(self, listener: Callable[[Change], object] | None) -> None:
        """The order is on the screen from now, or with None no longer."""
        self._listener, self.is_moving = listener, False
        self._tell(Change.MOVED)

    def take(self, snapshot: Snapshot) -> None:
        """What the desk says now. Scores that no longer hold are dropped."""
        before, self.snapshot = self.snapshot, snapshot
        self.references |= snapshot.references
        moved = self._take_preparation(snapshot.preparation) if snapshot.preparation else False
        if snapshot.decided and self.sheets:
            self._take_decided(self.sheets, snapshot.decided)
        self.marks = tuple(map(self._current, self.marks))
        if moved or snapshot != before:
            self._tell(Change.MOVED if moved else Change.DETAILS)

    def take_survey(self, findings: Findings) -> None:
        """What the window found by itself, on a page that the operator reached before the preparer."""
        if self.needs_boxes and self.sheets and findings.candidates:
            self.findings = findings
            self.sheets.turns |= findings.turns
            self.sheets.corrections |= findings.corrections
            self.marks, self.place = (Mark(findings.candidates[0], found=True),), 0
            self._tell(Change.MOVED)

    def take_score(self, mark: Mark, score: Score) -> None:
        self.references |= score.references
        self.snapshot = replace(self.snapshot, case=replace(self.snapshot.case, concerns=score.concerns))
        self._swap(mark, self._current(replace(mark, signature=score.signature)))

    def fail_score(self, mark: Mark, problem: str) -> None:
        self._swap(mark, replace(mark, problem=problem))

    def retry_scores(self) -> None:
        if any(mark.problem for mark in self.marks):
            self.marks = tuple(mark.unscored() if mark.problem else mark for mark in self.marks)
            self._tell(Change.DETAILS)

    def keep_explanation(self, signature: Signature, specimen_id: str, drawn: Explanation | None) -> None:
        kept = {key: value for key, value in self._explanations.items() if key[0] in self.signatures}
        self._explanations = kept | {(signature, specimen_id): drawn}

    def see_page(self, page: int) -> None:
        here = [place for place, mark in enumerate(self.marks) if mark.spot.page == page]
        if here and self.mark and self.place not in here:
            self.place = here[0]
        self.shown_pages, self.is_moving = self.shown_pages | {page}, False
        self._tell(Change.BOXES)

    def turn_page(self, page: int, height: int) -> None:
        """After the page, which had that height, has made a quarter turn."""

        def turned(mark: Mark) -> Mark:
            spot = Candidate(page, (mark.spot.turn + 1) % 4, turned_box(mark.spot.box, height))
            return Mark(spot, mark.found)

        self.marks = tuple(turned(mark) if mark.spot.page == page else mark for mark in self.marks)
        self._touched = True
        self._tell(Change.DETAILS)

    def go_to(self, place: int) -> None:
        self.place, self.is_moving = place, False
        self._tell(Change.MOVED)

    def next_signature(self) -> None:
        self.go_to((self.place + 1) % len(self.marks) if self.marks else 0)

    def set_box(self, page: int, box: Box, moving: bool = False) -> None:
        """A box is scored only once it has come to rest, since the desk remembers each doubtful score."""
        spot = Candidate(page, self.sheets.turn(page) if self.sheets else 0, box)
        self._put(Mark(spot, found=spot in self.findings.candidates))
        self.is_moving = moving
        self._tell(Change.DETAILS)

    def step_candidate(self, step: int) -> bool:
        """Moves the box in hand to the next place where a signature was found. False if there is none."""
        spots = self._free_candidates()
        here = [place for place, spot in enumerate(spots) if self.mark and _is_same(spot, self.mark.spot)]
        if len(spots) > len(here):
            self._put_candidate(spots[(here[0] + step) % len(spots) if here else 0])
        elif len(self.marks) > 1:
            self.next_signature()
        else:
            return False
        return True

    def add_signature(self) -> bool:
        """Boxes another signature that was found. False if the operator has to draw the box."""
        self.place = len(self.marks)
        if spots := self._free_candidates():
            self._put_candidate(spots[0])
        else:
            self.go_to(self.place)
        return bool(spots)

    def remove_signature(self) -> None:
        if removed := self.mark:
            self.marks, self._touched = tuple(mark for mark in self.marks if mark is not removed), True
        self.go_to(0)

    def pick_signatory(self, signatory_id: str | None) -> None:
        """With None, the signature in hand is compared with the likeliest signatory again."""
        if self.mark and self.mark.signature:
            self._put(Mark(self.mark.spot, self.mark.found, signatory_id))
            self._tell(Change.DETAILS)

    def _tell(self, change: Change) -> None:
        if self._listener:
            if self.mark and self.mark.signature:
                self._seen.add(self.mark.look)
            self._listener(change)

    def _current(self, mark: Mark) -> Mark:
        """The mark, without a score or a signatory that no longer holds."""
        payer, signature = self.snapshot.case.payer, mark.signature
        if mark.signatory_id not in (
            None,
            *(signatory.id for signatory in (payer.signatories if payer else ())),
        ):
            return Mark(mark.spot, mark.found)
        is_for_another = signature and signature.customer_id != self.snapshot.case.customer_id
        return mark.unscored() if is_for_another or signature in self.snapshot.stale else mark

    def _take_preparation(self, preparation: Preparation) -> bool:
        """Whether the boxes or the pages changed."""
        self.findings = findings = preparation.findings
        self._revision = self.order.revision if self.order.prepared else None
        if self.sheets is None:
            return False
        kept = {*self.shown_pages, *(mark.spot.page for mark in self.marks)} if self._touched else set()
        self.sheets.turns = _merged(findings.turns, self.sheets.turns, kept)
        self.sheets.corrections = _merged(findings.corrections, self.sheets.corrections, kept)
        if self._touched:
            return False
        in_hand = self.mark
        self._set_marks([Mark.of(signature, found=True) for signature in preparation.signatures])
        same = (place for place, mark in enumerate(self.marks) if in_hand and mark.look == in_hand.look)
        self.place = next(same, self.place)
        return True

    def _take_decided(self, sheets: Sheets, signatures: Sequence[Signature]) -> None:
        pages = {signature.page for signature in signatures}
        corrections = {
            signature.page: signature.correction for signature in signatures if signature.correction
        }
        sheets.turns |= {signature.page: signature.turn for signature in signatures}
        sheets.corrections = _merged(sheets.corrections, corrections, pages)
        if self.snapshot.preparation is None:  # it went with the decision
            self.findings = Findings(dict(sheets.turns), dict(sheets.corrections))
        self._set_marks([Mark.of(signature, found=False) for signature in signatures])
        self._touched = True

    def _set_marks(self, marks: list[Mark]) -> None:
        """Page by page, from left to right. A doubtful signature is the first in hand."""
        self.marks = tuple(sorted(marks, key=lambda mark: (mark.spot.page, mark.spot.box.x)))
        leading = worst(self.signatures)
        self.place = self.signatures.index(leading) if leading and leading.band != "match" else 0

    def _swap(self, old: Mark, new: Mark) -> None:
        self.marks = tuple(new if mark is old else mark for mark in self.marks)
        self._tell(Change.DETAILS)

    def _put(self, mark: Mark) -> None:
        self.marks, self._touched = (*self.marks[: self.place], mark, *self.marks[self.place + 1 :]), True

    def _put_candidate(self, spot: Candidate) -> None:
        """If it was found with its page turned another way, the page's other boxes no longer fit."""
        self._put(new := Mark(spot, found=True))
        if self.sheets and self.sheets.turn(spot.page) != spot.turn:
            self.sheets.turns[spot.page] = spot.turn
            self.marks = tuple(mark for mark in self.marks if mark is new or mark.spot.page != spot.page)
        self.go_to(self.marks.index(new))

    def _free_candidates(self) -> list[Candidate]:
        taken = [mark.spot for mark in self.marks if mark is not self.mark]
        return [spot for spot in self.candidates() if not any(_is_same(spot, other) for other in taken)]

    def _is_straightened_as_read(self, page: int) -> bool:
        return bool(self.sheets and self.sheets.corrections.get(page) == self.findings.corrections.get(page))


def _merged(usual: dict, own: dict, own_pages: set[int]) -> dict:
    """By page: the usual values, but for those pages."""
    others = {page: value for page, value in usual.items() if page not in own_pages}
    return others | {page: value for page, value in own.items() if page in own_pages}


def _is_same(first: Candidate, second: Candidate) -> bool:
    return (first.page, first.turn) == (second.page, second.turn) and first.box.overlap(
        second.box
    ) > SAME_PLACE
