"""Starts Qt and opens the window on a desk."""

import gc
import signal
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QLocale, QSettings, QTranslator
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from sigdesk.desk.desk import Desk
from sigdesk.errors import SigdeskError
from sigdesk.paths import RESOURCES
from sigdesk.ui import theme
from sigdesk.ui.main_window import MainWindow
from sigdesk.ui.session import Session
from sigdesk.ui.words import translate


def create_application() -> QApplication:
    """The one QApplication, in the user's theme and language."""
    application = cast(QApplication, QApplication.instance() or QApplication(["sigdesk"]))
    if not application.styleSheet():
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        application.setOrganizationName("sigdesk")
        application.setApplicationName("sigdesk")
        application.setWindowIcon(QIcon(str(theme.ICONS / "app.svg")))
        application.setStyle("Fusion")
        application.setFont(theme.load_font())
        translator = QTranslator(application)
        if translator.load(QLocale(), "sigdesk", "_", str(RESOURCES / "translations")):
            application.installTranslator(translator)
        theme.apply()
        application.styleHints().colorSchemeChanged.connect(lambda: theme.apply())
    return application


@contextmanager
def open_window(desk: Desk, files: Sequence[Path] = ()) -> Iterator[MainWindow]:
    """The window, showing and at work. Its threads and processes end with the block."""
    create_application()
    session = Session(desk)
    window = MainWindow(session)
    try:
        session.pages(lambda renderer: renderer.start())
        window.start(files)
        yield window
    finally:
        window.close()
        session.close()
        window.deleteLater()


def run(location: str | None, files: Sequence[Path]) -> int:
    sys.setswitchinterval(0.001)  # a busy thread gives way to the window's sooner
    with Desk(location, create=True) as desk, open_window(desk, files) as window:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: QApplication.exit())
        sys.excepthook = partial(_report_fault, window.session)
        gc.freeze()  # what is loaded by now stays, and need not lengthen every collection
        return QApplication.exec()


def _report_fault(session: Session, kind: type, error: BaseException, _: object) -> None:
    """Without this, a fault in a handler would leave only a key that does nothing."""
    traceback.print_exception(error)
    words = translate("app", "That failed because of a fault in sigdesk ({}: {}).")
    session.report(SigdeskError(words.format(kind.__name__, error)))
