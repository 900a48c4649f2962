"""Shows the first page of a large file, while the file is being added to the desk."""

from PySide6.QtWidgets import QWidget

from sigdesk.language import tr
from sigdesk.ui.files import Arriving
from sigdesk.ui.widgets.empty import Empty
from sigdesk.ui.widgets.layouts import column, framed, row
from sigdesk.ui.widgets.page_view import PageView


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.view, self._words = PageView(tr("The first page"), editable=False), Empty("inbox")
        layout = row(framed(column(self.view, margin=1)), self._words)
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)
        self.setLayout(layout)

    def show_file(self, arriving: Arriving | None) -> None:
        self.view.set_image(arriving.first_page if arriving else None)
        if arriving:
            self._words.show_text(tr("Adding a large file…"), arriving.name)
