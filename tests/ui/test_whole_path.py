"""From an empty desk to an exported decision, with the real worker processes."""

import csv

import numpy as np

from sigdesk.demo.cast import declaration
from sigdesk.documents import read_image
from sigdesk.samples import files
from sigdesk.samples.pages import make_order
from sigdesk.samples.people import make_payment
from sigdesk.store.values import sha256
from sigdesk.ui import guard
from sigdesk.vision.box import Box
from tests.ui.bank import BORIS, pdf


def begin_customer(driver, name, account):
    driver.press("Ctrl+4", "Ctrl+N")
    driver.type(name)
    driver.press("Tab")
    driver.type(account)


def accept(driver):
    driver.qtbot.wait(int(guard.LOOK_SECONDS * 1000) + 50)
    driver.press("Shift+A")
    driver.type("checked")
    driver.press("Return")


def export(driver, path):
    driver.press("Ctrl+5", "Ctrl+E")
    driver.dialog.kind.setCurrentText("CSV")
    driver.press("Return")
    driver.choose(path)
    with path.open(encoding="utf-8-sig", newline="") as exported:
        return list(csv.DictReader(exported))


def test_a_generated_order_arrives_ready_and_is_decided_and_exported(drive, desk, tmp_path):
    rng = np.random.default_rng(5)
    order = make_order(make_payment(rng, BORIS), rng, stamped=True, channel="digital", layout="columns")
    (tmp_path / "declaration.pdf").write_bytes(pdf(declaration(BORIS)))
    (tmp_path / "order.pdf").write_bytes(files.digital_pdf([order]))
    driver = drive(whole=True)
    assert driver.review.empty.title.text() == "Nothing to review"
    driver.until(lambda: driver.window.status.device.text().startswith("Models run on"))

    begin_customer(driver, BORIS.name, BORIS.account)
    driver.press("Tab")
    driver.type(BORIS.iban)
    driver.drop(tmp_path / "declaration.pdf")
    assert len(driver.dialog.picker.crops) == 3
    driver.press("Return")
    assert driver.dialog is None

    driver.drop(tmp_path / "order.pdf")
    review = driver.review
    driver.until(lambda: review.case and review.case.order.prepared and review.case.signatures)
    (shown,) = review.case.signatures
    assert review.header.customer.text() == BORIS.name
    assert review.header.sources["account"].text() == "the page"
    assert shown.box.overlap(order.boxes[0]) > 0.5
    assert shown.band in ("match", "unsure")
    assert shown.cleaned.mean() > shown.raw.mean()
    accept(driver)
    assert review.case is None

    (row,) = export(driver, tmp_path / "decisions.csv")
    assert (row["decision"], row["account"], row["note"]) == ("accept", BORIS.account, "checked")
    (decision,) = desk.history.search()
    (saved,) = desk.history.signatures(decision.id)
    assert decision.document == sha256((tmp_path / "order.pdf").read_bytes())
    assert decision.seconds >= guard.LOOK_SECONDS
    assert (saved.score, saved.specimen_scores) == (shown.score, shown.specimen_scores)
    assert np.array_equal(saved.raw, shown.raw) and np.array_equal(saved.cleaned, shown.cleaned)
    assert desk.verify().problem is None


def test_a_real_letter_is_boxed_scored_decided_and_exported(drive, desk, public_data, tmp_path, monkeypatch):
    monkeypatch.setattr("sigdesk.ui.review.deciding.READING_MS", 1)  # nothing prepares orders here
    folder = public_data / "tobacco"
    with (folder / "crops.csv").open() as table:
        crops = [row for row in csv.DictReader(table) if (row["split"], row["writer"]) == ("test", "11")]
    letter = next(row for row in crops if row["page"])
    specimens = [folder / row["file"] for row in crops if row is not letter][:3]
    scan = read_image(folder / letter["page"])
    (tmp_path / "letter.pdf").write_bytes(files.scanned_pdf([scan]))
    driver = drive()

    begin_customer(driver, "Correspondent", "0011")
    driver.press("Ctrl+I")
    driver.choose(*specimens)
    driver.press("Return")
    assert len(desk.specimens.in_use(desk.customers.by_account("0011").id)) == 3

    driver.press("Ctrl+O")
    driver.choose(tmp_path / "letter.pdf")
    review = driver.review
    driver.press("Del")
    scale = review.pane.view.image.shape[1] / scan.shape[1]
    box = Box(*(round(int(letter[edge]) * scale) for edge in ("x", "y", "width", "height")))
    driver.draw(review.pane.view, box)
    driver.press("C")
    driver.type("corresp")
    driver.press("Return")
    (shown,) = review.case.signatures
    assert shown.box.overlap(box) > 0.8
    assert shown.band in ("match", "unsure")
    assert review.panel.scale.score.text() == f"{shown.score:.2f}"
    assert review.panel.comparison.cleaned.view.image.shape == shown.raw.shape
    driver.press("A")
    driver.until(lambda: "still not been read" in driver.status)
    accept(driver)

    (row,) = export(driver, tmp_path / "decisions.csv")
    assert (row["decision"], row["account"]) == ("accept", "0011")
    assert abs(float(row["score"]) - shown.score) < 1e-3
