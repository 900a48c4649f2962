from dataclasses import replace
from datetime import timedelta

import pytest

from sigdesk.desk.actions.claim import claim_order
from sigdesk.desk.actions.customers import set_mandate
from sigdesk.desk.actions.decide import decide as save_decision
from sigdesk.desk.actions.enrol import revoke_specimens
from sigdesk.desk.actions.prepare import save_preparation
from sigdesk.desk.actions.qa import draw_sample, record_second_look, record_truth
from sigdesk.desk.errors import ClaimLost, DeskError, StaleScore
from sigdesk.desk.records.history import HistoryFilter
from sigdesk.desk.records.signature_rows import to_row
from sigdesk.desk.rules.findings import Preparation
from sigdesk.desk.rules.mandates import Mandate
from sigdesk.desk.rules.orders import Inspection
from tests.desk.bank import BLANK, correct, decide, draft, enrol, outcomes, receive, score, signed_by


def test_a_decision_keeps_what_was_shown_even_after_the_specimens_change(desk, customer):
    order = claim_order(desk, receive(desk, reference="R-1").id)
    shown = score(desk, order, customer, signed_by(11), x=5)
    specimens = desk.specimens.images(shown.specimen_ids)
    save_decision(
        desk, draft(desk, order, customer, "reject", signatures=(shown,), note="Shaky", seconds=2.5)
    )
    revoke_specimens(desk, customer.id, shown.specimen_ids)
    saved = desk.history.my_last()
    assert (saved.operator, saved.seconds, saved.note, saved.reference) == (desk.login, 2.5, "Shaky", "R-1")
    assert (saved.band, saved.score, saved.document, saved.models) == (
        "unsure",
        0.5,
        order.document,
        shown.models,
    )
    (kept,) = desk.history.signatures(saved.id)
    assert to_row(kept) == to_row(replace(shown, features=None))
    assert (kept.raw == shown.raw).all() and (kept.cleaned == shown.cleaned).all()
    assert (desk.specimens.images(kept.specimen_ids)[2] == specimens[2]).all()
    assert desk.history.entry(saved.id).actor == desk.login


def test_a_retry_changes_nothing(desk, customer):
    once = draft(desk, claim_order(desk, receive(desk).id), customer)
    receipt, head = save_decision(desk, once), desk.store.head()
    assert (save_decision(desk, once), desk.store.head()) == (receipt, head)
    with pytest.raises(DeskError, match="under this id"):
        save_decision(desk, replace(once, decision="reject", reason="wrong-date"))


def test_what_is_refused_leaves_nothing_behind(desk, customer):
    other, order = enrol(desk, 50, "Quay Works", "999"), receive(desk)
    good = draft(desk, order, customer)
    with pytest.raises(ClaimLost):
        save_decision(desk, good)
    claim_order(desk, order.id)
    before = desk.store.head(), desk.store.value("SELECT count(*) FROM blobs")
    for change, error, words in (
        ({"customer_id": other.id}, StaleScore, "another customer"),
        ({"decision": "reject"}, DeskError, "give one of these reasons"),
        ({"reason": "wrong-date"}, DeskError, "give one of these reasons"),
        ({"decision": "maybe"}, DeskError, "accept, reject or refer"),
        ({"note": "x" * 10_001}, DeskError, "too long"),
        ({"signatures": (replace(good.signatures[0], page=1),)}, DeskError, "not part of this order"),
    ):
        with pytest.raises(error, match=words):
            save_decision(desk, replace(good, **change))
    assert (desk.store.head(), desk.store.value("SELECT count(*) FROM blobs")) == before
    assert save_decision(desk, good).state == "decided"


def test_each_signed_page_must_be_shown_before_an_accept(desk, customer):
    order = claim_order(desk, receive(desk, pages=4).id)
    accept = draft(desk, order, customer)
    with pytest.raises(DeskError, match="Page 2"):  # unprepared, any page may be signed
        save_decision(desk, accept)
    save_preparation(desk, order, Preparation(inspection=Inspection((0, 2))))
    with pytest.raises(DeskError, match="Page 3"):
        save_decision(desk, accept)
    assert save_decision(desk, replace(accept, shown_pages=frozenset({2}))).state == "decided"


def test_joint_signatories_are_two_people_in_two_places(desk, customer):
    enrol(desk, 50, signatory="Second signatory")
    set_mandate(desk, customer.id, Mandate.of_any(2))
    order = claim_order(desk, receive(desk).id)
    first, again, second, on_top = (
        score(desk, order, customer, signed_by(writer), x=x)
        for writer, x in ((10, 0), (10, 40), (50, 40), (50, 1))
    )
    blank, stranger = (score(desk, order, customer, crop, x=40) for crop in (BLANK, signed_by(90)))
    for signatures in ((first,), (first, again), (first, on_top), (first, blank), (first, stranger)):
        with pytest.raises(DeskError, match="jointly"):
            save_decision(desk, draft(desk, order, customer, signatures=signatures))
    assert save_decision(desk, draft(desk, order, customer, signatures=(first, second))).state == "decided"


def test_outcomes_come_once_in_commit_order_and_mark_reversals(desk, customer):
    orders = [receive(desk, reference=reference) for reference in "ABC"]
    second = decide(desk, customer, order=orders[1])
    decide(desk, customer, "refer", order=orders[2])
    first = decide(desk, customer, "reject", order=orders[0])
    told = outcomes(desk)
    assert [(one.reference, one.outcome, one.reversal) for one in told] == [
        ("B", "accept", 0),
        ("A", "reject", 0),
    ]
    correct(desk, customer, first, "reject", reason="wrong-date")
    doubt = correct(desk, customer, second, "refer")
    assert outcomes(desk, told[-1].cursor) == []
    correct(desk, customer, doubt, "reject")
    decide(desk, customer, order=orders[2])
    news = outcomes(desk, told[-1].cursor)
    assert [(one.reference, one.outcome, one.reversal) for one in news] == [
        ("B", "reject", 1),
        ("C", "accept", 0),
    ]


def test_a_correction_is_a_new_row_and_only_follows_the_last(desk, customer):
    first = decide(desk, customer)
    second = correct(desk, customer, first, "reject")
    assert (second.corrects, desk.history.get(first.id).superseded, second.superseded) == (
        first.id,
        True,
        False,
    )
    with pytest.raises(ClaimLost, match="last decision"):
        correct(desk, customer, first, "refer")


def test_history_is_filtered_searched_and_paged(desk, customer, monkeypatch):
    monkeypatch.setattr("sigdesk.desk.records.history._RECENT", 2)
    other = enrol(desk, 50, "Quay Works", "999")
    plain = decide(desk, customer, order=receive(desk, reference="PAY-17"))
    overruled = decide(desk, customer, writer=90, note="Called, 100% sure")
    dated = decide(desk, other, "reject", 50, reason="wrong-date")
    now = desk.store.time() + timedelta(seconds=1)
    for wanted, expected in (
        ({"operator": desk.login, "until": now}, [dated, overruled, plain]),
        ({"since": now}, []),
        ({"customer_id": customer.id, "band": "match"}, [plain]),
        ({"decision": "reject"}, [dated]),
        ({"disagrees": True}, [overruled]),
        ({"text": "QUAY"}, [dated]),
        ({"text": "1234 5678"}, [overruled, plain]),
        ({"text": "pay-1"}, [plain]),
        ({"text": "called, 100%"}, [overruled]),
        ({"text": dated.id}, [dated]),
    ):
        assert desk.history.search(HistoryFilter(**wanted)) == expected, wanted
        assert desk.history.search(HistoryFilter(**wanted), limit=1) == expected[:1], wanted
        assert desk.history.count(HistoryFilter(**wanted)) == len(expected)
    assert desk.history.search(limit=1, after=dated) == [overruled]
    assert desk.history.operators() == [desk.login]


def test_a_sample_holds_only_standing_decisions_on_a_signature(local):
    customer = enrol(local)
    wanted = {decide(local, customer).id, correct(local, customer, decide(local, customer), "reject").id}
    decide(local, customer, "refer")
    decide(local, customer, "reject", reason="wrong-date")
    assert set(draw_sample(local, 1) + draw_sample(local, 9)) == set(local.qa.waiting()) == wanted
    looked_at = wanted.pop()
    record_second_look(local, looked_at, "reject", 3.0, "Too round")
    assert (local.qa.waiting(), local.qa.second_look(looked_at).note) == ([*wanted], "Too round")
    assert local.history.get(looked_at).truth is None
    with pytest.raises(DeskError, match="has had its second look"):
        record_second_look(local, looked_at, "accept")


def test_the_last_truth_holds(desk, customer):
    decision = decide(desk, customer)
    record_truth(desk, decision.order_id, "genuine", "call-back")
    record_truth(desk, decision.order_id, "forged", "fraud-case", "Case 12")
    assert desk.history.get(decision.id).truth == "forged"
    assert [one.note for one in desk.qa.truths(decision.order_id)] == ["", "Case 12"]
    with pytest.raises(DeskError, match="the source is one of"):
        record_truth(desk, decision.order_id, "forged", "a hunch")
