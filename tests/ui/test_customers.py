import shutil
import zipfile

import numpy as np

from sigdesk.demo.cast import JOINT, NEWCOMER, declaration
from sigdesk.demo.past import OLD_CUSTOMER
from sigdesk.desk.actions.customers import set_phones
from sigdesk.desk.cases import load_payer
from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.customers import Phone
from sigdesk.documents import read_image
from sigdesk.samples import files
from sigdesk.vision.image import encode_png
from tests.intake.test_cards import signature_card
from tests.ui.bank import ANNA, BORIS, pdf
from tests.ui.test_whole_path import begin_customer


def specimen_files(folder, *customers):
    paths = []
    for index, customer in enumerate(customers):
        sheet = declaration(customer)
        paths.append(folder / f"specimen-{index}.png")
        paths[-1].write_bytes(encode_png(sheet.boxes[index].cut(sheet.image)))
    return paths


def test_specimens_are_boxed_by_hand_on_a_declaration(drive, desk, tmp_path):
    sheet = declaration(ANNA)
    (tmp_path / "declaration.pdf").write_bytes(pdf(sheet))
    driver = drive()
    begin_customer(driver, ANNA.name, ANNA.account)
    driver.drop(tmp_path / "declaration.pdf")
    picker = driver.dialog.picker
    driver.press("Del", "Del", "Del")
    for box in sheet.boxes:
        driver.draw(picker.pane.view, box)
    driver.tap("Right")
    driver.until(lambda: picker.crops[2].box == picker.pane.view.box)
    assert [crop.box.overlap(box) > 0.8 for crop, box in zip(picker.crops, sheet.boxes, strict=True)] == [
        True
    ] * 3
    driver.press("Return")
    assert driver.screen.panel.gallery.count() == 3


def test_specimens_that_disagree_need_a_second_word(drive, desk, tmp_path):
    driver = drive()
    begin_customer(driver, ANNA.name, ANNA.account)
    driver.drop(*specimen_files(tmp_path, ANNA, ANNA, NEWCOMER))
    driver.press("Return")
    assert "disagree" in driver.dialog.notice.text()
    assert driver.dialog.picker.gallery.currentItem().text() == "Specimen 3 differs from the others"
    assert desk.customers.count() == 0
    driver.press("Return")
    assert desk.customers.count() == 1


def test_a_negative_picture_is_added_dark_on_light(drive, tmp_path):
    first, second = specimen_files(tmp_path, ANNA, ANNA)
    positive = read_image(second)
    second.write_bytes(encode_png(255 - positive))
    driver = drive()
    begin_customer(driver, ANNA.name, ANNA.account)
    driver.drop(first, second)
    assert np.array_equal(driver.dialog.picker.crops[1].image, positive)


def test_a_damaged_specimen_and_the_files_that_do_not_open_are_named(drive, tmp_path):
    first, second = specimen_files(tmp_path, ANNA, ANNA)
    jpeg = files.jpeg(read_image(second))
    (tmp_path / "torn.jpg").write_bytes(jpeg[: len(jpeg) // 2] + jpeg[-200:])
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.write(first, "good.png")
        for number in range(5):
            archive.writestr(f"bad-{number}.png", b"not a picture")
    driver = drive()
    begin_customer(driver, ANNA.name, ANNA.account)
    driver.drop(first)
    assert not driver.dialog.picker.file_notice.isVisible()
    driver.drop(tmp_path / "torn.jpg", tmp_path / "more.zip")
    torn, bad, *_, rest = driver.dialog.picker.file_notice.text().splitlines()
    assert torn.startswith("torn.jpg") and "damaged" in torn and bad.startswith("more.zip: bad-0.png")
    assert rest == "There are 2 more warnings."


def test_a_blank_specimen_is_refused_and_no_customer_is_left_behind(drive, desk, tmp_path):
    (tmp_path / "blank.png").write_bytes(encode_png(np.full((150, 400), 255, np.uint8)))
    driver = drive()
    begin_customer(driver, ANNA.name, ANNA.account)
    driver.drop(*specimen_files(tmp_path, ANNA), tmp_path / "blank.png")
    driver.press("Return")
    assert "Specimen 2 is unscorable" in driver.dialog.notice.text()
    assert desk.customers.count() == 0


def find(driver, text):
    driver.press("Ctrl+4")
    driver.type(text)
    driver.press("Return")
    return driver.screen.panel


def test_a_revoke_names_the_signatory_and_leaves_the_selection_on_the_specimen(at_desk):
    driver, second = at_desk(), JOINT.signatories[1]
    panel = find(driver, second)
    assert driver.screen.name.text() == JOINT.name and second in driver.screen.found.text()
    driver.press("Return", "Right", "Del")
    assert second in driver.dialog.heading.text()
    driver.press("Return")
    assert panel.table.current().name == second and "revoked" in panel.gallery.currentItem().text()
    assert len(driver.desk.specimens.in_use(driver.screen.customer.id)) == 5


def test_a_mandate_a_class_a_leaver_and_a_phone_are_typed(at_desk):
    driver = at_desk()
    panel = find(driver, JOINT.account[3:9])
    driver.press("Ctrl+D")
    driver.type("a")
    driver.press("Return", "Ctrl+J")
    driver.type("two A or B")
    driver.press("Return")
    assert "two ways" in driver.dialog.notice.text()
    driver.dialog.who.setText("any one up to EUR 10,000; above, A and B")
    assert "no signatory has: B" in driver.dialog.meaning.text()
    driver.press("Return", "Down", "Ctrl+L", "Return")
    assert "Give the reason" in driver.dialog.notice.text()
    driver.type("retired")
    driver.press("Return", "Ctrl+P")
    driver.type("020 7946 0018 Jane")
    driver.press("Ctrl+Return")
    assert panel.table.current().name == JOINT.signatories[1]
    payer = load_payer(driver.desk, driver.screen.customer.id)
    assert [(known.signing_class, known.leave_reason) for known in payer.signatories] == [
        ("A", ""),
        ("", "retired"),
    ]
    assert payer.mandates[0].mandate.in_words() == "up to 10,000 EUR: any 1 signatory; above: A and B"
    assert payer.phones == (Phone("020 7946 0018", "Jane"),)
    set_phones(driver.desk, payer.customer.id, [])  # as another workstation would
    driver.until(lambda: driver.screen.phones.text() == "None on file")


def test_a_supervisor_makes_a_past_signature_a_specimen_and_strikes_another_out(drive, demo_desk, tmp_path):
    with Desk(shutil.copy(demo_desk, tmp_path / "demo.sqlite")) as desk:
        driver = drive(on=desk)
        panel = find(driver, OLD_CUSTOMER.account)

        def counts():
            captions = [panel.gallery.item(index).text() for index in range(panel.gallery.count())]
            return [sum(word in caption for caption in captions) for word in ("Version", "Past")]

        past = counts()[1]
        panel.gallery.setCurrentRow(3)
        driver.press("Del", "Return")
        assert counts() == [3, past - 1]
        panel.gallery.setCurrentRow(3)
        driver.press("Ctrl+M", "Return")
        assert counts()[0] == 4
        driver.quit()


def test_a_card_is_enrolled_in_one_pass_and_can_be_seen(drive, desk, tmp_path):
    card = signature_card(["Ada Ashford, class A", "Ben Berg (B)", "Cora Dale"])
    with zipfile.ZipFile(tmp_path / "card.zip", "w") as archive:
        archive.writestr("card.pdf", files.digital_pdf([card]))
        archive.writestr("overleaf.pdf", b"")
    driver = drive()
    driver.press("Ctrl+4", "Ctrl+Shift+N")
    driver.choose(tmp_path / "card.zip")
    assert "overleaf.pdf is not shown" in driver.dialog.file_notice.text()
    driver.type("Card Ltd")
    driver.press("Tab")
    driver.type("0051")
    driver.press("Return")
    assert "write who may sign" in driver.dialog.notice.text()
    driver.dialog.new.mandate.setText("A and B")
    _, second, third = driver.dialog.rows
    second.ticks[0].setChecked(False)
    third.wanted.setChecked(False)
    driver.press("Return")
    if driver.dialog:  # the models may have a doubt about a generated hand
        driver.press("Return")
    customer = desk.customers.by_account("0051")
    enrolled = [(known.name, known.signing_class) for known in desk.customers.signatories(customer.id)]
    assert (
        enrolled == [("Ada Ashford", "A"), ("Ben Berg", "B")] and len(desk.specimens.in_use(customer.id)) == 5
    )
    driver.press("F3")
    assert driver.dialog.pane.view.image.shape[:2] == card.image.shape[:2]


def test_a_customer_enrolled_from_an_order_becomes_its_payer(at_desk, tmp_path):
    driver = at_desk("unlisted")
    driver.press("E")
    driver.type("New Ltd")
    driver.press("Tab")
    driver.type("0042")
    driver.drop(*specimen_files(tmp_path, BORIS))
    driver.press("Return")
    assert driver.desk.orders.get(driver.orders["unlisted"]).customer_name == "New Ltd"
    assert driver.review.case.signatures[0].score is not None
    driver.press("Ctrl+4")
    driver.type("0042")
    driver.settle()
    driver.press("Ctrl+U")
    driver.type("0043")
    driver.press("Return")
    assert driver.screen.accounts.text() == "0042  ·  0043"


def test_a_list_is_imported_after_a_dry_run(drive, desk, tmp_path):
    (specimen,) = specimen_files(tmp_path, BORIS)
    (tmp_path / "list.csv").write_text(
        f"name;account;specimen\nGood Ltd;00123;{specimen.name}\nBad Ltd;8.6E+14;\n"
    )
    driver = drive()
    driver.press("Ctrl+4", "Ctrl+I")
    driver.choose(tmp_path / "list.csv")
    assert [(one.name, one.result) for one in driver.dialog.table.rows] == [
        ("Bad Ltd", "refused"),
        ("Good Ltd", "added"),
    ]
    assert desk.customers.count() == 0
    driver.press("Return", "Return")
    assert [one.account for one in driver.screen.search.table.rows] == ["00123"]
