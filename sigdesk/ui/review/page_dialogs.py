"""Dialogs around a file's pages: splitting an order, and looking at another one."""

from PySide6.QtWidgets import QWidget

from sigdesk.language import tr
from sigdesk.ui.actions import Action, Actions
from sigdesk.ui.evidence import EvidenceDialog
from sigdesk.ui.review.case import load_case
from sigdesk.ui.session import Session
from sigdesk.ui.sheets import Sheets
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, row
from sigdesk.ui.words import joined, time_text


class PagesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, title: str, confirm: str = "") -> None:
        super().__init__(parent, title, confirm)
        self.commands = Actions(self)
        self.pane = DocumentPane(session, self.commands, editable=False)
        self.resize(760, int(parent.window().height() * 0.94))


class SplitDialog(PagesDialog):
    """Read `starts` afterwards: the pages on which a new order begins."""

    def __init__(self, parent: QWidget, session: Session, sheets: Sheets, page: int) -> None:
        super().__init__(parent, session, tr("Split into several orders"), tr("Split"))
        self._pages = sheets.pages
        self.starts: set[int] = set()
        self.commands.add(
            [
                Action("start", tr("A new order starts here"), "X Space", self._toggle, "scissors"),
                Action("each", tr("One order a page"), "E", lambda: self._set(set(self._pages[1:]))),
            ]
        )
        self.summary = Label("", "muted")
        tools = row(self.commands.keyed("start"), self.commands.keyed("each"), STRETCH, self.summary)
        self.set_body(tools, self.pane, grow=self.pane)
        page = max(page, self._pages[1])
        self.pane.set_sheets(sheets, page)
        self.pane.setFocus()
        self._set({page})

    def _toggle(self) -> None:
        self._set((self.starts ^ {self.pane.page}) - {self._pages.start})

    def _set(self, starts: set[int]) -> None:
        self.starts = starts
        for page in self._pages:
            begins = page in starts or page == self._pages.start
            self.pane.thumbnails.mark(page, tr("starts") if begins else "", "accent" if begins else "muted")
        self.summary.setText(tr("Orders: {}").format(len(starts) + 1))
        self.confirm_button.setEnabled(bool(starts))


async def show_other_order(parent: QWidget, session: Session, order_id: str) -> None:
    """As it was decided or, if it still waits, its page with its signature boxed."""

    case = await session.opening(lambda desk, renderer: load_case(desk, renderer, order_id))
    if case.earlier:
        EvidenceDialog(parent, session, case.earlier).ask()
        return
    dialog = PagesDialog(parent, session, tr("The other order, not yet decided"))
    about = joined(case.order.details.reference, case.order.customer_name, time_text(case.order.received_at))
    dialog.set_body(Label(about, "muted", wrap=True), dialog.pane, grow=dialog.pane)

    def mark_page() -> None:
        boxes = [(mark.spot.box, "") for mark in case.marks if mark.spot.page == dialog.pane.page]
        dialog.pane.view.set_boxes(None, kept=boxes)

    dialog.pane.page_shown.connect(mark_page)
    dialog.pane.set_sheets(case.sheets, case.first_page, case.problem)
    dialog.ask()
