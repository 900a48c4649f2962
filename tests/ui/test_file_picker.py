import subprocess
import sys

import pytest
from PySide6.QtWidgets import QFileDialog, QFileSystemModel, QWidget

from sigdesk.ui.widgets.dialogs import choose_files

fcntl = pytest.importorskip("fcntl")
TAKE_LOCK = "import fcntl, sys; fcntl.lockf(open(sys.argv[1], 'r+b'), fcntl.LOCK_EX | fcntl.LOCK_NB)"


def test_listing_a_folder_drops_no_lock_on_a_file_in_it(qtbot, tmp_path):
    qtbot.addWidget(parent := QWidget())
    path = tmp_path / "desk.sqlite-wal"
    path.write_bytes(b"SQLite format 3\0")
    with path.open("r+b") as held:
        fcntl.lockf(held, fcntl.LOCK_EX)
        choose_files(parent, "Open")
        dialog = parent.findChild(QFileDialog)
        dialog.setDirectory(str(tmp_path))
        model = dialog.findChild(QFileSystemModel)
        qtbot.waitUntil(lambda: model.rowCount(model.index(str(tmp_path))) == 1)
        dialog.grab()
        dialog.reject()
        another_process = subprocess.run(
            [sys.executable, "-c", TAKE_LOCK, path], capture_output=True, text=True
        )
    assert "BlockingIOError" in another_process.stderr
