"""Starts Qt and opens the window on a desk."""

import gc
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QLibraryInfo, QSettings, QTranslator
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from sigdesk.bugs import report_bug
from sigdesk.desk.desk import Desk
from sigdesk.documents.renderer import Renderer
from sigdesk.errors import SigdeskError
from sigdesk.heap import share_one_heap
from sigdesk.language import catalogue
from sigdesk.ui import theme
from sigdesk.ui.keyboard import keyboard
from sigdesk.ui.main_window import MainWindow
from sigdesk.ui.opening_desk import open_desk
from sigdesk.ui.session import Session

UNSCALED_4K = 2000  # pixels; on a taller screen the text would be too small to read


def create_application() -> QApplication:
    """Returns the QApplication, which the first call sets up in the user's theme and language."""
    application = cast(QApplication, QApplication.instance() or _new_application())
    if not application.styleSheet():
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        application.setOrganizationName("sigdesk")
        application.setApplicationName("sigdesk")
        application.setWindowIcon(QIcon(str(theme.ICONS / "app.svg")))
        application.setStyle("Fusion")
        application.setFont(theme.load_font())
        _translate_qt(application)
        theme.apply()
        keyboard()
        application.styleHints().colorSchemeChanged.connect(lambda: theme.apply())
    return application


def _translate_qt(application: QApplication) -> None:
    """Loads Qt's own catalogue, for the file dialogs and the names of keys."""
    translator = QTranslator(application)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if (language := catalogue().info().get("language")) and translator.load(f"qtbase_{language}", folder):
        application.installTranslator(translator)


def _new_application() -> QApplication:
    """Starts Qt, and enlarges the window on a 4K screen that the system does not scale."""
    application = QApplication(["sigdesk"])
    if application.primaryScreen().size().height() >= UNSCALED_4K and "QT_SCALE_FACTOR" not in os.environ:
        application.shutdown()
        os.environ["QT_SCALE_FACTOR"] = "1.5"
        application = QApplication(["sigdesk"])
    return application


@contextmanager
def open_window(
    desk: Desk, files: Sequence[Path] = (), renderer: Renderer | None = None
) -> Iterator[MainWindow]:
    """Opens the window on a desk. Its threads and processes end with the block."""
    create_application()
    share_one_heap()
    sys.setswitchinterval(0.001)  # a busy thread gives way to the window's sooner
    session = Session(desk, renderer)
    window = MainWindow(session)
    try:
        window.start(files)
        gc.freeze()  # the collector skips what is loaded by now, which makes its pauses shorter
        yield window
    finally:
        gc.unfreeze()
        window.close()
        session.close()
        window.deleteLater()


def run(location: str | None, files: Sequence[Path], renderer: Renderer) -> int:
    create_application()
    with open_desk(location) as desk, open_window(desk, files, renderer) as window:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: QApplication.exit())
        sys.excepthook = partial(_show_bug, window.session)
        return QApplication.exec()


def _show_bug(session: Session, kind: type, error: BaseException, _: object) -> None:
    """Shows a bug in a handler, which would otherwise look like a key that does nothing."""
    session.report(SigdeskError(report_bug(error)))
