import threading
from types import SimpleNamespace

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from sigdesk.desk.actions.enrol import revoke_specimens
from sigdesk.store.errors import ConnectionLost, StoreError
from sigdesk.ui import guard
from sigdesk.ui.review import deciding
from tests.ui.bank import ANNA


def current(driver):
    return driver.review.case and driver.review.case.order.details.reference


def decided(driver):
    return [(one.reference, one.decision) for one in reversed(driver.desk.history.search())]


def test_orders_follow_each_other_and_keep_their_reasons_and_notes(at_desk):
    driver = at_desk("second", "stranger", "unlisted")
    driver.press("A")
    assert driver.review.panel.scale.band.text() == "Mismatch"
    assert driver.review.panel.comparison.raw.view.image is driver.review.case.signatures[0].raw
    driver.press("R", "6")
    driver.type("<b>dated</b> 1999")
    driver.press("Return", "F", "Return")
    assert decided(driver) == [("second", "accept"), ("stranger", "reject"), ("unlisted", "refer")]
    referral, rejection, _ = driver.desk.history.search()
    assert (rejection.reason, rejection.note) == ("wrong-date", "<b>dated</b> 1999")
    assert referral.reason == "customer-unknown"
    assert current(driver) is None


def test_a_mismatch_is_never_accepted_with_one_key(at_desk):
    driver = at_desk("stranger")
    driver.press("A")
    assert "mismatch" in driver.dialog.warning.text()
    driver.press("Esc", "A")
    driver.dialog.cancel_button.setFocus()
    driver.press("Return")
    assert (decided(driver), current(driver), driver.dialog) == ([], "stranger", None)


def test_a_bounced_or_repeating_key_decides_only_the_order_that_was_seen(at_desk, monkeypatch):
    driver = at_desk("second", "joint", "batch")
    now = [guard.time.monotonic() + 10]
    monkeypatch.setattr(guard, "LOOK_SECONDS", 0.7)
    monkeypatch.setattr(guard, "time", SimpleNamespace(monotonic=lambda: now[0]))
    driver.tap("A")
    driver.tap("A")
    driver.settle()
    index = driver.state.index
    for pause in (0.5, *[0.04] * 25):  # a remote desktop's repeats look like new presses
        now[0] += pause
        driver.press("A")
    assert (decided(driver), driver.state.index) == ([("second", "accept")], index)
    assert "too quickly" in driver.status
    now[0] += 1
    driver.press("A")
    assert driver.state.index == 1 - index


def test_a_held_key_is_ignored_even_where_a_repeat_looks_like_a_press(at_desk, monkeypatch):
    driver = at_desk("second")
    later = guard.time.monotonic() + 10
    monkeypatch.setattr(guard, "LOOK_SECONDS", 0.7)
    monkeypatch.setattr(guard, "time", SimpleNamespace(monotonic=lambda: later))
    QTest.simulateEvent(
        driver.review.pane.view, True, Qt.Key.Key_A, Qt.KeyboardModifier.NoModifier, "a", True
    )
    driver.press("A")
    assert decided(driver) == []


def test_the_last_decision_is_corrected_by_a_new_row_and_work_resumes(at_desk):
    driver = at_desk("second", "stranger")
    driver.press("A", "U", "Esc")
    assert current(driver) == "stranger"
    driver.press("U")
    assert current(driver) == "second"
    assert "You are correcting" in driver.review.notes.text()
    driver.press("R", "Return")
    correction, original = driver.desk.history.search()
    assert (correction.corrects, correction.decision, original.decision) == (original.id, "reject", "accept")
    driver.press("R", "Return")
    assert decided(driver)[-1] == ("stranger", "reject")


def test_both_joint_signatures_are_shown_before_an_accept(at_desk):
    driver = at_desk("joint")
    first = driver.review.panel.comparison.signatory
    driver.press("A")
    assert decided(driver) == []
    assert driver.review.panel.comparison.signatory != first
    driver.accept()
    (decision,) = driver.desk.history.search()
    assert len({one.signatory_id for one in driver.desk.history.signatures(decision.id)}) == 2


def test_one_joint_signature_is_refused_until_the_other_is_added(at_desk):
    driver = at_desk("joint")
    driver.press("Del")
    (obstacle,) = driver.review.obstacles.notes
    assert "needs any 2 signatories" in obstacle.text and obstacle.remark == "Stops the accept"
    driver.accept()
    assert "jointly" in driver.status and decided(driver) == []
    driver.press("Shift+J")
    assert driver.review.header.signed.text().endswith("which is enough.")
    driver.accept()
    assert (decided(driver), driver.banner) == ([("joint", "accept")], "")


def test_each_signed_page_is_shown_before_an_accept(at_desk):
    driver = at_desk("batch")
    driver.press("A")
    assert decided(driver) == []
    assert driver.review.case.shown_pages == {0, 1}
    driver.accept()
    assert decided(driver) == [("batch", "accept")]


def test_a_batch_is_split_by_pages(at_desk):
    driver = at_desk("batch")
    driver.press("X", "Return")
    assert [order.pages for order in driver.desk.queue.list()] == [range(1), range(1, 2)]
    assert driver.review.case.order.pages == range(1)
    assert driver.state.mark.spot.page == 0


def test_a_reused_signature_is_flagged_and_its_other_order_shown(at_desk):
    driver = at_desk("reused")
    assert "on another order" in driver.review.obstacles.text()
    driver.press("O")
    assert driver.dialog.pane.file.document.name == "first.pdf"
    assert all(tile.view.image is not None for tile in (driver.dialog.theirs, driver.dialog.overlay))
    driver.press("Esc", "R", "Return")
    assert driver.desk.history.search()[0].reason == "signature-copied"


def test_a_lost_connection_is_shown_and_the_decision_is_saved_once(at_desk, monkeypatch):
    driver = at_desk("second", "stranger")
    decide, counts, down = deciding.decide, driver.desk.queue.counts, threading.Event()

    def lose_the_answer(desk, draft):
        monkeypatch.setattr(deciding, "decide", decide)
        decide(desk, draft)
        down.set()
        raise ConnectionLost("gone")

    def count_if_up():
        if down.is_set():
            raise ConnectionLost("gone")
        return counts()

    monkeypatch.setattr(deciding, "decide", lose_the_answer)
    monkeypatch.setattr(driver.desk.queue, "counts", count_if_up)
    driver.tap("A")
    driver.until(driver.window.offline.isVisible)
    driver.tap("A")
    assert current(driver) == "second"
    down.clear()
    driver.until(lambda: current(driver) == "stranger")
    assert not driver.window.offline.isVisible()
    assert decided(driver) == [("second", "accept")]


def test_a_full_disk_keeps_the_order_in_hand(at_desk, monkeypatch):
    def full(desk, draft):
        raise StoreError("the disk is full")

    driver = at_desk("second", "stranger")
    with monkeypatch.context() as patch:
        patch.setattr(deciding, "decide", full)
        driver.press("A")
    assert (driver.banner, current(driver)) == ("The disk is full.", "second")
    driver.press("A")
    assert decided(driver) == [("second", "accept")]


def test_an_order_is_scored_again_when_its_specimens_change(at_desk):
    driver = at_desk("stranger")
    customer = driver.desk.customers.by_account(ANNA.account)
    revoke_specimens(driver.desk, customer.id, [driver.desk.specimens.in_use(customer.id)[0].id])
    driver.until(lambda: [len(one.specimen_ids) for one in driver.review.case.signatures] == [2])
    assert driver.review.panel.comparison.specimens[2].view.image is None


def test_closing_the_window_gives_its_orders_back(at_desk):
    driver = at_desk("second", "stranger")
    driver.until(lambda: all(order.claimed_by for order in driver.desk.queue.list()))
    driver.press("Ctrl+Q")
    driver.until(lambda: not any(order.claimed_by for order in driver.desk.queue.list()))
