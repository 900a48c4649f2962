"""Keeps a held or bounced key from deciding what was not seen."""

import math
import time

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

# Longer than a keyboard's delay before it repeats, since remote desktops send repeats as new presses.
LOOK_SECONDS = 0.7


class Guard(QObject):
    """Lets a key through once the order has been on the screen, and the keys at rest, for a moment."""

    drawn = Signal()  # the first paint after `restart`

    def __init__(self, watched: QWidget) -> None:
        super().__init__(watched)
        self._watched = watched
        self._drawn_at = math.inf
        self._pressed_at = -math.inf
        watched.installEventFilter(self)

    @property
    def is_drawn(self) -> bool:
        return self._drawn_at != math.inf

    def restart(self) -> None:
        """There is something new to look at."""
        self._drawn_at = math.inf
        self._watched.update()

    def admits(self) -> bool:
        now, pressed_at = time.monotonic(), self._pressed_at
        self._pressed_at = now
        return now - self._drawn_at >= LOOK_SECONDS and now - pressed_at >= LOOK_SECONDS / 3

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and not self.is_drawn:
            self._drawn_at = time.monotonic()
            self.drawn.emit()
        return False
