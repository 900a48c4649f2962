"""A few sentences, each on a tinted strip. It takes no room while it is empty, and scrolls when long."""

from collections.abc import Iterable
from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from sigdesk.ui.widgets.actions import Actions
from sigdesk.ui.widgets.labels import Label, Notice
from sigdesk.ui.widgets.layouts import as_widget, clear, column


@dataclass(frozen=True)
class Note:
    text: str
    tone: str
    remark: str = ""  # a few words at its end
    action: str = ""  # the id of an action that helps, whose key it shows


class NoteList(QScrollArea):
    def __init__(self, name: str, commands: Actions, max_height: int) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(name)
        self._commands = commands
        self.notes: list[Note] = []
        self._strips = column(spacing=3)
        self.setWidget(as_widget(self._strips))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setMaximumHeight(max_height)
        self.hide()

    def show_notes(self, notes: Iterable[Note]) -> None:
        if (notes := list(notes)) == self.notes:
            return
        self.notes = notes
        clear(self._strips)
        for note in notes:
            extras: list[QWidget] = [Label(note.remark, "remark", tone=note.tone)] if note.remark else []
            extras += [self._commands.key_button(note.action)] if note.action else []
            self._strips.addWidget(strip := Notice(*extras))
            strip.setContentsMargins(10, 4, 6, 4)
            strip.show_text(note.text, note.tone)
        self.setVisible(bool(notes))
        self.updateGeometry()

    def text(self) -> str:
        return "\n".join(note.text for note in self.notes)

    def sizeHint(self) -> QSize:
        return QSize(200, max(self._strips.heightForWidth(self.width()), 0))

    def minimumSizeHint(self) -> QSize:
        return QSize(200, min(self.sizeHint().height(), 48))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()
