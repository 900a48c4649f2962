"""Turns a decision key into a saved decision. The desk's obstacles say what an accept still needs."""

import time
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QPoint, QTimer
from PySide6.QtWidgets import QWidget

from sigdesk.desk.actions.decide import decide
from sigdesk.desk.errors import StaleScore
from sigdesk.desk.rules.decisions import Draft, Obstructed, Receipt
from sigdesk.desk.rules.obstacles import Obstacle, obstacles
from sigdesk.desk.rules.reasons import Verdict
from sigdesk.language import tr
from sigdesk.store.errors import ConnectionLost
from sigdesk.ui.guard import KeyGuard
from sigdesk.ui.keyboard import keyboard
from sigdesk.ui.review import advice
from sigdesk.ui.review.amending import Amending
from sigdesk.ui.review.flow import Flow
from sigdesk.ui.review.marking import Marking
from sigdesk.ui.review.reason_dialog import ReasonDialog
from sigdesk.ui.review.state import Review
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.ui.words import decision_name, joined, sentence

READING_MS = 15_000  # how long an accept waits for its order to be prepared


class Deciding(QObject):
    def __init__(
        self,
        screen: QWidget,
        session: Session,
        flow: Flow,
        marking: Marking,
        amending: Amending,
        pane: DocumentPane,
    ) -> None:
        super().__init__(screen)
        self._screen, self._session, self._flow = screen, session, flow
        self._marking, self._amending, self._pane = marking, amending, pane
        self.guard = KeyGuard(pane.view, screen)
        self._seconds, self._keys = 0.0, 0
        self._since: float | None = None
        self._looked_at: object = None
        self._has_waited = False
        self._reading = QTimer(self, singleShot=True, interval=READING_MS)
        self._reading.timeout.connect(self._give_up_waiting)
        keyboard().pressed.connect(self._count_key)
        flow.moved_on.connect(self._begin)
        flow.changed.connect(self._follow)

    def start_clock(self) -> None:
        """Starts timing the decision. Only the time for which its order is on the screen counts."""
        self.stop_clock()
        self._since = time.monotonic()
        self.guard.restart()

    def stop_clock(self) -> None:
        if self._since is not None:
            self._seconds, self._since = self._seconds + time.monotonic() - self._since, None

    def press(self, decision: Verdict, ask: bool = True) -> None:
        """Handles a decision key. With `ask`, even an accept that needs no reason asks for one."""
        review = self._flow.review
        if review is None or self._flow.is_in_step or not self._is_settled(review):
            return
        self._reading.stop()
        if decision != "accept" or self._may_accept(review):
            self._flow.start_step(partial(self._decide, review, decision, ask))

    def _begin(self) -> None:
        self._reading.stop()
        self._seconds, self._keys, self._since, self._has_waited = 0.0, 0, None, False
        self.start_clock()

    def _count_key(self) -> None:
        self._keys += self._screen.isVisible()

    def _follow(self) -> None:
        """Makes the decision keys wait again when the signature, its band or the payment changes."""
        if (review := self._flow.review) is None:
            return
        looked_at = (review.mark and review.mark.look, review.case.payment)
        if looked_at != self._looked_at:
            self._looked_at = looked_at
            self.guard.restart()
        if self._reading.isActive() and review.is_read:
            self._reading.stop()
            self._session.prompt(tr("The order has been read. Look, then accept again."))

    def _give_up_waiting(self) -> None:
        self._has_waited = True
        self._session.prompt(tr("The order has still not been read. Accept again to give a reason, or wait."))

    def _is_settled(self, review: Review) -> bool:
        admitted = self.guard.admits()
        if review.is_moving:
            self._session.prompt(tr("Set the box first."))
        elif self._marking.is_busy:
            self._session.prompt(tr("Wait for the score."))
        elif not admitted:
            self._session.prompt(tr("That key came too quickly. Look, then press it again."))
        else:
            return True
        return False

    def _may_accept(self, review: Review) -> bool:
        """Whether an accept can go ahead. If not, it says why, or shows what is still to be seen or typed."""
        found = obstacles(review.case)
        pages = [obstacle.page for obstacle in found if obstacle.lift == "look" and obstacle.page is not None]
        if review.problem:
            self._session.prompt(tr("An order that cannot be shown cannot be accepted."))
        elif not (review.is_read or self._has_waited):
            self._reading.start()
            self._session.prompt(tr("The order is being read. One moment…"))
        elif (index := review.unseen_index()) is not None:
            review.go_to(index)
            self._session.prompt(tr("Here is another signature on this order. Look, then accept again."))
        elif pages:
            self._pane.show_page(pages[0])
            self.guard.restart()
            self._session.prompt(
                tr("Page {} may be signed too. Look, then accept again.").format(pages[0] + 1)
            )
        elif found and found[0].lift in ("nothing", "call"):
            self._stop_at(review, found[0])
        else:
            return True
        return False

    def _stop_at(self, review: Review, obstacle: Obstacle) -> None:
        if obstacle.fact:
            self._flow.start_step(partial(self._amending.type_facts, review, obstacle))
        else:
            self._session.prompt(obstacle.text)

    async def _decide(self, review: Review, decision: Verdict, ask: bool) -> None:
        if (draft := await self._draft(review, decision, ask)) is None:
            return
        try:
            receipt = await self._save(draft)
        except (Obstructed, StaleScore) as error:
            await self._flow.read_again()
            self.guard.restart()
            self._session.prompt(tr("Nothing was saved. {}").format(sentence(error)))
            return
        self._session.clear_report()
        self._session.say(_summary(review, draft, receipt))
        await self._flow.next()

    async def _draft(self, review: Review, decision: Verdict, ask: bool) -> Draft | None:
        """Drafts the decision, and asks for a reason if it needs one.

        Returns None if the operator cancels.
        """
        case, earlier = review.case, review.snapshot.earlier
        draft = Draft(
            case.order.id,
            decision,
            customer_id=case.customer_id,
            signatures=case.signatures,
            shown_pages=case.shown_pages,
            payment=case.payment,
            order=case.order,
            corrects=earlier.id if review.correcting and earlier else None,
        )
        doubts = [found for found in obstacles(case) if decision == "accept" and found.lift != "look"]
        if ask or doubts:
            likely = advice.likely_reason(review, decision)
            dialog = ReasonDialog(self._screen, decision, likely, advice.objection(case, doubts))
            dialog.move(self._pane.mapToGlobal(QPoint(24, 40)))  # clear of the signatures
            if not await dialog.ask():
                return None
            waived = frozenset(doubt.code for doubt in doubts)
            draft = replace(draft, reason=dialog.reason, note=dialog.note.text(), waived=waived)
        self.start_clock()
        return replace(draft, seconds=self._seconds, keys=self._keys)

    async def _save(self, draft: Draft) -> Receipt:
        """Saves, and tries again once a lost connection is back.

        The draft's id keeps it from being saved twice.
        """
        while True:
            try:
                return await self._session.desk(lambda desk: decide(desk, draft))
            except ConnectionLost as error:
                self._session.report(error)
                await self._session.reconnection()


def _summary(review: Review, draft: Draft, receipt: Receipt) -> str:
    outcome = tr("Sent to a second person") if receipt.state == "awaiting" else decision_name(draft.decision)
    order = joined(review.order.title, payer.customer.name if (payer := review.case.payer) else "")
    return tr("{}: {}  (U reopens it)").format(outcome, order)
