from dataclasses import replace
from datetime import timedelta

import pytest

from sigdesk.desk.errors import ClaimLost, DeskError, StaleScore
from sigdesk.desk.history import HistoryFilter
from sigdesk.desk.preparations import Preparation
from tests.desk.bank import decide, draft, enrol, receive, score, signed_by


def correct(desk, customer, last, decision, **more):
    correction = draft(desk, desk.orders.get(last.order_id), customer, decision, corrects=last.id, **more)
    return desk.history.get(desk.decisions.decide(correction).id)


def test_a_decision_keeps_what_was_shown_even_after_the_specimens_change(desk, customer):
    order = desk.queue.claim(receive(desk, reference="R-1").id)
    shown = score(desk, order, customer, signed_by(11), x=5)
    specimens = desk.specimens.images(shown.specimen_ids)
    desk.decisions.decide(
        draft(desk, order, customer, "reject", signatures=(shown,), note="Shaky", seconds=2.5)
    )
    desk.specimens.revoke(customer.id, shown.specimen_ids)
    saved = desk.history.my_last()
    assert (saved.operator, saved.seconds, saved.note, saved.reference) == (desk.login, 2.5, "Shaky", "R-1")
    assert (saved.band, saved.score, saved.document, saved.models) == (
        "unsure",
        0.5,
        order.document,
        shown.models,
    )
    (kept,) = desk.history.signatures(saved.id)
    assert kept.to_row() == replace(shown, features=None).to_row()
    assert (kept.raw == shown.raw).all() and (kept.cleaned == shown.cleaned).all()
    assert (desk.specimens.images(kept.specimen_ids)[2] == specimens[2]).all()
    assert desk.history.entry(saved.id).actor == desk.login


def test_a_retry_changes_nothing(desk, customer):
    once = draft(desk, desk.queue.claim(receive(desk).id), customer)
    receipt, head = desk.decisions.decide(once), desk.store.head()
    assert (desk.decisions.decide(once), desk.store.head()) == (receipt, head)
    with pytest.raises(DeskError, match="under this id"):
        desk.decisions.decide(replace(once, decision="reject", reason="wrong-date"))


def test_what_is_refused_leaves_nothing_behind(desk, customer):
    other, order = enrol(desk, 50, "Quay Works", "999"), receive(desk)
    good = draft(desk, order, customer)
    with pytest.raises(ClaimLost):
        desk.decisions.decide(good)
    desk.queue.claim(order.id)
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
            desk.decisions.decide(replace(good, **change))
    assert (desk.store.head(), desk.store.value("SELECT count(*) FROM blobs")) == before
    assert desk.decisions.decide(good).state == "decided"


def test_each_signed_page_must_be_shown_before_an_accept(desk, customer):
    order = desk.queue.claim(receive(desk, pages=4).id)
    accept = draft(desk, order, customer)
    with pytest.raises(DeskError, match="page 2"):  # unprepared, any page may be signed
        desk.decisions.decide(accept)
    desk.preparations.save(order, Preparation(signed_pages=(0, 2)))
    with pytest.raises(DeskError, match="page 3"):
        desk.decisions.decide(accept)
    assert desk.decisions.decide(replace(accept, shown_pages=frozenset({2}))).state == "decided"


def test_joint_signatories_are_two_people_in_two_places(desk, customer):
    enrol(desk, 50, signatory="Second signatory")
    desk.specimens.set_signatures_needed(customer.id, 2)
    order = desk.queue.claim(receive(desk).id)
    first, again, second, on_top = (
        score(desk, order, customer, signed_by(writer), x=x)
        for writer, x in ((10, 0), (10, 40), (50, 40), (50, 1))
    )
    for signatures in ((first,), (first, again), (first, on_top)):
        with pytest.raises(DeskError, match="jointly"):
            desk.decisions.decide(draft(desk, order, customer, signatures=signatures))
    assert desk.decisions.decide(draft(desk, order, customer, signatures=(first, second))).state == "decided"


def test_outcomes_come_once_in_commit_order_and_mark_reversals(desk, customer):
    orders = [receive(desk, reference=reference) for reference in "ABC"]
    second = decide(desk, customer, order=orders[1])
    decide(desk, customer, "refer", order=orders[2])
    first = decide(desk, customer, "reject", order=orders[0])
    told = list(desk.history.outcomes())
    assert [(one.reference, one.outcome, one.reversal) for one in told] == [
        ("B", "accept", 0),
        ("A", "reject", 0),
    ]
    correct(desk, customer, first, "reject", reason="wrong-date")
    doubt = correct(desk, customer, second, "refer")
    assert list(desk.history.outcomes(told[-1].cursor)) == []
    correct(desk, customer, doubt, "reject")
    decide(desk, customer, order=orders[2])
    news = desk.history.outcomes(told[-1].cursor)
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
    monkeypatch.setattr("sigdesk.desk.history._RECENT", 2)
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
    assert (
        set(local.review.draw_sample(1) + local.review.draw_sample(9))
        == set(local.review.waiting())
        == wanted
    )
    looked_at = wanted.pop()
    local.review.record_second_look(looked_at, "reject", 3.0, "Too round")
    assert (local.review.waiting(), local.review.second_look(looked_at).note) == ([*wanted], "Too round")
    assert local.history.get(looked_at).truth is None
    with pytest.raises(DeskError, match="has had its second look"):
        local.review.record_second_look(looked_at, "accept")


def test_the_last_truth_holds(desk, customer):
    decision = decide(desk, customer)
    desk.review.record_truth(decision.order_id, "genuine", "call-back")
    desk.review.record_truth(decision.order_id, "forged", "fraud-case", "Case 12")
    assert desk.history.get(decision.id).truth == "forged"
    assert [one.note for one in desk.review.truths(decision.order_id)] == ["", "Case 12"]
    with pytest.raises(DeskError, match="the source is one of"):
        desk.review.record_truth(decision.order_id, "forged", "a hunch")
