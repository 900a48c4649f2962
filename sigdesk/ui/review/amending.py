"""Changes the current order without deciding it. Each step asks, saves, and reads the order again."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from sigdesk.desk.actions.amend import choose_customer, split_order
from sigdesk.desk.actions.claim import park_order, release_claims
from sigdesk.desk.rules.obstacles import Obstacle
from sigdesk.language import ngettext, tr
from sigdesk.ui.parking import ask_parking_reason
from sigdesk.ui.review.call_dialog import CallDialog
from sigdesk.ui.review.facts_dialog import FactsDialog
from sigdesk.ui.review.flow import Flow
from sigdesk.ui.review.past_dialog import PastDialog
from sigdesk.ui.review.payer_dialog import payer_picker
from sigdesk.ui.review.signatories import SignatoryDialog
from sigdesk.ui.review.split_dialog import SplitDialog
from sigdesk.ui.review.state import Review
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.vision.box import Box


class Amending:
    def __init__(self, screen: QWidget, session: Session, flow: Flow, pane: DocumentPane) -> None:
        self._screen, self._session, self._flow, self._pane = screen, session, flow, pane

    async def choose_payer(self, review: Review) -> None:
        picker = await payer_picker(self._screen, self._session, review.findings.suggestions)
        if await self._ask_beside_page(picker) and picker.customer:
            await self._set_payer(review, picker.customer.id)

    async def type_facts(self, review: Review, obstacle: Obstacle | None = None) -> None:
        """Asks for the facts, and enlarges the page where the one being typed was read."""

        def show_where_read(name: str) -> None:
            facts = [fact for fact in review.facts_on(self._pane.page) if fact.name == name]
            self._pane.view.look_at(Box(*facts[0].box) if facts and facts[0].box else None)

        dialog = FactsDialog(self._screen, self._session, review.case, obstacle)
        dialog.fact_focused.connect(show_where_read)
        is_saved = await self._ask_beside_page(dialog)
        self._pane.view.look_at(None)
        if is_saved:
            await self._flow.read_again()

    async def call_back(self, review: Review) -> None:
        if review.case.payer is None:
            self._session.prompt(tr("Choose the customer first."))
        else:
            await self._ask_beside_page(CallDialog(self._screen, self._session, review.case))
            await self._flow.read_again()

    async def pick_signatory(self, review: Review) -> None:
        if not (review.case.payer and review.mark and review.mark.signature):
            self._session.prompt(tr("Choose the customer and box a signature first."))
        elif await self._ask_beside_page(dialog := SignatoryDialog(self._screen, review.case, review.mark)):
            review.pick_signatory(dialog.signatory_id)

    async def show_past(self, review: Review) -> None:
        if review.mark and (signature := review.mark.signature) and signature.signatory_id:
            await PastDialog(self._screen, self._session, signature).ask()
            await self._flow.read_again()
        else:
            self._session.prompt(tr("Choose the customer and box a signature first."))

    async def enrol(self, review: Review) -> None:
        from sigdesk.ui.customers.enrol_dialog import EnrolDialog

        payer = review.case.payer
        dialog = EnrolDialog(self._screen, self._session, payer.customer if payer else None)
        if await dialog.ask() and dialog.customer and not payer:
            await self._set_payer(review, dialog.customer.id)
        else:
            await self._flow.read_again()

    async def split(self, review: Review) -> None:
        if review.file is None:
            return
        dialog, order_id = (
            SplitDialog(self._screen, self._session, review.file, self._pane.page),
            review.order.id,
        )
        if await dialog.ask():
            starts = dialog.starts
            parts = await self._session.desk(lambda desk: split_order(desk, order_id, starts))
            self._session.say(
                ngettext("Split into {} order.", "Split into {} orders.", len(parts)).format(len(parts))
            )
            await self._flow.open(order_id)

    async def park(self, review: Review) -> None:
        order_id = review.order.id
        if (reason := await ask_parking_reason(self._screen)) is not None:
            await self._session.desk(lambda desk: park_order(desk, order_id, reason))
            self._session.say(tr("Parked. Resume it from the queue."))
            await self._flow.next()

    async def leave_correction(self, review: Review) -> None:
        order_id = review.order.id
        await self._session.desk(lambda desk: release_claims(desk, order_id))
        await self._flow.next()

    async def _set_payer(self, review: Review, customer_id: str) -> None:
        order_id = review.order.id
        if not review.correcting:
            await self._session.desk(lambda desk: choose_customer(desk, order_id, customer_id))
        await self._flow.read_again(customer_id)

    async def _ask_beside_page(self, dialog: Dialog) -> bool:
        """Opens a dialog to the right of the page, which the operator must be able to read."""
        left = self._pane.mapTo(self._screen, QPoint(self._pane.width() + 10, 0)).x()
        dialog.move(self._screen.mapToGlobal(QPoint(left, 10)))
        return await dialog.ask()
