import pytest

from sigdesk.cli.main import main
from sigdesk.desk.actions.straight_through import current_policy
from sigdesk.desk.desk import Desk
from tests.desk.bank import decide, enrol
from tests.postgres import GROUP, shared_server


@pytest.fixture
def admin(capsys):
    def run(location, *words, status=0):
        assert main(["admin", *map(str, words), "--desk", str(location)]) == status
        return "".join(capsys.readouterr())

    return run


def test_from_a_local_desk_to_a_team(local, admin):
    server = shared_server()
    database, customer = server.new_database(), enrol(local)
    url = server.url(database)
    assert "roles are for a desk on a server" in admin(local.location, "grant", "someone", "qa", status=1)
    assert "Moved and verified" in admin(local.location, "move", url)
    admin(url, "allow", GROUP)
    server.add_login("supervisor1")
    assert "no role 'boss'" in admin(url, "grant", "supervisor1", "qa", "boss", status=1)
    admin(url, "grant", "supervisor1", "Supervisor", "operator")
    admin(url, "revoke", "supervisor1", "operator")
    assert "supervisor1: supervisor\n" in admin(url, "roles")
    second = server.url(database, "supervisor1")
    assert "takes the role administrator" in admin(second, "set", "second_person", "off", status=1)
    with Desk(url) as desk:
        enrol(desk, 50, signatory="Second signatory")
        assert "Approved 1" in admin(second, "approve", "--specimens-by", "owner")
        assert len(desk.specimens.in_use(customer.id)) == 6
    assert "waits for a second person" in admin(url, "erase", customer.account, "--yes")
    admin(second, "approve", admin(second, "approvals").split()[0])
    assert "no customer has" in admin(url, "hold", customer.account, status=1)


def test_settings_holds_erasure_and_backup(local, admin, tmp_path):
    desk, customer = local.location, enrol(local)
    decide(local, customer)
    assert "retention_days = 90" in admin(desk, "set", "retention_days", 90)
    for key, value in (("retention_days", "-1"), ("second_person", "perhaps"), ("moved_to", "x")):
        assert key in admin(desk, "set", key, value, status=1)
    assert "0 orders" in admin(desk, "retention")
    admin(desk, "backup", tmp_path / "backup")
    admin(desk, "hold", customer.account, "--note", "Case 12")
    assert "Harbour Mills  Case 12" in admin(desk, "holds")
    assert "legal hold" in admin(desk, "erase", customer.account, "--yes", status=1)
    admin(desk, "lift", customer.account)
    assert "--yes" in admin(desk, "erase", customer.account, status=1)
    assert "has yet to read" in admin(desk, "erase", customer.account, "--yes", status=1)
    admin(desk, "set", "payment_system", "off")
    admin(desk, "erase", customer.account, "--yes")
    admin(tmp_path / "restored", "restore", tmp_path / "backup")
    with Desk(tmp_path / "restored") as restored:
        assert (local.customers.count(), restored.customers.count()) == (0, 1)


def test_straight_through_is_switched_on_only_with_the_previews_count(local, admin):
    words = (local.location, "straight-through", "--limit", "2500", "--currency", "EUR")
    assert "--on 0" in admin(*words)
    assert "not the preview's count" in admin(*words, "--on", 7, status=1)
    assert current_policy(local) is None
    assert "is on, up to 2,500 EUR" in admin(*words, "--on", 0)
    assert "is off" in admin(*words[:2], "--off")
