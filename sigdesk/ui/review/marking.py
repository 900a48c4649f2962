"""Keeps the page's boxes and the Review's marks in step, and has each new mark scored."""

from contextlib import suppress

from PySide6.QtCore import QObject, Signal

from sigdesk.desk.rules.findings import Findings
from sigdesk.language import tr
from sigdesk.ui.open_file import OpenFile
from sigdesk.ui.review.flow import Flow
from sigdesk.ui.review.loading import survey
from sigdesk.ui.review.state import Change, Review
from sigdesk.ui.review.updating import score_next
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.ui.words import sentence
from sigdesk.ui.work import USER_ERRORS, Tasks
from sigdesk.vision.box import Box


class Marking(QObject):
    surveyed = Signal()  # the window's own search for a signature is over

    def __init__(self, session: Session, flow: Flow, pane: DocumentPane) -> None:
        super().__init__(pane)
        self._session, self._flow, self._pane = session, flow, pane
        self._tasks = Tasks(self, session.report)
        self._is_surveying = False
        self._scoring: tuple[object, ...] = ()  # the customer and the marks that are being scored
        flow.moved_on.connect(self._show_file)
        flow.changed.connect(self._follow)
        pane.page_shown.connect(self._page_shown)
        pane.page_turned.connect(self._page_turned)
        pane.view.box_moving.connect(lambda: self._set_box(pane.view.box, moving=True))
        pane.view.box_set.connect(self._set_box)

    @property
    def is_busy(self) -> bool:
        """Whether a box or a score is still to come."""
        review = self._flow.review
        return bool(review and (review.needs_score or (self._is_surveying and review.needs_boxes)))

    def _show_file(self) -> None:
        self._tasks.cancel("survey")
        self._tasks.cancel("score")
        self._is_surveying, self._scoring = False, ()
        if (review := self._flow.review) and review.file:
            self._pane.set_file(review.file, review.page)
        else:
            self._pane.set_file(None, placeholder=sentence(review.problem) if review else "")

    def _follow(self, change: Change) -> None:
        if (review := self._flow.review) is None or review.file is None:
            return
        page = review.mark.spot.page if review.mark else self._pane.page
        is_shown = page == self._pane.page and self._pane.view.image is review.file.ready(page)
        if change is Change.MOVED and not is_shown:
            self._pane.show_page(page)
        elif change is not Change.DETAILS:
            self._draw_boxes(review, review.file)
        self._draw_facts(review)
        self._score(review)

    def _score(self, review: Review) -> None:
        """Starts scoring if a mark needs it.

        Each score that arrives starts the next, and one for a mark that has since changed is dropped.
        """
        waiting = [] if review.is_moving else [mark for mark in review.marks if mark.needs_score]
        if (scoring := (review.case.customer_id, *waiting)) != self._scoring:
            self._scoring = scoring
            if waiting:
                self._tasks.start(score_next(self._session, review), "score")
            else:
                self._tasks.cancel("score")

    def _set_box(self, box: Box | None, moving: bool = False) -> None:
        if box and self._flow.review:
            self._flow.review.set_box(self._pane.page, box, moving)

    def _page_turned(self, height: int) -> None:
        if self._flow.review:
            self._flow.review.turn_page(self._pane.page, height)

    def _page_shown(self) -> None:
        if (review := self._flow.review) and review.file:
            if review.needs_boxes and self._pane.page not in review.shown_pages:
                self._is_surveying = True
                self._tasks.start(self._survey(review, review.file, self._pane.page), "survey")
            review.see_page(self._pane.page)

    def _draw_boxes(self, review: Review, file: OpenFile) -> None:
        if self._pane.view.image is None:
            return
        page = self._pane.page
        found = [
            spot.box for spot in review.candidates() if (spot.page, spot.turn) == (page, file.turn(page))
        ]
        boxes = {index: mark.spot.box for index, mark in enumerate(review.marks) if mark.spot.page == page}
        current = boxes.pop(review.index, None)
        self._pane.view.set_boxes(current, found, [(box, str(index + 1)) for index, box in boxes.items()])
        for signed in review.order.inspection.signed_pages if review.order.inspection else ():
            self._pane.thumbnails.mark(
                signed, tr("signed"), "muted" if signed in review.shown_pages else "warn"
            )

    def _draw_facts(self, review: Review) -> None:
        self._pane.view.set_outlines(
            [Box(*fact.box) for fact in review.facts_on(self._pane.page) if fact.box]
        )

    async def _survey(self, review: Review, file: OpenFile, page: int) -> None:
        """Finds the signature on an order that the operator reached before it was prepared."""
        findings = Findings()
        with suppress(*USER_ERRORS):
            findings = await self._session.scoring(lambda desk: survey(desk, file, page))
        self._is_surveying = False
        review.take_survey(findings)
        self.surveyed.emit()
