"""Shows the order that this one may repeat, or whose signature it may reuse, with both signatures."""

from PySide6.QtWidgets import QWidget

from sigdesk.desk.rules.signature import Signature
from sigdesk.language import tr
from sigdesk.ui.large_dialog import LargeDialog
from sigdesk.ui.review.state import Review
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.comparison import Tile, units
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.ui.widgets.image_view import Viewpoint
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import column, equal_row
from sigdesk.ui.words import amount_text, decided_text, joined, sentence, time_text
from sigdesk.vision.image import Image


class OtherOrderDialog(LargeDialog):
    def __init__(self, parent: QWidget, session: Session, signature: Signature | None, other: Review) -> None:
        super().__init__(parent, tr("The other order"))
        self._session, self._other = session, other
        self.pane = DocumentPane(session, self.commands, editable=False)
        viewpoint = Viewpoint(self)
        self.ours, self.theirs = (
            Tile(tr("On this order"), viewpoint),
            Tile(tr("On the other order"), viewpoint),
        )
        self.overlay = Tile(tr("Overlay: this order in blue, the other in orange"), viewpoint)
        body = equal_row(self.pane, column(self.ours, self.theirs, self.overlay, spacing=6))
        self.set_body(Label(_about(other), "muted", wrap=True), body, grow=body)
        signatory_id = signature and signature.signatory_id
        theirs = min(other.signatures, key=lambda signed: signed.signatory_id != signatory_id, default=None)
        self.ours.view.set_image(signature.raw if signature else None)
        if theirs:
            self.theirs.view.set_image(theirs.raw, unit=units((signature or theirs).raw, [theirs.raw])[0])
        if theirs and signature:
            self.tasks.start(self._show_overlay(signature.raw, theirs.raw))
        self.pane.page_shown.connect(self._mark_page)
        self.pane.set_file(other.file, theirs.page if theirs else None, sentence(other.problem))
        self.pane.setFocus()

    def _mark_page(self) -> None:
        boxes = [(mark.spot.box, "") for mark in self._other.marks if mark.spot.page == self.pane.page]
        self.pane.view.set_boxes(None, kept=boxes)

    async def _show_overlay(self, ours: Image, theirs: Image) -> None:
        if explanation := await self._session.models(lambda verifier: verifier.explain(ours, theirs)):
            self.overlay.view.set_image(explanation.overlay)


def _about(other: Review) -> str:
    order, payment, earlier = other.order, other.case.payment, other.snapshot.earlier
    return joined(
        order.title,
        order.customer_name,
        amount_text(payment.amount, payment.currency),
        payment.payee,
        payment.payee_account,
        tr("received {}").format(time_text(order.received_at)),
        decided_text(earlier) if earlier else tr("not yet decided"),
    )
