"""Worked examples. Each expected value is derived beside it, without the library."""

from math import comb, sqrt

import numpy as np
import pytest
from scipy.special import expit
from statsmodels.stats import inter_rater

from sigdesk.study.statistics import difference, fleiss_kappa, mcnemar, paired_difference, share


def wilson(p, n, z=1.959964):
    centre, half = p + z * z / (2 * n), z * sqrt(p * (1 - p) / n + z * z / (4 * n * n))
    return pytest.approx([(centre - half) / (1 + z * z / n), (centre + half) / (1 + z * z / n)], abs=1e-4)


def test_kappa_on_a_worked_example():
    # Of the pairs of raters, (1 + 1 + 1/3 + 1/3 + 1) / 5 agree; by chance 0.6² + 0.4² would.
    counts = [(3, 0), (3, 0), (2, 1), (1, 2), (0, 3)]
    assert fleiss_kappa(counts, None, []).value == pytest.approx((11 / 15 - 0.52) / (1 - 0.52))


@pytest.mark.parametrize("counts", [[], [(1, 0), (0, 1)], [(3, 0), (3, 0)]])
def test_kappa_is_undefined_without_two_raters_and_two_answers(counts):
    assert fleiss_kappa(counts, None, []) is None


def test_mcnemar_is_the_two_sided_binomial_tail():
    assert mcnemar(2, 10) == pytest.approx(2 * (comb(12, 0) + comb(12, 1) + comb(12, 2)) / 2**12)
    assert mcnemar(7, 7) == mcnemar(0, 0) == 1


def test_answers_with_nothing_in_common_get_wilsons_interval():
    found = share([1] * 81 + [0] * 182, None, [])
    assert [found.low, found.high] == wilson(81 / 263, 263)


def test_raters_who_err_as_a_block_count_for_less():
    # Eight raters always right and two always wrong: the mean's variance is that of ten values, not 200.
    raters = np.repeat(range(10), 20)
    found = share(raters < 8, raters, [])
    variance, student = 0.8 * 0.2 / 9, 2.262157
    assert [found.low, found.high] == wilson(0.8, 0.16 / variance * (1.959964 / student) ** 2)


def test_no_errors_still_leaves_doubt():
    found = share([1] * 60, None, [np.arange(60) % 20])
    assert [found.low, found.high] == wilson(1, 20)


def test_intervals_cover_the_truth_when_raters_and_writers_differ():
    rng = np.random.default_rng(0)
    raters, covered, naive = np.repeat(range(18), 60), 0, 0
    truth = expit(2 + rng.normal(0, 0.8 * sqrt(2), 10**6)).mean()
    for _ in range(200):
        writers = rng.integers(33, size=len(raters))
        right = rng.random(1080) < expit(2 + rng.normal(0, 0.8, 18)[raters] + rng.normal(0, 0.8, 33)[writers])
        found, plain = share(right, raters, [writers]), share(right, None, [])
        covered += found.low <= truth <= found.high
        naive += plain.low <= truth <= plain.high
    assert 184 <= covered < 200
    assert naive < 140


def test_a_difference_between_arms_is_judged_by_rater():
    # Four raters an arm, right on 6, 7, 7, 8 and on 8, 9, 9, 10 of ten.
    rights = [6, 7, 7, 8, 8, 9, 9, 10]
    outcomes = [answer < right for right in rights for answer in range(10)]
    raters = np.repeat(range(8), 10)
    found = difference(outcomes, raters >= 4, raters, [])
    assert found.value == pytest.approx(0.2)
    assert 0 < found.low < 0.2 < found.high
    assert difference(outcomes, raters >= 0, raters, []) is None


def test_kappas_interval_holds_the_jackknifes_and_keeps_a_width_at_full_agreement():
    same = np.random.default_rng(0).binomial(3, np.resize([0.85, 0.15], 200))
    counts = np.column_stack([same, 3 - same])
    found = fleiss_kappa(counts, None, [])
    assert found.value == pytest.approx(inter_rater.fleiss_kappa(counts))
    left_out = [inter_rater.fleiss_kappa(np.delete(counts, pair, axis=0)) for pair in range(200)]
    margin = 1.96 * np.std(left_out) * np.sqrt(199)
    for half in (found.value - found.low, found.high - found.value):
        assert 0.98 * margin < half < 1.5 * margin
    unanimous = fleiss_kappa([(3, 0), (0, 3)] * 5, None, [])
    assert unanimous.low < 0.6 < unanimous.value == unanimous.high == 1


def test_a_paired_difference_matches_the_textbook_and_keeps_a_width_with_no_disagreement():
    found = paired_difference([1] * 30 + [-1] * 10 + [0] * 160, [0] * 200, [])
    margin = 1.96 * np.sqrt(40 - 20**2 / 200) / 200  # Wald's interval for paired shares
    assert (found.low, found.value, found.high) == pytest.approx((0.1 - margin, 0.1, 0.1 + margin), abs=1e-4)
    assert paired_difference([0] * 20, [0] * 20, []).high == pytest.approx(0.161, abs=1e-3)
