"""What a screen shows when it has nothing to show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from sigdesk.ui import theme
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, as_widget, column, row


class Empty(QWidget):
    def __init__(self, icon: str, *buttons: QWidget) -> None:
        super().__init__()
        picture, self.title, self.text = Label(), Label("", "title"), Label("", "muted", wrap=True)
        picture.setPixmap(theme.pixmap(icon, "faint"))
        for label in (picture, self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._parts = as_widget(
            column(picture, self.title, self.text, row(STRETCH, *buttons, STRETCH), spacing=12)
        )
        self.setLayout(column(STRETCH, self._parts, STRETCH))
        self._parts.hide()

    def show_text(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.text.setText(text)
        self._parts.show()
