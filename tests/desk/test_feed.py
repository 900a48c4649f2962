"""The feed across a restore, and who may read it."""

import json
import shutil

import pytest

from sigdesk.cli.main import main
from sigdesk.desk.actions.back_up import back_up, restore
from sigdesk.desk.actions.erase import erase_customer
from sigdesk.desk.actions.feed import UnknownCursor, reconcile
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from tests.desk.bank import decide, enrol, in_the_way, outcomes, prepare, receive
from tests.desk.payment_system import PaymentSystem


def arrives(desk, customer, data=b"the order", fingerprint="page"):
    order = receive(desk, data=data, reference="R-7")
    return prepare(desk, customer, order=order, fingerprint=fingerprint)


@pytest.fixture
def lost(local, tmp_path):
    """A restored desk, its customer, and a payment system that has paid an order which the restore lost."""
    customer, system = enrol(local), PaymentSystem()
    decide(local, customer)
    back_up(local, tmp_path / "backup")
    decide(local, customer, order=arrives(local, customer))
    system.poll(local)
    restore(tmp_path / "backup", str(tmp_path / "restored"))
    with Desk(tmp_path / "restored") as desk:
        yield desk, customer, system


def test_an_old_cursor_is_refused_however_long_the_log_grows(lost):
    desk, customer, system = lost
    for _ in range(10):
        decide(desk, customer)
        with pytest.raises(UnknownCursor, match="admin reconcile"):
            outcomes(desk, system.cursor)


def test_a_copy_of_the_file_put_back_by_hand_refuses_the_cursor_too(local, tmp_path):
    customer = enrol(local)
    back_up(local, tmp_path / "backup")
    with Desk(shutil.copy(tmp_path / "backup", tmp_path / "copy")) as copy:
        for desk in (local, copy):
            decide(desk, customer)
        with pytest.raises(UnknownCursor):
            outcomes(copy, outcomes(local)[-1].cursor)


def test_an_order_that_is_decided_again_has_the_same_key(lost):
    desk, customer, system = lost
    decide(desk, customer, order=arrives(desk, customer))
    before, again = system.lines[-1], outcomes(desk)[-1]
    assert (again.key, again.document) == (before.key, before.document) and again.order_id != before.order_id


@pytest.mark.parametrize("data", [b"the order", b"the same page in an e-mail"])
@pytest.mark.parametrize("reconciled_first", [True, False])
def test_a_lost_accept_is_not_told_again(lost, data, reconciled_first):
    desk, customer, system = lost
    if reconciled_first:
        assert (system.reconcile(desk).lost, system.reconcile(desk).lost) == (1, 0)
    order = arrives(desk, customer, data)
    assert ("decided-before" in in_the_way(desk, order)) == reconciled_first
    decide(desk, customer, order=order)
    system.reconcile(desk)
    assert (system.poll(desk), len(system.paid), desk.queue.counts().by_state) == ([], 2, {})


@pytest.mark.parametrize(("reason", "still_paid"), [("duplicate", 2), ("signature-differs", 1)])
def test_rejecting_a_lost_accept_takes_it_back_unless_it_is_rejected_as_a_repeat(lost, reason, still_paid):
    desk, customer, system = lost
    system.reconcile(desk)
    decide(desk, customer, "reject", order=arrives(desk, customer), reason=reason)
    system.poll(desk)
    assert len(system.paid) == still_paid


def test_a_second_scan_that_was_accepted_before_reconciling_goes_back_to_a_supervisor(lost):
    desk, customer, system = lost
    decide(desk, customer, order=(order := arrives(desk, customer, b"scanned again", "other pixels")))
    assert (system.reconcile(desk).reopened, system.poll(desk)) == (1, [])
    assert desk.orders.get(order.id).state == "referred" and "duplicate" in in_the_way(desk, order)


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx"])
def test_the_command_takes_the_feeds_own_files(local, lost, tmp_path, capsys, ending):
    desk, customer, system = lost
    kept = str(tmp_path / f"kept.{ending}")
    assert main(["export", "outcomes", "--out", kept, "--desk", local.location]) == 0
    assert main(["admin", "reconcile", kept, "--desk", desk.location]) == 0
    said = capsys.readouterr().out
    assert "taken in: 1." in said and outcomes(desk, int(said.split()[-1])) == []
    assert "decided-before" in in_the_way(desk, arrives(desk, customer))
    with pytest.raises(DeskError, match="must reach back"):
        reconcile(desk, system.lines[1:])
    (tmp_path / "bad.jsonl").write_text('{"outcome": "accept"}')
    assert main(["admin", "reconcile", str(tmp_path / "bad.jsonl"), "--desk", desk.location]) == 1
    assert "line 1" in capsys.readouterr().err


def test_erasure_waits_until_the_outcome_is_in_the_payment_systems_hands(desk, customer):
    system, other = PaymentSystem(), enrol(desk, 50, "Quay Works", "999")
    decide(desk, other, writer=50)
    system.poll(desk)
    decide(desk, customer, order=receive(desk, reference="R-9"))
    for lines_stored in (0, None):  # the first poll is lost in a crash
        system.poll(desk, lines_stored)
        with pytest.raises(DeskError, match="has yet to read"):
            erase_customer(desk, customer.id)
    system.poll(desk)
    assert erase_customer(desk, customer.id) and system.lines[-1].reference == "R-9"


def test_the_feeds_login_can_read_nothing_else(team, capsys, tmp_path):
    feed = team("payments", "feed", "operator")
    decide(feed, enrol(feed), "reject")
    assert main(["admin", "revoke", "payments", "operator", "--desk", team.owner.location]) == 0
    capsys.readouterr()
    assert main(["export", "outcomes", "--desk", feed.location]) == 0
    assert json.loads(capsys.readouterr().out)["outcome"] == "reject"
    for words in (
        ["export", "decisions", "--out", str(tmp_path / "a.csv")],
        ["customers", "list"],
        ["audit", "head"],
    ):
        assert main([*words, "--desk", feed.location]) == 1
        assert "may not read this desk" in capsys.readouterr().err
