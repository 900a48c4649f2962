"""Splits an order of several pages into several orders."""

from PySide6.QtWidgets import QWidget

from sigdesk.language import tr
from sigdesk.ui.large_dialog import LargeDialog
from sigdesk.ui.open_file import OpenFile
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, row


class SplitDialog(LargeDialog):
    """Asks where to split. Read `starts` afterwards: the pages on which a new order begins."""

    def __init__(self, parent: QWidget, session: Session, file: OpenFile, page: int) -> None:
        super().__init__(parent, tr("Split into several orders"), tr("Split"))
        self.pane = DocumentPane(session, self.commands, editable=False)
        self._pages = file.pages
        self.starts: set[int] = set()
        self.commands.add(
            [
                Action("start", tr("A new order starts here"), "X Space", self._toggle, "scissors"),
                Action("each", tr("One order a page"), "E", lambda: self._set(set(self._pages[1:]))),
            ]
        )
        self.summary = Label("", "muted")
        tools = row(self.commands.button("start"), self.commands.button("each"), STRETCH, self.summary)
        self.set_body(tools, self.pane, grow=self.pane)
        page = max(page, self._pages[1])
        self.pane.set_file(file, page)
        self.pane.setFocus()
        self.resize(760, self.height())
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
