import pytest

from sigdesk.study.doubts import doubts
from sigdesk.study.raters import exclude_rater, include_rater, open_booklet, replace_rater
from sigdesk.study.records import Answer, Participant
from sigdesk.study.report import study_report
from sigdesk.study.settings import StudyError
from sigdesk.study.storage import load_study
from tests.study.material import NOON, entry, rate, rate_carelessly, rate_on, small_study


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


def test_no_answer_is_kept_before_consent_and_the_first_consent_stands(team, index):
    desk = team("eve", "evaluator")
    code = small_study(desk, index, consent="May we?").raters[0].code
    booklet = open_booklet(desk, code)
    with pytest.raises(StudyError, match="has not consented"):
        rate(booklet)
    booklet.save_participant(Participant(NOON))
    booklet.save_participant(Participant("2027-01-01T00:00:00.000+00:00", "none"))
    rate(booklet)
    assert open_booklet(desk, code).participant == Participant(NOON, "none")
    report = study_report(load_study(desk, "small"))
    assert entry(report, "Accuracy by experience", "Blind raters: No experience", "Answers") == 8
    assert report.texts == {"Consent text": "May we?"}


def test_attention_checks_lie_among_the_pairs_and_count_in_no_accuracy(local, index):
    study = small_study(local, index, per_pair=1, checks=2)
    careless = study.raters[0]
    order = study.order_with_checks(careless)
    assert [place for place, pair in enumerate(order) if pair in study.checks] == [2, 6]
    assert [check.specimen_image == check.questioned_image for check in study.checks] == [False, True]
    rate_carelessly(open_booklet(local, careless.code))
    study = load_study(local, "small")
    assert doubts(study, careless) == ["failed attention checks: 1 of 2"]
    report = study_report(study)
    assert entry(report, "Accuracy", "Blind raters, individually", "Answers") == 8
    assert entry(report, "Attention and exclusions", "Rater 1", "Checks passed") == "1 of 2"


def test_a_careless_rater_is_pointed_out_excluded_and_reported_both_ways(desk, index):
    careless, *careful = small_study(desk, index, subsets=1).raters
    rate_carelessly(open_booklet(desk, careless.code))
    for rater in careful:
        rate_on(desk, rater)

    def report():
        return study_report(load_study(desk, "small"))

    def individually(column):
        return entry(report(), "Without and with the excluded raters", "Blind raters, individually", column)

    assert report().warnings == [
        "Rater 1 may not have looked, and still counts: said same 16 times of 16; took 0.8 s a pair."
    ]
    with pytest.raises(StudyError, match="needs a reason"):
        exclude_rater(desk, "small", 1, " ")
    exclude_rater(desk, "small", 1, "Pat was on the phone")
    assert (
        entry(report(), "Attention and exclusions", "Rater 1", "Excluded because") == "Pat was on the phone"
    )
    assert entry(report(), "Accuracy", "Blind raters, by majority", "Answers") == 16
    assert (individually("Right, without").value, individually("Right, with").value) == (1, 40 / 48)
    assert entry(report(), "Agreement", "Blind raters", "Fleiss' kappa").value == 1
    assert not any("Pat" in body for body in desk.store.column("SELECT body FROM log"))

    include_rater(desk, "small", 1)
    assert entry(report(), "Accuracy", "Blind raters, individually", "Right").value == 40 / 48
    assert desk.store.column("SELECT exclusion FROM study_participants") == [""]

    exclude_rater(desk, "small", 1, "Did not look")
    rate_on(desk, replace_rater(desk, "small", 1))
    assert (individually("Right, without").count, individually("Right, with").count) == (48, 64)
    # Of four answers, all agree on eight pairs and half the couples on the rest; five in eight are "same".
    kappa = entry(report(), "Agreement", "Blind raters, with the excluded", "Fleiss' kappa")
    assert kappa.value == pytest.approx((3 / 4 - 34 / 64) / (1 - 34 / 64))


def test_a_careful_rater_is_not_doubted_where_nearly_all_pairs_match(local, index):
    rater = small_study(local, index, pairs=20, subsets=1, matching=90).raters[0]
    rate_on(local, rater)
    assert doubts(load_study(local, "small"), rater) == []
