from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import ClaimLost, DeskError
from sigdesk.desk.files import Source
from sigdesk.desk.orders import Details
from sigdesk.desk.preparations import Preparation
from sigdesk.desk.queue import Counts, QueueFilter
from tests.desk.bank import decide, draft, enrol, prepare, receive, score, signed_by


def day(number):
    return datetime(2030, 1, number, tzinfo=UTC)


def test_soonest_due_comes_first_then_oldest(desk):
    old, late, soon, new = receive(desk), receive(desk, due=day(9)), receive(desk, due=day(2)), receive(desk)
    assert [one.id for one in desk.queue.list()] == [soon.id, late.id, old.id, new.id]
    desk.orders.set_details(new.id, Details("R-1", Decimal("12.50"), "EUR", due=day(1)))
    assert [desk.queue.claim_next().id for _ in range(4)] == [new.id, soon.id, late.id, old.id]
    assert desk.queue.claim_next() is None
    assert desk.orders.get(new.id).details == Details("R-1", Decimal("12.50"), "EUR", due=day(1))


def test_filters_counts_and_parking(desk, customer):
    match, mismatch = prepare(desk, customer), prepare(desk, customer, [signed_by(90)])
    parked = receive(desk)
    desk.queue.park(parked.id)
    referred = decide(desk, customer, "refer").order_id
    desk.files.receive_failed(Source("/inbox/bad.pdf"), "the file is empty")
    assert desk.queue.counts() == Counts(open=2, parked=1, referred=1, unprepared=2, failed=1)
    for wanted, expected in (
        (QueueFilter(band="mismatch"), [mismatch.id]),
        (QueueFilter(channel="fax", customer_id=customer.id), [match.id, mismatch.id]),
        (QueueFilter(states=("referred",)), [referred]),
    ):
        assert [one.id for one in desk.queue.list(wanted)] == expected
        assert desk.queue.count(wanted) == len(expected)
    desk.queue.resume(parked.id)
    assert desk.queue.count() == 3


def test_a_lease_keeps_others_out_until_it_expires(desk, customer, monkeypatch):
    order = receive(desk)
    assert desk.queue.claim_next().claimed_by == desk.login
    with Desk(desk.location) as other:
        assert other.queue.claim_next() is None
        assert desk.queue.renew() == {order.id}
        later = other.store.time() + timedelta(seconds=121)
        monkeypatch.setattr(other.store, "time", lambda: later)
        assert other.queue.claim_next().id == order.id
        assert desk.queue.renew() == set()
        with pytest.raises(ClaimLost):
            desk.decisions.decide(draft(desk, order, customer))
        other.queue.release()
    assert desk.queue.claim_next().id == order.id


def test_a_repeat_names_its_original_and_is_not_queued(desk):
    first = desk.files.receive(Source("/inbox/a.pdf"), b"same", 1)
    results = [desk.files.receive(Source(f"/inbox/{name}.pdf"), b"same", 1) for name in "abb"]
    assert [one.result for one in results] == ["seen", "duplicate", "seen"]
    assert {(one.original.name, one.order_ids) for one in results} == {("a.pdf", first.order_ids)}
    assert (desk.queue.count(), len(desk.files.in_state("duplicate"))) == (1, 1)


def test_a_failed_file_is_listed_once_until_a_retry_works(desk):
    for reason in ("the file is empty", "the password is wrong"):
        desk.files.receive_failed(Source("/inbox/a.pdf"), reason)
    assert [one.reason for one in desk.files.in_state("failed")] == ["the password is wrong"]
    arrival = desk.files.receive(Source("/inbox/a.pdf"), b"locked", 1, password="open")
    assert desk.files.in_state("failed") == []
    assert desk.files.content(arrival.file.id).password == "open"


def test_a_file_that_grows_replaces_its_undecided_order(desk, customer):
    order = desk.queue.claim(prepare(desk, customer).id)
    on_screen = draft(desk, order, customer)
    arrival = desk.files.receive(Source("/inbox/a.tif"), b"longer", 3, grown_from=order.file_id)
    (grown,) = desk.queue.list()
    assert (arrival.result, grown.id, grown.pages, grown.prepared) == ("grew", order.id, range(3), False)
    with pytest.raises(ClaimLost):
        desk.decisions.decide(on_screen)


def test_a_file_that_grows_flags_its_decided_order(desk, customer):
    decided = decide(desk, customer)
    desk.files.receive(Source("/inbox/a.tif"), b"longer", 2, grown_from=decided.file_id)
    assert (desk.orders.get(decided.order_id).state, desk.orders.concerns(decided.order_id)) == (
        "referred",
        {"grew"},
    )
    assert desk.files.content(decided.file_id).data.startswith(b"order")


def test_splitting_keeps_the_place_and_the_concerns(desk, customer):
    batch, _ = receive(desk, pages=5, reference="FAX-7", amount=Decimal(9)), receive(desk)
    desk.queue.claim(batch.id)
    score(desk, batch, customer, signed_by(90), page=4)
    for cuts in ([], [0], [5]):
        with pytest.raises(DeskError, match="choose one of its pages"):
            desk.orders.split(batch.id, cuts)
    parts = desk.orders.split(batch.id, [3, 1])
    assert [(one.pages, one.details.reference, one.details.amount) for one in parts] == [
        (range(1), "FAX-7", None),
        (range(1, 3), "FAX-7/2", None),
        (range(3, 5), "FAX-7/4", None),
    ]
    assert desk.queue.list()[:3] == parts
    assert desk.orders.concerns(parts[2].id) == {"mismatch"}


def test_a_preparation_comes_back_as_saved_and_is_leased_to_one_worker(desk, customer):
    crop = signed_by(10)
    ready = desk.preparations.get(prepare(desk, customer, [crop]).id)
    assert (ready.customer_id, ready.findings, ready.signatures[0].score) == (
        customer.id,
        {"turns": [0]},
        0.9,
    )
    assert (ready.signatures[0].raw == crop).all()
    order = receive(desk)
    assert desk.preparations.claim_next().id == order.id
    assert desk.preparations.claim_next() is None
    desk.preparations.release(order.id)
    assert desk.preparations.claim_next().id == order.id


def test_an_order_that_is_open_on_a_screen_is_prepared_first(desk):
    first, opened = receive(desk), desk.queue.claim(receive(desk).id)
    assert [desk.preparations.claim_next().id for _ in range(2)] == [opened.id, first.id]


def test_the_operators_customer_outlasts_a_preparation_under_way(desk, customer):
    other = enrol(desk, 50, "Quay Works", "999")
    receive(desk)
    order = desk.preparations.claim_next()
    desk.queue.claim(order.id)
    desk.queue.set_customer(order.id, other.id)
    assert not desk.preparations.save(order, Preparation(customer.id, "ocr"))
    assert desk.preparations.save(desk.preparations.claim_next(), Preparation(customer.id, "ocr"))
    assert desk.orders.get(order.id).customer_name == "Quay Works"
