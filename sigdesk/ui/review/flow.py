"""Moves from one order to the next, a step at a time, and keeps the one in hand up to date."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from sigdesk.desk.actions.claim import release_claims
from sigdesk.desk.errors import ClaimLost, NotFound
from sigdesk.desk.records.history import Decision
from sigdesk.desk.records.queue import OPEN, QueueFilter
from sigdesk.language import tr
from sigdesk.ui.files import Arriving
from sigdesk.ui.review.case import Case
from sigdesk.ui.review.lineup import Lineup
from sigdesk.ui.review.marking import Marking
from sigdesk.ui.review.news import news_of
from sigdesk.ui.session import Session
from sigdesk.ui.words import sentence
from sigdesk.ui.work import USER_ERRORS, Pending, Tasks

FOLLOW_MS = {False: 250, True: 2000}  # by whether the order is prepared


class Flow(QObject):
    moved_on = Signal()  # another case is in hand, or none
    previewing = Signal(object)  # a file Arriving, or None once it has

    def __init__(self, screen: QWidget, session: Session, marking: Marking) -> None:
        super().__init__(screen)
        self._screen, self._session, self._marking = screen, session, marking
        self._tasks = Tasks(self, session.report)
        self.lineup = Lineup(self, session)
        self.is_held = False  # something is being asked, saved or loaded, and no key may act
        self._waiting: object = None  # what was asked for meanwhile
        self._timer = QTimer(self, interval=FOLLOW_MS[True])
        self._timer.timeout.connect(self.follow)
        self._timer.start()
        session.counts_changed.connect(lambda: None if self.case else self.follow())

    @property
    def case(self) -> Case | None:
        return self._marking.case

    def hold(self, step: Callable[[], Awaitable[object]]) -> None:
        """Takes a step, unless another is under way. Nothing else changes the case meanwhile."""
        if not self.is_held:
            self._tasks.start(self._held(step))

    def request(self, subject: object) -> None:
        """Opens `subject` now or, if a step is under way, after it."""
        if self.is_held:
            self._waiting = subject or self._waiting
        elif subject or self.case is None:
            self.hold(partial(self.open, subject))
        else:
            self.follow()

    async def open(self, subject: object) -> None:
        """An order's id, a file Arriving, a Decision to correct, or a QueueFilter and an id or None."""
        if isinstance(subject, Decision):
            self._show(await self.lineup.to_correct(subject.order_id, self.case))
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
            case = await self.lineup.next()
            if case is None and self.lineup.wanted != OPEN:
                self._set_filter(OPEN)
                self._session.say(tr("No more orders of that kind: back to the whole queue."))
                case = await self.lineup.next()
        except USER_ERRORS:
            self._show(None)  # the order that was just decided must not stay up
            raise
        self._show(case)

    def follow(self) -> None:
        """Looks for news of the case in hand, and for the order to come after it."""
        if self.is_held or self._tasks.is_running("follow") or not self._screen.isVisible():
            return
        if self._marking.is_busy:  # the score comes first
            return
        if self.case is not None:
            self._session.recount()
            self._tasks.start(self._catch_up(self.case), "follow")
            if self._session.counts.of("open") > 1 or self.lineup.wanted != OPEN:
                self.lineup.look_ahead()
        elif self._session.counts.of("open") and self._session.connected:
            self.hold(self.next)

    def stop(self) -> None:
        self._timer.stop()
        self.lineup.forget_next()
        self._session.desk(lambda desk: release_claims(desk))

    async def _held(self, step: Callable[[], Awaitable[object]]) -> None:
        self.is_held = True
        self._tasks.cancel("follow")
        try:
            try:
                await step()
            except (ClaimLost, NotFound) as error:
                self._session.report(error)
                self.lineup.forget_next()
                await self.next()
        except USER_ERRORS as error:
            self._session.report(error)
        finally:
            self.is_held = False
        subject, self._waiting = self._waiting, None
        if subject:
            self.request(subject)

    def _set_filter(self, wanted: QueueFilter) -> None:
        self.lineup.wanted = wanted
        self.lineup.forget_next()

    def _show(self, case: Case | None) -> None:
        self._marking.show_case(case)
        self._timer.start(FOLLOW_MS[case is None or case.prepared])
        self.moved_on.emit()
        if case is None:
            self._session.recount()

    async def _catch_up(self, case: Case) -> None:
        try:
            news = await self._session.ahead(lambda desk: news_of(desk, case))
        except (ClaimLost, NotFound) as error:
            self._session.prompt(sentence(error))
            self.hold(self.next)
            return
        if news is None:
            return
        if news.grown:
            self._session.prompt(tr("This order's file has grown, so it was opened again."))
            self.hold(partial(self.open, case.order.id))
            return
        case.order, case.payer, case.standing = news.order, news.payer, news.standing
        if news.preparation:
            case.take(news.preparation)
            self._timer.start(FOLLOW_MS[True])
        if news.preparation and not case.touched:
            self._marking.show_case(case)
        elif news.outdated:
            self._marking.rescore()
        else:
            self._marking.changed.emit()
