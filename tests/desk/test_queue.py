import time
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from sigdesk.desk.actions.amend import choose_customer, split_order
from sigdesk.desk.actions.claim import (
    claim_next,
    claim_order,
    park_order,
    release_claims,
    renew_claims,
    resume_order,
)
from sigdesk.desk.actions.decide import decide as save_decision
from sigdesk.desk.actions.prepare import claim_unprepared, release_unprepared, save_preparation
from sigdesk.desk.actions.receive import receive_failed, receive_file, set_listed
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import ClaimLost, DeskError
from sigdesk.desk.records.files import Source
from sigdesk.desk.records.queue import Counts, QueueFilter
from sigdesk.desk.rules.facts import Details
from sigdesk.desk.rules.findings import Preparation
from sigdesk.reports.days import close_day
from tests.desk.bank import days_later, decide, draft, enrol, outcomes, prepare, receive, score, signed_by


def day(number):
    return datetime(2030, 1, number, tzinfo=UTC)


def test_soonest_due_comes_first_then_oldest(desk):
    old, late, soon, new = receive(desk), receive(desk, due=day(9)), receive(desk, due=day(2)), receive(desk)
    assert [one.id for one in desk.queue.list()] == [soon.id, late.id, old.id, new.id]
    set_listed(desk, new.id, Details("R-1", Decimal("12.50"), "EUR", due=day(1)))
    assert [claim_next(desk).id for _ in range(4)] == [new.id, soon.id, late.id, old.id]
    assert claim_next(desk) is None
    assert desk.orders.get(new.id).details == Details("R-1", Decimal("12.50"), "EUR", due=day(1))


def test_filters_counts_and_parking(desk, customer):
    match, mismatch = prepare(desk, customer), prepare(desk, customer, [signed_by(90)])
    parked = receive(desk)
    park_order(desk, parked.id)
    referred = decide(desk, customer, "refer").order_id
    receive_failed(desk, Source("/inbox/bad.pdf"), "the file is empty")
    assert desk.queue.counts() == Counts({"open": 2, "parked": 1, "referred": 1}, unprepared=2, failed=1)
    for wanted, expected in (
        (QueueFilter(band="mismatch"), [mismatch.id]),
        (QueueFilter(channel="fax", customer_id=customer.id), [match.id, mismatch.id]),
        (QueueFilter(states=("referred",)), [referred]),
    ):
        assert [one.id for one in desk.queue.list(wanted)] == expected
        assert desk.queue.count(wanted) == len(expected)
    resume_order(desk, parked.id)
    assert desk.queue.count() == 3


def test_a_lease_keeps_others_out_until_it_expires(desk, customer, monkeypatch):
    order = receive(desk)
    assert claim_next(desk).claimed_by == desk.login
    with Desk(desk.location) as other:
        assert claim_next(other) is None
        assert renew_claims(desk) == {order.id}
        later = other.store.time() + timedelta(seconds=121)
        monkeypatch.setattr(other.store, "time", lambda: later)
        assert claim_next(other).id == order.id
        assert renew_claims(desk) == set()
        with pytest.raises(ClaimLost):
            save_decision(desk, draft(desk, order, customer))
        release_claims(other)
    assert claim_next(desk).id == order.id


def test_a_repeat_names_its_original_and_is_not_queued(desk):
    first = receive_file(desk, Source("/inbox/a.pdf"), b"same", 1)
    results = [receive_file(desk, Source(f"/inbox/{name}.pdf"), b"same", 1) for name in "abb"]
    assert [one.result for one in results] == ["seen", "duplicate", "seen"]
    assert {(one.original.name, one.order_ids) for one in results} == {("a.pdf", first.order_ids)}
    assert (desk.queue.count(), len(desk.files.in_state("duplicate"))) == (1, 1)


def test_a_failed_file_is_listed_once_until_a_retry_works(desk):
    for reason in ("the file is empty", "the password is wrong"):
        receive_failed(desk, Source("/inbox/a.pdf"), reason)
    assert [one.reason for one in desk.files.in_state("failed")] == ["the password is wrong"]
    arrival = receive_file(desk, Source("/inbox/a.pdf"), b"locked", 1, unlocked=b"open")
    assert desk.files.in_state("failed") == []
    assert desk.files.content(arrival.file.id).data == b"open"


def test_a_file_that_grows_replaces_its_undecided_order(desk, customer):
    order = claim_order(desk, prepare(desk, customer).id)
    on_screen = draft(desk, order, customer)
    arrival = receive_file(desk, Source("/inbox/a.tif"), b"longer", 3, grown_from=order.file_id)
    (grown,) = desk.queue.list()
    assert (arrival.result, grown.id, grown.pages, grown.prepared) == ("grew", order.id, range(3), False)
    with pytest.raises(ClaimLost):
        save_decision(desk, on_screen)


def test_a_page_added_to_an_accepted_order_is_an_order_of_its_own(desk, customer):
    accepted = decide(desk, customer)
    arrival = receive_file(desk, Source("/inbox/a.tif"), b"longer", 3, grown_from=accepted.file_id)
    old, new = map(desk.orders.get, arrival.order_ids)
    assert (old.state, old.pages, new.state, new.pages) == ("decided", range(1), "open", range(1, 3))
    assert desk.files.content(accepted.file_id).data.startswith(b"order")
    assert decide(desk, customer, order=new, shown_pages=frozenset({2})).flags == ("grew",)
    assert len({line.key for line in outcomes(desk) if line.outcome == "accept"}) == 2
    assert close_day(desk, date.today()).received == close_day(desk, date.today()).decided == 2


def test_a_page_added_to_a_rejected_order_goes_to_a_supervisor_who_can_split_it_off(desk, customer):
    rejected = decide(desk, customer, "reject")
    receive_file(desk, Source("/inbox/a.tif"), b"longer", 2, grown_from=rejected.file_id)
    assert claim_order(desk, rejected.order_id).state == "referred"
    assert [part.pages for part in split_order(desk, rejected.order_id, [1])] == [range(1), range(1, 2)]


def test_a_lease_from_a_clock_that_was_fast_holds_nothing(desk, monkeypatch):
    order = receive(desk)
    with Desk(desk.location) as fast:
        days_later(fast, monkeypatch, 1)
        assert claim_next(fast).id == claim_unprepared(fast).id == order.id
    assert desk.orders.get(order.id).claimed_by is None
    assert claim_next(desk).id == claim_unprepared(desk).id == order.id


def test_splitting_keeps_the_place_and_the_concerns(desk, customer):
    batch = receive(desk, pages=5, reference="FAX-7", amount=Decimal(9))
    time.sleep(0.002)  # Times of arrival are kept in milliseconds.
    receive(desk)
    claim_order(desk, batch.id)
    score(desk, batch, customer, signed_by(90), page=4)
    for cuts in ([], [0], [5]):
        with pytest.raises(DeskError, match="choose one of its pages"):
            split_order(desk, batch.id, cuts)
    parts = split_order(desk, batch.id, [3, 1])
    assert [(one.pages, one.details.reference, one.details.amount) for one in parts] == [
        (range(1), "FAX-7", None),
        (range(1, 3), "FAX-7/2", None),
        (range(3, 5), "FAX-7/4", None),
    ]
    assert desk.queue.list()[:3] == parts
    assert [concern.code for concern in desk.orders.concerns(parts[2].id)] == ["mismatch"]


def test_a_preparation_comes_back_as_saved_and_is_leased_to_one_worker(desk, customer):
    crop = signed_by(10)
    ready = desk.preparations.get(prepare(desk, customer, [crop]).id)
    assert (ready.customer_id, ready.findings.turns, ready.signatures[0].score) == (
        customer.id,
        {0: 1},
        0.9,
    )
    assert (ready.signatures[0].raw == crop).all()
    order = receive(desk)
    assert claim_unprepared(desk).id == order.id
    assert claim_unprepared(desk) is None
    release_unprepared(desk, order.id)
    assert claim_unprepared(desk).id == order.id


def test_an_order_that_is_open_on_a_screen_is_prepared_first(desk):
    first, opened = receive(desk), claim_order(desk, receive(desk).id)
    assert [claim_unprepared(desk).id for _ in range(2)] == [opened.id, first.id]


def test_the_operators_customer_outlasts_a_preparation_under_way(desk, customer):
    other = enrol(desk, 50, "Quay Works", "999")
    receive(desk)
    order = claim_unprepared(desk)
    claim_order(desk, order.id)
    choose_customer(desk, order.id, other.id)
    assert not save_preparation(desk, order, Preparation(customer.id, "ocr"))
    assert save_preparation(desk, claim_unprepared(desk), Preparation(customer.id, "ocr"))
    assert desk.orders.get(order.id).customer_name == "Quay Works"
