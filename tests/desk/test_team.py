"""Roles, the second person, and what the server itself enforces."""

from decimal import Decimal

import pytest

from sigdesk.desk.actions.administer import change_setting, grant_role, revoke_role
from sigdesk.desk.actions.amend import type_facts
from sigdesk.desk.actions.approve import approve, decline
from sigdesk.desk.actions.back_up import back_up
from sigdesk.desk.actions.claim import claim_next, claim_order
from sigdesk.desk.actions.customers import add_customer, set_mandate
from sigdesk.desk.actions.decide import decide as save_decision
from sigdesk.desk.actions.enrol import revoke_specimens
from sigdesk.desk.actions.erase import erase_customer, lift_hold, place_hold
from sigdesk.desk.actions.install_models import roll_back_models
from sigdesk.desk.actions.qa import draw_sample, record_second_look, record_truth
from sigdesk.desk.actions.receive import receive_file
from sigdesk.desk.actions.straight_through import preview_policy
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import ClaimLost, DeskError, NotAllowed
from sigdesk.desk.records.files import Source
from sigdesk.desk.records.queue import QueueFilter
from sigdesk.desk.rules.decisions import Draft
from sigdesk.desk.rules.mandates import Mandate
from sigdesk.desk.rules.straight_through import Policy
from sigdesk.desk.scoring import score as score_crop
from sigdesk.store.errors import ConnectionLost, StoreError
from sigdesk.store.transaction import Transaction
from tests.desk.bank import BLANK, decide, draft, enrol, outcomes, receive, score, signed_by
from tests.postgres import shared_server

PASSED_ON = QueueFilter(states=("referred", "awaiting"))


@pytest.fixture
def staff(team):
    """An operator, a supervisor, and a customer whom the two have enrolled."""
    operator, supervisor = team("operator1", "operator"), team("supervisor1", "supervisor")
    customer = enrol(operator)
    approve(supervisor, supervisor.approvals.waiting()[0].id)
    return operator, supervisor, customer


def test_roles_are_enforced_and_an_unknown_login_has_none(team, staff, tmp_path):
    operator, _, customer = staff
    with pytest.raises(NotAllowed, match="stranger has no role"):
        team("stranger")
    qa, decision = team("qa1", "qa"), decide(operator, customer)
    for refused in (
        lambda: grant_role(operator, "operator1", "supervisor"),
        lambda: change_setting(operator, "second_person", False),
        lambda: preview_policy(operator, Policy(Decimal(1), "EUR")),
        lambda: erase_customer(operator, customer.id),
        lambda: back_up(operator, tmp_path / "copy"),
        lambda: record_truth(operator, decision.order_id, "genuine", "call-back"),
        lambda: outcomes(operator),
        lambda: roll_back_models(operator),
        lambda: claim_next(qa),
        lambda: add_customer(qa, "New", "5"),
        lambda: receive(qa),
    ):
        with pytest.raises(NotAllowed):
            refused()
    revoke_role(team.owner, "operator1", "operator")
    with pytest.raises(NotAllowed):
        Desk(operator.location)
    with pytest.raises(DeskError, match="last administrator"):
        revoke_role(team.owner, "owner", "administrator")


def test_specimens_wait_for_someone_else(team):
    first, second = team("supervisor1", "supervisor"), team("supervisor2", "supervisor")
    customer = enrol(first)
    enrol(first, 90, signatory="Doubtful signatory")
    good, doubtful = first.approvals.waiting()
    assert score_crop(first, signed_by(10), customer.id).band == "unscorable"
    with pytest.raises(NotAllowed, match="someone else"):
        approve(first, good.id)
    approve(second, good.id)
    decline(second, doubtful.id)
    assert [score_crop(first, signed_by(writer), customer.id).band for writer in (10, 90)] == [
        "match",
        "mismatch",
    ]
    with pytest.raises(DeskError, match="declined already"):
        approve(second, doubtful.id)
    assert not revoke_specimens(first, customer.id, [first.specimens.in_use(customer.id)[0].id])
    assert not set_mandate(first, customer.id, Mandate.of_any(2))
    assert len(first.specimens.in_use(customer.id)) == 3


def test_redrawing_the_box_is_no_way_round_the_second_person(staff):
    operator, supervisor, customer = staff
    assert not decide(operator, customer).pending
    specimen = operator.specimens.images([operator.specimens.in_use(customer.id)[0].id])[0]
    for tried, flag in ((signed_by(90), "mismatch"), (BLANK, "unscorable"), (specimen, "copy")):
        order = receive(operator)
        score(operator, order, customer, tried)
        accepted = decide(operator, customer, order=order)
        assert (accepted.band, accepted.pending, accepted.flags) == ("match", True, (flag,))
    bare = claim_order(operator, receive(operator).id)
    assert (
        save_decision(
            operator, Draft(bare.id, "accept", "accept-other", waived={"no-customer", "unprepared"})
        ).state
        == "awaiting"
    )
    assert len(outcomes(supervisor)) == 1
    assert claim_next(operator, PASSED_ON) is None
    assert not decide(supervisor, customer, order=claim_next(supervisor, PASSED_ON)).pending
    assert len(outcomes(supervisor)) == 2


def test_no_one_is_their_own_second_person(team, staff):
    _, supervisor, customer = staff
    order = receive(supervisor)
    for decision in ("accept", "accept", "refer", "accept"):
        decide(supervisor, customer, decision, 90, order)
    assert outcomes(supervisor) == []
    assert claim_next(supervisor, PASSED_ON) is None
    other = team("supervisor2", "supervisor")
    assert not decide(other, customer, writer=90, order=claim_next(other, PASSED_ON)).pending


def test_a_referred_order_is_the_supervisors(team, staff):
    operator, supervisor, customer = staff
    referral = decide(operator, customer, "refer")
    with pytest.raises(NotAllowed):
        claim_order(operator, referral.order_id)
    assert type_facts(operator, referral.order_id, {"amount": "5"}).details.amount == 5
    with pytest.raises(NotAllowed, match="not their own"):
        type_facts(team("operator2", "operator"), referral.order_id, {"amount": "6"})
    order = claim_next(supervisor, PASSED_ON)
    with pytest.raises(ClaimLost, match="supervisor1 is working"):
        save_decision(operator, draft(operator, order, customer, corrects=referral.id))
    rejection = decide(supervisor, customer, "reject", order=order)
    with pytest.raises(NotAllowed, match="not their own"):
        save_decision(operator, draft(operator, order, customer, corrects=rejection.id))


def test_a_file_that_grew_after_its_decision_is_the_supervisors(staff):
    operator, supervisor, customer = staff
    first = decide(operator, customer)
    receive_file(operator, Source("/inbox/a.tif"), b"longer", 1, grown_from=first.file_id)
    order = operator.orders.get(first.order_id)
    with pytest.raises(ClaimLost, match="grew"):
        save_decision(operator, draft(operator, order, customer, corrects=first.id))
    assert not decide(supervisor, customer, order=order).pending
    assert len(outcomes(supervisor)) == 1


def test_a_second_look_comes_from_someone_else(team, staff):
    both = team("operator2", "operator", "qa")
    own = decide(both, staff[2])
    assert draw_sample(both, 5) == [own.id]
    assert (both.qa.waiting(), team.owner.qa.waiting()) == ([], [own.id])
    with pytest.raises(NotAllowed):
        record_second_look(both, own.id, "accept")


def test_erasure_takes_two_and_a_hold_placed_meanwhile_stops_it(team, staff):
    operator, supervisor, customer = staff
    decide(operator, customer, note="Called")
    outcomes(supervisor)
    assert not erase_customer(team.owner, customer.id)
    (request,) = supervisor.approvals.waiting()
    place_hold(team.owner, customer.id)
    with pytest.raises(DeskError, match="legal hold"):
        approve(supervisor, request.id)
    lift_hold(team.owner, customer.id)
    approve(supervisor, request.id)
    assert operator.customers.count() == operator.store.value("SELECT count(*) FROM approvals") == 0


def test_an_operators_login_cannot_alter_history_or_roles(staff):
    operator, _, customer = staff
    decide(operator, customer, note="Called")
    for statement, words in (
        ("UPDATE decisions SET decision = 'reject'", "permission denied"),
        ("DELETE FROM log", "permission denied"),
        ("TRUNCATE decisions", "permission denied"),
        ("UPDATE blobs SET data = ''", "permission denied"),
        ("DROP TRIGGER guard_roles ON roles", "must be owner"),
        ("DELETE FROM notes", "may erase"),
        ("UPDATE head SET seq = 1", "only moves forward"),
        (
            "INSERT INTO roles (id, login, role) VALUES ('x', 'operator1', 'administrator')",
            "may change roles",
        ),
        ("UPDATE roles SET login = 'operator1' WHERE role = 'administrator'", "may change roles"),
        ("INSERT INTO log (seq, actor) VALUES (999, 'supervisor1')", "must be the login"),
        ("INSERT INTO decisions (id, operator) VALUES ('x', 'supervisor1')", "must be the login"),
    ):
        with pytest.raises(StoreError, match=words):
            operator.store.execute(statement)


def test_a_dropped_connection_is_reported_and_loses_nothing(team, staff, monkeypatch):
    operator, _, customer = staff
    accept = draft(operator, claim_order(operator, receive(operator).id), customer)
    hang_up = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = 'operator1'"
    with monkeypatch.context() as patch:
        patch.setattr(Transaction, "log", lambda *_: shared_server().sql(hang_up) or operator.store.head())
        with pytest.raises(ConnectionLost, match="no connection to postgresql://"):
            save_decision(operator, accept)
    assert operator.history.count() == 0
    assert save_decision(operator, accept).state == "decided"
    shared_server().sql(hang_up)
    assert operator.history.count() == 1  # dropped while idle: no one need notice


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://nobody:hunter2@127.0.0.1:{port}/postgres",
        "postgresql://127.0.0.1:{port}/missing?user=owner&password=hunter2",
        "postgresql://owner:hunter2@127.0.0.1:{port}/postgres",
        "postgresql://owner:hunter2%zz@127.0.0.1:{port}/postgres",
        "postgresql://owner:x@hunter2@127.0.0.1:{port}/postgres",
        "postgresql://owner:hunter2/x@127.0.0.1:{port}/postgres",
        "postgresql://owner:12/hunter2@127.0.0.1:{port}/postgres",
        "postgresq://owner:hunter2@127.0.0.1:{port}/postgres",
        "host=127.0.0.1 password=hunter2",
    ],
)
def test_no_error_shows_a_password_or_falls_back_to_a_local_desk(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(StoreError) as refusal:
        Desk(url.format(port=shared_server().port), create="owner:hunter2@127" not in url or "sq:" in url)
    assert "hunter2" not in str(refusal.value)
    assert list(tmp_path.iterdir()) == []
