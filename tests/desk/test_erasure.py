import re
import sqlite3
from datetime import timedelta

import numpy as np
import pytest

from sigdesk.desk.actions.administer import change_setting
from sigdesk.desk.actions.amend import choose_customer, split_order
from sigdesk.desk.actions.back_up import back_up
from sigdesk.desk.actions.call_back import record_call
from sigdesk.desk.actions.claim import claim_order, park_order
from sigdesk.desk.actions.customers import keep_card, set_mandate, set_phones
from sigdesk.desk.actions.erase import (
    count_expired,
    erase_customer,
    erase_expired,
    lift_hold,
    out_of_reach,
    place_hold,
    scrub,
)
from sigdesk.desk.actions.prepare import save_preparation
from sigdesk.desk.actions.qa import record_truth
from sigdesk.desk.actions.receive import receive_failed, receive_file
from sigdesk.desk.errors import DeskError, Unprepared
from sigdesk.desk.records.files import Source
from sigdesk.desk.rules.customers import Phone
from sigdesk.desk.rules.findings import Findings, Preparation, Suggestion
from sigdesk.desk.rules.mandates import Mandate
from sigdesk.desk.rules.permissions import Permission
from sigdesk.documents import open_document
from sigdesk.samples.files import scanned_pdf
from tests.desk.bank import case_of, days_later, decide, enrol, outcomes, prepare, receive, signed_by
from tests.postgres import shared_server

SECRETS = (
    b"Harbour",
    b"harbour",
    b"0012345678",
    b"First signatory",
    b"private page",
    b"private note",
    b"private call",
    b"PAY-77",
    b"ostwind",
    b"5320130",
)


def everything(desk):
    """The very bytes of the database's files; on a server, without its write-ahead log."""
    if desk.store.shared:
        shared_server().sql("CHECKPOINT")
        table = desk.store.value("SELECT pg_relation_filepath('log')")
        folder = (shared_server().folder / "data" / table).parent
    else:
        folder = desk.store.engine.path.parent
    return b"".join(path.read_bytes() for path in folder.iterdir())


def test_erasure_leaves_nothing_of_the_customer_and_all_of_the_others(desk, customer):
    payee = {"payee": "Ostwind", "payee_account": "5320130"}
    order = receive(desk, path="/inbox/0012345678.pdf", data=b"private page", reference="PAY-77", **payee)
    receive_file(desk, Source("/inbox/Harbour copy.pdf"), b"private page", 1)
    decision = decide(desk, customer, "reject", order=order, note="A private note")
    record_truth(desk, order.id, "genuine", "call-back", "A private call")
    receive_file(desk, Source("/inbox/0012345678.pdf"), b"private page, grown", 2, grown_from=order.file_id)
    receive_failed(desk, Source("/inbox/Harbour Mills.pdf"), "Harbour Mills.pdf: the file is empty")
    prepare(desk, customer)
    receive(desk, data=b"private, not yet prepared", account="0012-345678")
    with desk.write(Permission.STUDY) as tx:
        tx.insert(
            "study_pairs", specimen_customer_id=customer.id, specimen_image=tx.put_blob(b"private crop")
        )
        tx.log("study.create")
    images = [desk.store.blob(digest) for digest in desk.store.column("SELECT hash FROM blobs")]
    images += desk.store.column("SELECT data FROM features UNION ALL SELECT raw FROM prepared_signatures")
    kept = decide(desk, enrol(desk, 50, "Quay Works", "999", "Partner"), writer=50, note="Kept")
    receive_failed(desk, Source("/inbox/scan.pdf"), "list.csv, row 2: the payer Harbour Mills has no amount")
    outcomes(desk)
    desk.store.execute("ANALYZE customers")
    assert all(map(everything(desk).__contains__, SECRETS))

    assert erase_customer(desk, customer.id)
    if desk.store.shared:
        scrub(desk)

    left = everything(desk)
    assert [secret for secret in (*SECRETS, *images) if secret in left] == []
    erased = desk.history.get(decision.id)
    assert (erased.decision, erased.customer_name, erased.note, desk.history.signatures(erased.id)) == (
        "reject",
        "",
        "",
        (),
    )
    assert (desk.history.get(kept.id), len(desk.history.signatures(kept.id)), desk.queue.count()) == (
        kept,
        1,
        0,
    )


def test_an_erased_file_that_is_still_in_the_inbox_does_not_come_back(local):
    customer = enrol(local)
    decide(local, customer, order=receive(local, path="/inbox/0012345678.pdf", data=b"page"))
    outcomes(local)
    erase_customer(local, customer.id)
    assert receive_file(local, Source("/inbox/0012345678.pdf"), b"page", 1).result == "seen"
    assert local.queue.count() == 0 and b"0012345678" not in everything(local)


def suggesting(desk, *suggestions, source="text"):
    """A prepared order with no customer."""
    found = tuple(Suggestion(one.id, role, source, "", 0) for one, role in suggestions)
    order = receive(desk)
    save_preparation(desk, order, Preparation(findings=Findings(suggestions=found)))
    return order


def test_erasure_takes_an_order_with_no_customer_only_when_it_is_clear_whose_it_is(desk, customer):
    other = enrol(desk, 50, "Quay Works", "999")
    suggesting(desk, (customer, "payer"), (other, "payee"))
    suggesting(desk, (customer, "unknown"), source="name")
    paid = suggesting(desk, (customer, "payee"))
    unclear = receive(desk, path="/inbox/harbour_mills.pdf")
    with pytest.raises(Unprepared):
        erase_customer(desk, customer.id)
    found = (Suggestion(customer.id, "unknown", "ocr", "", 0),)
    save_preparation(desk, unclear, Preparation(findings=Findings(suggestions=found)))
    with pytest.raises(DeskError, match=r"may or may not be the payer.*harbour_mills.pdf"):
        erase_customer(desk, customer.id)
    save_preparation(desk, unclear, Preparation())
    with pytest.raises(DeskError, match="may or may not be the payer"):  # for the file's name
        erase_customer(desk, customer.id)
    assert desk.queue.count() == 4
    choose_customer(desk, claim_order(desk, unclear.id).id, other.id)
    assert erase_customer(desk, customer.id)
    assert [order.id for order in desk.queue.list()] == [paid.id, unclear.id]
    assert desk.preparations.get(paid.id) is None


def test_erasure_finds_the_writer_in_a_study_from_a_file_and_tells_what_has_left(desk, customer, tmp_path):
    specimen = desk.specimens.in_use(customer.id)[0].image
    with desk.write(Permission.STUDY) as tx:
        study = tx.insert("studies", name="Spring", has_customers=True)
        for number, (writers, origin, image) in enumerate(
            [
                ((1, 2), "0012-345678/a.png beside b.png", None),
                ((2, 1), "c.png beside d.png", None),
                ((2, 3), "e.png beside f.png", specimen),
                ((4, 4), "harbour_mills_2.png beside g.png", None),
                ((2, 2), "900123456789.png beside harbour millstones.png", None),
            ]
        ):
            sides = dict(zip(("writer", "specimen_writer"), writers, strict=True))
            values = {"number": number, "subset": 1, "origin": origin, "specimen_image": image}
            tx.insert("study_pairs", study_id=study, **values, **sides)
        tx.log("study.create")
    desk.log_export("study-package", study=study, rater=1)
    desk.log_export("evidence", decision=decide(desk, customer).id)
    outcomes(desk)
    back_up(desk, tmp_path / "backup")
    told = " ".join(out_of_reach(desk, customer.id))
    for place in ("The study Spring", "packages of the study Spring (1", "decisions (1", "Backups (1"):
        assert place in told
    erase_customer(desk, customer.id)
    assert desk.store.column("SELECT number FROM study_pairs") == [4]


def test_only_the_customers_pages_leave_a_batch(local):
    customer, other = enrol(local), enrol(local, 50, "Quay Works", "999")
    data = scanned_pdf([np.tile(signed_by(10), (20, 10)) for _ in range(2)])
    batch = claim_order(local, receive(local, pages=2, data=data).id)
    first, second = split_order(local, batch.id, [1])
    decide(local, customer, order=first)
    kept = decide(local, other, writer=50, order=second)
    outcomes(local)
    place_hold(local, other.id)
    with pytest.raises(DeskError, match="shares a file"):
        erase_customer(local, customer.id)
    lift_hold(local, other.id)
    erase_customer(local, customer.id)
    with open_document(local.files.content(kept.file_id).data) as after, open_document(data) as before:
        assert after.page(0).min() == 255
        assert np.array_equal(after.page(1), before.page(1))
    assert data not in everything(local) and local.verify().problem is None


def test_retention_is_off_by_default_and_respects_a_hold(desk, customer, monkeypatch):
    held = enrol(desk, 50, "Quay Works", "999")
    old, protected, referred = decide(desk, customer), decide(desk, held), decide(desk, customer, "refer")
    place_hold(desk, held.id, "Case 12")
    with pytest.raises(DeskError, match="legal hold"):
        erase_customer(desk, held.id)
    clock = desk.store.time
    monkeypatch.setattr(desk.store, "time", lambda: clock() + timedelta(days=400))
    recent = decide(desk, customer)
    assert count_expired(desk) == 0
    with pytest.raises(DeskError, match="nothing expires"):
        erase_expired(desk)
    change_setting(desk, "retention_days", " 365 ")
    assert count_expired(desk) == 1
    assert erase_expired(desk)
    assert [len(desk.history.signatures(one.id)) for one in (old, protected, referred, recent)] == [
        0,
        1,
        1,
        1,
    ]
    assert (count_expired(desk), len(desk.specimens.in_use(customer.id))) == (0, 3)


def test_a_full_disk_after_the_erasure_does_not_deny_it(local, monkeypatch):
    def full(connection):
        error = sqlite3.OperationalError("database or disk is full")
        error.sqlite_errorname = "SQLITE_FULL"
        raise error

    monkeypatch.setattr(local.store.engine, "scrub", full)
    with pytest.raises(DeskError, match=r"is erased, .* the disk is full\. ") as raised:
        erase_customer(local, enrol(local).id)
    assert "nothing was saved" not in str(raised.value) and local.customers.count() == 0


def test_payees_phones_calls_and_cards_go_with_the_customer(local):
    customer, order = enrol(local), receive(local, payee="Secret payee", payee_account="4455667788")
    set_phones(local, customer.id, [Phone("020 7946 0958", "Secret contact")])
    set_mandate(local, customer.id, Mandate(instructions="Secret instructions"))
    keep_card(local, customer.id, "card.pdf", b"Secret card")
    park_order(local, order.id, "Secret reason")
    payment = case_of(local, claim_order(local, order.id), customer).payment
    record_call(local, order.id, payment, "020 7946 0958", "Secret treasurer", "confirmed")
    decide(local, customer, order=order)
    outcomes(local)
    erase_customer(local, customer.id)
    assert not re.search(rb"(?i)secret|4455667788|7946 0958", everything(local))


def test_retention_passes_over_what_a_payment_system_has_yet_to_read(local, monkeypatch):
    customer = enrol(local)
    decide(local, customer)
    outcomes(local)
    decide(local, customer)
    change_setting(local, "retention_days", 90)
    days_later(local, monkeypatch, 100)
    assert count_expired(local) == 1
