import threading

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from sigdesk.desk.actions import amend
from sigdesk.errors import ModelError
from sigdesk.ui.open_file import turned, turned_box
from sigdesk.ui.widgets.actions import Actions
from sigdesk.ui.widgets.comparison import Comparison
from sigdesk.ui.widgets.page_view import PageView
from sigdesk.vision.box import Box
from tests.ui.bank import ANNA, BORIS
from tests.ui.driver import LEFT


def centre(box):
    return box.x + box.width / 2, box.y + box.height / 2


def test_the_score_follows_a_box_that_is_moved_resized_or_drawn(at_desk):
    driver = at_desk("second")
    review, view = driver.review, driver.review.pane.view
    found = view.box
    x, y = centre(found)
    driver.drag(view, (x, y), (x - 20, y + 700), release=False)
    assert (review.panel.scale.score.text(), review.case.signatures) == ("", ())
    driver.press("A")
    assert (driver.status, driver.desk.history.count()) == ("Set the box first.", 0)
    QTest.mouseRelease(view, LEFT)
    driver.settle()
    assert (view.box.width, view.box.height) == (found.width, found.height)
    assert review.panel.scale.band.text() == "Unscorable"

    driver.draw(view, found)
    corner = (view.box.x + view.box.width, view.box.y + view.box.height)
    driver.drag(view, corner, (corner[0] + 40, corner[1] + 20))
    driver.settle()
    (signature,) = review.case.signatures
    assert abs(signature.box.width - found.width - 40) < 10
    assert signature.box == view.box and signature.band in ("match", "unsure")


def test_the_keyboard_places_moves_and_resizes_a_box(at_desk):
    driver = at_desk("second")
    driver.press("Del", "B")
    placed = driver.review.pane.view.box
    for key in ("Right", "Right", "Shift+Down"):
        driver.tap(key)
    driver.press("A")
    assert (driver.status, driver.review.case.signatures) == ("Set the box first.", ())
    assert driver.desk.orders.concerns(driver.orders["second"]) == []
    driver.press("Return")
    assert driver.review.case.signatures[0].box == Box(
        placed.x + 20, placed.y, placed.width, placed.height + 10
    )
    driver.press("B", "N")
    assert driver.review.case.signatures[0].band in ("match", "unsure")
    assert driver.review.obstacles.text().startswith("From an earlier try")


def test_a_slow_score_for_an_earlier_customer_is_never_shown_or_saved(at_desk, monkeypatch):
    driver = at_desk("unlisted")
    score, gate, shown = amend.score, threading.Event(), []
    monkeypatch.setattr(amend, "score", lambda *given, **named: gate.wait() and score(*given, **named))
    review = driver.review
    review.flow.changed.connect(
        lambda: shown.extend(one.customer_id for one in review.case.signatures) if review.case else None
    )
    for payer in (ANNA, BORIS):
        driver.tap("C")
        driver.until(lambda: driver.dialog)
        driver.type(payer.account)
        driver.tap("Return")
        driver.until(lambda payer=payer: review.header.customer.text() == payer.name)
    gate.set()
    driver.settle()
    boris = driver.desk.customers.by_account(BORIS.account).id
    assert set(shown) == {boris}
    driver.press("Shift+A", "Return")
    (decision,) = driver.desk.history.search()
    assert [one.customer_id for one in driver.desk.history.signatures(decision.id)] == [boris]


def test_turning_the_page_takes_the_box_along(at_desk):
    driver = at_desk("second")
    (before,) = driver.review.case.signatures
    driver.press("T")
    (after,) = driver.review.case.signatures
    assert after.turn == 1 and np.array_equal(after.raw, np.rot90(before.raw, -1))
    assert driver.review.pane.view.box == after.box
    driver.press("N")
    assert driver.review.pane.view.box.overlap(before.box) == 1


def test_crops_and_specimens_share_one_scale_and_zoom(at_desk):
    driver = at_desk("second")
    panel = driver.review.panel
    views = [tile.view for tile in (panel.comparison.raw, panel.why, *panel.comparison.specimens)]

    def scales():
        return {round(view.image_rect().width() / view.image.shape[1], 6) for view in views}

    (fitted,) = scales()
    driver.press("Z")
    (magnified,) = scales()
    assert abs(magnified - 2 * fitted) < 1e-4
    corners = [view.image_rect().left() for view in views]
    driver.press("Alt+Right")
    assert all(view.image_rect().left() < corner for view, corner in zip(views, corners, strict=True))
    pictures = set()
    for _ in range(3):
        pictures.add(panel.why.view.image.tobytes())
        driver.press("V")
    assert len(pictures) == 3


def test_specimens_of_another_resolution_are_all_resized_and_say_so(qapp):
    comparison = Comparison(Actions(owner := QWidget()))
    comparison.setParent(owner)
    comparison.show_crop(np.zeros((100, 300), np.uint8), None)
    for widths, shown, remark in (([280, 400], [280, 400], ""), ([280, 900], [300, 300], "resized")):
        comparison.show_specimens([np.zeros((width // 3, width), np.uint8) for width in widths])
        tiles = comparison.specimens[:2]
        assert [round(tile.view.extent().width()) for tile in tiles] == shown
        assert {tile.figure.text() for tile in tiles} == {remark}


def test_an_order_can_be_referred_when_the_models_fail(at_desk, monkeypatch):
    def broken(*given, **named):
        raise ModelError("verifier.onnx has been altered")

    driver = at_desk("second")
    monkeypatch.setattr(amend, "score", broken)
    driver.press("B", "Return")
    assert "altered" in driver.review.panel.meaning.text()
    driver.press("F", "Return")
    assert driver.desk.history.search()[0].score is None


points = st.builds(QPoint, st.integers(-60, 360), st.integers(-60, 360))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(points, points), max_size=4), st.floats(1, 8))
def test_any_drag_leaves_the_box_on_the_page(qapp, drags, zoom):
    view, page = PageView("page"), np.arange(90 * 70, dtype=np.uint8).reshape(90, 70)
    view.resize(300, 300)
    view.set_image(page)
    view.viewpoint.look(zoom)
    for start, end in drags:
        QTest.mousePress(view, LEFT, pos=start)
        QTest.mouseMove(view, end)
        QTest.mouseRelease(view, LEFT, pos=end)
        if view.box:
            assert np.array_equal(
                turned_box(view.box, 90).cut(turned(page, 1)), turned(view.box.cut(page), 1)
            )


def test_a_straightened_page_says_so_and_its_original_can_be_seen(at_desk):
    driver = at_desk("second")
    pane = driver.review.pane
    driver.press("Shift+T")
    assert driver.dialog is None and "straightened" not in pane.caption.text()
    original = pane.view.image
    pane.file.corrections[0] = {"skew": 5.0}
    pane.show_page(0)
    driver.press("Shift+T")
    assert "straightened" in pane.caption.text() and not np.array_equal(pane.view.image, original)
    assert np.array_equal(driver.dialog.findChild(PageView).image, original)
