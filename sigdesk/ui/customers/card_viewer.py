"""Shows the signature cards that are kept for a customer."""

from PySide6.QtWidgets import QWidget

from sigdesk.desk.records.customers import Card
from sigdesk.desk.rules.signatories import day_text
from sigdesk.language import tr
from sigdesk.ui.large_dialog import LargeDialog
from sigdesk.ui.open_file import OpenFile
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.ui.widgets.inputs import choice
from sigdesk.ui.widgets.layouts import STRETCH, row
from sigdesk.ui.words import joined


async def show_cards(parent: QWidget, session: Session, customer_id: str) -> None:
    if cards := await session.desk(lambda desk: desk.customers.cards(customer_id)):
        await CardViewer(parent, session, cards[::-1]).ask()
    else:
        session.prompt(tr("No signature card is kept for this customer."))


class CardViewer(LargeDialog):
    def __init__(self, parent: QWidget, session: Session, cards: list[Card]) -> None:
        super().__init__(parent, tr("Signature card"))
        self._session = session
        self.pane = DocumentPane(session, self.commands, editable=False)
        options = {
            index: joined(day_text(card.added_at), card.name, card.added_by)
            for index, card in enumerate(cards)
        }
        self.which = choice(tr("Signature card"), options)
        self.which.currentIndexChanged.connect(
            lambda index: self.tasks.start(self._show(cards[index]), "show")
        )
        self.set_body(row(self.which, STRETCH), self.pane, grow=self.pane)
        self.pane.setFocus()
        self.tasks.start(self._show(cards[0]), "show")

    async def _show(self, card: Card) -> None:
        document = await self._session.opening(
            lambda desk, renderer: renderer.open(desk.store.blob(card.document), name=card.name)
        )
        self.pane.set_file(OpenFile(document))
