"""Makes the shortcuts work in every keyboard layout, and signals each key that is pressed in any window.

Qt matches a shortcut by its character. A Russian or Greek layout has no Latin letters, and AZERTY has its
digits under Shift, so such a key is matched by its position on the keyboard instead.
"""

import sys
import unicodedata
from functools import cache

from PySide6.QtCore import QEvent, QKeyCombination, QObject, Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication, QKeyEvent, QKeySequence, QWindow
from PySide6.QtWidgets import QApplication, QWidget

# By the scan code of each row's first key. X11 and Wayland count from 8 higher than Windows does.
_ROWS = {2: "1234567890", 16: "QWERTYUIOP", 30: "ASDFGHJKL", 44: "ZXCVBNM"}
_OFFSET = 0 if sys.platform == "win32" else 8
_US_KEYS = {code: key for first, row in _ROWS.items() for code, key in enumerate(row, first + _OFFSET)}
_MODIFIERS = (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_AltGr, Qt.Key.Key_Meta)
_CTRL_OR_ALT = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


def digit_of(event: QKeyEvent) -> str:
    """The digit that a key stands for, or ""."""
    key = _by_position(event) or event.text()
    return key if key.isascii() and key.isdigit() and not event.modifiers() & _CTRL_OR_ALT else ""


def _by_position(event: QKeyEvent) -> str:
    """The letter or digit that a US keyboard has at this key, if the layout has none there, or ""."""
    usual = _US_KEYS.get(event.nativeScanCode(), "")
    if not usual or event.key() > sys.maxunicode or (given := chr(event.key())) == usual:
        return ""
    if usual.isdigit():
        return "" if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or given.isdigit() else usual
    is_latin = given.isascii() or unicodedata.name(given, "").startswith("LATIN")
    return usual if not is_latin or (usual, given) == ("Q", ";") else ""  # Greek has its question mark there


class Keyboard(QObject):
    pressed = Signal()  # not for a modifier alone, nor for a held key's repeats

    def __init__(self, application: QGuiApplication) -> None:
        super().__init__(application)
        application.focusWindowChanged.connect(self._watch)

    def _watch(self, window: QWindow | None) -> None:
        if window is not None:
            window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        # Qt sends a ShortcutOverride for every press. A KeyPress follows only if no shortcut took it.
        if event.type() == QEvent.Type.ShortcutOverride:
            if not (event.isAutoRepeat() or event.key() in _MODIFIERS):
                self.pressed.emit()
        elif event.type() == QEvent.Type.KeyPress and (action := _action_by_position(event)):
            if action.autoRepeat() or not event.isAutoRepeat():
                action.trigger()
            return True
        return False


def _action_by_position(event: QKeyEvent) -> QAction | None:
    front, focus = QApplication.activeWindow(), QApplication.focusWidget()
    is_typing = focus is not None and focus.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
    if not (key := _by_position(event)) or front is None or QApplication.activePopupWidget():
        return None
    if is_typing and not event.modifiers() & _CTRL_OR_ALT:
        return None
    keys = QKeySequence(QKeyCombination(event.modifiers(), Qt.Key(ord(key))))
    for action in front.findChildren(QAction):
        owner = action.parent()
        is_showing = isinstance(owner, QWidget) and owner.isVisible() and owner.window() is front
        if keys in action.shortcuts() and action.isEnabled() and is_showing:
            return action
    return None


@cache
def keyboard() -> Keyboard:
    application = QApplication.instance()
    assert isinstance(application, QGuiApplication)
    return Keyboard(application)
