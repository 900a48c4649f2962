"""Intervals, agreement and tests, on statsmodels, which is slow to import and so loads on first use."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

LEVEL = 0.95
_NORMAL = NormalDist().inv_cdf((1 + LEVEL) / 2)


@dataclass(frozen=True)
class Estimate:
    """A share, or a difference of shares, with its 95% interval and the number of answers behind it."""

    value: float
    low: float
    high: float
    count: int


class Coefficient(Estimate):
    """An estimate that is not written as a percentage."""


def share(outcomes: ArrayLike, raters: ArrayLike | None, writers: Sequence[ArrayLike]) -> Estimate | None:
    """The mean of outcomes from 0 to 1, with Wilson's interval at their effective number.

    Answers by one rater, or on one writer, err together, and so count for less than their number
    (Korn and Graubard's correction). Unlike a bootstrap's, this interval keeps a width at 100%.
    """
    from statsmodels.stats import proportion

    values = np.asarray(outcomes, float)
    if not len(values):
        return None
    mean = float(values.mean())
    effective = float(len(values))
    if values.min() < values.max():
        margin = _margin(values, np.ones((len(values), 1)), raters, writers)
        effective = min(effective, mean * (1 - mean) * (_NORMAL / margin) ** 2)
    elif writers:  # no spread to learn from, so answers on one pair of writers count as one
        effective = len(np.unique(np.column_stack([_numbered(labels) for labels in writers]), axis=0))
    low, high = proportion.proportion_confint(mean * effective, effective, 1 - LEVEL, method="wilson")
    return Estimate(mean, min(float(low), mean), max(float(high), mean), len(values))


def difference(
    outcomes: ArrayLike, treated: ArrayLike, raters: ArrayLike, writers: Sequence[ArrayLike]
) -> Estimate | None:
    """The mean outcome of the treated less that of the others; None where nothing varies."""
    values, marks = np.asarray(outcomes, float), np.asarray(treated, bool)
    if len(values) < 3 or marks.all() or not marks.any() or values.min() == values.max():
        return None
    gain = float(values[marks].mean() - values[~marks].mean())
    margin = _margin(values, np.column_stack([np.ones(len(values)), marks]), raters, writers)
    return Estimate(gain, max(gain - margin, -1), min(gain + margin, 1), len(values))


def paired_difference(
    differences: ArrayLike, raters: ArrayLike, writers: Sequence[ArrayLike]
) -> Estimate | None:
    """The mean of differences from -1 to 1, each between two judges on one pair."""
    values = np.asarray(differences, float)
    # Judges who never differed here may still differ elsewhere, so the interval is never narrower than that.
    if not (unseen := share(np.zeros(len(values)), raters, writers)):
        return None
    mean, margin = float(values.mean()), unseen.high
    if values.min() < values.max():
        margin = max(margin, _margin(values, np.ones((len(values), 1)), raters, writers))
    return Estimate(mean, max(mean - margin, -1), min(mean + margin, 1), len(values))


def _margin(
    values: np.ndarray, terms: np.ndarray, raters: ArrayLike | None, writers: Sequence[ArrayLike]
) -> float:
    """Half the interval of the last term: the widest of no clustering, one-way and two-way clustering."""
    from scipy import stats
    from statsmodels.regression.linear_model import OLS
    from statsmodels.stats import sandwich_covariance

    fit = OLS(values, terms).fit()
    by_rater = [labels for labels in map(_numbered, [] if raters is None else [raters]) if labels.max()]
    by_writer = [labels for labels in map(_numbered, writers) if labels.max()]
    margins = [_NORMAL * fit.HC0_se[-1]]
    for groups in [*zip(by_rater + by_writer), *product(by_rater, by_writer)]:
        if len(groups) == 1:
            covariance = sandwich_covariance.cov_cluster(fit, *groups)
        else:
            covariance = sandwich_covariance.cov_cluster_2groups(fit, *groups)[0]
        freedom = min(labels.max() for labels in groups)
        margins.append(stats.t.ppf((1 + LEVEL) / 2, freedom) * np.sqrt(max(covariance[-1, -1], 0)))
    return float(max(margins))


def _numbered(labels: ArrayLike) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]


def fleiss_kappa(
    counts: ArrayLike, raters: ArrayLike | None, writers: Sequence[ArrayLike]
) -> Coefficient | None:
    """Agreement beyond chance, from a row per pair and a column per answer. None where it is undefined.

    Unlike statsmodels' kappa, it lets pairs have different numbers of answers, as after an exclusion.
    Its variance is that of each pair's part in it (the delta method), clustered like a share's. That
    vanishes where few raters disagree, so the interval also holds what Wilson's gives for their agreement.
    """
    table = np.asarray(counts, float)
    if not len(table) or table.sum(axis=1).min() < 2 or np.count_nonzero(table.sum(axis=0)) < 2:
        return None
    sizes = table.sum(axis=1)
    agreement = (table * (table - 1)).sum(axis=1) / (sizes * (sizes - 1))
    shares = table / sizes[:, None]
    chances = shares @ shares.mean(axis=0)
    agreed, chance = share(agreement, raters, writers), float(chances.mean())
    assert agreed is not None
    kappa, low, high = ((value - chance) / (1 - chance) for value in (agreed.value, agreed.low, agreed.high))
    parts = (agreement - 2 * (1 - kappa) * chances) / (1 - chance)
    margin = _margin(parts, np.ones((len(parts), 1)), raters, writers) if np.ptp(parts) else 0
    return Coefficient(
        kappa, max(min(low, kappa - margin), -1), min(max(high, kappa + margin), 1), len(table)
    )


def mcnemar(only_first_right: int, only_second_right: int) -> float:
    """The exact two-sided p-value of McNemar's test."""
    from statsmodels.stats import contingency_tables

    table = [[0, only_first_right], [only_second_right, 0]]
    return float(contingency_tables.mcnemar(table, exact=True).pvalue)
