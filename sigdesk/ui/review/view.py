"""The review screen: its parts, its keys, and what each key does to the order in hand."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget

from sigdesk.desk.actions.amend import split_order
from sigdesk.desk.actions.claim import park_order
from sigdesk.desk.records.queue import OPEN
from sigdesk.desk.rules.reasons import VERDICTS, Verdict
from sigdesk.desk.rules.signature import Signature
from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.files import Arriving
from sigdesk.ui.review import advice
from sigdesk.ui.review.case import Case, load_case
from sigdesk.ui.review.deciding import Deciding
from sigdesk.ui.review.flow import Flow
from sigdesk.ui.review.header import Header
from sigdesk.ui.review.marking import Marking
from sigdesk.ui.review.other_order import OtherOrderDialog
from sigdesk.ui.review.payer import choose_payer, set_payer
from sigdesk.ui.review.preview import Preview
from sigdesk.ui.review.signature_panel import SignaturePanel
from sigdesk.ui.review.split_dialog import SplitDialog
from sigdesk.ui.screen import Screen
from sigdesk.ui.session import Session
from sigdesk.ui.widgets import inputs
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.ui.widgets.empty import Empty
from sigdesk.ui.widgets.labels import Notice
from sigdesk.ui.widgets.layouts import STRETCH, column, holder, row
from sigdesk.ui.words import filter_text


class ReviewView(Screen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._add_order_actions()
        self.pane = DocumentPane(session, self.commands)
        self.marking = Marking(session, self.pane)
        self.flow = Flow(self, session, self.marking)
        self._add_box_actions()
        self.panel = SignaturePanel(session, self.marking, self.commands)
        self.deciding = Deciding(self, session, self.marking, self.pane)
        self._lay_out()
        self.marking.changed.connect(self._show_marks)
        self.flow.moved_on.connect(self._show_case)
        self.flow.previewing.connect(self._show_preview)
        # Only once this order is on the screen does work for the next one begin.
        self.deciding.guard.drawn.connect(lambda: QTimer.singleShot(0, self, self.flow.follow))

    @property
    def case(self) -> Case | None:
        return self.marking.case

    def _add_order_actions(self) -> None:
        def step(work: Callable[[Case], Awaitable[object]]) -> Callable[[], None]:
            return lambda: self.flow.hold(partial(work, self.case)) if self.case else None

        decide, add = self._decide, self.commands.add
        add([
            Action("accept", tr("Accept"), "A", partial(decide, "accept", ask=False), "check"),
            Action("accept-why", tr("Accept with a note…"), "Shift+A", partial(decide, "accept")),
            Action("reject", tr("Reject…"), "R", partial(decide, "reject"), "x"),
            Action("refer", tr("Refer…"), "F", partial(decide, "refer"), "forward"),
            Action("park", tr("Park"), "P", step(self._park), "pause"),
            Action("reopen", tr("Reopen the last decision"), "U", self._reopen, "undo-2"),
            Action("leave", tr("Leave a correction"), "Esc", step(lambda _: self.flow.next())),
        ])  # fmt: skip
        add([
            Action("customer", tr("Choose the customer…"), "C", step(self._choose_payer), "search"),
            Action("enrol", tr("Enrol specimens…"), "E", step(self._enrol)),
            Action("split", tr("Split by pages…"), "X", step(self._split), "scissors"),
            Action("other-order", tr("Show the other order"), "O", self._show_other_order),
            Action("all", tr("Work the whole queue"), "W", partial(self.activate, (OPEN, None)), "x"),
        ])  # fmt: skip

    def _add_box_actions(self) -> None:
        marking = self.marking
        self.commands.add([
            Action("candidate", tr("Next box found"), "N", partial(marking.step_candidate, 1)),
            Action("back", tr("Previous box found"), "Shift+N", partial(marking.step_candidate, -1)),
            Action("box", tr("Place a box"), "B", self.pane.view.start_box),
            Action("remove", tr("Remove the box"), "Del", marking.remove),
            Action("signature", tr("Next signature"), "J", marking.next_signature),
            Action("add", tr("Add a signature"), "Shift+J Ins", marking.add, "plus"),
        ])  # fmt: skip

    def _lay_out(self) -> None:
        button, tool = self.commands.button, self.commands.tool
        self.header = Header(self.commands)
        self.standing, self.filter = Notice(), Notice(tool("all"))
        self.pane.tools.addWidget(tool("add"))
        self.pane.tools.addWidget(tool("split"))
        decisions = [button(verdict, theme.TONES[verdict]) for verdict in VERDICTS]
        buttons = row(*decisions, STRETCH, button("park"), button("reopen", text=tr("Reopen last")))
        self._work = QSplitter(childrenCollapsible=False, handleWidth=10)
        self._work.addWidget(holder(column(self.filter, self.standing, self.pane, grow=self.pane, spacing=6)))
        self._work.addWidget(holder(column(self.header, self.panel, buttons, grow=self.panel)))
        self._work.setSizes([4000, 6000])
        choose = inputs.button(tr("Open orders…"), self.wants_files.emit, "accent", "folder-open")
        self.empty = Empty("signature", choose, button("reopen"))
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self._work)
        self.preview = Preview()
        self._stack.addWidget(self.preview)
        self.setLayout(column(self._stack, margin=10))

    def activate(self, subject: object = None) -> None:
        self.pane.setFocus()
        if self.case and any(mark.problem for mark in self.case.marks):
            self.marking.rescore()
        self.flow.request(subject)

    def showEvent(self, event: QShowEvent) -> None:
        self.deciding.start_clock()

    def hideEvent(self, event: QHideEvent) -> None:
        self.deciding.stop_clock()

    def close_down(self) -> None:
        self.flow.stop()

    def _show_case(self) -> None:
        case, wanted = self.case, self.flow.lineup.wanted
        self._stack.setCurrentWidget(self._work if case else self.empty)
        self.deciding.start_clock(afresh=True)
        only = tr("Working only: {}").format(filter_text(wanted)) if wanted != OPEN else ""
        self.filter.show_text(only, "accent")
        self.commands.enable(bool(only), "all")
        self.commands.enable(bool(case and len(case.order.pages) > 1 and not case.earlier), "split")
        self.commands.enable(bool(case and case.order.state == "open" and not case.correcting), "park")
        self.commands.enable(bool(case and case.correcting), "leave")
        if case is None:
            self.tasks.start(self._show_empty(), "empty")
        elif self.isVisible():
            self.pane.setFocus()

    async def _show_empty(self) -> None:
        how = tr("New orders come up here by themselves. Drop files on this window, or press Ctrl+O.")
        self.empty.show_text(tr("Nothing to review"), how)
        if not await self.session.search(lambda desk: desk.customers.search("")):
            first = tr("This desk has no customers yet. Enrol or import them on the Customers screen.")
            self.empty.show_text(tr("Nothing to review"), f"{how}\n{first}")

    def _show_preview(self, arriving: Arriving | None) -> None:
        self.preview.show_file(arriving)
        self._stack.setCurrentWidget(self.preview if arriving else self._work if self.case else self.empty)
        self.deciding.guard.restart()

    def _show_marks(self) -> None:
        if self.case is not None:
            self.header.show_case(self.case)
            self.standing.show_text(*advice.standing(self.case))
        if self.panel.refresh():
            self.deciding.guard.restart()

    def _decide(self, decision: Verdict, ask: bool = True) -> None:
        async def decide(case: Case) -> None:
            if draft := await self.deciding.draft(case, decision, ask):
                await self.deciding.save(case, draft)
                await self.flow.next()

        if self.case and not self.flow.is_held and self.deciding.is_ready(self.case, decision):
            self.flow.hold(partial(decide, self.case))

    def _reopen(self) -> None:
        async def reopen() -> None:
            if last := await self.session.desk(lambda desk: desk.history.my_last()):
                await self.flow.open(last)
            else:
                self.session.prompt(tr("You have made no decision yet."))

        self.flow.hold(reopen)

    def _show_other_order(self) -> None:
        async def show(signature: Signature, order_id: str) -> None:
            other = await self.session.opening(lambda desk, renderer: load_case(desk, renderer, order_id))
            OtherOrderDialog(self, self.session, signature, other).ask()

        mark = self.marking.mark
        if mark and mark.signature and mark.signature.copy_of:
            self.tasks.start(show(mark.signature, mark.signature.copy_of), "other")

    async def _park(self, case: Case) -> None:
        if self.deciding.guard.admits():
            await self.session.desk(lambda desk: park_order(desk, case.order.id))
            self.session.say(tr("Parked. Resume it from the queue."))
            await self.flow.next()

    async def _choose_payer(self, case: Case) -> None:
        if await choose_payer(self.panel, self.session, case):
            self.marking.rescore()

    async def _enrol(self, case: Case) -> None:
        from sigdesk.ui.customers.enrol_dialog import EnrolDialog

        dialog = EnrolDialog(self, self.session, case.payer.customer if case.payer else None)
        if await dialog.ask() and dialog.customer and not case.payer:
            await set_payer(self.session, case, dialog.customer.id)
            self.marking.rescore()
        QTimer.singleShot(0, self, self.flow.follow)

    async def _split(self, case: Case) -> None:
        if case.sheets is None:
            return
        dialog = SplitDialog(self, self.session, case.sheets, self.pane.page)
        if await dialog.ask():
            parts = await self.session.desk(lambda desk: split_order(desk, case.order.id, dialog.starts))
            self.session.say(tr("Split into {} orders.").format(len(parts)))
            await self.flow.open(case.order.id)
