"""Buttons and fields, each with an accessible name."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QDate, QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDateEdit,
    QFormLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from sigdesk.desk.rules.reasons import VERDICTS
from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.words import band_name, decision_name
from sigdesk.vision.bands import BANDS


def button(text: str, handler: Callable[[], object], tone: str = "", icon: str = "") -> QPushButton:
    """A button with no key of its own. The tone "accent" marks the main one."""
    widget = QPushButton(text)
    widget.clicked.connect(lambda: handler())
    widget.setProperty("tone", tone)
    if icon:
        theme.set_icon(widget, icon, tone)
    return widget


def field(name: str, placeholder: str = "") -> QLineEdit:
    widget = QLineEdit()
    widget.setAccessibleName(name)
    widget.setPlaceholderText(placeholder)
    return widget


def text_view(name: str, text: str) -> QPlainTextEdit:
    """A read-only view for text of any length. It never reads the text as markup."""
    widget = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    widget.setAccessibleName(name)
    widget.setPlainText(text)
    return widget


def search_field(placeholder: str) -> QLineEdit:
    widget = _SearchField(placeholderText=placeholder)
    widget.setAccessibleName(placeholder)
    widget.addAction(theme.pixmap("search", "faint"), QLineEdit.ActionPosition.LeadingPosition)
    return widget


class _SearchField(QLineEdit):
    def event(self, event: QEvent) -> bool:
        """Lets the screen have Ctrl+E and Ctrl+U, which on X11 the field would keep for editing."""
        is_offered = event.type() == QEvent.Type.ShortcutOverride
        if is_offered and isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_E, Qt.Key.Key_U):
            return False
        return super().event(event)


def day_field(name: str, day: QDate | None = None) -> QDateEdit:
    widget = QDateEdit(day or QDate.currentDate())
    widget.setAccessibleName(name)
    widget.setDisplayFormat("yyyy-MM-dd")
    widget.setDateRange(QDate(1971, 1, 1), QDate(2999, 12, 31))
    widget.setCalendarPopup(True)
    widget.setKeyboardTracking(False)
    return widget


def number_field(name: str, least: int, most: int, value: int, suffix: str = "") -> QSpinBox:
    widget = QSpinBox(minimum=least, maximum=most, value=value, suffix=suffix)
    widget.setAccessibleName(name)
    widget.setMinimumWidth(96)
    return widget


def choice(name: str, options: Mapping[Any, str]) -> QComboBox:
    """A drop-down of {value: words}; read it with `currentData()`."""
    widget = QComboBox()
    widget.setAccessibleName(name)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    set_options(widget, options)
    return widget


def band_filter() -> QComboBox:
    return choice(tr("Band"), {None: tr("Any band"), **{band: band_name(band) for band in BANDS}})


def decision_filter() -> QComboBox:
    return choice(
        tr("Decision"),
        {None: tr("Any decision"), **{verdict: decision_name(verdict) for verdict in VERDICTS}},
    )


def set_options(box: QComboBox, options: Mapping[Any, str]) -> None:
    box.clear()
    for value, words in options.items():
        box.addItem(words, value)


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
