import gzip
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from sigdesk.errors import SigdeskError
from sigdesk.ui.opening_desk import UpgradeDialog, open_desk

OLD_DESK = Path(__file__).parents[1] / "desk" / "format-1" / "desk.sqlite.gz"


def test_only_an_upgrade_shows_its_progress(tmp_path, monkeypatch):
    shown, path = [], tmp_path / "desk.sqlite"
    monkeypatch.setattr(UpgradeDialog, "show", lambda dialog: shown.append(dialog.bar.value()))
    path.write_bytes(gzip.decompress(OLD_DESK.read_bytes()))
    with open_desk(str(path)) as desk:
        assert desk.history.count() > 0
    assert len(shown) > 1 and shown == sorted(set(shown))
    shown.clear()
    open_desk(str(path)).close()
    assert shown == []


def test_a_file_that_is_no_desk_is_an_error_and_leaves_no_dialog(tmp_path):
    (tmp_path / "desk.sqlite").write_text("not a database " * 100)
    with pytest.raises(SigdeskError):
        open_desk(str(tmp_path / "desk.sqlite"))
    assert not any(widget.isVisible() for widget in QApplication.topLevelWidgets())
