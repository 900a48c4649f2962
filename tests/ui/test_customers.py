import numpy as np

from sigdesk.demo.cast import JOINT, NEWCOMER, declaration
from sigdesk.vision.image import encode_png
from tests.ui.bank import ANNA, BORIS, pdf
from tests.ui.test_whole_path import begin_customer


def specimen_files(folder, *customers):
    paths = []
    for place, customer in enumerate(customers):
        sheet = declaration(customer)
        paths.append(folder / f"specimen-{place}.png")
        paths[-1].write_bytes(encode_png(sheet.boxes[place].cut(sheet.image)))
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
    assert driver.screen.gallery.count() == 3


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


def test_a_blank_specimen_is_refused_and_no_customer_is_left_behind(drive, desk, tmp_path):
    (tmp_path / "blank.png").write_bytes(encode_png(np.full((150, 400), 255, np.uint8)))
    driver = drive()
    begin_customer(driver, ANNA.name, ANNA.account)
    driver.drop(*specimen_files(tmp_path, ANNA), tmp_path / "blank.png")
    driver.press("Return")
    assert "Specimen 2 is unscorable" in driver.dialog.notice.text()
    assert desk.customers.count() == 0


def test_a_customer_is_found_and_a_specimen_revoked(at_desk):
    driver = at_desk()
    driver.press("Ctrl+4")
    driver.type(JOINT.account[3:9])
    driver.press("Return", "Del", "Return")
    assert (driver.screen.name.text(), driver.screen.gallery.count()) == (JOINT.name, 6)
    assert "revoked" in driver.screen.gallery.item(5).text()
    assert len(driver.desk.specimens.in_use(driver.screen.customer.id)) == 5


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
