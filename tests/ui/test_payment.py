"""The review screen decides the payment: its facts, mandate, calls, repeats and what came with it."""

from dataclasses import replace
from decimal import Decimal
from email.message import EmailMessage

import pytest

from sigdesk.desk.actions import amend
from sigdesk.desk.actions.administer import change_setting
from sigdesk.desk.actions.customers import keep_card, set_mandate, set_phones
from sigdesk.desk.actions.enrol import revoke_specimens
from sigdesk.desk.actions.prepare import save_preparation
from sigdesk.desk.rules.customers import Phone
from sigdesk.desk.rules.facts import Fact
from sigdesk.desk.rules.mandates import ANYONE, Mandate, Tier
from sigdesk.desk.rules.orders import DigitalSignature
from sigdesk.documents import open_document
from sigdesk.errors import SigdeskError
from sigdesk.intake.preparing import prepare
from sigdesk.ui.review import deciding
from sigdesk.ui.review.facts_dialog import parsed
from sigdesk.vision.box import Box
from tests.ui.bank import BORIS, JOINT, page, pdf
from tests.ui.test_deciding import current, decided

UP_TO_1000 = Mandate((Tier(Decimal(1000), ((ANYONE,),)),), "EUR", "Ask <b>Boris</b> about rent.")
PAYEE = "DE89370400440532013000"


@pytest.fixture
def boris(bank_desk):
    return bank_desk.customers.by_account(BORIS.account).id


@pytest.fixture
def restate(bank_desk, stocked):
    """`restate("second", facts=...)` stands for a reader that found those on the order."""

    def change(reference, *added, without=(), **values):
        order = bank_desk.orders.get(stocked[1][reference])
        facts = [*(fact for fact in order.facts if fact.name not in without), *added]
        with bank_desk.store.transaction() as tx:
            amend.restate(bank_desk, tx, order, facts=facts, **values)
            tx.log("order.read", order.id)

    return change


def lifts(driver):
    return [note.remark for note in driver.review.obstacles.notes]


def test_a_good_order_shows_its_facts_and_nothing_else_and_takes_one_key(at_desk, restate):
    restate("second", Fact("payee_account", PAYEE, "ocr", 0, (100, 200, 300, 20)))
    driver = at_desk("second")
    review = driver.review
    assert (review.header.amount.text(), review.header.sources["amount"].text()) == (
        "250.00 EUR",
        "the bank's list",
    )
    assert review.header.values["payee_account"].text() == PAYEE
    assert review.header.sources["payee_account"].text() == "first payment, the scan"
    assert review.header.signed.text() == f"Signed by {BORIS.signatories[0]}, which is enough."
    assert review.pane.view.outlines == [Box(100, 200, 300, 20)]
    assert not (review.notes.isVisible() or review.obstacles.isVisible())
    driver.press("A")
    assert driver.desk.decisions.find(driver.desk.history.search()[0].id)["keys"] == 1


def test_an_accept_asks_for_the_amount_that_the_mandate_needs(at_desk, bank_desk, boris, restate):
    set_mandate(bank_desk, boris, UP_TO_1000)
    keep_card(bank_desk, boris, "card.pdf", pdf(page(BORIS, 2)))
    restate("second", Fact("amount", "50.00", "mail"), without=("amount", "currency"))
    driver = at_desk("second")
    assert "Ask <b>Boris</b> about rent." in driver.review.notes.text()
    driver.press("Shift+M")
    assert driver.dialog.pane.file.document.name == "card.pdf"
    driver.press("Esc", "A")
    assert driver.dialog.fields["amount"].hasFocus() and driver.dialog.fields["amount"].text() == ""
    driver.type("1.200,50")
    driver.press("Return")
    assert driver.dialog.notice.text() == "Type the currency too."
    driver.type("eur")
    driver.press("Return", "A")
    assert driver.review.header.amount.text() == "1,200.50 EUR"
    assert (lifts(driver), decided(driver)) == (["Stops the accept"], [])
    driver.press("D")
    driver.type("120.50")
    driver.press("Return", "A")
    (decision,) = driver.desk.history.search()
    assert (decision.decision, decision.amount, decision.currency) == ("accept", "120.50", "EUR")


def test_typed_values_are_read_as_people_write_them():
    assert parsed({"amount": "€ 1 250,5", "payee": "A & B"}) == {
        "amount": Decimal("1250.5"),
        "currency": "EUR",
        "payee": "A & B",
    }
    for wrong in (
        {"amount": "1,250"},
        {"amount": "5 GBP", "currency": "EUR"},
        {"payee_account": PAYEE[:-1] + "1"},
    ):
        with pytest.raises(SigdeskError):
            parsed(wrong)


def test_a_repeat_of_the_order_just_accepted_is_stopped_though_it_was_loaded_ahead(at_desk, restate):
    restate("batch", Fact("payee_account", PAYEE, "ocr"))
    driver = at_desk("second", "batch")
    driver.until(lambda: all(order.claimed_by for order in driver.desk.queue.list()))
    driver.press("D", "Tab", "Tab", "Tab")
    driver.type(PAYEE)
    driver.press("Return", "A")
    assert current(driver) == "batch"
    assert "It may repeat the order second" in driver.review.obstacles.text()
    driver.press("O")
    assert driver.dialog.pane.file.document.name == "second.pdf"
    driver.press("Esc", "R", "Return")
    assert driver.desk.history.search()[0].reason == "duplicate"


def test_a_reason_lifts_only_the_obstacles_that_were_shown(at_desk, restate):
    driver = at_desk("stranger")
    driver.press("A")
    restate("stranger", Fact("amount", "50.00", "mail"))
    driver.press("Return")
    assert decided(driver) == [] and driver.status.startswith(
        "Nothing was saved. Amount: the sources disagree"
    )
    assert lifts(driver) == ["Needs a reason", "Needs a reason"]
    driver.press("A", "Return")
    assert decided(driver) == [("stranger", "accept")]


def test_a_score_that_went_stale_under_the_key_is_made_again(at_desk, boris):
    driver = at_desk("second")
    driver.press("Shift+A")
    revoke_specimens(driver.desk, boris, [driver.desk.specimens.in_use(boris)[0].id])
    driver.press("Return")
    assert decided(driver) == [] and "scored again" in driver.status
    assert len(driver.review.case.signatures[0].specimen_ids) == 2


def test_one_user_gets_from_a_referral_for_a_call_back_to_the_accept(at_desk, bank_desk, boris):
    set_phones(bank_desk, boris, [Phone("+49 30 5550 100", "Accounts")])
    driver = at_desk("second")
    driver.press("F", "5", "Return", "U", "A")
    assert lifts(driver) == ["Needs a call"] and "call the customer" in driver.status
    driver.press("K")
    assert driver.dialog.number.count() == 1
    driver.press("Return")
    assert lifts(driver) == ["Needs a call"]
    driver.press("K", "1")
    driver.type("Boris")
    driver.press("Return")
    assert "confirmed the order  ·  Boris  ·  +49 30 5550 100" in driver.review.notes.text()
    driver.press("A")
    assert decided(driver) == [("second", "refer"), ("second", "accept")]


def test_with_no_number_on_file_a_supervisor_waives_the_call(at_desk, bank_desk):
    change_setting(bank_desk, "call_back_currency", "EUR")
    change_setting(bank_desk, "call_back_above", 100)
    driver = at_desk("second")
    driver.press("K", "Return")
    assert "reason" in driver.dialog.notice.text()
    driver.type("He is at the counter")
    driver.press("Return", "A")
    assert decided(driver) == [("second", "accept")]


def test_a_wrong_pick_of_signatory_leaves_no_mark_and_a_referral_reopens_on_the_doubt(at_desk):
    driver = at_desk("joint")
    driver.state.go_to(1)
    other = driver.review.case.signatures[0].signatory_id
    rows = ["Down"] * (1 + [signatory.id for signatory in driver.review.case.payer.signatories].index(other))
    driver.press("G", *rows, "Return")
    assert driver.state.mark.signature.band == "mismatch" and "Stops the accept" in lifts(driver)
    driver.press("G", "Home", "Return")
    assert lifts(driver) == []
    driver.press("G", *rows, "Return", "J", "F")
    driver.type("Look at the second")
    driver.press("Return", "Ctrl+2", "Ctrl+Tab", "Ctrl+Tab", "Return")
    assert driver.review.header.customer.text() == JOINT.name
    assert driver.state.index == 1 and "Look at the second" in driver.review.notes.text()


def test_an_accept_waits_for_the_order_to_be_read_and_shows_the_e_mail(at_desk, tmp_path):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "boris@example.org", "<i>Urgent</i>"
    mail.set_content("We have changed our bank details.\nDo not phone.")
    mail.add_attachment(pdf(page(BORIS, 2)), "application", "pdf", filename="order.pdf")
    (tmp_path / "order.eml").write_bytes(bytes(mail))
    driver = at_desk()
    driver.drop(tmp_path / "order.eml")
    assert (
        driver.review.notes.text() == "E-mail: <i>Urgent</i>\nWe have changed our bank details. Do not phone."
    )
    driver.press("L")
    assert driver.dialog.text.toPlainText().startswith("We have changed our bank details.\nDo not phone.")
    driver.press("Esc", "A")
    assert (driver.dialog, driver.status) == (None, "The order is being read. One moment…")
    order = driver.review.case.order
    with open_document(bytes(mail), name="order.eml") as document:
        save_preparation(driver.desk, order, prepare(driver.desk, order, document))
    driver.until(lambda: driver.status.startswith("The order has been read"))
    assert decided(driver) == []


def test_an_order_that_is_never_read_can_be_accepted_with_a_reason(at_desk, restate, monkeypatch):
    monkeypatch.setattr(deciding, "READING_MS", 1)
    restate("second", inspection=None)
    driver = at_desk("second")
    driver.press("A")
    driver.until(lambda: "still not been read" in driver.status)
    driver.press("A")
    assert "not been read" in driver.dialog.warning.text()


def test_a_digital_signature_says_who_and_whether_that_is_proved(at_desk, bank_desk, stocked, restate):
    inspection = bank_desk.orders.get(stocked[1]["second"]).inspection
    restate(
        "second", inspection=replace(inspection, digital_signatures=(DigitalSignature("Eve", True, False),))
    )
    driver = at_desk("second")
    assert "in the name of Eve. The bank's trust list does not vouch" in driver.review.notes.text()
    assert "changed after Eve signed" in driver.review.obstacles.text()


@pytest.mark.parametrize(("key", "specimens"), [("Del", 3), ("E", 4)])
def test_a_past_signature_stands_beside_the_specimens_until_it_is_struck_out_or_enrolled(
    at_desk, bank_desk, boris, monkeypatch, key, specimens
):
    driver = at_desk("second", "batch")
    driver.accept()
    monkeypatch.setattr(type(bank_desk.settings), "days_ago", lambda settings, name: "9")
    signature = driver.state.mark.signature
    (past,) = bank_desk.past_signatures.of(boris, signature.signatory_id, 12)
    with monkeypatch.context() as patch:
        patch.setattr(
            amend, "score", lambda *_, **__: replace(signature, past_ids=(past.id,), past_scores=(0.8,))
        )
        driver.press("G", "Return")
    tile = driver.review.panel.comparison.past[0]
    assert tile.isVisible() and tile.caption.text().startswith("Past signature, 20")
    assert tile.figure.text() == "0.80" and (tile.view.image == bank_desk.image(past.image)).all()
    driver.press("H", key, "Return")
    assert driver.dialog.table.rows == []
    driver.press("Esc")
    assert not tile.isVisible() and len(driver.state.mark.signature.specimen_ids) == specimens
