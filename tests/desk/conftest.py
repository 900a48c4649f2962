from contextlib import ExitStack

import pytest

from sigdesk.desk.actions.administer import allow_group, grant_role
from sigdesk.desk.desk import Desk
from sigdesk.desk.models import Models
from tests.desk.bank import ScriptedVerifier, alone, enrol
from tests.postgres import GROUP, shared_server


@pytest.fixture
def scripted(monkeypatch):
    verifier = ScriptedVerifier()
    monkeypatch.setattr(Models, "verifier", lambda self: verifier)
    return verifier


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    """Where a desk can be made, on each engine."""
    if request.param == "sqlite":
        return str(tmp_path / "desk.sqlite")
    return shared_server().url(shared_server().new_database())


@pytest.fixture
def desk(location, scripted):
    """One person with every role, on each engine. Whatever the test did, the log must verify after it."""
    with Desk(location, create=True) as desk:
        alone(desk)
        yield desk
        assert desk.verify().problem is None


@pytest.fixture
def local(tmp_path, scripted):
    with Desk(tmp_path / "local.sqlite", create=True) as desk:
        yield desk


@pytest.fixture
def customer(desk):
    return enrol(desk)


@pytest.fixture
def team(scripted):
    """`team("login", *roles)` opens a team desk, with its default settings, as that login."""
    server = shared_server()
    database = server.new_database()
    with ExitStack() as desks:
        owner = desks.enter_context(Desk(server.url(database), create=True))
        allow_group(owner, GROUP)

        def member(login, *roles):
            server.add_login(login)
            for role in roles:
                grant_role(owner, login, role)
            return desks.enter_context(Desk(server.url(database, login)))

        member.owner, member.database = owner, database
        yield member
        assert owner.verify().problem is None
