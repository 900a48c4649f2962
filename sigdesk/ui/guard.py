"""Keeps a held or bounced key from deciding what was not seen."""

import math
import time

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

# Longer than a keyboard's delay before it repeats, since remote desktops send repeats as new presses.
LOOK_SECONDS = 0.7
REPEAT_MS = 200


class KeyGuard(QObject):
    """Lets a key through once `watched` has been shown for a moment, unless one was just pressed."""

    drawn = Signal()  # the first paint after `restart`

    def __init__(self, watched: QWidget, keys_from: QWidget | None = None) -> None:
        """`keys_from` is the parent of every widget that may have the focus."""
        super().__init__(watched)
        self._watched = watched
        self._drawn_at = math.inf
        self._pressed_at = -math.inf
        self._repeated_ms = -math.inf
        for widget in filter(None, (watched, keys_from)):
            widget.installEventFilter(self)

    @property
    def is_drawn(self) -> bool:
        return self._drawn_at != math.inf

    def restart(self) -> None:
        """Makes keys wait again, because there is something new to look at."""
        self._drawn_at = math.inf
        self._watched.update(0, 0, 1, 1)  # one pixel is enough to cause a paint event

    def admits(self) -> bool:
        now, pressed_at = time.monotonic(), self._pressed_at
        self._pressed_at = now
        return now - self._drawn_at >= LOOK_SECONDS and now - pressed_at >= LOOK_SECONDS / 3

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            # On X11, Qt reports a few of a held key's repeats as new presses, so those go by their time.
            if event.isAutoRepeat() or abs(event.timestamp() - self._repeated_ms) < REPEAT_MS:
                self._repeated_ms, self._pressed_at = event.timestamp(), time.monotonic()
        elif event.type() == QEvent.Type.Paint and watched is self._watched and not self.is_drawn:
            self._drawn_at = time.monotonic()
            self.drawn.emit()
        return False
