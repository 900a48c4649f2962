"""What stands between an order and a one-key accept."""

from dataclasses import replace
from decimal import Decimal

import pytest

from sigdesk.desk.actions.amend import choose_customer, type_facts
from sigdesk.desk.actions.claim import claim_order
from sigdesk.desk.actions.customers import add_account, set_mandate
from sigdesk.desk.actions.decide import decide as save_decision
from sigdesk.desk.actions.enrol import revoke_specimens
from sigdesk.desk.actions.prepare import save_preparation
from sigdesk.desk.actions.receive import set_listed
from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.decisions import Obstructed
from sigdesk.desk.rules.facts import Details, Fact
from sigdesk.desk.rules.mandates import Mandate
from sigdesk.desk.rules.orders import DigitalSignature, Inspection
from sigdesk.vision.box import Box
from tests.desk.bank import (
    BLANK,
    case_of,
    correct,
    days_later,
    decide,
    draft,
    enrol,
    in_the_way,
    one_key,
    outcomes,
    preparation,
    prepare,
    receive,
    score,
    signed_by,
)

IBAN, OTHER_IBAN = "DE89370400440532013000", "GB29NWBK60161331926819"


def read(source="text", **values):
    return tuple(Fact(name, value, source, 0) for name, value in values.items())


def paying(desk, customer, **values):
    values = {"amount": "100.00", "currency": "EUR", "payee": "Quay Works", "payee_account": IBAN} | values
    return prepare(desk, customer, order=receive(desk), facts=read(**values))


def test_a_good_order_takes_one_key_and_the_feed_gives_each_values_source(desk, customer):
    add_account(desk, customer.id, "00777777")
    order = receive(desk, reference="R-1", account="0077 7777", amount=Decimal(100))
    prepare(
        desk, customer, order=order, facts=read("ocr", amount="100.00", currency="EUR", payee_account=IBAN)
    )
    assert in_the_way(desk, order) == {}
    one_key(desk, order)
    (line,) = outcomes(desk)
    assert (line.account, line.amount, line.currency, line.payee_account) == (
        "00777777",
        "100.00",
        "EUR",
        IBAN,
    )
    assert (line.account_source, line.amount_source, line.payee_account_source) == (
        "sidecar",
        "sidecar",
        "ocr",
    )
    assert (line.file, line.document) == (order.file_name, order.document)


def test_unsure_is_lifted_by_the_look_and_a_mismatch_is_not(desk, customer):
    unsure, mismatch = (prepare(desk, customer, [signed_by(writer)]) for writer in (11, 90))
    assert (in_the_way(desk, unsure), in_the_way(desk, mismatch)) == (
        {"unsure": "look"},
        {"mismatch": "second"},
    )
    assert one_key(desk, unsure).state == "decided"
    with pytest.raises(Obstructed):
        one_key(desk, mismatch)


def test_reading_an_order_writes_nothing_to_the_log(desk, customer):
    order = prepare(desk, customer, [signed_by(90)])
    revoke_specimens(desk, customer.id, [desk.specimens.in_use(customer.id)[0].id])
    head = desk.store.head()
    assert (
        desk.preparations.get(order.id)
        and in_the_way(desk, order)
        and preparation(desk, order, customer, [BLANK])
    )
    assert desk.store.head() == head


def test_the_commit_stops_what_appeared_after_the_reason_was_given(desk, customer):
    first, second = (paying(desk, customer) for _ in range(2))
    assert (in_the_way(desk, first), in_the_way(desk, second)) == ({}, {"duplicate": "reason"})
    shown = draft(desk, claim_order(desk, first.id), customer)
    decide(desk, customer, order=second)
    with pytest.raises(Obstructed, match="may repeat"):
        save_decision(desk, shown)


def test_an_accept_is_for_the_values_that_were_shown(desk, customer):
    order = claim_order(desk, prepare(desk, customer).id)
    shown = draft(desk, order, customer, payment=case_of(desk, order, customer).payment)
    set_listed(desk, order.id, Details(amount=Decimal(9000), currency="EUR"))
    prepare(desk, customer, order=order)
    with pytest.raises(Obstructed, match="changed while it was open"):
        save_decision(desk, shown)


def test_two_preparers_with_one_signature_do_not_both_miss_it(desk, customer):
    crop, orders = signed_by(10), [receive(desk), receive(desk)]
    for order, worked_out in [(order, preparation(desk, order, customer, [crop])) for order in orders]:
        save_preparation(desk, order, worked_out)
    assert [in_the_way(desk, order).get("reused") for order in orders] == [None, "second"]
    assert score(desk, orders[0], customer, crop).copy_of is None
    decide(desk, customer, order=orders[1], signatures=desk.preparations.signatures(orders[1].id))
    assert in_the_way(desk, orders[0]) == {"duplicate": "reason"}


def test_two_operators_with_one_signature_do_not_both_miss_it(desk, customer):
    crop, orders = signed_by(10), [claim_order(desk, receive(desk).id) for _ in range(2)]
    drafts = [
        draft(desk, order, customer, signatures=(score(desk, order, customer, crop),)) for order in orders
    ]
    save_decision(desk, drafts[0])
    with pytest.raises(Obstructed, match="copy of the signature"):
        save_decision(desk, drafts[1])


@pytest.mark.parametrize("name", ["First signatory", "The same person, spelt otherwise"])
def test_one_signature_on_two_customers_orders_is_a_copy(local, name):
    first, second, crop = enrol(local), enrol(local, 10, "Quay Works", "999", name), signed_by(10)
    one_key(local, prepare(local, first, [crop]))
    assert "reused" in in_the_way(local, prepare(local, second, [crop]))


def test_a_copy_of_a_revoked_specimen_is_flagged(desk, customer):
    revoked = desk.specimens.in_use(customer.id)[0]
    revoke_specimens(desk, customer.id, [revoked.id])
    found = score(desk, receive(desk), customer, desk.image(revoked.image))
    assert (found.band, found.reasons) == ("unsure", ("copy",))


def test_what_makes_a_likely_duplicate(desk, customer, monkeypatch):
    other = enrol(desk, 10, "Other Ltd", "999", "Someone")
    one_key(desk, paying(desk, customer, reference="INV 42"))
    decide(desk, customer, "reject", order=paying(desk, customer, amount="7.00"))
    for payer, values, repeats in (
        (customer, {"amount": "5.00", "reference": "inv-42"}, True),
        (customer, {"payee": "Another spelling"}, True),
        (customer, {"payee": "Someone else", "payee_account": OTHER_IBAN}, False),
        (customer, {"currency": "GBP"}, False),
        (customer, {"amount": "7.00"}, False),
        (other, {"reference": "INV 42"}, False),
    ):
        assert ("duplicate" in in_the_way(desk, paying(desk, payer, **values))) == repeats, values
    days_later(desk, monkeypatch, 11)
    assert in_the_way(desk, paying(desk, customer)) == {}


def test_a_known_payee_with_a_new_account_takes_a_reason(desk, customer):
    first = paying(desk, customer)
    assert not case_of(desk, first, customer).paid_before
    one_key(desk, first)
    assert case_of(desk, paying(desk, customer, amount="1.00"), customer).paid_before
    changed = paying(desk, customer, amount="2.00", payee="QUAY  WORKS", payee_account=OTHER_IBAN)
    assert in_the_way(desk, changed) == {"payee-new-account": "reason"}


def test_the_operator_cannot_pay_from_another_account_than_the_list_gives(desk, customer):
    other, order = enrol(desk, 10, "Other Ltd", "999", "Someone"), receive(desk, account=customer.account)
    choose_customer(desk, claim_order(desk, order.id).id, other.id)
    with pytest.raises(Obstructed, match="debits Harbour Mills"):
        decide(desk, other, order=order)
    assert decide(desk, other, "reject", order=order).obstacles[0] == "payer-differs"
    assert in_the_way(desk, paying(desk, other, account=customer.account)) == {"payer-differs": "second"}


def test_sources_that_disagree_settle_nothing_until_a_value_is_typed(desk, customer):
    order = prepare(desk, customer, amount="100", facts=read(amount="1000.00"))
    assert (order.details.amount, in_the_way(desk, order)) == (None, {"facts-disagree": "reason"})
    order = type_facts(desk, claim_order(desk, order.id).id, {"amount": Decimal(1000)})
    assert (order.details.amount, in_the_way(desk, order)) == (1000, {})
    assert {fact.value for fact in order.facts if fact.name == "amount"} == {"100.00", "1000.00"}
    for values in ({"amount": "-1"}, {"amount": "NaN"}, {"currency": "Euros"}, {"payee": "x" * 301}):
        with pytest.raises(DeskError):
            type_facts(desk, order.id, values)


def test_an_accept_that_was_told_cannot_become_another_payment(desk, customer):
    other, accepted = (
        enrol(desk, 10, "Other Ltd", "999", "Someone"),
        decide(desk, customer, order=paying(desk, customer)),
    )
    with pytest.raises(Obstructed, match="Reject it first"):
        correct(desk, other, accepted, "accept")
    type_facts(desk, accepted.order_id, {"amount": "900"})
    with pytest.raises(Obstructed, match="Reject it first"):
        correct(desk, customer, accepted, "accept")
    correct(desk, customer, correct(desk, customer, accepted, "reject"), "accept")
    assert [(line.outcome, line.amount) for line in outcomes(desk)][::2] == [
        ("accept", "100.00"),
        ("accept", "900.00"),
    ]


def test_a_pasted_picture_is_stopped_unless_the_mandate_allows_facsimiles(desk, customer):
    pasted, crop = Inspection((0,), pictures=((0, Box(0, 0, 12, 8)),)), signed_by(10)
    logo = Inspection((0,), pictures=((0, Box(100, 100, 12, 8)),))
    assert in_the_way(desk, prepare(desk, customer, inspection=logo)) == {}
    assert in_the_way(desk, prepare(desk, customer, [crop], inspection=pasted)) == {"pasted": "second"}
    set_mandate(desk, customer.id, Mandate(facsimiles=True))
    assert in_the_way(desk, prepare(desk, customer, [crop], inspection=pasted)) == {"unsure": "look"}


def test_a_pdf_that_changed_after_it_was_signed_is_stopped(local):
    customer = enrol(local)
    for changed, expected in (
        (False, {}),
        (True, {"pdf-changed": "second"}),
        (None, {"pdf-unchecked": "reason"}),
    ):
        inspection = Inspection((0,), digital_signatures=(DigitalSignature("A signer", changed, False),))
        assert in_the_way(local, prepare(local, customer, inspection=inspection)) == expected


@pytest.mark.parametrize(
    ("first_score", "found", "x", "writer", "flags"),
    [
        (0.1, True, 200, 10, ()),  # it had boxed a handwritten amount
        (0.2, True, 8, 10, ()),  # it had cut the signature in half
        (0.2, True, 1, 10, ("mismatch",)),  # the same box, nudged
        (0.2, True, 8, 11, ("mismatch",)),  # another box on the same ink, and still no match
        (0.2, True, 200, 10, ("mismatch",)),  # an attempt at the name is left out
        (0.1, False, 200, 10, ("mismatch",)),  # the operator's own box
    ],
)
def test_only_sigdesks_own_bad_box_leaves_no_mark(local, first_score, found, x, writer, flags):
    customer, order = enrol(local), receive(local)
    if found:
        worked_out = preparation(local, order, customer, [signed_by(90)])
        bad = replace(worked_out.signatures[0], score=first_score)
        save_preparation(local, order, replace(worked_out, signatures=(bad,)))
    else:
        score(local, order, customer, signed_by(90))
    redrawn = score(local, order, customer, signed_by(writer), x=x)
    assert decide(local, customer, order=order, signatures=(redrawn,)).flags == flags
