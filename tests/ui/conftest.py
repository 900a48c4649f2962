import shutil
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings

from sigdesk.desk.actions.claim import resume_order
from sigdesk.desk.desk import Desk
from sigdesk.documents.renderer import Renderer
from sigdesk.intake.background import BackgroundPreparer
from sigdesk.ui import app, guard, work
from sigdesk.ui.session import Session
from tests.ui import bank
from tests.ui.driver import PATIENCE_MS, Driver


@pytest.fixture(scope="session", autouse=True)
def themed_application(qapp, tmp_path_factory):
    """Keeps the tests away from the user's own settings."""
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("qt"))
    )
    return app.create_application()


@pytest.fixture(autouse=True)
def bugs(monkeypatch):
    """The window logs a bug and carries on, which must not pass for success."""
    raised = []
    monkeypatch.setattr(work, "report_bug", lambda error: raised.append(error) or "A bug")
    yield raised
    if raised:
        raise raised[0]


@pytest.fixture(autouse=True)
def no_window_outlives_its_test(qapp):
    """Qt deletes a window only in an event loop. Until then, its dialog takes the next test's keys."""
    yield
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert [widget for widget in qapp.topLevelWidgets() if widget.isVisible()] == []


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


@pytest.fixture(scope="session")
def shared_renderer():
    with Renderer() as renderer:
        yield SimpleNamespace(
            start=renderer.start, open=renderer.open, unlocked=renderer.unlocked, close=lambda: None
        )


@pytest.fixture
def drive(qtbot, open_window, monkeypatch, shared_renderer):
    """Opens the window for a Driver. Unless `whole`, it starts no process and takes keys at once."""

    def opened(*files, whole=False, **where):
        if not whole:
            monkeypatch.setattr("sigdesk.ui.session.Renderer", lambda: shared_renderer)
            monkeypatch.setattr("sigdesk.ui.inbox.Renderer", lambda: shared_renderer)
            monkeypatch.setattr(BackgroundPreparer, "start", lambda self: None)
            monkeypatch.setattr("sigdesk.ui.status_bar.WARM_UP_MS", PATIENCE_MS)
            monkeypatch.setattr(guard, "LOOK_SECONDS", 0)
        driver = Driver(qtbot, open_window(*files, **where))
        driver.window.showNormal()
        driver.window.resize(1366, 720)
        driver.settle()
        return driver

    return opened


@pytest.fixture(scope="session")
def stocked(tmp_path_factory):
    path = tmp_path_factory.mktemp("bank") / "desk.sqlite"
    with Desk(path, create=True) as desk:
        orders = bank.stock(desk)
    return path, orders


@pytest.fixture
def bank_desk(stocked, tmp_path):
    with Desk(shutil.copy(stocked[0], tmp_path / "bank.sqlite")) as desk:
        yield desk


@pytest.fixture
def at_desk(stocked, bank_desk, drive):
    """`at_desk("first", ...)` drives the window on a copy of `bank`'s desk, with those orders open."""

    def opened(*references):
        for reference in references:
            resume_order(bank_desk, stocked[1][reference])
        driver = drive(on=bank_desk)
        driver.desk, driver.orders = bank_desk, stocked[1]
        return driver

    return opened
