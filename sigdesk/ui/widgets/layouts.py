"""Short ways to make rows, columns and frames."""

from typing import TypeVar

from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QVBoxLayout, QWidget

STRETCH = None
Part = QWidget | QLayout | None
BoxLayout = TypeVar("BoxLayout", bound=QBoxLayout)


def row(*parts: Part, grow: Part = None, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    """Parts from left to right. STRETCH is a gap, and `grow` is the part that takes the spare room."""
    return _fill(QHBoxLayout(), parts, grow, spacing, margin)


def column(*parts: Part, grow: Part = None, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts, grow, spacing, margin)


def equal_row(*parts: Part, spacing: int = 10) -> QHBoxLayout:
    """A row whose parts all have the same width."""
    layout = row(*parts, spacing=spacing)
    for index in range(len(parts)):
        layout.setStretch(index, 1)
    return layout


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


def framed(layout: QLayout) -> QFrame:
    """A raised panel around a layout."""
    widget = QFrame()
    widget.setProperty("role", "frame")
    widget.setLayout(layout)
    return widget


def as_widget(layout: QLayout) -> QWidget:
    """Wraps a layout in a widget, for a splitter or a stack, or to hide it whole."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def clear(layout: QLayout) -> None:
    """Removes and deletes the widgets of a layout."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
