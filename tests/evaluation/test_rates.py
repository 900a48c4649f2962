import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigdesk.evaluation.rates import EvaluationError, equal_error, equal_error_interval, roc, share_interval

some_scores = st.lists(st.integers(0, 20).map(lambda n: n / 20), min_size=1, max_size=30)


@pytest.mark.parametrize(
    ("genuine", "impostor", "rate"),
    [
        ([0.8, 0.9], [0.1, 0.2], 0),
        ([0.1, 0.2], [0.8, 0.9], 1),
        ([0.5, 0.5], [0.5], 0.5),
        ([0.3, 0.7, 0.8, 0.9], [0.1, 0.2, 0.4, 0.75], 0.25),
        ([None, 0.7, 0.8, 0.9], [0.0, 0.1, 0.2, 0.3], 0.25),
    ],
)
def test_worked_examples(genuine, impostor, rate):
    assert equal_error(genuine, impostor).rate == pytest.approx(rate)


def test_the_threshold_lies_midway_between_separated_scores():
    assert equal_error([0.8, 0.9], [0.1, 0.2]).threshold == pytest.approx(0.5)


def test_two_normal_distributions_give_the_textbook_rate():
    rng = np.random.default_rng(0)
    found = equal_error(rng.normal(2, 1, 20_000), rng.normal(0, 1, 20_000))
    assert found.rate == pytest.approx(0.1587, abs=0.005)
    assert found.threshold == pytest.approx(1, abs=0.03)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(some_scores, some_scores)
def test_the_curve_counts_errors_and_swapping_the_labels_mirrors_the_rate(genuine, impostor):
    for threshold, false_match, false_non_match in zip(*roc(genuine, impostor), strict=True):
        assert false_match == pytest.approx(np.mean(np.array(impostor) >= threshold))
        assert false_non_match == pytest.approx(np.mean(np.array(genuine) < threshold))
    assert equal_error(genuine, impostor).rate + equal_error(impostor, genuine).rate == pytest.approx(1)


def test_one_kind_of_comparison_is_refused():
    with pytest.raises(EvaluationError, match="both matching and non-matching"):
        equal_error([0.5], [])


def test_errors_that_cluster_in_few_writers_widen_the_interval():
    hits = [True] * 40 + [False] * 160
    clustered = share_interval(hits, [(n // 20, n // 20) for n in range(200)])
    independent = share_interval(hits, [(n, n) for n in range(200)])
    assert clustered.low < independent.low < 0.2 < independent.high < clustered.high


def test_the_interval_holds_the_rate():
    same = np.arange(600) % 2 == 0
    scores = np.random.default_rng(1).normal(2 * same, 1)
    writers = [(n // 20, n // 20 if same[n] else n % 29) for n in range(600)]
    low, high = equal_error_interval(scores, same, writers)
    assert low < equal_error(scores[same], scores[~same]).rate < high < low + 0.15


def test_no_errors_in_a_small_sample_is_not_certainty():
    writers = [(n, n) for n in range(20)]
    assert share_interval([False] * 20, writers) == pytest.approx((0, 0.168), abs=0.001)
    assert share_interval([True] * 20, writers) == pytest.approx((0.832, 1), abs=0.001)
    assert equal_error_interval([1, 0] * 10, [True, False] * 10, writers).high == pytest.approx(
        0.308, abs=0.001
    )
