import time
from dataclasses import replace
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMenuBar

from sigdesk.study.exchange import export_package, import_answers
from sigdesk.study.package import answers_path
from sigdesk.study.raters import open_booklet
from sigdesk.study.storage import load_study
from sigdesk.ui import guard
from sigdesk.ui.study import trial_page
from sigdesk.ui.study.launch import desk_window, package_window
from sigdesk.ui.study.rating_window import RatingWindow
from tests.study.material import small_study


@pytest.fixture
def study(desk, index, scripted, hasty):
    return small_study(desk, index, per_pair=1, assisted_per_pair=1, practice=1)


def begin(seat, code):
    """Through the instructions and the practice, to the first pair that counts."""
    seat.sign_in(code)
    assert seat.showing == "What to do"
    seat.enter()
    assert seat.showing == "Practice 1 of 1"
    seat.answer(True)
    seat.enter()
    assert seat.showing == "Pair 1 of 8"
    return seat


def answers(desk):
    return [rating.answer for rating in load_study(desk, "small").ratings]


def test_each_answer_is_saved_and_another_window_carries_on(desk, study, sit_at):
    seat = begin(sit_at(desk_window(desk)), study.raters[0].code)
    assert answers(desk) == []
    seat.press("3")
    seat.answer(False)
    assert [(answer.same, answer.confidence) for answer in answers(desk)] == [(False, 3)]
    seat.answer(False)
    assert {answer.confidence for answer in answers(desk)} == {3, None}
    unanswered = seat.images()

    again = sit_at(desk_window(desk))  # the first was never closed, as after a crash
    again.sign_in(study.raters[0].code)
    assert again.showing == "Welcome back"
    again.enter()
    assert again.showing == "Pair 3 of 8"
    assert all((now == before).all() for now, before in zip(again.images(), unanswered, strict=True))


def test_a_blind_rater_sees_the_same_words_on_every_pair(desk, study, sit_at):
    seat, seen = begin(sit_at(desk_window(desk)), study.raters[0].code), set()
    while seat.showing.startswith("Pair"):
        labels = [label for label in seat.window.findChildren(QLabel) if label is not seat.page.position]
        seen.add(tuple((label.text(), label.toolTip()) for label in labels if label.isVisible()))
        assert not (seat.page.cleaned.isVisible() or seat.page.scale.isVisible())
        seat.answer(True)
    assert len(seen) == 1
    assert not seat.window.findChildren(QMenuBar)


def test_an_assisted_rater_sees_the_cleaned_image_and_the_score(desk, study, sit_at):
    seat = begin(sit_at(desk_window(desk)), study.raters[2].code)
    first = study.order(study.raters[2])[0]
    assert seat.page.cleaned.isVisible()
    assert seat.page.scale.score.text() == ("0.90" if first.same else "0.10")


def test_a_held_or_bounced_key_answers_no_unseen_pair(desk, study, sit_at, monkeypatch):
    seat, clock = begin(sit_at(desk_window(desk)), study.raters[0].code), [time.monotonic() + 1]
    monkeypatch.setattr(guard, "LOOK_SECONDS", 0.7)
    monkeypatch.setattr(guard, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    seat.press("S", "S")
    for step in range(1, 40):  # held for two seconds; every tenth repeat comes as a new press
        clock[0] += 0.05
        if step % 10:
            QTest.simulateEvent(seat.page, True, Qt.Key.Key_S, Qt.KeyboardModifier.NoModifier, "s", True)
        else:
            seat.press("S")
    assert (seat.showing, len(answers(desk))) == ("Pair 2 of 8", 1)
    clock[0] += 1
    seat.press("S")
    assert seat.showing == "Pair 3 of 8"


def test_an_answer_that_cannot_be_saved_keeps_its_pair(desk, study, sit_at):
    booklet, failures = open_booklet(desk, study.raters[0].code), [OSError("No space left on device")]

    def save(alias, answer):
        if failures:
            raise failures.pop()
        booklet.save(alias, answer)

    seat = begin(sit_at(RatingWindow(lambda code: replace(booklet, save=save))), "any")
    seat.answer(True)
    assert (seat.showing, seat.window.notice.text()) == ("Pair 1 of 8", "No space left on device.")
    seat.answer(True)
    assert (seat.showing, seat.window.notice.text(), len(answers(desk))) == ("Pair 2 of 8", "", 1)


def test_a_package_is_rated_with_its_own_code_and_a_break(desk, study, sit_at, tmp_path):
    export_package(desk, "small", 1, package := tmp_path / "one.zip")
    seat = sit_at(package_window(package))
    seat.sign_in(study.raters[1].code)
    assert "another code" in seat.window.notice.text()
    begin(seat, study.raters[0].code).answer(True)
    seat.press("Esc", "Left")
    seat.window.break_page.leave.click()
    seat.sign_in(study.raters[0].code)
    seat.enter()
    for _ in range(7):
        seat.answer(False)
    assert "one.answers.json" in seat.window.message_page.text.text()
    assert import_answers(desk, answers_path(package)).new == 8


def test_both_arms_see_the_pair_at_one_size(desk, study, sit_at):
    blind, assisted = (begin(sit_at(desk_window(desk)), study.raters[position].code) for position in (0, 2))
    for tile in ("specimen", "questioned"):
        assert getattr(blind.page, tile).view.image_rect() == getattr(assisted.page, tile).view.image_rect()
    cleaned, shown = assisted.page.cleaned.view.image, blind.page.questioned.view.image
    for seat in (blind, assisted):
        seat.press("C")
    assert assisted.page.questioned.view.image is cleaned
    assert blind.page.questioned.view.image is shown


def test_a_break_comes_back_to_the_same_pair_and_is_not_timed(desk, study, sit_at, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(trial_page, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    seat = begin(sit_at(desk_window(desk)), study.raters[0].code)
    for seconds, keys, showing in ((3, ["Esc", "S"], "A break"), (600, ["Return"], "Pair 1 of 8")):
        clock[0] += seconds
        seat.press(*keys)
        assert seat.showing == showing
    clock[0] += 2
    seat.answer(True)
    assert [answer.seconds for answer in answers(desk)] == [5]


def test_a_rater_consents_once_and_reads_the_evaluators_instructions(desk, index, scripted, hasty, sit_at):
    texts = {"consent": "<b>May we?</b>", "instructions": "Look at the loops."}
    code = small_study(desk, index, pairs=2, subsets=2, **texts).raters[0].code
    seat = sit_at(desk_window(desk))
    seat.sign_in(code)
    seat.enter()
    assert (seat.showing, seat.window.consent_page.text.text()) == ("Your consent", texts["consent"])
    assert not load_study(desk, "small").participants
    seat.press("Tab", "Space", "Return")
    assert seat.window.briefing_page.text.text().startswith(
        "There is 1 pair of signatures. Look at the loops."
    )
    seat.press("Tab", "Down", "Return")
    said = load_study(desk, "small").participants[1]
    assert said.consented_at
    assert said.experience == "none"

    again = sit_at(desk_window(desk))
    again.sign_in(code)
    assert again.showing == "What to do"
    assert not again.window.experience.isVisible()
