from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sigdesk.desk.actions.claim import claim_order
from sigdesk.desk.actions.customers import add_customer, rename_customer
from sigdesk.desk.actions.decide import decide as save_decision
from sigdesk.desk.actions.enrol import check_specimens, enrol_specimens, revoke_specimens
from sigdesk.desk.actions.prepare import claim_unprepared
from sigdesk.desk.errors import DeskError, StaleScore
from sigdesk.desk.records.history import HistoryFilter
from sigdesk.desk.scoring import is_current
from sigdesk.desk.scoring import score as score_crop
from tests.desk.bank import BLANK, decide, draft, enrol, prepare, receive, score, signed_by


def test_search_takes_any_part_of_a_name_or_account_however_it_is_typed(desk):
    add_customer(desk, "Yılmaz Çelik Ltd", "0012 3456", other_accounts=["DE89 3704 0044 0532 0130 00"])
    add_customer(desk, "Celia's 100% Wool", "77001234")
    add_customer(desk, "भारत ट्रेडर्स", "1234")

    def names(text):
        return [one.name.split()[0] for one in desk.customers.search(text)]

    assert names("YILMAZ") == names("ltd celik") == names("0012-3456") == names("0532 0130") == ["Yılmaz"]
    assert names("celi") == ["Celia's", "Yılmaz"]
    assert names("1234") == ["भारत", "Celia's", "Yılmaz"]
    assert names("%") == names("a’s") == ["Celia's"]
    assert names("ट्रेड") == ["भारत"]
    assert names("_") == names("' OR 1=1 --") == []
    assert len(names("")) == 3


def test_an_account_keeps_its_zeros_and_has_one_owner(desk):
    add_customer(desk, "Harbour Mills", "00123")
    assert desk.customers.by_account("123") is None
    with pytest.raises(DeskError, match="belongs to Harbour Mills"):
        add_customer(desk, "Other", "00-123")
    for name, account in (("", "1"), ("No account", " - "), ("x" * 301, "1")):
        with pytest.raises(DeskError, match="must have"):
            add_customer(desk, name, account)


def test_a_renamed_customer_is_found_by_the_new_name_only(desk, customer):
    rename_customer(desk, customer.id, "Quay Works")
    assert [len(desk.customers.search(text)) for text in ("harbour", "quay", "2345")] == [0, 1, 1]


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(text=st.text(st.characters(), min_size=1, max_size=12))
def test_any_text_can_be_stored_and_searched_for(desk, text):
    added = add_customer(desk, f"A {text}", str(desk.customers.count()))
    assert added.id in [one.id for one in desk.customers.search(f"A {text}", limit=100)]
    assert desk.history.search(HistoryFilter(text=text)) == []


def test_an_unscorable_crop_is_refused_as_a_specimen(desk):
    with pytest.raises(DeskError, match="specimen 2 is unscorable"):
        check_specimens(desk, [signed_by(10), BLANK])


def test_a_specimen_that_disagrees_is_pointed_out(desk, customer):
    assert check_specimens(desk, [signed_by(10), signed_by(90), signed_by(10)]).odd == (1,)
    signatory = desk.customers.signatories(customer.id)[0]
    assert check_specimens(desk, [signed_by(90)], beside=signatory.id).odd == (0,)
    assert check_specimens(desk, [signed_by(10)], beside=signatory.id).odd == ()


def test_enrolling_is_versioned_and_safe_to_repeat(desk, customer):
    checked = check_specimens(desk, [signed_by(10)])
    assert (
        len(enrol_specimens(desk, customer.id, "first  SIGNATORY", checked, replace=True).specimen_ids) == 1
    )
    head = desk.store.head()
    assert enrol_specimens(desk, customer.id, "First signatory", checked, replace=True).specimen_ids == ()
    assert desk.store.head() == head
    assert [(one.version, one.state) for one in desk.specimens.of(customer.id)] == [(1, "revoked")] * 3 + [
        (2, "active")
    ]


def test_the_likeliest_signatory_is_chosen_unless_one_is_given(desk, customer):
    enrol(desk, 50, signatory="Second signatory")
    first, second = desk.customers.signatories(customer.id)
    found = score_crop(desk, signed_by(50), customer.id)
    assert (found.signatory_id, found.band, found.specimen_scores) == (second.id, "match", (0.9,) * 3)
    assert score_crop(desk, signed_by(50), customer.id, signatory_id=first.id).band == "mismatch"


def test_a_customer_without_specimens_is_unscorable(desk):
    found = score_crop(desk, signed_by(10), add_customer(desk, "New", "1").id)
    assert (found.band, found.score, found.reasons) == ("unscorable", None, ("no-specimen",))


def test_features_are_a_cache(desk, customer, scripted):
    desk.store.execute("DELETE FROM features")
    for described in (4, 1):
        scripted.described = 0
        assert score_crop(desk, signed_by(10), customer.id).band == "match"
        assert scripted.described == described


def test_a_reused_signature_names_the_other_order(desk, customer):
    decided, waiting = decide(desk, customer), signed_by(10)
    sources = {decided.order_id: desk.history.signatures(decided.id)[0].raw}
    sources[prepare(desk, customer, [waiting]).id] = waiting
    for _ in range(8):  # more than are checked in full
        decide(desk, customer)
    for order_id, crop in sources.items():
        found = score(desk, receive(desk), customer, crop)
        assert (found.band, found.score, found.reasons, found.copy_of) == (
            "unsure",
            0.9,
            ("reused",),
            order_id,
        )
        assert score(desk, desk.orders.get(order_id), customer, crop).copy_of is None


def test_a_revocation_outdates_scores_and_preparations(desk, customer):
    order = claim_order(desk, prepare(desk, customer).id)
    stale = draft(desk, order, customer)
    revoke_specimens(desk, customer.id, [one.id for one in desk.specimens.in_use(customer.id)])
    with pytest.raises(StaleScore):
        save_decision(desk, stale)
    assert not is_current(desk, desk.preparations.signatures(order.id), customer.id)
    again = score(desk, order, customer, signed_by(10))
    assert (again.band, again.reasons) == ("unsure", ("leaver",))
    assert claim_unprepared(desk).id == order.id


def test_specimens_expire_by_the_clock(desk, monkeypatch):
    customer, now = add_customer(desk, "Harbour Mills", "1"), desk.store.time()
    checked = check_specimens(desk, [signed_by(10)])
    with pytest.raises(DeskError, match="has passed"):
        enrol_specimens(desk, customer.id, "A", checked, expires=now - timedelta(days=1))
    enrol_specimens(desk, customer.id, "A", checked, expires=now + timedelta(days=1))
    order = prepare(desk, customer)
    assert order.band == "match"
    monkeypatch.setattr(desk.store, "time", lambda: now + timedelta(days=2))
    assert [one.state for one in desk.specimens.of(customer.id)] == ["expired"]
    assert not is_current(desk, desk.preparations.signatures(order.id), customer.id)
    assert score(desk, order, customer, signed_by(10)).band == "unscorable"
