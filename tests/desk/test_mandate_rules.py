"""Who may sign for how much, and when the customer must be called."""

from datetime import timedelta
from decimal import Decimal
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigdesk.desk.actions.administer import change_setting
from sigdesk.desk.actions.amend import type_facts
from sigdesk.desk.actions.approve import approve
from sigdesk.desk.actions.call_back import record_call, waive_call
from sigdesk.desk.actions.claim import claim_order
from sigdesk.desk.actions.customers import (
    add_account,
    revoke_signatory,
    set_mandate,
    set_phones,
    set_signatory,
)
from sigdesk.desk.actions.receive import receive_file
from sigdesk.desk.errors import DeskError, NotAllowed
from sigdesk.desk.records.files import Source
from sigdesk.desk.rules.customers import Phone
from sigdesk.desk.rules.decisions import Obstructed
from sigdesk.desk.rules.facts import Details
from sigdesk.desk.rules.mandates import ANYONE, Mandate, Tier
from tests.desk.bank import (
    case_of,
    days_later,
    decide,
    enrol,
    in_the_way,
    one_key,
    prepare,
    receive,
    score,
    signed_by,
)

TIERED = Mandate((Tier(Decimal(10_000), ((ANYONE,),)), Tier(None, (("A", "A"), ("A", "B")))), "GBP")
PHONE = Phone("+44 20 7946 0000", "Treasury")


@pytest.fixture
def company(local):
    """Writers 10 and 30 are of class A, and 50 and 70 of class B."""
    for writer, signing_class in ((10, "A"), (30, "a"), (50, "B"), (70, "B")):
        customer = enrol(local, writer, signatory=f"Signatory {writer}")
        set_signatory(local, local.customers.signatories(customer.id)[-1].id, signing_class)
    set_mandate(local, customer.id, TIERED)
    return customer


def signed(desk, customer, writers, amount, currency="GBP"):
    return prepare(
        desk, customer, [signed_by(writer) for writer in writers], amount=amount, currency=currency
    )


def test_the_tiers_of_a_mandate(local, company):
    for writers, amount, currency, is_met in (
        ([50], "10000", "GBP", True),
        ([50], "10000.01", "GBP", False),
        ([10, 30], "250000", "GBP", True),
        ([50, 10], "250000", "GBP", True),
        ([50, 70], "250000", "GBP", False),
        ([10, 10], "250000", "GBP", False),
        ([10], None, "GBP", False),
        ([10], "5", "EUR", False),
        ([10, 50], None, "", True),
    ):
        found = in_the_way(local, signed(local, company, writers, amount, currency))
        assert found == ({} if is_met else {"mandate": "nothing"}), (writers, amount)


def test_no_reason_lifts_a_mandate_and_the_decision_keeps_its_version(local, company):
    with pytest.raises(Obstructed, match=r"Signatory 10 \(A\).*needs 2 A, or A and B"):
        decide(local, company, order=signed(local, company, [10], "250000"))
    accepted = one_key(local, signed(local, company, [10, 50], "250000"))
    set_mandate(local, company.id, Mandate.of_any(3))
    assert local.mandates.get(local.decisions.payment(accepted.id)["mandate_id"]).mandate == TIERED
    assert local.history.get(accepted.id).signed_by == "Signatory 10, Signatory 50"


def test_the_senders_word_satisfies_no_limit(local, company):
    mailed = Details(amount=Decimal(50), currency="GBP")
    order = local.orders.get(receive_file(local, Source("a.eml"), b"mail", 1, mailed=mailed).order_ids[0])
    assert in_the_way(local, prepare(local, company, order=order)) == {"mandate": "nothing"}
    type_facts(local, claim_order(local, order.id).id, {"amount": "50", "currency": "gbp"})
    assert in_the_way(local, order) == {}


def test_an_account_may_have_its_own_mandate(local, company):
    add_account(local, company.id, "0532013000")
    set_mandate(local, company.id, Mandate.of_any(2), "0532013000")
    for account, expected in (
        (company.account, {}),
        ("DE89370400440532013000", {"mandate": "nothing"}),
        ("", {"account-unknown": "nothing"}),
    ):
        order = receive(local, account=account, amount=Decimal(5), currency="GBP")
        assert in_the_way(local, prepare(local, company, order=order)) == expected
    order = prepare(
        local, company, order=receive(local, account="0532013000", amount=Decimal(6), currency="GBP")
    )
    type_facts(local, claim_order(local, order.id).id, {"account": company.account})
    assert in_the_way(local, order) == {"payer-differs": "second"}


def test_a_leaver_signs_until_their_date_and_is_then_named(local, company, monkeypatch):
    leaver = local.customers.signatories(company.id)[0]
    revoke_signatory(local, leaver.id, "Retires", local.store.time() + timedelta(days=1))
    assert in_the_way(local, signed(local, company, [10], "5")) == {}
    days_later(local, monkeypatch, 2)
    order = signed(local, company, [10], "6")
    assert in_the_way(local, order) == {"mandate": "nothing", "leaver": "second", "unsure": "look"}
    assert local.preparations.signatures(order.id)[0].signatory_id == leaver.id


def test_a_mismatch_counts_only_for_a_signatory_whom_the_operator_named(local, company):
    order, second = receive(local), local.customers.signatories(company.id)[1]
    first = score(local, order, company, signed_by(10))
    for picked, count in ((None, 1), (second.id, 2)):
        doubtful = score(local, order, company, signed_by(200), x=40, signatory_id=picked)
        assert len(case_of(local, order, company, [first, doubtful]).signers()) == count


classes = st.lists(st.sampled_from("ABC"), max_size=4)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(signers=classes, combination=st.lists(st.sampled_from(["A", "B", ANYONE]), min_size=1, max_size=3))
def test_a_combination_is_met_when_each_place_has_a_signatory_of_its_own(signers, combination):
    mandate = Mandate((Tier(None, (tuple(combination),)),))
    seatings = permutations(signers, len(combination))
    fits = any(
        all(place in (ANYONE, who) for place, who in zip(combination, seats, strict=True))
        for seats in seatings
    )
    assert mandate.is_met(signers, None) == fits
    assert Mandate.from_json(mandate.to_json()) == mandate


def call(desk, order, customer, answer, number=PHONE.number):
    claim_order(desk, order.id)
    record_call(desk, order.id, case_of(desk, order, customer).payment, number, "The treasurer", answer)


def test_only_a_confirmation_for_these_values_lifts_a_call_back(desk, customer):
    set_phones(desk, customer.id, [PHONE])
    decide(desk, customer, "refer", order=(order := prepare(desk, customer)), reason="call-back")
    with pytest.raises(Obstructed, match="call the customer"):
        decide(desk, customer, order=order, reason="customer-confirmed")
    with pytest.raises(DeskError, match="number on file"):
        call(desk, order, customer, "confirmed", "+44 7700 900000")
    with pytest.raises(DeskError, match="cannot be waived"):
        waive_call(desk, order.id, case_of(desk, order, customer).payment, "No time")
    for answer, expected in (("no-answer", ["call-back"]), ("denied", ["call-denied"]), ("confirmed", [])):
        call(desk, order, customer, answer)
        assert list(in_the_way(desk, order)) == expected
    type_facts(desk, order.id, {"payee_account": "12345678"})
    assert "call" in in_the_way(desk, order).values()


def test_the_banks_limits_make_a_call_due(local):
    customer = enrol(local)
    for key, value in (("currency", "eur"), ("above", 5000), ("new_payee_above", 1000)):
        change_setting(local, f"call_back_{key}", value)

    def is_due(amount, currency="EUR"):
        order = receive(local, amount=amount and Decimal(amount), currency=currency, payee_account="12345678")
        return "call-back" in in_the_way(local, prepare(local, customer, order=order))

    assert [is_due(1000), is_due(1001), is_due(None), is_due(5, "USD")] == [False, True, True, True]
    one_key(local, local.queue.list()[0])
    assert [is_due(5000), is_due(5001)] == [False, True]


def test_what_takes_a_second_person_on_a_team_desk(team):
    operator, first, second = (
        team("operator1", "operator"),
        team("supervisor1", "supervisor"),
        team("supervisor2", "supervisor"),
    )
    customer = enrol(operator)
    assert not set_mandate(operator, customer.id, TIERED) and not set_phones(operator, customer.id, [PHONE])
    assert not change_setting(team.owner, "second_person", "off") and team.owner.settings.second_person
    for waiting in first.approvals.waiting()[:2]:
        approve(first, waiting.id)
    for typed, code in (
        ({"amount": "9000"}, "amount-lowered"),
        ({"payee_account": "666666"}, "payee-changed"),
    ):
        amount = Decimal(90_000 if "amount" in typed else 5)
        order = prepare(
            operator, customer, order=receive(operator, amount=amount, currency="GBP", payee_account="123456")
        )
        decide(operator, customer, "refer", order=order)
        type_facts(first, claim_order(first, order.id).id, typed)
        accepted = decide(first, customer, order=order)
        assert (accepted.pending, accepted.obstacles) == (True, (code,))
        assert not decide(second, customer, order=order).pending
    decide(
        operator,
        customer,
        "refer",
        order=(order := signed(operator, customer, [10], "7")),
        reason="call-back",
    )
    payment = case_of(first, claim_order(first, order.id), customer).payment
    with pytest.raises(NotAllowed):
        waive_call(operator, order.id, payment, "No number")
    waive_call(first, order.id, payment, "No number")
    assert in_the_way(first, order) == {}
