"""From a decision key to a saved decision."""

import time
from dataclasses import replace

from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QWidget

from sigdesk.desk.actions.decide import decide
from sigdesk.desk.rules.decisions import Draft, Receipt
from sigdesk.desk.rules.obstacles import obstacles
from sigdesk.desk.rules.reasons import Verdict
from sigdesk.language import tr
from sigdesk.store.errors import ConnectionLost
from sigdesk.ui.guard import Guard
from sigdesk.ui.review import advice
from sigdesk.ui.review.case import Case
from sigdesk.ui.review.marking import Marking
from sigdesk.ui.review.reason_dialog import ReasonDialog
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.ui.words import decision_name, joined


class Deciding(QObject):
    def __init__(self, screen: QWidget, session: Session, marking: Marking, pane: DocumentPane) -> None:
        super().__init__(screen)
        self._screen, self._session, self._marking, self._pane = screen, session, marking, pane
        self.guard = Guard(pane.view, screen)
        self._seconds = 0.0
        self._since: float | None = None

    def start_clock(self, afresh: bool = False) -> None:
        """The time of a decision counts only while its order is on the screen."""
        self._seconds = 0.0 if afresh else self.stop_clock()
        self._since = time.monotonic()
        self.guard.restart()

    def stop_clock(self) -> float:
        if self._since is not None:
            self._seconds, self._since = self._seconds + time.monotonic() - self._since, None
        return self._seconds

    def is_ready(self, case: Case, decision: Verdict) -> bool:
        """If not, says why, or brings up what has yet to be seen."""
        admitted = self.guard.admits()
        if self._marking.is_moving:
            self._session.prompt(tr("Set the box first."))
        elif self._marking.is_busy:
            self._session.prompt(tr("Wait for the score."))
        elif not admitted:
            self._session.prompt(tr("That key came too quickly. Look, then press it again."))
        elif decision != "accept":
            return True
        elif case.problem:
            self._session.prompt(tr("An order that cannot be shown cannot be accepted."))
        elif unseen := [place for place, mark in enumerate(case.marks) if mark.signature and not mark.seen]:
            self._marking.go_to(unseen[0])
            self._session.prompt(tr("Here is another signature on this order. Look, then accept again."))
        elif (page := case.unseen_page()) is not None:
            self._pane.show_page(page)
            self.guard.restart()
            self._session.prompt(tr("Page {} may be signed too. Look, then accept again.").format(page + 1))
        elif stopping := [found for found in obstacles(case.judged) if found.lift in ("nothing", "call")]:
            self._session.prompt(stopping[0].text)
        else:
            return True
        return False

    async def draft(self, case: Case, decision: Verdict, ask: bool) -> Draft | None:
        """None if the operator thinks better of it."""
        draft = Draft(
            case.order.id,
            decision,
            customer_id=case.customer_id,
            signatures=case.signatures,
            shown_pages=frozenset(case.shown_pages),
            waived=frozenset(obstacle.code for obstacle in obstacles(case.judged)),
            corrects=case.earlier.id if case.correcting and case.earlier else None,
        )
        warning = advice.objection(case) if decision == "accept" else ""
        if ask or warning:
            likely = advice.likely_reason(case, decision)
            dialog = ReasonDialog(self._screen, decision, likely, warning)
            dialog.move(self._pane.mapToGlobal(QPoint(24, 40)))  # clear of the signatures
            if not await dialog.ask():
                return None
            draft = replace(draft, reason=dialog.reason, note=dialog.note.text())
        self.start_clock()
        return replace(draft, seconds=self._seconds)

    async def save(self, case: Case, draft: Draft) -> None:
        """Waits out a lost connection. The draft keeps its id, so sending it again doubles nothing."""
        while True:
            try:
                receipt = await self._session.desk(lambda desk: decide(desk, draft))
                break
            except ConnectionLost as error:
                self._session.report(error)
                await self._session.reconnection()
        self._session.clear_report()
        self._session.say(self._summary(case, draft, receipt))

    def _summary(self, case: Case, draft: Draft, receipt: Receipt) -> str:
        outcome = (
            tr("Sent to a second person") if receipt.state == "awaiting" else decision_name(draft.decision)
        )
        order = joined(
            case.order.details.reference or case.order.file_name,
            case.payer.customer.name if case.payer else "",
        )
        return tr("{}: {}  (U reopens it)").format(outcome, order)
