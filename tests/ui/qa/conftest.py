import pytest

from tests.desk.conftest import scripted, team  # noqa: F401
from tests.ui.qa.screens import Hands


@pytest.fixture
def hands(qtbot, scripted):  # noqa: F811
    return Hands(qtbot, None)
