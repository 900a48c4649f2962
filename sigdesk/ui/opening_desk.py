"""Opens the desk before the window, and shows the progress of an upgrade or why the desk cannot be opened."""

import sys
from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QEventLoop, Qt, Signal
from PySide6.QtWidgets import QProgressBar

from sigdesk.desk.desk import Desk
from sigdesk.errors import SigdeskError
from sigdesk.language import tr
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.words import sentence


class UpgradeDialog(Dialog):
    """Appears at the first report of progress, so only if the desk needs an upgrade."""

    progressed = Signal(int, int)  # steps done, of how many; any thread may emit these two
    ended = Signal()

    def __init__(self) -> None:
        super().__init__(None, tr("Upgrading the desk"))
        self.bar = QProgressBar()
        self.bar.setAccessibleName(tr("Progress"))
        text = tr("An earlier release made this desk. With a long history, this takes a minute or two.")
        self.set_body(Label(text, wrap=True), self.bar)
        self.cancel_button.hide()
        self.progressed.connect(self._show_progress)

    def reject(self) -> None:
        """Ignores Esc and the close button, since the upgrade goes on anyway."""

    def _show_progress(self, done: int, total: int) -> None:
        self.bar.setRange(0, total)
        self.bar.setValue(done)
        self.show()


def open_desk(location: str | None) -> Desk:
    """Opens it on a worker thread, so that the dialog stays alive through a long upgrade."""
    dialog, loop = UpgradeDialog(), QEventLoop()
    dialog.ended.connect(loop.quit, Qt.ConnectionType.QueuedConnection)
    with ThreadPoolExecutor(1) as worker:
        opening = worker.submit(Desk, location, create=True, progress=dialog.progressed.emit)
        opening.add_done_callback(lambda _: dialog.ended.emit())
        loop.exec()
    dialog.hide()
    try:
        return opening.result()
    except SigdeskError as error:
        if _has_no_terminal():
            failure = Dialog(None, tr("The desk cannot be opened"))
            failure.set_body(Label(sentence(error), wrap=True))
            failure.exec()
        raise


def _has_no_terminal() -> bool:
    """Whether sigdesk was started from a launcher, where no one would read a printed error."""
    return sys.stderr is None or (getattr(sys, "frozen", False) and not sys.stderr.isatty())
