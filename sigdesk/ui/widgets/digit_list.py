"""A short list in which a digit chooses a row, and other typing goes to a field beside it."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem

from sigdesk.ui.keyboard import digit_of

DIGITS = "1234567890"
ROW_HEIGHT = 27


class DigitList(QListWidget):
    def __init__(self, name: str, options: Mapping[str, str], first: str, field: QLineEdit) -> None:
        """`options` are words by their codes. `first` is the code that is chosen, if it is one of them."""
        super().__init__()
        self.setAccessibleName(name)
        self._codes, self._field = list(options), field
        for digit, words in zip(DIGITS.ljust(len(options)), options.values(), strict=False):
            QListWidgetItem(f"{digit}\u2003{words}", self).setSizeHint(QSize(0, ROW_HEIGHT))
        self.setCurrentRow(self._codes.index(first) if first in options else 0)
        self.setFixedHeight(ROW_HEIGHT * len(options) + 2)

    @property
    def code(self) -> str:
        return self._codes[self.currentRow()]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        text, digit = event.text(), digit_of(event)
        if digit and digit in DIGITS[: len(self._codes)]:
            self.setCurrentRow(DIGITS.index(digit))
        elif not (text and text.isprintable()) or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():  # the key that opened the dialog may still be held down
            self._field.setFocus()
            self._field.end(False)
            self._field.insert(text)
