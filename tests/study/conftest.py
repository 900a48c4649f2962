import pytest

from sigdesk.desk.models import Models
from tests.desk.conftest import customer, desk, local, location, team  # noqa: F401
from tests.study.material import StudyVerifier, write_index


@pytest.fixture
def scripted(monkeypatch):
    monkeypatch.setattr(Models, "verifier", lambda self: StudyVerifier())


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    return write_index(tmp_path_factory.mktemp("orders"))
