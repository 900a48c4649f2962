"""Moves from one order to the next, a step at a time, and keeps the current order up to date."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from sigdesk.desk.actions.claim import release_claims
from sigdesk.desk.errors import ClaimLost, NotFound
from sigdesk.desk.records.history import Decision
from sigdesk.desk.records.queue import OPEN, QueueFilter
from sigdesk.language import tr
from sigdesk.ui.files import Arriving
from sigdesk.ui.review.lineup import Lineup
from sigdesk.ui.review.state import Review
from sigdesk.ui.review.updating import PagesChanged, catch_up
from sigdesk.ui.session import Session
from sigdesk.ui.words import sentence
from sigdesk.ui.work import USER_ERRORS, Pending, Tasks


class Flow(QObject):
    moved_on = Signal()  # there is another current order, or none
    changed = Signal(object)  # the current order has had this Change
    previewing = Signal(object)  # an Arriving file, or None once it is on the desk

    def __init__(self, screen: QWidget, session: Session) -> None:
        super().__init__(screen)
        self._screen, self._session = screen, session
        self._tasks = Tasks(self, session.report)
        self.lineup = Lineup(self, session)
        self.review: Review | None = None
        self.is_in_step = False  # something is being asked, saved or loaded, and no key may act
        self._waiting: object = None  # the subject that was requested during a step
        self._is_stale = False  # the desk may have changed since the current order was read
        session.changed.connect(self.follow)

    def start_step(self, step: Callable[[], Awaitable[object]]) -> None:
        """Takes a step, unless another is under way. Nothing else is read from the desk meanwhile."""
        if not self.is_in_step:
            self._tasks.start(self._run_step(step))

    def request(self, subject: object) -> None:
        """Opens `subject` now or, if a step is under way, after it."""
        if self.is_in_step:
            self._waiting = subject or self._waiting
        elif subject or self.review is None:
            self.start_step(partial(self.open, subject))
        else:
            self.follow()

    async def open(self, subject: object) -> None:
        """Opens an order's id, an Arriving file, a Decision to correct, or a (QueueFilter, id) pair."""
        if isinstance(subject, Decision):
            self._show(await self.lineup.to_correct(subject.order_id, self.review))
            return
        if isinstance(subject, Arriving):
            self.previewing.emit(subject)
            try:
                if order_id := await Pending(subject.order_id):
                    await self.open(order_id)
            finally:
                self.previewing.emit(None)
            return
        if isinstance(subject, tuple):
            self._set_filter(subject[0])
            subject = subject[1]
        if isinstance(subject, str):
            self._show(await self.lineup.chosen(subject))
        else:
            await self.next()

    async def next(self) -> None:
        try:
            review = await self.lineup.next()
            if review is None and self.lineup.wanted != OPEN:
                self._set_filter(OPEN)
                self._session.say(tr("No more orders pass those filters. This is the whole queue again."))
                review = await self.lineup.next()
        except USER_ERRORS:
            self._show(None)  # the order that was just decided must not stay up
            raise
        self._show(review)

    async def read_again(self, customer_id: str | None = None) -> None:
        """Reads the current order again, inside a step that has changed it or found it changed."""
        if self.review:
            await catch_up(self.review, self._session.desk, customer_id)
            self._set_poll_rate()

    def follow(self) -> None:
        """Reads the current order again, and gets the one after it ready."""
        self._is_stale = True
        if self.is_in_step or self._tasks.is_running("follow") or not self._screen.isVisible():
            return
        if self.review is not None:
            self._tasks.start(self._follow(self.review), "follow")
        elif self._session.counts.of("open") and self._session.connected:
            self.start_step(self.next)

    def stop(self) -> None:
        self.lineup.forget_next()
        self._session.desk(release_claims)

    async def _run_step(self, step: Callable[[], Awaitable[object]]) -> None:
        self.is_in_step, before = True, self.review
        self._is_stale = self._tasks.is_running("follow")
        self._tasks.cancel("follow")
        try:
            try:
                await step()
            except (ClaimLost, NotFound) as error:
                self._session.report(error)
                await self._recover(error)
        except USER_ERRORS as error:
            self._session.report(error)
        finally:
            self.is_in_step = False
        subject, self._waiting = self._waiting, None
        if subject:
            self.request(subject)
        elif self._is_stale and self.review is before:  # the view follows a new order once it is drawn
            self.follow()

    async def _recover(self, error: Exception) -> None:
        if isinstance(error, PagesChanged) and self.review:
            await self.open(self.review.order.id)
        else:
            self.lineup.forget_next()
            await self.next()

    def _set_filter(self, wanted: QueueFilter) -> None:
        self.lineup.wanted = wanted
        self.lineup.forget_next()

    def _show(self, review: Review | None) -> None:
        if self.review:
            self.review.show_to(None)
        self.review = review
        self._set_poll_rate()
        self.moved_on.emit()
        if review:
            review.show_to(self.changed.emit)
        else:
            self._session.recount()

    def _set_poll_rate(self) -> None:
        """Polls the desk more often while the operator waits for the current order to be prepared."""
        review = self.review
        self._session.expect_change(bool(review and not (review.order.prepared or review.correcting)))

    async def _follow(self, review: Review) -> None:
        try:
            while self._is_stale:
                self._is_stale = False
                await catch_up(review, self._session.search)
        except (ClaimLost, NotFound) as error:
            self._session.prompt(sentence(error))
            self.start_step(partial(self._recover, error))
            return
        self._set_poll_rate()
        if self._session.counts.of("open") > 1 or self.lineup.wanted != OPEN:
            self.lineup.look_ahead()
