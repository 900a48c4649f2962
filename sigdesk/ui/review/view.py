"""The review screen: lays out its parts, and moves from one order to the next."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget

from sigdesk.desk.errors import ClaimLost, NotFound, StaleScore
from sigdesk.desk.history import Decision
from sigdesk.desk.queue import OPEN, QueueFilter
from sigdesk.desk.reasons import Verdict
from sigdesk.ui.actions import Action
from sigdesk.ui.review import advice
from sigdesk.ui.review.case import Case
from sigdesk.ui.review.deciding import Deciding
from sigdesk.ui.review.following import choose_payer, news_of
from sigdesk.ui.review.header import Header
from sigdesk.ui.review.lineup import Lineup
from sigdesk.ui.review.marking import Marking
from sigdesk.ui.review.page_dialogs import SplitDialog, show_other_order
from sigdesk.ui.review.signature_panel import SignaturePanel
from sigdesk.ui.screen import Screen
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.basic import STRETCH, Notice, column, holder, row
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.ui.widgets.empty import Empty
from sigdesk.ui.words import filter_text

FOLLOW_MS = {False: 250, True: 2000}  # by whether the order is prepared
Step = Callable[[Case], Awaitable[object]]


class ReviewView(Screen):
    """`activate` takes an order's id, a Decision to correct, or a QueueFilter with the id to begin at."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.case: Case | None = None
        self.is_held = False  # something is being saved or loaded, and no key may act
        self._waiting: object = None  # what was asked for meanwhile
        self.lineup = Lineup(self, session)
        self._add_order_actions()
        self.pane = DocumentPane(session, self.commands)
        self.marking = Marking(session, self.pane)
        self._add_box_actions()
        self.panel = SignaturePanel(session, self.marking, self.commands)
        self.deciding = Deciding(self, session, self.marking, self.pane)
        self._lay_out()
        self.marking.changed.connect(self._show_marks)
        self.deciding.guard.drawn.connect(lambda: QTimer.singleShot(0, self, self._after_paint))
        self._follow_timer = QTimer(self, interval=FOLLOW_MS[True])
        self._follow_timer.timeout.connect(self._follow)
        self._follow_timer.start()

    def _add_order_actions(self) -> None:
        def on_case(step: Step) -> Callable[[], None]:
            return lambda: self._hold(partial(step, self.case)) if self.case else None

        self.commands.add(
            [
                Action("accept", self.tr("Accept"), "A", partial(self._decide, "accept", False), "check"),
                Action(
                    "accept-why", self.tr("Accept with a note…"), "Shift+A", partial(self._decide, "accept")
                ),
                Action("reject", self.tr("Reject…"), "R", partial(self._decide, "reject"), "x"),
                Action("refer", self.tr("Refer…"), "F", partial(self._decide, "refer"), "forward"),
                Action("park", self.tr("Park"), "P", self._park, "pause"),
                Action(
                    "reopen",
                    self.tr("Reopen the last decision"),
                    "U",
                    lambda: self._hold(self._reopen),
                    "undo-2",
                ),
                Action("leave", self.tr("Leave a correction"), "Esc", on_case(self._leave_correction)),
                Action(
                    "customer",
                    self.tr("Choose the customer…"),
                    "C",
                    on_case(self._choose),
                    "search",
                    starts_group=True,
                ),
                Action("enrol", self.tr("Enrol specimens…"), "E", on_case(self._enrol), "user-plus"),
                Action("split", self.tr("Split by pages…"), "X", on_case(self._split), "scissors"),
                Action("other-order", self.tr("Show the other order"), "O", self._show_other_order),
                Action(
                    "whole-queue",
                    self.tr("Work the whole queue"),
                    "W",
                    lambda: self.activate((OPEN, None)),
                    "x",
                ),
            ]
        )

    def _add_box_actions(self) -> None:
        marking = self.marking
        self.commands.add(
            [
                Action(
                    "candidate",
                    self.tr("Next box found"),
                    "N",
                    partial(marking.step_candidate, 1),
                    starts_group=True,
                ),
                Action(
                    "candidate-back",
                    self.tr("Previous box found"),
                    "Shift+N",
                    partial(marking.step_candidate, -1),
                ),
                Action("box", self.tr("Place a box"), "B", self.pane.view.start_box),
                Action("add-signature", self.tr("Add a signature"), "Shift+J Ins", marking.add, "plus"),
                Action("signature", self.tr("Next signature"), "J", marking.next_signature),
                Action("remove-signature", self.tr("Remove the box"), "Del", marking.remove),
            ]
        )

    def _lay_out(self) -> None:
        commands = self.commands
        self.header = Header(commands)
        self.standing, self.filter = Notice(), Notice(commands.tool("whole-queue"))
        for id in ("add-signature", "split"):
            self.pane.tools.addWidget(commands.tool(id))
        decisions = row(
            commands.keyed("accept", "accent"), commands.keyed("reject"), commands.keyed("refer"), STRETCH,
            commands.keyed("park"), commands.keyed("reopen", text=self.tr("Reopen last")),
        )  # fmt: skip
        left = column(self.filter, self.standing, self.pane, grow=self.pane, spacing=6)
        self._work = QSplitter(childrenCollapsible=False, handleWidth=10)
        self._work.addWidget(holder(left))
        self._work.addWidget(holder(column(self.header, self.panel, decisions, grow=self.panel)))
        self._work.setSizes([4000, 6000])
        self.empty = Empty("signature", commands.keyed("reopen"))
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self._work)
        self.setLayout(column(self._stack, margin=10))

    def activate(self, subject: object = None) -> None:
        self.deciding.start_clock()
        self.pane.setFocus()
        if self.is_held:
            self._waiting = subject or self._waiting
        elif subject or self.case is None:
            self._hold(partial(self._open, subject))
        else:
            if any(mark.problem for mark in self.case.marks):
                self.marking.rescore()
            self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self.deciding.stop_clock()

    def close_down(self) -> None:
        self._follow_timer.stop()
        self.lineup.forget_next()
        self.session.desk(lambda desk: desk.queue.release())

    def _hold(self, step: Callable[[], Awaitable[object]]) -> None:
        """Takes one step at a time, during which the order in hand does not change."""

        async def held() -> None:
            self.is_held = True
            self.tasks.cancel("follow")
            try:
                await step()
            except (ClaimLost, NotFound) as error:
                self.session.report(error)
                self.lineup.forget_next()
                await self._next()
            finally:
                self.is_held = False
            if subject := self._waiting:
                self._waiting = None
                self.activate(subject)

        if not self.is_held:
            self.tasks.start(held())

    async def _open(self, subject: object) -> None:
        if isinstance(subject, Decision):
            self._show(await self.lineup.to_correct(subject.order_id, self.case))
            return
        if isinstance(subject, tuple):
            wanted, subject = subject
            self._set_filter(wanted)
        if isinstance(subject, str):
            self._show(await self.lineup.chosen(subject))
        else:
            await self._next()

    def _set_filter(self, wanted: QueueFilter) -> None:
        self.lineup.wanted = wanted
        self.lineup.forget_next()
        self.filter.show_text(
            self.tr("Working only: {}").format(filter_text(wanted)) if wanted != OPEN else "", "accent"
        )

    async def _next(self) -> None:
        try:
            case = await self.lineup.next()
            if case is None and self.lineup.wanted != OPEN:
                self._set_filter(OPEN)
                self.session.say(self.tr("No more orders of that kind: back to the whole queue."))
                case = await self.lineup.next()
        except Exception:
            self._show(None)  # the decided order must not stay up
            raise
        self._show(case)

    def _show(self, case: Case | None) -> None:
        earlier, self.case = self.case, case
        self._stack.setCurrentWidget(self._work if case else self.empty)
        self.marking.show_case(case)
        self.deciding.start_clock(afresh=True)
        self.commands.enable(bool(case and len(case.order.pages) > 1 and not case.earlier), "split")
        self.commands.enable(bool(case and case.order.state == "open" and not case.correcting), "park")
        self._follow_timer.start(FOLLOW_MS[case is None or case.prepared or case.correcting])
        if case is None:
            self.empty.show_text(
                self.tr("Nothing to review"),
                self.tr("New orders come up here by themselves. Drop files on this window, or press Ctrl+O."),
            )
        elif earlier is None:
            self.pane.setFocus()

    def _show_marks(self) -> None:
        if self.case is not None:
            self.header.show_case(self.case)
            self.standing.show_text(*advice.standing(self.case))
        if self.panel.refresh():
            self.deciding.guard.restart()

    def _after_paint(self) -> None:
        if self.case and not self.is_held:
            self.lineup.look_ahead()
            self.session.recount()
            self._follow()

    def _follow(self) -> None:
        if self.is_held or self.tasks.is_running("follow") or not self.isVisible():
            return
        if self.case is not None:
            self.tasks.start(self._catch_up(self.case), "follow")
        elif self.session.counts.open and self.session.connected:
            self._hold(self._next)

    async def _catch_up(self, case: Case) -> None:
        try:
            news = await self.session.ahead(lambda desk: news_of(desk, case))
        except NotFound:
            self._hold(self._next)
            return
        if news is None:
            return
        if news.changes_pages_of(case):
            self.session.say(self.tr("This order's file has grown, so it was opened again."))
            self.activate(case.order.id)
            return
        case.order, case.payer, case.concerns = news.order, news.payer, news.concerns
        if news.preparation:
            case.take(news.preparation)
            self._follow_timer.start(FOLLOW_MS[True])
        if news.preparation and not case.touched:
            self.marking.show_case(case)
        elif news.outdated:
            self.marking.rescore()
        else:
            self._show_marks()

    def _decide(self, decision: Verdict, ask: bool = True) -> None:
        async def decide(case: Case) -> None:
            if draft := await self.deciding.draft(case, decision, ask):
                try:
                    await self.deciding.save(case, draft)
                except StaleScore:
                    QTimer.singleShot(0, self, self._follow)
                    raise
                self.session.clear_report()
                await self._next()

        if self.case and not self.is_held and self.deciding.is_ready(self.case, decision):
            self._hold(partial(decide, self.case))

    def _park(self) -> None:
        async def park(case: Case) -> None:
            await self.session.desk(lambda desk: desk.queue.park(case.order.id))
            self.session.say(self.tr("Parked. Resume it from the queue."))
            await self._next()

        if self.case and self.deciding.guard.admits():
            self._hold(partial(park, self.case))

    async def _reopen(self) -> None:
        if last := await self.session.desk(lambda desk: desk.history.my_last()):
            await self._open(last)
        else:
            self.session.say(self.tr("You have made no decision yet."))

    async def _leave_correction(self, case: Case) -> None:
        if case.correcting:
            await self._next()

    async def _choose(self, case: Case) -> None:
        if await choose_payer(self, self.session, case):
            self.marking.rescore()

    async def _enrol(self, case: Case) -> None:
        from sigdesk.ui.customers.enrol_dialog import EnrolDialog

        await EnrolDialog(self, self.session, case.payer.customer if case.payer else None).ask()
        QTimer.singleShot(0, self, self._follow)

    async def _split(self, case: Case) -> None:
        if (
            case.sheets
            and await (dialog := SplitDialog(self, self.session, case.sheets, self.pane.page)).ask()
        ):
            parts = await self.session.desk(lambda desk: desk.orders.split(case.order.id, dialog.starts))
            self.session.say(self.tr("Split into {} orders.").format(len(parts)))
            await self._open(case.order.id)

    def _show_other_order(self) -> None:
        mark = self.marking.mark
        if mark and mark.signature and mark.signature.copy_of:
            self.tasks.start(show_other_order(self, self.session, mark.signature.copy_of), "other")
