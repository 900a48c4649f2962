"""A study small enough to work out on paper: four matching pairs, then four that do not match."""

from dataclasses import replace

import pytest

from sigdesk.study.records import Answer, Pair, PairScore, Rater, Rating, Study, StudyModel
from sigdesk.study.report import study_report
from sigdesk.study.settings import StudySettings
from tests.study.material import NOON, entry

SCORES = [0.9, 0.8, 0.45, None, 0.6, 0.3, 0.2, 0.1]
SAID_SAME = ["11110000", "11100001", "10100101"]  # by rater, then by pair


def study(said=SAID_SAME, per_pair=3, assisted=0):
    pairs = [
        Pair(
            n,
            1,
            n % 2 == 0,
            "genuine" if n <= 4 else "other",
            n,
            n,
            "",
            "",
            None,
            "",
            "fax" if n > 5 else None,
            "ab"[n % 2],
        )
        for n in range(1, 9)
    ]
    scores = {number: PairScore(value, "unsure", None) for number, value in enumerate(SCORES, 1)}
    raters = [
        Rater(n, "", 1, "blind" if n <= per_pair else "assisted") for n in range(1, per_pair + assisted + 1)
    ]
    ratings = [
        Rating(rater, pair, Answer(mark == "1", 3 if rater == 1 else None, float(pair), NOON))
        for rater, marks in enumerate(said, 1)
        for pair, mark in enumerate(marks, 1)
    ]
    settings = StudySettings(8, subsets=1, per_pair=per_pair, assisted_per_pair=assisted)
    models = [StudyModel("m", {}, 0.5, scores)]
    return Study("id", "paper", settings, "", False, NOON, pairs, [], models, raters, ratings)


@pytest.fixture(scope="module")
def report():
    return study_report(study())


MAJORITY, INDIVIDUALS = "Blind raters, by majority", "Blind raters, individually"
FROZEN, AT_EER = "m, frozen threshold", "m, at these pairs' EER"


@pytest.mark.parametrize(
    ("title", "row", "column", "expected"),
    [
        ("Accuracy", MAJORITY, "Right", 6 / 8),  # wrong on pairs 4 and 8
        ("Accuracy", INDIVIDUALS, "Right", (8 + 6 + 4) / 24),
        ("Accuracy", FROZEN, "Right", 5 / 8),  # wrong on 3, on the unscorable 4, and on 5
        ("Accuracy", AT_EER, "Right", 6 / 8),
        ("Accuracy", MAJORITY, "Engin et al.", 0.9166),
        ("Accuracy by stamp and by kind of pair", INDIVIDUALS, "Stamped", 6 / 12),
        ("Accuracy by stamp and by kind of pair", INDIVIDUALS, "Unstamped", 1),
        ("Accuracy by both together", MAJORITY, "Stamped, other people", 1 / 2),
        ("False accepts and false rejects", FROZEN, "False accepts", 1 / 4),
        ("False accepts and false rejects", FROZEN, "False rejects", 2 / 4),
        ("People less model", MAJORITY, FROZEN, 6 / 8 - 5 / 8),
        ("People less model", INDIVIDUALS, AT_EER, 0),
        ("Accuracy by channel", "Fax", MAJORITY, 2 / 3),
        ("Accuracy by channel", "Not given", FROZEN, 2 / 5),
        ("Accuracy by data set", "a", INDIVIDUALS, 6 / 12),
        ("Models", "m", "EER", 1 / 4),
        ("Models", "m", "EER threshold", (0.3 + 0.45) / 2),
        # Four pairs are unanimous and four split two to one; half of all answers are "same".
        ("Agreement", "Blind raters", "Fleiss' kappa", ((4 + 4 / 3) / 8 - 0.5) / 0.5),
        ("Seconds an answer", "Blind raters, stamped", "Median", 5),
        ("Accuracy by confidence", "Blind raters, certain", "Right", 1),
        ("Each person", "Rater 3", "False accepts", 2 / 4),
    ],
)
def test_each_figure(report, title, row, column, expected):
    assert entry(report, title, row, column).value == pytest.approx(expected)


def test_mcnemar_counts_the_pairs_of_the_disagreements(report):
    table = next(table for table in report.tables if table.title == "McNemar's test")
    assert table.rows[0][1:4] == [8, 2, 1]
    assert [(row[0], row[-1]) for row in report.disagreements.rows] == [
        ("Pair 3", "the people"),
        ("Pair 5", "the people"),
        ("Pair 8", "the model"),
    ]
    assert report.warnings == []


def test_a_tie_is_half_right_and_said_so():
    report = study_report(study(SAID_SAME[:2], per_pair=2))
    assert entry(report, "Accuracy", MAJORITY, "Right").value == 7 / 8
    assert "tied pairs, 2 of 8" in report.warnings[0]
    assert "75.0% if all ties were wrong, and 100.0% if all were right" in report.warnings[0]
    assert entry(report, "McNemar's test", f"{MAJORITY}  /  {FROZEN}", "Pairs") == 6


def test_an_unfinished_study_says_what_is_missing():
    report = study_report(study([SAID_SAME[0], "111"]))
    assert "13 of 24 ratings are missing" in report.warnings[0]
    assert "not started: 3. Raters who have not finished: 2 (3 of 8)" in report.warnings[0]
    assert entry(report, "Accuracy", MAJORITY, "Right") is None
    assert entry(report, "Accuracy", INDIVIDUALS, "Right").count == 11


def test_the_assisted_arm_is_kept_out_of_the_blind_figures_and_compared_with_them():
    report = study_report(study([*SAID_SAME, "11110000"], assisted=1))
    assert entry(report, "Accuracy", INDIVIDUALS, "Right").value == 18 / 24
    assert entry(report, "Does the tool help?", "Assisted less blind", "Individual accuracy").value == 1 / 4


def test_a_study_with_every_pair_erased_still_reports():
    report = study_report(replace(study([]), pairs=[]))
    assert report.warnings == ["Pairs erased with a customer, and left out with their ratings: 8."]
    assert [found for _, found in report.headline] == [None] * 4
