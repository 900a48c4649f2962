"""The progress of a job on another thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import shiboken6
from PySide6.QtWidgets import QProgressBar

from sigdesk.errors import SigdeskError
from sigdesk.language import tr
from sigdesk.ui.work import Tasks


class Progress(QProgressBar):
    """Shows a job on another thread, and ends it at its next report once stopped or deleted."""

    def __init__(self, name: str, tasks: Tasks) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._tasks = tasks
        self._stopped = threading.Event()
        self.hide()
        self.destroyed.connect(self._stopped.set)

    @contextmanager
    def running(self) -> Iterator[Callable[[int, int], None]]:
        """Yields what the job calls with how much is done, of how much."""
        stopped = self._stopped
        stopped.clear()
        show, message = self._tasks.from_any_thread(self._show), tr("Stopped before the end.")

        def report(done: int, total: int) -> None:
            if stopped.is_set():
                raise SigdeskError(message)
            show(done, total)

        self._show(0, 0)
        self.show()
        try:
            yield report
        finally:
            if shiboken6.isValid(self):
                self.hide()

    def stop(self) -> None:
        self._stopped.set()

    def _show(self, done: int, total: int) -> None:
        self.setRange(0, total)
        self.setValue(done)
