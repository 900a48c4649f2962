import pytest

from sigdesk.study.raters import open_booklet, replace_rater
from sigdesk.study.records import Answer
from sigdesk.study.report import study_report
from sigdesk.study.settings import StudyError
from sigdesk.study.storage import load_study
from tests.study.material import NOON, entry, rate, rate_on, small_study


def test_only_the_assisted_arm_gets_the_cleaned_image_and_the_score(local, index):
    study = small_study(local, index, per_pair=1, assisted_per_pair=1)
    blind, assisted = (open_booklet(local, study.raters[place].code) for place in (0, 2))
    assert {(trial.cleaned, trial.score) for trial in blind.trials} == {(None, None)}
    assert all(trial.cleaned and trial.score for trial in assisted.trials)
    assert {trial.alias for trial in blind.trials}.isdisjoint(trial.alias for trial in assisted.trials)


def test_a_code_is_read_however_it_is_typed(local, index):
    code = small_study(local, index).raters[0].code
    assert open_booklet(local, f" {code.lower().replace('-', ' ')} ").code == code
    with pytest.raises(StudyError, match="no rater on this desk has that code"):
        open_booklet(local, "")


def test_the_first_answer_stands_and_a_booklet_resumes_after_it(desk, index):
    rater = small_study(desk, index).raters[0]
    booklet = open_booklet(desk, rater.code)
    booklet.save(booklet.trials[0].alias, Answer(True, 3, 1.5, NOON))
    booklet.save(booklet.trials[0].alias, Answer(False, None, 9, NOON))
    assert [rating.answer for rating in load_study(desk, "small").ratings] == [Answer(True, 3, 1.5, NOON)]
    assert open_booklet(desk, rater.code).answered == {booklet.trials[0].alias}


def test_a_replacement_rates_the_whole_subset_and_the_old_ratings_stop_counting(desk, index):
    old, other = small_study(desk, index, per_pair=1).raters
    still_open = open_booklet(desk, old.code)
    rate(still_open, wrong=3, count=3)
    new = replace_rater(desk, "small", old.number)
    for attempt in (lambda: rate(still_open), lambda: open_booklet(desk, old.code)):
        with pytest.raises(StudyError, match="rater 1 was replaced"):
            attempt()
    rate_on(desk, new)
    rate_on(desk, other)
    report = study_report(load_study(desk, "small"))
    found = entry(report, "Accuracy", "Blind raters, individually", "Right")
    assert (found.value, found.count) == (1, 16)
    assert report.warnings == ["Rater 1 was replaced by rater 3. Ratings left out with them: 3."]
    with pytest.raises(StudyError, match="has finished"):
        replace_rater(desk, "small", other.number)
