import pytest

from tests.study.conftest import index, scripted  # noqa: F401
from tests.ui.study.simulated import Seat


@pytest.fixture
def sit_at(qtbot):
    """Shows a rating window, and gives the keyboard of someone who sits at it."""

    def sit(window):
        qtbot.addWidget(window)
        window.show()
        return Seat(qtbot, window)

    return sit


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr("sigdesk.ui.guard.LOOK_SECONDS", 0)
