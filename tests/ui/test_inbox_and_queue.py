import threading
from functools import partial

import pymupdf

from sigdesk.intake import inbox
from sigdesk.intake.watching import FolderWatcher
from sigdesk.ui.queue import REASON_COLUMN
from sigdesk.vision.image import resize
from tests.ui.bank import ANNA, BORIS, page, pdf
from tests.ui.test_deciding import current


def listed(table):
    return [order.details.reference for order in table.rows]


def test_the_queue_filters_and_hands_its_filter_to_the_review(at_desk):
    driver = at_desk("second", "stranger", "unlisted")
    driver.press("Ctrl+2")
    queue = driver.screen
    assert listed(queue.table) == ["second", "stranger", "unlisted"]
    assert [queue.states.tabText(index).split()[-1] for index in (0, 1)] == ["3", "4"]
    driver.press("C")
    driver.type(ANNA.name)
    driver.press("Return")
    assert listed(queue.table) == ["stranger"]
    driver.press("Return")
    assert current(driver) == "stranger" and driver.review.filter.isVisible()
    driver.press("R", "Return")
    assert current(driver) == "second" and not driver.review.filter.isVisible()


def test_an_order_is_parked_and_resumed(at_desk):
    driver = at_desk("second", "stranger")
    driver.press("P")
    driver.type("Funds arrive at noon")
    driver.press("Return")
    assert current(driver) == "stranger"
    driver.press("Ctrl+2", "Ctrl+Tab", "Down")
    assert driver.screen.table.model().index(1, REASON_COLUMN).data() == "Funds arrive at noon"
    driver.press("Return")
    assert (current(driver), driver.review.case.order.state) == ("second", "open")
    assert driver.review.notes.text() == "It was parked: Funds arrive at noon"


def test_an_order_parked_from_the_queue_leaves_the_review(at_desk):
    driver = at_desk("second", "stranger")
    driver.press("Ctrl+2", "P", "Return", "Ctrl+1")
    assert current(driver) == "stranger"


def test_a_password_is_asked_for_until_it_is_right(drive, desk, tmp_path):
    with pymupdf.open(stream=pdf(page(BORIS, 2))) as document:
        document.save(tmp_path / "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="open")
    driver = drive(tmp_path / "locked.pdf")
    for password in ("shut", "open"):
        driver.type(password)
        driver.press("Return")
    assert driver.review.pane.view.image.min() < 100
    assert driver.review.pane.view.box.overlap(page(BORIS, 2).boxes[0]) > 0.5
    assert desk.queue.counts().failed == 0


def test_a_large_file_shows_its_first_page_before_it_is_on_the_desk(drive, desk, tmp_path, monkeypatch):
    receive, gate = inbox.receive_file, threading.Event()
    monkeypatch.setattr("sigdesk.ui.inbox.LARGE_BYTES", 0)
    monkeypatch.setattr(
        inbox, "receive_file", lambda *given, **named: gate.wait(90) and receive(*given, **named)
    )
    (tmp_path / "large.pdf").write_bytes(pdf(page(BORIS, 2)))
    driver = drive()
    driver.window.open_files([tmp_path / "large.pdf"])
    driver.until(driver.review.preview.isVisible)
    first_page = driver.review.preview.view.image
    gate.set()
    driver.settle()
    whole = resize(driver.review.pane.view.image, *first_page.shape[1::-1])
    assert driver.review.pane.isVisible() and abs(whole.astype(int) - first_page).mean() < 3


def test_a_bad_file_is_named_listed_and_retried(drive, desk, tmp_path):
    bad = tmp_path / "order.pdf"
    bad.write_bytes(b"")
    driver = drive()
    driver.drop(bad)
    assert driver.banner == "order.pdf: the file is empty."
    driver.press("Ctrl+3")
    assert [file.name for file in driver.screen.failed.rows] == ["order.pdf"]
    bad.write_bytes(pdf(page(BORIS, 2)))
    driver.press("R")
    assert (driver.screen.failed.rows, desk.queue.count()) == ([], 1)


def test_a_repeat_of_a_decided_file_names_its_original(at_desk, tmp_path):
    driver = at_desk("second")
    (tmp_path / "again.pdf").write_bytes(driver.desk.files.content(driver.review.case.order.file_id).data)
    driver.press("A")
    driver.drop(tmp_path / "again.pdf")
    assert "a duplicate of second.pdf" in driver.banner
    assert current(driver) is None


def test_a_watched_folder_feeds_the_review_and_is_remembered(drive, desk, tmp_path, monkeypatch):
    monkeypatch.setattr("sigdesk.ui.inbox.FolderWatcher", partial(FolderWatcher, quiet=0))
    monkeypatch.setattr("sigdesk.ui.inbox.POLL_SECONDS", 0.05)
    (folder := tmp_path / "faxes").mkdir()
    driver = drive()
    driver.press("Ctrl+3", "W")
    driver.choose(folder)
    driver.press("Ctrl+Q")
    (folder / "fax.pdf").write_bytes(pdf(page(BORIS, 2)))
    driver = drive()
    driver.until(lambda: driver.review.case)
    assert driver.review.case.order.file_name == "fax.pdf"
