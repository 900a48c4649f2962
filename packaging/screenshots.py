"""Makes the manual's pictures from a fresh demo desk: python packaging/screenshots.py [FOLDER]"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QWidget

from sigdesk.demo.cast import NEWCOMER
from sigdesk.demo.filling import fill_demo
from sigdesk.demo.orders import write_files
from sigdesk.desk.desk import Desk
from sigdesk.documents.renderer import Renderer
from sigdesk.intake.preparing import Preparer
from sigdesk.ui import app, theme, work
from sigdesk.ui.customers.enrol_dialog import EnrolDialog

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def wait(done: Callable[[], bool] = work.is_idle) -> None:
    QApplication.processEvents()
    while not (done() and work.is_idle()):
        time.sleep(0.02)
        QApplication.processEvents()


def save(widget: QWidget, path: Path) -> None:
    wait()
    widget.grab().save(str(path))
    print(path)


def take(desk: Desk, files: Path, folder: Path) -> None:
    with app.open_window(desk) as window:
        theme.apply("light")
        window.showNormal()
        window.resize(1440, 860)
        wait(lambda: window.status.has_device)
        save(window, folder / "review.png")
        theme.apply("dark")
        dialog = EnrolDialog(window, window.session, desk.customers.by_account(NEWCOMER.account))
        dialog.resize(1200, 700)
        dialog.ask()
        dialog.tasks.start(dialog.picker.open_declaration(files / "declaration.pdf"))
        save(dialog, folder / "enrol.png")


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else IMAGES
    folder.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch, Desk(Path(scratch, "demo.sqlite"), create=True) as desk:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        fill_demo(desk, decisions=0)
        with Renderer() as renderer:
            preparer = Preparer(desk, renderer, ocr=False)
            while preparer.prepare_next():
                pass
        write_files(Path(scratch))
        take(desk, Path(scratch), folder)


if __name__ == "__main__":
    main()
