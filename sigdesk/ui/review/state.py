"""Holds the review screen's state. Only the window's thread changes it, and only through its methods.

Worker threads get plain values from it (a Known, a Mark) and bring others back (a Snapshot, a ScoredMark).
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, auto

from sigdesk.desk.rules.case import Case
from sigdesk.desk.rules.facts import Fact
from sigdesk.desk.rules.findings import Candidate, Findings, Preparation
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.signature import Signature, worst
from sigdesk.ui.open_file import OpenFile, turned_box
from sigdesk.ui.review.values import Known, Mark, Reference, ScoredMark, Snapshot
from sigdesk.vision.box import Box
from sigdesk.vision.explaining import Explanation

SAME_BOX_OVERLAP = 0.5


class Change(Enum):
    MOVED = auto()  # the current mark should be brought into view
    BOXES = auto()  # the page's boxes should be drawn again
    DETAILS = auto()  # anything else: a score, a fact, an obstacle


class Review:
    """One order, as the operator works on it."""

    def __init__(
        self, snapshot: Snapshot, file: OpenFile | None, problem: str = "", correcting: bool = False
    ) -> None:
        self.file, self.correcting = file, correcting
        self.problem = problem  # why the file cannot be shown
        self.snapshot = snapshot
        self.findings = Findings()
        self.marks: tuple[Mark, ...] = ()
        self.index = 0  # of the current mark; just past the last while another is being added
        self.is_moving = False  # the current box is being dragged or placed
        self.shown_pages: frozenset[int] = frozenset()
        self.references: dict[str, Reference] = {}
        self._explanations: dict[tuple[Signature, str], Explanation | None] = {}
        self._seen: set[tuple[object, ...]] = set()
        self._is_edited = False  # a person has set the boxes, so no preparation may replace them
        self._revision: int | None = None
        self._listener: Callable[[Change], object] | None = None
        self.take(snapshot)

    @property
    def order(self) -> Order:
        return self.snapshot.case.order

    @property
    def case(self) -> Case:
        """The case with the operator's signatures and shown pages, to ask the desk's rules about."""
        return replace(self.snapshot.case, signatures=self.signatures, shown_pages=self.shown_pages)

    @property
    def signatures(self) -> tuple[Signature, ...]:
        return tuple(mark.signature for mark in self.marks if mark.signature)

    @property
    def mark(self) -> Mark | None:
        return self.marks[self.index] if self.index < len(self.marks) else None

    @property
    def page(self) -> int:
        """The page that the current mark is on."""
        return self.mark.spot.page if self.mark else self.order.pages.start

    @property
    def is_read(self) -> bool:
        return self.order.inspection is not None or self.order.state == "decided"

    @property
    def needs_score(self) -> bool:
        return any(mark.needs_score for mark in self.marks)

    @property
    def needs_boxes(self) -> bool:
        """Whether neither a preparation nor the operator has said yet where the signatures are."""
        return not (self.is_read or self._is_edited or self.marks)

    @property
    def known(self) -> Known:
        return Known(self.signatures, frozenset(self.references), self._revision)

    def unseen_index(self) -> int | None:
        """The index of a scored mark that the operator has not seen yet."""
        unseen = (mark for mark in self.marks if mark.signature and mark.look not in self._seen)
        return next(map(self.marks.index, unseen), None)

    def candidates(self) -> list[Candidate]:
        return [spot for spot in self.findings.candidates if self._is_straightened_as_read(spot.page)]

    def has_spare_candidate(self) -> bool:
        return any(not any(_is_same(spot, mark.spot) for mark in self.marks) for spot in self.candidates())

    def facts_on(self, page: int) -> list[Fact]:
        """The facts that can be outlined on a page. Turning the page makes their boxes wrong."""
        is_turned = not self.file or self.file.turn(page) != self.findings.turns.get(page, 0)
        if is_turned or not self._is_straightened_as_read(page):
            return []
        return [fact for fact in self.order.facts if fact.page == page and fact.box]

    def has_explanation(self, signature: Signature, specimen_id: str) -> bool:
        return (signature, specimen_id) in self._explanations

    def explanation(self, signature: Signature, specimen_id: str) -> Explanation | None:
        return self._explanations.get((signature, specimen_id))

    # The methods below change the state, and tell the listener.

    def show_to(self, listener: Callable[[Change], object] | None) -> None:
        """Sets who is told of changes while the order is on the screen. None takes it off the screen."""
        self._listener, self.is_moving = listener, False
        self._tell(Change.MOVED)

    def take(self, snapshot: Snapshot) -> None:
        """Takes in what the desk says now, and drops the scores that no longer hold."""
        before, self.snapshot = self.snapshot, snapshot
        self.references |= snapshot.references
        moved = self._take_preparation(snapshot.preparation) if snapshot.preparation else False
        if snapshot.decided and self.file:
            self._take_decided(self.file, snapshot.decided)
        self.marks = tuple(map(self._still_valid, self.marks))
        if moved or snapshot != before:
            self._tell(Change.MOVED if moved else Change.DETAILS)

    def take_survey(self, findings: Findings) -> None:
        """Takes in the box that the window found, if the operator came before the preparer."""
        if self.needs_boxes and self.file and findings.candidates:
            self.findings = findings
            self.file.turns |= findings.turns
            self.file.corrections |= findings.corrections
            self.marks, self.index = (Mark(findings.candidates[0], found=True),), 0
            self._tell(Change.MOVED)

    def take_score(self, mark: Mark, score: ScoredMark) -> None:
        self.references |= score.references
        self.snapshot = replace(self.snapshot, case=replace(self.snapshot.case, concerns=score.concerns))
        self._swap(mark, self._still_valid(replace(mark, signature=score.signature)))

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
        here = [index for index, mark in enumerate(self.marks) if mark.spot.page == page]
        if here and self.mark and self.index not in here:
            self.index = here[0]
        self.shown_pages, self.is_moving = self.shown_pages | {page}, False
        self._tell(Change.BOXES)

    def turn_page(self, page: int, height: int) -> None:
        """Moves the boxes with a page that has made a quarter turn. `height` is the page's before it."""

        def turned(mark: Mark) -> Mark:
            spot = Candidate(page, (mark.spot.turn + 1) % 4, turned_box(mark.spot.box, height))
            return Mark(spot, mark.found)

        self.marks = tuple(turned(mark) if mark.spot.page == page else mark for mark in self.marks)
        self._is_edited = True
        self._tell(Change.DETAILS)

    def go_to(self, index: int) -> None:
        self.index, self.is_moving = index, False
        self._tell(Change.MOVED)

    def next_signature(self) -> None:
        self.go_to((self.index + 1) % len(self.marks) if self.marks else 0)

    def set_box(self, page: int, box: Box, moving: bool = False) -> None:
        """Replaces the current box. A moving one is not scored, since the desk remembers each doubt."""
        spot = Candidate(page, self.file.turn(page) if self.file else 0, box)
        self._put(Mark(spot, found=spot in self.findings.candidates))
        self.is_moving = moving
        self._tell(Change.DETAILS)

    def step_candidate(self, step: int) -> bool:
        """Moves the current box to the next signature that was found. Returns False if there is none."""
        spots = self._free_candidates()
        here = [index for index, spot in enumerate(spots) if self.mark and _is_same(spot, self.mark.spot)]
        if len(spots) > len(here):
            self._put_candidate(spots[(here[0] + step) % len(spots) if here else 0])
        elif len(self.marks) > 1:
            self.next_signature()
        else:
            return False
        return True

    def add_signature(self) -> bool:
        """Boxes another signature that was found. Returns False if the operator has to draw the box."""
        self.index = len(self.marks)
        if spots := self._free_candidates():
            self._put_candidate(spots[0])
        else:
            self.go_to(self.index)
        return bool(spots)

    def remove_signature(self) -> None:
        if removed := self.mark:
            self.marks, self._is_edited = tuple(mark for mark in self.marks if mark is not removed), True
        self.go_to(0)

    def pick_signatory(self, signatory_id: str | None) -> None:
        """Has the current signature compared with this signatory or, given None, with the likeliest."""
        if self.mark and self.mark.signature:
            self._put(Mark(self.mark.spot, self.mark.found, signatory_id))
            self._tell(Change.DETAILS)

    def _tell(self, change: Change) -> None:
        if self._listener:
            if self.mark and self.mark.signature:
                self._seen.add(self.mark.look)
            self._listener(change)

    def _still_valid(self, mark: Mark) -> Mark:
        """Returns the mark without any score or picked signatory that no longer holds."""
        payer, signature = self.snapshot.case.payer, mark.signature
        signatory_ids = [signatory.id for signatory in payer.signatories] if payer else []
        if mark.signatory_id and mark.signatory_id not in signatory_ids:
            return Mark(mark.spot, mark.found)
        is_for_another = signature and signature.customer_id != self.snapshot.case.customer_id
        return mark.unscored() if is_for_another or signature in self.snapshot.stale else mark

    def _take_preparation(self, preparation: Preparation) -> bool:
        """Takes in a preparation's boxes, unless the operator has set any. Returns whether it did."""
        self.findings = findings = preparation.findings
        self._revision = self.order.revision if self.order.prepared else None
        if self.file is None:
            return False
        kept = {*self.shown_pages, *(mark.spot.page for mark in self.marks)} if self._is_edited else set()
        self.file.turns = _merged(findings.turns, self.file.turns, kept)
        self.file.corrections = _merged(findings.corrections, self.file.corrections, kept)
        if self._is_edited:
            return False
        current = self.mark
        self._set_marks([Mark.of(signature, found=True) for signature in preparation.signatures])
        same = (index for index, mark in enumerate(self.marks) if current and mark.look == current.look)
        self.index = next(same, self.index)
        return True

    def _take_decided(self, file: OpenFile, signatures: Sequence[Signature]) -> None:
        pages = {signature.page for signature in signatures}
        corrections = {
            signature.page: signature.correction for signature in signatures if signature.correction
        }
        file.turns |= {signature.page: signature.turn for signature in signatures}
        file.corrections = _merged(file.corrections, corrections, pages)
        if self.snapshot.preparation is None:  # the desk removes it with the decision
            self.findings = Findings(dict(file.turns), dict(file.corrections))
        self._set_marks([Mark.of(signature, found=False) for signature in signatures])
        self._is_edited = True

    def _set_marks(self, marks: list[Mark]) -> None:
        """Sorts the marks by page and from left to right. The most doubtful becomes the current one."""
        self.marks = tuple(sorted(marks, key=lambda mark: (mark.spot.page, mark.spot.box.x)))
        leading = worst(self.signatures)
        self.index = self.signatures.index(leading) if leading and leading.band != "match" else 0

    def _swap(self, old: Mark, new: Mark) -> None:
        self.marks = tuple(new if mark is old else mark for mark in self.marks)
        self._tell(Change.DETAILS)

    def _put(self, mark: Mark) -> None:
        self.marks, self._is_edited = (*self.marks[: self.index], mark, *self.marks[self.index + 1 :]), True

    def _put_candidate(self, spot: Candidate) -> None:
        """Boxes a candidate. If its page has to be turned for that, the page's other boxes are removed."""
        self._put(new := Mark(spot, found=True))
        if self.file and self.file.turn(spot.page) != spot.turn:
            self.file.turns[spot.page] = spot.turn
            self.marks = tuple(mark for mark in self.marks if mark is new or mark.spot.page != spot.page)
        self.go_to(self.marks.index(new))

    def _free_candidates(self) -> list[Candidate]:
        taken = [mark.spot for mark in self.marks if mark is not self.mark]
        return [spot for spot in self.candidates() if not any(_is_same(spot, other) for other in taken)]

    def _is_straightened_as_read(self, page: int) -> bool:
        return bool(self.file and self.file.corrections.get(page) == self.findings.corrections.get(page))


def _merged(usual: dict, own: dict, own_pages: set[int]) -> dict:
    """Merges two dictionaries by page: `own` for the pages in `own_pages`, and `usual` for the rest."""
    others = {page: value for page, value in usual.items() if page not in own_pages}
    return others | {page: value for page, value in own.items() if page in own_pages}


def _is_same(first: Candidate, second: Candidate) -> bool:
    is_same_page = (first.page, first.turn) == (second.page, second.turn)
    return is_same_page and first.box.overlap(second.box) > SAME_BOX_OVERLAP
