import itertools
from datetime import timedelta
from decimal import Decimal

import pytest

from sigdesk.desk.actions.qa import record_truth
from sigdesk.desk.actions.receive import receive_file
from sigdesk.desk.actions.straight_through import (
    PolicyPreview,
    preview_policy,
    switch_off,
    switch_on,
)
from sigdesk.desk.errors import DeskError
from sigdesk.desk.records.files import Source
from sigdesk.desk.records.history import MODEL, HistoryFilter
from sigdesk.desk.rules.facts import Details, Fact
from sigdesk.desk.rules.orders import Inspection
from sigdesk.desk.rules.straight_through import Policy
from tests.desk.bank import decide, enrol, outcomes, prepare, receive, signed_by

POLICY = Policy(Decimal(1000), "EUR", sample_share=1)


@pytest.fixture
def settled(desk, customer, monkeypatch):
    """A customer whose specimens were enrolled long ago."""
    clock = desk.store.time
    monkeypatch.setattr(desk.store, "time", lambda: clock() + timedelta(days=31))
    return customer


def turn_on(desk):
    switch_on(desk, preview_policy(desk, POLICY))


def test_it_is_off_until_switched_on_and_then_logged_as_the_models(desk, settled):
    assert prepare(desk, settled).state == "open"
    turn_on(desk)
    assert prepare(desk, settled, amount="1000").state == "decided"
    (taken,) = desk.history.search(HistoryFilter(operator=MODEL))
    assert (taken.operator, taken.decision, desk.history.my_last()) == (MODEL, "accept", None)
    assert desk.qa.waiting() == [taken.id] == [one.decision_id for one in outcomes(desk)]
    switch_off(desk)
    assert prepare(desk, settled, amount="5").state == "open"


def test_what_it_never_takes(desk, settled):
    turn_on(desk)
    specimen = desk.specimens.images([desk.specimens.in_use(settled.id)[0].id])
    for number, case in enumerate(
        (
            {"crops": [signed_by(11)]},
            {"crops": specimen},
            {"crops": [signed_by(10), signed_by(10)]},
            {"source": "ocr"},
            {"amount": None},
            {"amount": "1000.01"},
            {"amount": "-5"},
            {"currency": "GBP"},
            {"currency": ""},
        ),
        100,
    ):
        assert prepare(desk, settled, **{"amount": number} | case).state == "open", case
    assert prepare(desk, settled).state == "open"  # nothing tells it from those that wait
    assert prepare(desk, settled, amount="7").state == "decided"
    enrol(desk)
    assert prepare(desk, settled, amount="8").state == "open"


def test_the_preview_counts_what_people_made_of_those_orders(desk, settled):
    decide(desk, settled, order=prepare(desk, settled))
    decide(desk, settled, "reject", order=prepare(desk, settled, amount="2"))
    fraud = decide(desk, settled, order=prepare(desk, settled, amount="3"))
    record_truth(desk, fraud.order_id, "forged", "fraud-case")
    decide(desk, settled, order=prepare(desk, settled, amount="5000"))
    decide(desk, settled, order=prepare(desk, settled, source="ocr", amount="4"))
    expected = PolicyPreview(POLICY, orders=5, taken=3, rejected=1, referred=0, not_genuine=1)
    assert preview_policy(desk, POLICY) == expected


@pytest.mark.parametrize(
    ("limit", "share"), [("0", 0.1), ("NaN", 0.1), ("Infinity", 0.1), ("5", 0), ("5", 2)]
)
def test_a_policy_needs_a_limit_and_a_sample(limit, share):
    with pytest.raises(DeskError):
        Policy(Decimal(limit), "EUR", share)


def test_it_needs_an_empty_list_of_obstacles_and_values_that_are_sure(desk, settled):
    turn_on(desk)
    numbers = itertools.count(1)

    def is_taken(source, confirmed=False, mailed=None, **more):
        values = {"amount": f"{next(numbers)}.00", "currency": "EUR"}
        facts = tuple(Fact(name, value, source, 0, confirmed=confirmed) for name, value in values.items())
        said = Details(amount=mailed, currency="EUR" if mailed else "")
        (order_id,) = receive_file(desk, Source("a"), values["amount"].encode(), 1, mailed=said).order_ids
        order = desk.orders.get(order_id)
        return prepare(desk, settled, order=order, facts=facts if source else (), **more).state == "decided"

    assert is_taken("text") and is_taken("ocr", confirmed=True)
    assert (
        not is_taken("ocr")
        and not is_taken("", mailed=Decimal(50))
        and not is_taken("text", mailed=Decimal(50))
    )
    for code in ("cancelled", "unseen-part", "damaged"):
        assert not is_taken("text", inspection=Inspection((0,), ((code, "Words."),)))
    assert is_taken("text", fingerprint="page")
    assert prepare(desk, settled, amount="9", fingerprint="page", order=receive(desk)).state == "open"
