"""Error rates at one threshold for all writers. A score at or above the threshold is accepted.

Rates are shares from 0 to 1. A score of None (a crop refused as unscorable) counts as the lowest score.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sigdesk.errors import SigdeskError

LOWEST = -1.0
RESAMPLES = 1000

Scores = Iterable[float | None]
Writers = Sequence[tuple[Hashable, Hashable]]  # each comparison's two writers, or the same one twice


class EvaluationError(SigdeskError):
    """The labelled signatures cannot be read, or are too few for what was asked."""


class EqualError(NamedTuple):
    rate: float
    threshold: float


class Interval(NamedTuple):
    low: float
    high: float


class Roc(NamedTuple):
    """Both error rates at each threshold, from accepting everything to accepting nothing."""

    thresholds: np.ndarray
    false_match: np.ndarray
    false_non_match: np.ndarray

    def equal_error(self) -> EqualError:
        """Where the curve, drawn straight between its points, has both rates equal."""
        gap = self.false_match - self.false_non_match
        after = int(np.argmax(gap <= 0))
        before = after - 1
        share = gap[before] / (gap[before] - gap[after])
        rate = self.false_match[before] + share * (self.false_match[after] - self.false_match[before])
        nearer = after if share >= 0.5 else before
        # Halfway down to the next score: the same errors here, and the widest margin on new scores.
        threshold = (self.thresholds[nearer] + self.thresholds[max(nearer - 1, 0)]) / 2
        return EqualError(float(rate), float(threshold))


def as_array(scores: Scores) -> np.ndarray:
    return np.array([LOWEST if score is None else score for score in scores], float)


def roc(genuine_scores: Scores, impostor_scores: Scores) -> Roc:
    genuine, impostor = as_array(genuine_scores), as_array(impostor_scores)
    same = np.repeat([True, False], [len(genuine), len(impostor)])
    return weighted_roc(np.concatenate([genuine, impostor]), same)(np.ones(len(same)))


def equal_error(genuine_scores: Scores, impostor_scores: Scores) -> EqualError:
    """The equal error rate (EER) and its threshold."""
    return roc(genuine_scores, impostor_scores).equal_error()


def equal_error_interval(scores: Scores, same: Sequence[bool], writers: Writers) -> Interval:
    genuine = np.array(same, bool)
    curve = weighted_roc(scores, genuine)
    low, high = interval(
        curve(weights).equal_error().rate
        for weights in resample(writers)
        if weights[genuine].any() and weights[~genuine].any()
    )
    return Interval(low, high or _unseen(min(genuine.sum(), (~genuine).sum())))


def share_interval(hits: Sequence[float] | np.ndarray, writers: Writers) -> Interval:
    values = np.array(hits, float)
    low, high = interval(values @ weights / weights.sum() for weights in resample(writers) if weights.any())
    return Interval(low if low < 1 else 1 - _unseen(len(values)), high or _unseen(len(values)))


def interval(resampled: Iterable[float]) -> Interval:
    """The middle 95% of a figure's resampled values."""
    return Interval(*map(float, np.percentile(list(resampled), [2.5, 97.5])))


def resample(writers: Writers, seed: int = 0) -> Iterator[np.ndarray]:
    """Draws the writers with replacement, and yields how often each comparison is then present.

    A comparison of two writers is present once for each way of pairing their draws.
    """
    numbers: dict[Hashable, int] = {}
    first, second = np.array(
        [[numbers.setdefault(writer, len(numbers)) for writer in two] for two in writers]
    ).T
    apart, count = first != second, len(numbers)
    for drawn in np.random.default_rng(seed).multinomial(count, [1 / count] * count, RESAMPLES):
        yield drawn[first] * np.where(apart, drawn[second], 1.0)


def weighted_roc(scores: Scores, same: np.ndarray) -> Callable[[np.ndarray], Roc]:
    """The curve as a function of each comparison's weight. It sorts once, so a resampling costs one pass."""
    if same.all() or not same.any():
        raise EvaluationError("an error rate needs both matching and non-matching comparisons")
    values, ranks = np.unique(as_array(scores), return_inverse=True)
    thresholds = np.append(values, values[-1] + 1e-6)

    def share_below(weights: np.ndarray) -> np.ndarray:
        counts = np.bincount(ranks + 1, weights, len(thresholds)).cumsum()
        return counts / counts[-1]

    return lambda weights: Roc(thresholds, 1 - share_below(weights * ~same), share_below(weights * same))


def _unseen(count: int) -> float:
    """Clopper and Pearson's upper bound for no error in `count`. Resampling would give zero."""
    return 1 - 0.025 ** (1 / int(count))
