"""A page of the rating window that tells the rater something, and waits for a button."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QScrollArea

from sigdesk.language import tr
from sigdesk.ui.widgets.inputs import button
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, Part, as_widget, column, framed, row


class MessagePage(QScrollArea):
    """A heading, a text and a button, which Enter presses. A long text scrolls."""

    def __init__(self, *extras: Part, leave: Callable[[], object] | None = None) -> None:
        """`leave` adds a second button, for a rater who does not want to go on."""
        super().__init__()
        self.heading = Label("", "title")
        self.text = Label(wrap=True)
        self._then: Callable[[], object] = lambda: None
        self.button = button("", lambda: self._then(), "accent")
        self.leave = button(tr("Leave"), leave) if leave else None
        for key in ("Return", "Enter"):
            shortcut = QShortcut(key, self)
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(self._enter)
        buttons = row(STRETCH, *filter(None, [self.leave]), self.button)
        panel = framed(column(self.heading, self.text, *extras, buttons, spacing=16, margin=28))
        panel.setFixedWidth(640)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(as_widget(column(STRETCH, row(STRETCH, panel, STRETCH), STRETCH)))

    def say(self, heading: str, paragraphs: list[str], verb: str, then: Callable[[], object]) -> None:
        self.heading.setText(heading)
        self.text.setText("\n\n".join(paragraphs))
        self.button.setText(verb)
        self._then = then
        self.verticalScrollBar().setValue(0)

    def _enter(self) -> None:
        (self.leave if self.leave and self.leave.hasFocus() else self.button).click()
