import io
import multiprocessing
import threading
import time
import zipfile

import numpy as np
import psutil
import pytest

from sigdesk.desk.actions.customers import add_customer
from sigdesk.desk.actions.enrol import check_specimens, enrol_specimens
from sigdesk.desk.actions.prepare import claim_unprepared
from sigdesk.desk.actions.receive import receive_file
from sigdesk.desk.records.files import Source
from sigdesk.desk.rules.findings import Preparation
from sigdesk.intake import preparing
from sigdesk.intake.background import BackgroundPreparer
from sigdesk.intake.preparer_pool import PreparerPool
from sigdesk.intake.preparing import Preparer
from sigdesk.samples import files, pages, people
from tests.desk.bank import in_the_way


@pytest.fixture
def payer(desk, customers, specimens):
    """The first customer on the desk. The payee, the second, is enrolled too."""
    enrolled = [add_customer(desk, one.name, one.account, other_accounts=[one.iban]) for one in customers]
    for customer, crops in zip(enrolled, specimens, strict=True):
        enrol_specimens(desk, customer.id, customer.name, check_specimens(desk, crops))
    return enrolled[0]


@pytest.fixture
def order_page(customers):
    def order_page(seed, channel="digital", **options):
        rng = np.random.default_rng(seed)
        return pages.make_order(
            people.make_payment(rng, *customers), rng, channel=channel, layout="form", **options
        )

    return order_page


@pytest.fixture
def prepared(desk, inbox, renderer, put):
    def prepared(name, data, ocr=False):
        list(inbox.add_all([put(name, data)]))
        order = desk.orders.get(Preparer(desk, renderer, ocr).prepare_next().id)
        preparation = desk.preparations.get(order.id)
        return order, preparation, preparation.findings

    return prepared


def test_a_digital_order_comes_up_boxed_identified_and_scored(prepared, payer, order_page):
    page = order_page(1)
    order, preparation, findings = prepared("order.pdf", files.digital_pdf([page]))
    assert (order.customer_id, order.customer_source, order.channel) == (payer.id, "text", "colour")
    assert preparation.signatures[0].box.overlap(page.boxes[0]) > 0.5
    assert order.band in ("match", "unsure") and order.inspection.signed_pages == (0,)
    assert [one.role for one in findings.suggestions] == ["payer", "payee"]


def test_a_payee_who_signs_his_own_name_is_scored_against_the_payer(prepared, payer, order_page, customers):
    page = order_page(2, signatures=[customers[1].hand().sign(np.random.default_rng(0))])
    order, _, _ = prepared("order.pdf", files.digital_pdf([page]))
    assert order.customer_id == payer.id and order.band != "match"


@pytest.mark.parametrize("turn", [1, 2])
def test_a_turned_fax_comes_up_upright_and_is_read(prepared, payer, order_page, turn):
    page = order_page(3, "fax")
    fax = files.fax_tiff([np.ascontiguousarray(np.rot90(page.image, turn))])
    order, preparation, findings = prepared("fax.tif", fax, ocr=True)
    assert findings.turns == {0: turn} and preparation.signatures[0].box.overlap(page.boxes[0]) > 0.5
    assert (order.customer_id, order.customer_source, order.channel) == (payer.id, "ocr", "fax")


def test_without_a_source_the_customer_is_never_chosen_by_likeness(prepared, payer, order_page):
    order, preparation, findings = prepared("scan.jpg", files.jpeg(order_page(4, "grey").image))
    assert order.customer_id is None and order.channel == "grey"
    assert findings.question and preparation.signatures[0].score is None


def test_a_batch_of_two_payers_orders_lists_its_signed_pages_and_asks(prepared, payer, order_page, customers):
    rng = np.random.default_rng(5)
    other = pages.make_order(people.make_payment(rng, *customers[::-1]), rng, channel="digital")
    batch = files.digital_pdf([order_page(5), order_page(6, signatures=[]), other])
    order, _, findings = prepared("batch.pdf", batch)
    assert order.inspection.signed_pages == (0, 2)
    assert order.customer_id is None and "More than one" in findings.question


def test_a_signature_cut_from_an_earlier_order_is_flagged(prepared, payer, order_page, customers):
    ink = customers[0].hand().sign(np.random.default_rng(7))
    first, honest, _ = prepared("first.pdf", files.digital_pdf([order_page(7, signatures=[ink])]))
    second, reused, _ = prepared("second.pdf", files.digital_pdf([order_page(8, signatures=[ink])]))
    assert honest.signatures[0].copy_of is None
    assert reused.signatures[0].copy_of == first.id and second.band != "match"


def test_an_order_is_identified_once_its_payer_is_enrolled(desk, renderer, prepared, order_page, customers):
    order, _, _ = prepared("order.pdf", files.digital_pdf([order_page(1)]))
    assert order.customer_id is None
    payer = add_customer(desk, customers[0].name, customers[0].account, other_accounts=[customers[0].iban])
    Preparer(desk, renderer, ocr=False).prepare_next()
    assert desk.orders.get(order.id).customer_id == payer.id


def test_erasure_finds_an_order_that_was_not_yet_prepared(desk, command, put, payer, order_page):
    command("orders", "add", put("scan.pdf", files.digital_pdf([order_page(1)])))
    account, blobs = payer.account, desk.store.column("SELECT document FROM files")
    status, said = command("admin", "erase", account, "--yes")
    assert status == 0 and "does not reach" in said
    assert desk.queue.count() == 0 and blobs[0] not in desk.store.column("SELECT hash FROM blobs")


def test_an_order_that_cannot_be_drawn_does_not_hold_up_the_rest(desk, renderer):
    (order_id,) = receive_file(desk, Source("odd.pdf"), b"%PDF-1.7 and nothing else", 1).order_ids
    preparer = Preparer(desk, renderer)
    assert preparer.prepare_next().id == order_id and preparer.prepare_next() is None
    inspection = desk.orders.get(order_id).inspection
    assert "damaged" in dict(inspection.warnings)["unprepared"] and inspection.signed_pages == (0,)


def test_a_pool_prepares_each_order_once_and_two_at_a_time(desk, inbox, put, fax, monkeypatch):
    together = threading.Barrier(2, timeout=60)

    def prepare(*_):
        together.wait()
        return Preparation(channel="fax")

    monkeypatch.setattr(preparing, "prepare", prepare)
    list(inbox.add_all([put(f"{seed}.tif", fax(seed)) for seed in range(4)]))
    with PreparerPool(desk, 2) as pool:
        names = sorted(order.file_name for order in pool.prepare_waiting())
    assert names == ["0.tif", "1.tif", "2.tif", "3.tif"]
    assert [order.channel for order in desk.queue.list()] == ["fax"] * 4


def test_an_abandoned_order_is_not_saved_as_damaged_and_waits_again(
    desk, inbox, renderer, put, fax, monkeypatch
):
    list(inbox.add_all([put("order.tif", fax(1))]))
    preparer = Preparer(desk, renderer, ocr=False)

    def prepare(desk, order, document, ocr):
        preparer.abandon()
        document.page(0)

    monkeypatch.setattr(preparing, "prepare", prepare)
    order = preparer.prepare_next()
    assert not desk.orders.get(order.id).prepared and claim_unprepared(desk).id == order.id


def test_the_background_process_prepares_at_low_priority_and_ends(desk, inbox, payer, order_page, put):
    before = set(multiprocessing.active_children())
    with BackgroundPreparer(desk.location, ocr=False) as background:
        (worker,) = set(multiprocessing.active_children()) - before
        list(inbox.add_all([put("order.pdf", files.digital_pdf([order_page(9)]))]))
        deadline = time.monotonic() + 120
        while desk.queue.counts().unprepared and not background.check() and time.monotonic() < deadline:
            time.sleep(0.05)
        assert background.check() == "" and desk.queue.list()[0].customer_id == payer.id
        assert psutil.WINDOWS or psutil.Process(worker.pid).nice() >= 15
    assert not worker.is_alive()


def test_each_signed_attachment_is_its_own_order(desk, renderer, inbox, put, payer, order_page):
    attached = {
        "first.pdf": order_page(1),
        "terms.pdf": order_page(6, signatures=[]),
        "second.pdf": order_page(2),
    }
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as written:
        for name, page in attached.items():
            written.writestr(name, files.digital_pdf([page]))
        written.writestr("notes.docx", b"not a page")
    list(inbox.add_all([put("orders.zip", archive.getvalue())]))
    list(iter(Preparer(desk, renderer, ocr=False).prepare_next, None))
    orders = desk.queue.list()
    assert [(order.pages, order.customer_id) for order in orders] == [
        (range(2), payer.id),
        (range(2, 3), payer.id),
    ]
    assert all("unseen-part" in in_the_way(desk, order) for order in orders)


def test_a_page_has_one_fingerprint_whichever_file_brings_it(desk, prepared, payer, order_page, customers):
    pdf = files.digital_pdf([order_page(1)])
    payment = people.make_payment(np.random.default_rng(1), *customers)
    first, second = prepared("a.pdf", pdf)[0], prepared("a.eml", files.email(payment, {"a.pdf": pdf}))[0]
    assert (
        first.fingerprint
        == second.fingerprint
        != prepared("b.pdf", files.digital_pdf([order_page(2)]))[0].fingerprint
    )
    assert "duplicate" in in_the_way(desk, second) and "duplicate" not in in_the_way(desk, first)
