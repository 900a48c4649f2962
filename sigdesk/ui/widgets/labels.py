"""Text on the screen, which is never read as markup."""

from html import escape

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy, QWidget

from sigdesk.ui import theme
from sigdesk.ui.widgets.layouts import Part, column, framed, row


class Label(QLabel):
    """A label of plain text. Its `role` is one of those in style.qss, such as "title" or "caption"."""

    def __init__(self, text: str = "", role: str = "", *, tone: str = "", wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        self.setProperty("role", role)
        self.setProperty("tone", tone)

    def show_text(self, text: str, tone: str = "") -> None:
        """Sets the text and its tone, and hides the label while it is empty."""
        self.setText(text)
        set_tone(self, tone)
        self.setVisible(bool(text))


class ElidedLabel(Label):
    """One line that is cut short with an ellipsis, so that a long name never widens the window."""

    uncut_width = 24  # pixels; it is not made narrower than this, or than its text

    def setText(self, text: str) -> None:
        if (line := " ".join(text.splitlines())) != self.text():
            super().setText(line)
            self.setToolTip(plain_tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(min(self.uncut_width, self.sizeHint().width()), self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), shown)


class Notice(QFrame):
    """A tinted strip with a sentence in it, hidden while there is nothing to say."""

    def __init__(self, *extras: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.label = Label(wrap=True)
        self.setLayout(row(self.label, *extras, grow=self.label))
        self.setContentsMargins(10, 6, 6, 6)
        self.hide()

    def show_text(self, text: str, tone: str = "warn") -> None:
        self.label.show_text(text, tone)
        set_tone(self, tone)
        self.setVisible(bool(text))

    def text(self) -> str:
        return self.label.text()


class Stat(QFrame):
    """A large figure over what it counts."""

    def __init__(self, caption: str) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.figure = Label("–", "figure")
        self.setLayout(column(self.figure, Label(caption, "caption"), spacing=0, margin=10))

    def show_count(self, count: int | None, tone: str = "") -> None:
        """Shows the count, in the tone only if it is not zero."""
        self.figure.show_text("–" if count is None else f"{count:,}", tone if count else "")


def section(title: str, text: str, *parts: Part, grow: Part = None) -> QFrame:
    """A framed part of a screen, with a heading and a sentence on what it is for."""
    heading = column(Label(title, "heading"), Label(text, "muted", wrap=True), spacing=3)
    return framed(column(heading, *parts, grow=grow, spacing=12, margin=16))


def paint_placeholder(widget: QWidget, text: str) -> None:
    """Paints a sentence in the middle of a widget that has nothing else to show."""
    with QPainter(widget) as painter:
        painter.setPen(theme.colour("muted"))
        area = widget.rect().adjusted(16, 0, -16, 0)
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)


def plain_tip(text: str) -> str:
    """A tooltip that shows users' text as it is."""
    return f"<p style='white-space:pre-wrap'>{escape(text)}</p>" if text else ""


def set_tone(widget: QWidget, tone: str) -> None:
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
