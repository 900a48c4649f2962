"""Keeps the boxes on the page, the case's marks and their scores in step."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from sigdesk.desk.actions.amend import try_box
from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.concerns import concerns_of
from sigdesk.desk.rules.findings import Candidate
from sigdesk.desk.rules.signature import Signature
from sigdesk.language import tr
from sigdesk.store.errors import ConnectionLost
from sigdesk.ui.review.case import Case, Mark
from sigdesk.ui.session import Session
from sigdesk.ui.sheets import Sheets, turned_box
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.ui.words import sentence
from sigdesk.ui.work import USER_ERRORS, Tasks
from sigdesk.vision.box import Box

SAME_PLACE = 0.5  # overlap


class Marking(QObject):
    changed = Signal()  # another mark is in hand, or its score has come or gone

    def __init__(self, session: Session, pane: DocumentPane) -> None:
        super().__init__(pane)
        self._session, self._pane = session, pane
        self._tasks = Tasks(self, session.report)
        self.case: Case | None = None
        self.place = 0  # of the mark in hand; just past the last while another is being added
        self.is_moving = False
        pane.page_shown.connect(self._page_shown)
        pane.page_turned.connect(self._page_turned)
        pane.view.box_moving.connect(lambda: self._box_set(pane.view.box, moving=True))
        pane.view.box_set.connect(self._box_set)

    @property
    def mark(self) -> Mark | None:
        return self.case.marks[self.place] if self.case and self.place < len(self.case.marks) else None

    @property
    def is_busy(self) -> bool:
        marks = self.case.marks if self.case else ()
        return self._tasks.is_running("locate") or any(not (one.signature or one.problem) for one in marks)

    def show_case(self, case: Case | None, placeholder: str = "") -> None:
        self._tasks.cancel("locate")
        self.case, self.place, self.is_moving = case, 0, False
        if case is None or case.sheets is None:
            self._pane.set_sheets(None, placeholder=sentence(case.problem) if case else placeholder)
        else:
            case.marks = [mark if case.is_current(mark) else Mark(mark.spot) for mark in case.marks]
            self._pane.set_sheets(case.sheets, case.first_page)
        self._refresh()

    def rescore(self) -> None:
        """After a change of customer or specimens."""
        if self.case is not None:
            self.case.marks = [Mark(mark.spot) for mark in self.case.marks]
            self._refresh()

    def go_to(self, place: int) -> None:
        self.place, self.is_moving = place, False
        if self.mark and self.mark.spot.page != self._pane.page:
            self._pane.show_page(self.mark.spot.page)
        else:
            self._draw_boxes()
        self._refresh()

    def next_signature(self) -> None:
        if self.case and self.case.marks:
            self.go_to((self.place + 1) % len(self.case.marks))

    def step_candidate(self, step: int) -> None:
        """Moves the box in hand to the next place where a signature was found, on any page."""
        spots = self._free_candidates()
        here = next(
            (place for place, spot in enumerate(spots) if self.mark and _same(spot, self.mark.spot)), None
        )
        if spots and (len(spots) > 1 or here is None):
            self._put(spots[0 if here is None else (here + step) % len(spots)])
        elif self.case and len(self.case.marks) > 1:
            self.next_signature()
        else:
            self._session.prompt(tr("No other signature was found. Draw a box, or press B."))

    def add(self) -> None:
        if self.case is not None:
            self.place = len(self.case.marks)
            if spots := self._free_candidates():
                self._put(spots[0])
            else:
                self.go_to(self.place)
                self._session.prompt(tr("Draw a box around the other signature, or press B."))

    def remove(self) -> None:
        if self.case and self.mark:
            self.case.marks.remove(self.mark)
            self.case.touched = True
        self.go_to(0)

    def _free_candidates(self) -> list[Candidate]:
        if self.case is None:
            return []
        others = [mark.spot for mark in self.case.marks if mark is not self.mark]
        return [spot for spot in self.case.findings.candidates if not any(_same(spot, one) for one in others)]

    def _put(self, spot: Candidate) -> None:
        assert self.case is not None and self.case.sheets is not None
        self._replace_mark(spot)
        if self.case.sheets.turn(spot.page) != spot.turn:
            self.case.sheets.turns[spot.page] = spot.turn
            self.case.marks = [
                one for one in self.case.marks if one.spot.page != spot.page or one.spot is spot
            ]
            self.place = [one.spot for one in self.case.marks].index(spot)
            self._pane.show_page(spot.page)
        self.go_to(self.place)

    def _replace_mark(self, spot: Candidate) -> None:
        assert self.case is not None
        self._tasks.cancel("locate")
        self.case.marks[self.place : self.place + 1] = [Mark(spot)]
        self.case.touched = True

    def _box_set(self, box: Box | None, moving: bool = False) -> None:
        """A box is scored only once it has come to rest, since the desk remembers each doubtful score."""
        if box and self.case and self.case.sheets:
            spot = Candidate(self._pane.page, self.case.sheets.turn(self._pane.page), box)
            if not (self.is_moving and self.mark and self.mark.spot == spot):
                self._replace_mark(spot)
            self.is_moving = moving
            self._refresh()

    def _page_shown(self) -> None:
        case, page = self.case, self._pane.page
        if case is None or case.sheets is None:
            return
        self.is_moving = False
        here = [place for place, mark in enumerate(case.marks) if mark.spot.page == page]
        if here and self.mark and self.place not in here:
            self.place = here[0]
        if not (case.prepared or case.touched or case.marks or page in case.shown_pages):
            self._tasks.start(self._locate(case, case.sheets, page), "locate")
        case.shown_pages.add(page)
        self._draw_boxes()
        self._refresh()

    def _page_turned(self, height: int) -> None:
        if (case := self.case) and case.sheets:
            self._tasks.cancel("locate")
            page, turn = self._pane.page, case.sheets.turn(self._pane.page)
            for place, mark in enumerate(case.marks):
                if mark.spot.page == page:
                    case.marks[place] = Mark(Candidate(page, turn, turned_box(mark.spot.box, height)))
            case.touched = True
            self._refresh()

    def _draw_boxes(self) -> None:
        if (case := self.case) is None or case.sheets is None or self._pane.view.image is None:
            return
        here = (self._pane.page, case.sheets.turn(self._pane.page))
        candidates = [spot.box for spot in case.findings.candidates if (spot.page, spot.turn) == here]
        boxes = {place: mark.spot.box for place, mark in enumerate(case.marks) if mark.spot.page == here[0]}
        in_hand = boxes.pop(self.place, None)
        self._pane.view.set_boxes(
            in_hand, candidates, [(box, str(place + 1)) for place, box in boxes.items()]
        )
        for page in case.signed_pages:
            self._pane.thumbnails.mark(page, tr("signed"), "muted" if page in case.shown_pages else "warn")

    def _refresh(self) -> None:
        self._tasks.cancel("score")
        if self.case and self.case.sheets and not self.is_moving:
            self._tasks.start(self._score(self.case, self.case.sheets), "score")
        self.changed.emit()

    async def _score(self, case: Case, sheets: Sheets) -> None:
        for mark in sorted(case.marks, key=lambda mark: mark is not self.mark):
            if not (mark.signature or mark.problem):
                try:
                    mark.signature = await self._session.scoring(_scorer(case, sheets, mark.spot))
                    raised = concerns_of(mark.signature, _is_found(case, mark.spot)) if case.payer else []
                    case.standing = replace(case.standing, concerns=(*case.standing.concerns, *raised))
                except USER_ERRORS as error:
                    mark.problem = sentence(error)
                    if isinstance(error, ConnectionLost):
                        self._session.report(error)
                self.changed.emit()

    async def _locate(self, case: Case, sheets: Sheets, page: int) -> None:
        """Finds the signature on an order that the operator reached before it was prepared."""
        try:
            found = await self._session.models(lambda verifier: sheets.survey(verifier, page))
        except USER_ERRORS:
            found = None
        if found and found.boxes and not (case.prepared or case.marks):
            spots = tuple(Candidate(page, found.turn, box) for box in found.boxes)
            case.findings = replace(case.findings, candidates=spots)
            case.marks, self.place = [Mark(spots[0])], 0
            sheets.turns[page] = found.turn
            sheets.corrections |= {page: found.correction.to_json()} if found.correction else {}
            if self._pane.page == page:
                self._pane.show_page(page)
        self._refresh()


def _scorer(case: Case, sheets: Sheets, spot: Candidate) -> Callable[[Desk], Signature]:
    customer_id, order_id, found = case.customer_id, case.order.id, _is_found(case, spot)

    def score(desk: Desk) -> Signature:
        crop = spot.box.cut(sheets.page(spot.page, spot.turn))
        place = {"box": spot.box, "page": spot.page, "turn": spot.turn}
        correction = sheets.corrections.get(spot.page)
        return try_box(desk, order_id, crop, customer_id, found=found, correction=correction, **place)

    return score


def _is_found(case: Case, spot: Candidate) -> bool:
    return spot in case.findings.candidates


def _same(one: Candidate, other: Candidate) -> bool:
    return (one.page, one.turn) == (other.page, other.turn) and one.box.overlap(other.box) > SAME_PLACE
