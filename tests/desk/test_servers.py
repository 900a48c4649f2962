"""PostgreSQL servers as banks really set them up."""

import pytest

from sigdesk.desk.actions.administer import grant_role
from sigdesk.desk.actions.erase import scrub
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.store.errors import StoreError
from tests.desk.bank import alone, decide, enrol
from tests.postgres import shared_server


def test_the_servers_habits_change_nothing(scripted):
    server = shared_server()
    database = server.new_database()
    habits = ("DateStyle = 'SQL, DMY'", "extra_float_digits = 0", "TimeZone = 'Asia/Kolkata'")
    server.sql(*(f"ALTER DATABASE {database} SET {habit}" for habit in habits))
    with Desk(server.url(database), create=True) as desk:
        alone(desk)
        decide(desk, enrol(desk), seconds=0.1 + 0.2)
        assert desk.verify().problem is None


@pytest.mark.parametrize("hosts", ["127.0.0.1:{0},127.0.0.1:{0}", "127.0.0.1,127.0.0.1"])
def test_a_url_may_name_two_hosts(team, hosts, monkeypatch):
    monkeypatch.setenv("PGPORT", str(port := shared_server().port))
    url = f"postgresql://owner@{hosts.format(port)}/{team.database}" + f"?port={port}" * (":" not in hosts)
    with Desk(url) as desk:
        assert desk.store.head() == team.owner.store.head()


def test_a_role_needs_a_login_and_a_login_needs_its_grants():
    server = shared_server()
    server.add_login("operator1")
    with Desk(server.url(database := server.new_database()), create=True) as desk:
        with pytest.raises(DeskError, match="has no login 'operatr1'"):
            grant_role(desk, "operatr1", "operator")
        grant_role(desk, "operator1", "operator")
    with pytest.raises(StoreError, match="sigdesk admin allow"):
        Desk(server.url(database, "operator1"))


def test_a_scrub_does_not_claim_success_while_an_older_snapshot_keeps_rows(team, monkeypatch):
    monkeypatch.setattr("sigdesk.store.postgres._READERS_SECONDS", 0.5)
    reader = team("qa1", "qa")
    with reader.store.snapshot():
        reader.store.value("SELECT 1")
        with pytest.raises(DeskError, match="older transaction"):
            scrub(team.owner)
    scrub(team.owner)
