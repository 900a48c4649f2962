"""Plain-text labels, named inputs and terse layouts."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from sigdesk.ui import theme

STRETCH = None
Part = QWidget | QLayout | None
BoxLayout = TypeVar("BoxLayout", bound=QBoxLayout)


class Label(QLabel):
    """Never reads its text as markup. Roles: title, heading, figure, muted, caption, key, badge."""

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


class Line(Label):
    """One line that is cut short with an ellipsis, so that a long name never widens the window."""

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.splitlines()))
        self.setToolTip(plain_tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(min(24, self.sizeHint().width()), self.sizeHint().height())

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


def paint_placeholder(widget: QWidget, text: str) -> None:
    """For a paintEvent with nothing else to paint."""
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


def button(text: str, handler: Callable[[], object], tone: str = "", icon: str = "") -> QPushButton:
    """A button with no key of its own. The tone "accent" marks the main one."""
    made = QPushButton(text)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: handler())
    if tone:
        made.setProperty("tone", tone)
    if icon:
        theme.set_icon(made, icon, "on_tone" if tone == "accent" else tone or "muted")
    return made


def field(name: str, placeholder: str = "") -> QLineEdit:
    made = QLineEdit()
    made.setAccessibleName(name)
    made.setPlaceholderText(placeholder)
    return made


def search_field(placeholder: str) -> QLineEdit:
    made = field(placeholder, placeholder)
    made.addAction(theme.pixmap("search", "faint"), QLineEdit.ActionPosition.LeadingPosition)
    return made


def choice(name: str, options: Mapping[Any, str]) -> QComboBox:
    """A drop-down of {value: words}; read it with `currentData()`."""
    made = QComboBox()
    made.setAccessibleName(name)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    set_options(made, options)
    return made


def set_options(box: QComboBox, options: Mapping[Any, str]) -> None:
    box.clear()
    for value, words in options.items():
        box.addItem(words, value)


def row(*parts: Part, grow: Part = None, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    """Parts from left to right. STRETCH is a gap, and `grow` is the part that takes the spare room."""
    return _fill(QHBoxLayout(), parts, grow, spacing, margin)


def column(*parts: Part, grow: Part = None, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts, grow, spacing, margin)


def _fill(layout: BoxLayout, parts: tuple[Part, ...], grow: Part, spacing: int, margin: int) -> BoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grow))
        else:
            layout.addWidget(part, int(part is grow))
    return layout


def form(fields: Mapping[str, QWidget | QLayout]) -> QFormLayout:
    """Captioned fields; each caption is also its field's accessible name."""
    layout = QFormLayout()
    layout.setHorizontalSpacing(14)
    layout.setVerticalSpacing(8)
    layout.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for caption, part in fields.items():
        if isinstance(part, QWidget) and not isinstance(part, QLabel):
            part.setAccessibleName(caption)
        layout.addRow(Label(caption, "muted"), part)
    return layout


def card(layout: QLayout) -> QFrame:
    """A raised panel around a layout."""
    made = QFrame()
    made.setProperty("role", "card")
    made.setLayout(layout)
    return made


def holder(layout: QLayout) -> QWidget:
    """A layout as a widget, for a splitter or a stack, or to hide it whole."""
    made = QWidget()
    made.setLayout(layout)
    return made


def clear(layout: QLayout) -> None:
    """Removes and deletes the widgets of a layout."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
