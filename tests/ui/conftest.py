from contextlib import ExitStack

import pytest
from PySide6.QtCore import QSettings

from sigdesk.desk.desk import Desk
from sigdesk.ui import app, work
from sigdesk.ui.session import Session

PATIENCE_MS = 60_000


@pytest.fixture(scope="session", autouse=True)
def themed_application(qapp, tmp_path_factory):
    """Keeps the tests away from the user's own settings."""
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("qt"))
    )
    return app.create_application()


@pytest.fixture
def desk(tmp_path):
    with Desk(tmp_path / "desk.sqlite", create=True) as made:
        yield made


@pytest.fixture
def settle(qtbot):
    """Call it to wait for all background work. An awaited dialog counts as work."""
    return lambda: qtbot.waitUntil(work.is_idle, timeout=PATIENCE_MS)


@pytest.fixture
def session(desk):
    """For one screen on its own. `session.errors` lists what the window's banner would have shown."""
    made = Session(desk)
    made.errors = []
    made.failed.connect(made.errors.append)
    yield made
    made.close()


@pytest.fixture
def open_window(qtbot, desk):
    """Call it, once the desk is filled, for the real main window."""

    def opened(*files, on=desk):
        window = windows.enter_context(app.open_window(on, files))
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow, timeout=PATIENCE_MS)
        return window

    with ExitStack() as windows:
        yield opened
    QSettings().clear()
