"""The review screen: its parts, and what each key does to the current order."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget

from sigdesk.desk.records.queue import OPEN
from sigdesk.desk.rules.case import Case
from sigdesk.desk.rules.obstacles import obstacles
from sigdesk.desk.rules.reasons import VERDICTS
from sigdesk.desk.rules.states import MOVES
from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.customers.card_viewer import show_cards
from sigdesk.ui.files import Arriving
from sigdesk.ui.review.amending import Amending
from sigdesk.ui.review.deciding import Deciding
from sigdesk.ui.review.flow import Flow
from sigdesk.ui.review.header import ReviewHeader
from sigdesk.ui.review.loading import open_review
from sigdesk.ui.review.mail_dialog import MailDialog
from sigdesk.ui.review.marking import Marking
from sigdesk.ui.review.notes import obstacle_notes, order_notes
from sigdesk.ui.review.other_order import OtherOrderDialog
from sigdesk.ui.review.preview import Preview
from sigdesk.ui.review.signatories import MandateViewer
from sigdesk.ui.review.signature_panel import SignaturePanel
from sigdesk.ui.review.state import Review
from sigdesk.ui.screen import Screen
from sigdesk.ui.session import Session
from sigdesk.ui.widgets import inputs
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.ui.widgets.empty import Empty
from sigdesk.ui.widgets.labels import Notice
from sigdesk.ui.widgets.layouts import STRETCH, as_widget, column, row
from sigdesk.ui.widgets.note_list import NoteList
from sigdesk.ui.words import filter_text


class ReviewView(Screen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.flow = flow = Flow(self, session)
        self._add_deciding_actions()
        self.pane = DocumentPane(session, self.commands)
        self.amending = Amending(self, session, flow, self.pane)
        flow.moved_on.connect(self._show_order)  # before Marking shows the page, which is a change
        self.marking = Marking(session, flow, self.pane)
        self.deciding = Deciding(self, session, flow, self.marking, self.amending, self.pane)
        self._add_order_actions()
        self._add_box_actions()
        self.panel = SignaturePanel(session, self.commands)
        self._lay_out()
        flow.changed.connect(self._show_state)
        flow.previewing.connect(self._show_preview)
        self.marking.surveyed.connect(self._show_state)
        # Only once this order is on the screen does work for the next one begin.
        self._followed: Review | None = None
        self.deciding.guard.drawn.connect(lambda: QTimer.singleShot(0, self, self._follow_once))

    @property
    def state(self) -> Review | None:
        return self.flow.review

    @property
    def case(self) -> Case | None:
        return self.state.case if self.state else None

    def _step(self, work: Callable[[Review], Awaitable[object]]) -> Callable[[], None]:
        """Makes a handler that takes a step on the current order."""
        return lambda: self.flow.start_step(partial(work, self.state)) if self.state else None

    def _change(self, change: Callable[[Review], object], otherwise: str = "") -> Callable[[], None]:
        """Makes a handler that changes the boxes, and says `otherwise` if the change returns False."""

        def handle() -> None:
            if self.state and not self.flow.is_in_step and change(self.state) is False:
                self.session.prompt(otherwise)

        return handle

    def _add_deciding_actions(self) -> None:
        reopen = partial(self.flow.start_step, self._reopen)
        self.commands.add([
            Action("accept", tr("Accept"), "A", lambda: self.deciding.press("accept", ask=False), "check"),
            Action("accept-why", tr("Accept with a note…"), "Shift+A", lambda: self.deciding.press("accept")),
            Action("reject", tr("Reject…"), "R", lambda: self.deciding.press("reject"), "x"),
            Action("refer", tr("Refer…"), "F", lambda: self.deciding.press("refer"), "forward"),
            Action("park", tr("Park…"), "P", self._step(lambda review: self.amending.park(review)), "pause"),
            Action("reopen", tr("Reopen the last decision"), "U", reopen, "undo-2"),
        ])  # fmt: skip

    def _add_order_actions(self) -> None:
        step, amending = self._step, self.amending
        self.commands.add([
            Action("facts", tr("Type the details…"), "D", step(amending.type_facts)),
            Action("customer", tr("Choose the customer…"), "C", step(amending.choose_payer), "search"),
            Action("mandate", tr("Show the mandate"), "M", step(self._show_mandate), "info"),
            Action("card", tr("Show the signature card"), "Shift+M", step(self._show_card), "id-card"),
            Action("call", tr("Call the customer…"), "K", step(amending.call_back)),
            Action("mail", tr("Show the e-mail"), "L", step(self._show_mail)),
            Action("other-order", tr("Show the other order"), "O", step(self._show_other_order)),
            Action("story", tr("The order's story"), "Ctrl+Y", step(self._show_story)),
            Action("enrol", tr("Enrol specimens…"), "E", step(amending.enrol)),
            Action("split", tr("Split by pages…"), "X", step(amending.split), "scissors"),
            Action("leave", tr("Leave a correction"), "Esc", step(amending.leave_correction)),
            Action("all", tr("Review the whole queue"), "W", partial(self.activate, (OPEN, None)), "x"),
        ])  # fmt: skip

    def _add_box_actions(self) -> None:
        none = tr("No other signature was found. Draw a box, or press B.")
        forward, back = (self._change(partial(Review.step_candidate, step=step), none) for step in (1, -1))
        add = self._change(Review.add_signature, tr("Draw a box around the other signature, or press B."))
        self.commands.add([
            Action("candidate", tr("Next box found"), "N", forward),
            Action("back", tr("Previous box found"), "Shift+N", back),
            Action("box", tr("Place a box"), "B", self.pane.view.start_box),
            Action("remove", tr("Remove the box"), "Del", self._change(Review.remove_signature)),
            Action("signature", tr("Next signature"), "J", self._change(Review.next_signature)),
            Action("add", tr("Add a signature"), "Shift+J Ins", add, "plus"),
            Action("signatory", tr("Pick the signatory…"), "G", self._step(self.amending.pick_signatory)),
            Action("past", tr("Past signatures…"), "H", self._step(self.amending.show_past)),
        ])  # fmt: skip

    def _lay_out(self) -> None:
        button, tool = self.commands.button, self.commands.tool
        self.header = ReviewHeader(self.commands)
        self.filter = Notice(tool("all"))
        self.notes = NoteList(tr("About this order"), self.commands, 220)
        self.obstacles = NoteList(tr("Obstacles"), self.commands, 140)
        self.pane.tools.addWidget(tool("add"))
        self.pane.tools.addWidget(tool("split"))
        decisions = [button(verdict, theme.TONES[verdict]) for verdict in VERDICTS]
        buttons = row(*decisions, STRETCH, button("park"), button("reopen", text=tr("Reopen last")))
        left = column(self.filter, self.notes, self.pane, grow=self.pane, spacing=6)
        right = column(self.header, self.panel, self.obstacles, buttons, grow=self.panel, spacing=6)
        self._work = QSplitter(childrenCollapsible=False, handleWidth=10)
        self._work.addWidget(as_widget(left))
        self._work.addWidget(as_widget(right))
        self._work.setSizes([4000, 6000])
        choose = inputs.button(tr("Open orders…"), self.wants_files.emit, "accent", "folder-open")
        self.empty = Empty("signature", choose, button("reopen"))
        self.preview = Preview()
        self._stack = QStackedWidget()
        for page in (self.empty, self._work, self.preview):
            self._stack.addWidget(page)
        self.setLayout(column(self._stack, margin=10))

    def activate(self, subject: object = None) -> None:
        self.pane.setFocus()
        if self.state:
            self.state.retry_scores()
        self.flow.request(subject)

    def showEvent(self, event: QShowEvent) -> None:
        self.deciding.start_clock()

    def hideEvent(self, event: QHideEvent) -> None:
        self.deciding.stop_clock()

    def close_down(self) -> None:
        self.flow.stop()

    def _follow_once(self) -> None:
        """Reads a new order again once it is drawn, since it was loaded before the last decision."""
        if self.state is not self._followed:
            self._followed = self.state
            self.flow.follow()
            self.session.recount()

    def _show_order(self) -> None:
        review, wanted = self.state, self.flow.lineup.wanted
        self._stack.setCurrentWidget(self._work if review else self.empty)
        self.obstacles.show_notes([])
        only = tr("You are reviewing only: {}").format(filter_text(wanted)) if wanted != OPEN else ""
        self.filter.show_text(only, "accent")
        correcting = bool(review and review.correcting)
        self.commands.enable(bool(only), "all")
        self.commands.enable(bool(review and len(review.order.pages) > 1 and not correcting), "split")
        self.commands.enable(bool(review and review.order.state in MOVES["park"][0]), "park")
        self.commands.enable(correcting, "leave")
        if review is None:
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
        self._stack.setCurrentWidget(self.preview if arriving else self._work if self.state else self.empty)
        self.deciding.guard.restart()

    def _show_state(self) -> None:
        if review := self.state:
            is_busy = self.marking.is_busy
            self.header.show_review(review, is_scored=not is_busy)
            self.notes.show_notes(order_notes(review))
            self.panel.show_review(review, is_busy)
            if not is_busy:  # otherwise "No signature was scored" would flash at each move of the box
                self.obstacles.show_notes(obstacle_notes(review))

    async def _reopen(self) -> None:
        if last := await self.session.desk(lambda desk: desk.history.my_last()):
            await self.flow.open(last)
        else:
            self.session.prompt(tr("You have made no decision yet."))

    async def _show_mandate(self, review: Review) -> None:
        if review.case.payer:
            await MandateViewer(self, review.case).ask()
        else:
            self.session.prompt(tr("Choose the customer first."))

    async def _show_card(self, review: Review) -> None:
        if customer_id := review.case.customer_id:
            await show_cards(self, self.session, customer_id)
        else:
            self.session.prompt(tr("Choose the customer first."))

    async def _show_story(self, review: Review) -> None:
        from sigdesk.ui.story import StoryDialog  # slow to load

        await StoryDialog(self, self.session, review.order.id).ask()

    async def _show_mail(self, review: Review) -> None:
        if review.file and (mail := review.file.document.mail):
            await MailDialog(self, mail).ask()
        else:
            self.session.prompt(tr("This order did not come by e-mail."))

    async def _show_other_order(self, review: Review) -> None:
        """Shows each order that this one resembles, one after the other."""
        signature = review.mark.signature if review.mark else None
        others = dict.fromkeys(found.other_order for found in obstacles(review.case) if found.other_order)
        for order_id in others:
            other = await self.session.opening(partial(open_review, order_id=order_id))
            await OtherOrderDialog(self, self.session, signature, other).ask()
        if not others:
            self.session.prompt(tr("This order resembles no other."))
