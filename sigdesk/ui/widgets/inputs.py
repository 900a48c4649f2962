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
    made = QPushButton(text)
    made.clicked.connect(lambda: handler())
    made.setProperty("tone", tone)
    if icon:
        theme.set_icon(made, icon, tone)
    return made


def field(name: str, placeholder: str = "") -> QLineEdit:
    made = QLineEdit()
    made.setAccessibleName(name)
    made.setPlaceholderText(placeholder)
    return made


def text_view(name: str, text: str) -> QPlainTextEdit:
    """Text of any length to read, never as markup."""
    made = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    made.setAccessibleName(name)
    made.setPlainText(text)
    return made


def search_field(placeholder: str) -> QLineEdit:
    made = _SearchField(placeholderText=placeholder)
    made.setAccessibleName(placeholder)
    made.addAction(theme.pixmap("search", "faint"), QLineEdit.ActionPosition.LeadingPosition)
    return made


class _SearchField(QLineEdit):
    def event(self, event: QEvent) -> bool:
        """On X11 a field would keep Ctrl+E and Ctrl+U, which are its screen's keys, for editing."""
        is_offered = event.type() == QEvent.Type.ShortcutOverride
        if is_offered and isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_E, Qt.Key.Key_U):
            return False
        return super().event(event)


def day_field(name: str, day: QDate | None = None) -> QDateEdit:
    made = QDateEdit(day or QDate.currentDate())
    made.setAccessibleName(name)
    made.setDisplayFormat("yyyy-MM-dd")
    made.setDateRange(QDate(1971, 1, 1), QDate(2999, 12, 31))
    made.setCalendarPopup(True)
    made.setKeyboardTracking(False)
    return made


def number_field(name: str, least: int, most: int, value: int, suffix: str = "") -> QSpinBox:
    made = QSpinBox(minimum=least, maximum=most, value=value, suffix=suffix)
    made.setAccessibleName(name)
    made.setMinimumWidth(96)
    return made


def choice(name: str, options: Mapping[Any, str]) -> QComboBox:
    """A drop-down of {value: words}; read it with `currentData()`."""
    made = QComboBox()
    made.setAccessibleName(name)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    set_options(made, options)
    return made


def band_filter() -> QComboBox:
    return choice(tr("Band"), {None: tr("Any band"), **{band: band_name(band) for band in BANDS}})


def decision_filter() -> QComboBox:
    return choice(tr("Decision"), {None: tr("Any decision"), **{one: decision_name(one) for one in VERDICTS}})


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
