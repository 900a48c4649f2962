import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

PUBLIC_DATA = Path(os.environ.get("SIGDESK_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def public_data():
    if not PUBLIC_DATA.is_dir():
        pytest.skip("the public data is not here: set SIGDESK_DATA to its folder")
    return PUBLIC_DATA


@pytest.fixture(scope="session")
def verifier():
    from sigdesk import Verifier

    return Verifier()


@pytest.fixture(scope="session")
def demo_desk(tmp_path_factory):
    """The file of a demo with 37 decisions. Copy it."""
    from sigdesk.cli.main import main

    path = tmp_path_factory.mktemp("demo") / "desk.sqlite"
    assert main(["demo", "--no-window", "--decisions", "37", "--desk", str(path)]) == 0
    return path


@pytest.fixture
def desk(tmp_path):
    from sigdesk.desk.desk import Desk

    with Desk(tmp_path / "desk.sqlite", create=True) as made:
        yield made
