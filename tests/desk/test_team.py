"""Roles, the second person, and what the server itself enforces."""

from decimal import Decimal

import pytest

from sigdesk.desk.decisions import Draft
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import ClaimLost, DeskError, NotAllowed
from sigdesk.desk.files import Source
from sigdesk.desk.queue import QueueFilter
from sigdesk.desk.straight_through import Policy
from sigdesk.store.errors import ConnectionLost, StoreError
from sigdesk.store.transaction import Transaction
from tests.desk.bank import BLANK, decide, draft, enrol, receive, score, signed_by
from tests.postgres import shared_server

PASSED_ON = QueueFilter(states=("referred", "awaiting"))


@pytest.fixture
def staff(team):
    """An operator, a supervisor, and a customer whom the two have enrolled."""
    operator, supervisor = team("operator1", "operator"), team("supervisor1", "supervisor")
    customer = enrol(operator)
    supervisor.approvals.approve(supervisor.approvals.waiting()[0].id)
    return operator, supervisor, customer


def test_roles_are_enforced_and_an_unknown_login_has_none(team, staff, tmp_path):
    operator, _, customer = staff
    with pytest.raises(NotAllowed, match="stranger has no role"):
        team("stranger")
    qa, decision = team("qa1", "qa"), decide(operator, customer)
    for refused in (
        lambda: operator.roles.grant("operator1", "supervisor"),
        lambda: operator.settings.change("second_person", False),
        lambda: operator.straight_through.preview(Policy(Decimal(1), "EUR")),
        lambda: operator.erasure.erase_customer(customer.id),
        lambda: operator.backups.back_up(tmp_path / "copy"),
        lambda: operator.review.record_truth(decision.order_id, "genuine", "call-back"),
        lambda: operator.history.outcomes(),
        lambda: operator.models.roll_back(),
        lambda: qa.queue.claim_next(),
        lambda: qa.customers.add("New", "5"),
        lambda: receive(qa),
    ):
        with pytest.raises(NotAllowed):
            refused()
    team.owner.roles.revoke("operator1", "operator")
    with pytest.raises(NotAllowed):
        operator.customers.search("")
    with pytest.raises(DeskError, match="last administrator"):
        team.owner.roles.revoke("owner", "administrator")


def test_specimens_wait_for_someone_else(team):
    first, second = team("supervisor1", "supervisor"), team("supervisor2", "supervisor")
    customer = enrol(first)
    enrol(first, 90, signatory="Doubtful signatory")
    good, doubtful = first.approvals.waiting()
    assert first.scoring.score(signed_by(10), customer.id).band == "unscorable"
    with pytest.raises(NotAllowed, match="someone else"):
        first.approvals.approve(good.id)
    second.approvals.approve(good.id)
    second.approvals.decline(doubtful.id)
    assert [first.scoring.score(signed_by(writer), customer.id).band for writer in (10, 90)] == [
        "match",
        "mismatch",
    ]
    with pytest.raises(DeskError, match="declined already"):
        second.approvals.approve(doubtful.id)
    assert not first.specimens.revoke(customer.id, [first.specimens.in_use(customer.id)[0].id])
    assert not first.specimens.set_signatures_needed(customer.id, 2)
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
    bare = operator.queue.claim(receive(operator).id)
    assert operator.decisions.decide(Draft(bare.id, "accept")).state == "awaiting"
    assert len(list(supervisor.history.outcomes())) == 1
    assert operator.queue.claim_next(PASSED_ON) is None
    assert not decide(supervisor, customer, order=supervisor.queue.claim_next(PASSED_ON)).pending
    assert len(list(supervisor.history.outcomes())) == 2


def test_no_one_is_their_own_second_person(team, staff):
    _, supervisor, customer = staff
    order = receive(supervisor)
    for decision in ("accept", "accept", "refer", "accept"):
        decide(supervisor, customer, decision, 90, order)
    assert list(supervisor.history.outcomes()) == []
    assert supervisor.queue.claim_next(PASSED_ON) is None
    other = team("supervisor2", "supervisor")
    assert not decide(other, customer, writer=90, order=other.queue.claim_next(PASSED_ON)).pending


def test_a_referred_order_is_the_supervisors(team, staff):
    operator, supervisor, customer = staff
    referral = decide(operator, customer, "refer")
    with pytest.raises(NotAllowed):
        operator.queue.claim(referral.order_id)
    order = supervisor.queue.claim_next(PASSED_ON)
    with pytest.raises(ClaimLost, match="supervisor1 is working"):
        operator.decisions.decide(draft(operator, order, customer, corrects=referral.id))
    rejection = decide(supervisor, customer, "reject", order=order)
    with pytest.raises(NotAllowed, match="not their own"):
        operator.decisions.decide(draft(operator, order, customer, corrects=rejection.id))


def test_a_file_that_grew_after_its_decision_is_the_supervisors(staff):
    operator, supervisor, customer = staff
    first = decide(operator, customer)
    operator.files.receive(Source("/inbox/a.tif"), b"longer", 1, grown_from=first.file_id)
    order = operator.orders.get(first.order_id)
    with pytest.raises(ClaimLost, match="grew"):
        operator.decisions.decide(draft(operator, order, customer, corrects=first.id))
    assert not decide(supervisor, customer, order=order).pending
    assert len(list(supervisor.history.outcomes())) == 1


def test_a_second_look_comes_from_someone_else(team, staff):
    both = team("operator2", "operator", "qa")
    own = decide(both, staff[2])
    assert both.review.draw_sample(5) == [own.id]
    assert (both.review.waiting(), team.owner.review.waiting()) == ([], [own.id])
    with pytest.raises(NotAllowed):
        both.review.record_second_look(own.id, "accept")


def test_erasure_takes_two_and_a_hold_placed_meanwhile_stops_it(team, staff):
    operator, supervisor, customer = staff
    decide(operator, customer, note="Called")
    assert not team.owner.erasure.erase_customer(customer.id)
    (request,) = supervisor.approvals.waiting()
    team.owner.erasure.place_hold(customer.id)
    with pytest.raises(DeskError, match="legal hold"):
        supervisor.approvals.approve(request.id)
    team.owner.erasure.lift_hold(customer.id)
    supervisor.approvals.approve(request.id)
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
    accept = draft(operator, operator.queue.claim(receive(operator).id), customer)
    hang_up = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = 'operator1'"
    with monkeypatch.context() as patch:
        patch.setattr(Transaction, "log", lambda *_: shared_server().sql(hang_up) or operator.store.head())
        with pytest.raises(ConnectionLost, match="no connection to postgresql://"):
            operator.decisions.decide(accept)
    assert operator.history.count() == 0
    assert operator.decisions.decide(accept).state == "decided"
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
