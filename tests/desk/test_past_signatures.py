"""Which accepted signatures stand beside the specimens. Writer 11 is "unsure" against writer 10's."""

import pytest

from sigdesk.desk.actions.call_back import record_call
from sigdesk.desk.actions.claim import claim_order
from sigdesk.desk.actions.customers import revoke_signatory, set_phones
from sigdesk.desk.actions.decide import decide as save_decision
from sigdesk.desk.actions.enrol import promote_past_signature, strike_past_signature
from sigdesk.desk.actions.qa import record_truth
from sigdesk.desk.errors import StaleScore
from sigdesk.desk.rules.customers import Phone
from sigdesk.desk.scoring import past_signatures
from tests.desk.bank import case_of, correct, days_later, decide, draft, receive, score, signed_by


def past_orders(desk, customer):
    signatory = desk.customers.signatories(customer.id)[0]
    return [past.order_id for past in past_signatures(desk, customer.id, signatory.id)]


def test_an_accepted_signature_counts_after_sixty_days_and_the_decision_names_it(desk, customer, monkeypatch):
    accepted = decide(desk, customer, writer=11)
    decide(desk, customer, writer=90)
    decide(desk, customer, "reject")
    days_later(desk, monkeypatch, 59)
    assert score(desk, receive(desk), customer, signed_by(11)).band == "unsure"
    days_later(desk, monkeypatch, 2)
    (kept,) = desk.history.signatures(decide(desk, customer, writer=11).id)
    assert (kept.band, kept.alone_band, kept.past_scores) == ("match", "unsure", (0.9,))
    assert [past.order_id for past in desk.past_signatures.get_all(kept.past_ids)] == [accepted.order_id]


def test_a_call_back_makes_it_count_at_once(desk, customer):
    set_phones(desk, customer.id, [Phone("020 7946 0000")])
    order = claim_order(desk, receive(desk).id)
    record_call(
        desk, order.id, case_of(desk, order, customer).payment, "020 7946 0000", "The owner", "confirmed"
    )
    assert past_orders(desk, customer) == []
    decide(desk, customer, order=order)
    assert past_orders(desk, customer) == [order.id]


@pytest.mark.parametrize("doubt", ["correction", "truth", "struck out", "leaver"])
def test_a_doubt_takes_it_out_at_once_even_of_a_score_on_a_screen(desk, customer, monkeypatch, doubt):
    accepted = decide(desk, customer, writer=11)
    days_later(desk, monkeypatch, 61)
    on_screen = draft(desk, claim_order(desk, receive(desk).id), customer, writer=11)
    signature = on_screen.signatures[0]
    {
        "correction": lambda: correct(desk, customer, accepted, "refer"),
        "truth": lambda: record_truth(desk, accepted.order_id, "forged", "fraud-case"),
        "struck out": lambda: strike_past_signature(desk, signature.past_ids[0]),
        "leaver": lambda: revoke_signatory(desk, signature.signatory_id, "Left"),
    }[doubt]()
    assert past_orders(desk, customer) == []
    with pytest.raises(StaleScore):
        save_decision(desk, on_screen)


def test_a_supervisor_makes_it_a_specimen(desk, customer, monkeypatch):
    decide(desk, customer, writer=11)
    days_later(desk, monkeypatch, 61)
    promote_past_signature(desk, score(desk, receive(desk), customer, signed_by(11)).past_ids[0])
    assert score(desk, receive(desk), customer, signed_by(11)).alone_band == "match"
    assert past_orders(desk, customer) == []
