"""Sets the bands' thresholds from scored comparisons, for each condition, with a margin for few writers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.special import expit, logit

from sigdesk.evaluation.protocols import band_shares, curve, group
from sigdesk.evaluation.rates import EvaluationError, resample
from sigdesk.evaluation.trials import Scored, Scorer, Trials
from sigdesk.vision.bands import CONDITIONS, Calibration, Thresholds
from sigdesk.vision.manifest import write_manifest
from sigdesk.vision.verifier import Verifier

# The most that may be a "match" of forgeries and of other people, and a "mismatch" of genuine signatures.
LIMITS = {"forged": 0.02, "other": 0.001, "genuine": 0.02}
MARGIN = 2  # standard errors, so that a limit holds for writers at large and not only for these
FEWEST_WRITERS, FEWEST_COMPARISONS = 5, 30  # of one truth, to move a condition's threshold
_FOLDS = 4
_RESAMPLES = 200

UNCALIBRATED = Calibration(
    dict.fromkeys(CONDITIONS, Thresholds(0, 1.001)), {"other": 0.5, "forged": 0.5}, "nothing"
)


def calibrate(trials: Trials, scorer: Scorer, source: str, own_data: bool = False) -> Calibration:
    """New bands for the scorer's models.

    What the labels cannot show stays as it is: with no forgeries, for one, "match" only gets stricter.
    The shares of each band are measured on writers left out of the calibration, a quarter at a time.
    """
    scored = {"one": scorer.score(trials.one), "several": scorer.score(trials.several)}
    current = scorer.verifier.calibration.thresholds
    everything = scored["one"] + scored["several"]
    writers = sorted({one.trial.questioned.writer for one in everything if one.trial.truth == "genuine"})
    if not any(_enough(part) for part in _by_condition_and_truth(everything).values()):
        raise EvaluationError(
            f"too few signatures to calibrate on: that takes {FEWEST_COMPARISONS} comparisons of one kind "
            f"from {FEWEST_WRITERS} writers or more"
        )
    held_out: dict[str, list[Scored]] = {count: [] for count in scored}
    folds = {writer: place % _FOLDS for place, writer in enumerate(writers)}
    for fold in range(_FOLDS):
        rest = [
            one for one in everything if all(folds.get(writer, 0) != fold for writer in one.trial.writers)
        ]
        thresholds = fit_thresholds(rest, current)
        for count, part in scored.items():
            left_out = (one for one in part if folds.get(one.trial.questioned.writer, 0) == fold)
            held_out[count] += [_banded(one, thresholds) for one in left_out]
    equal_error = dict(scorer.verifier.calibration.equal_error)
    for kind in {one.trial.truth for one in scored["one"]} - {"genuine"}:
        against = [one for one in scored["one"] if one.trial.truth in ("genuine", kind)]
        equal_error[kind] = curve(against).equal_error().threshold
    tested = {count: band_shares(part) for count, part in held_out.items() if part}
    return Calibration(fit_thresholds(everything, current), equal_error, source, own_data, tested)


def save_calibration(verifier: Verifier, calibration: Calibration) -> None:
    """Into the manifest of the verifier's model folder."""
    manifest = verifier.manifest
    write_manifest(manifest.folder, calibration, manifest.preprocessing, manifest.comparer)


def fit_thresholds(scored: Sequence[Scored], current: dict[str, Thresholds]) -> dict[str, Thresholds]:
    groups = _by_condition_and_truth(scored)

    def bound(condition: str, truth: str, otherwise: float) -> float:
        part = groups.get(f"{condition} {truth}", [])
        return _bound(part, LIMITS[truth], -1 if truth == "genuine" else 1) if _enough(part) else otherwise

    thresholds = {}
    for condition, old in current.items():
        match = max(bound(condition, truth, old.match) for truth in ("forged", "other"))
        # Where the two cross, the scores between them are like nothing that was seen: unsure.
        thresholds[condition] = Thresholds(*sorted((bound(condition, "genuine", old.mismatch), match)))
    return thresholds


def _by_condition_and_truth(scored: Sequence[Scored]) -> dict[str, list[Scored]]:
    """Only the comparisons whose band the thresholds decide."""
    free = [one for one in scored if not one.result.reasons]
    return group(free, lambda one: f"{one.result.condition} {one.trial.truth}")


def _enough(scored: Sequence[Scored]) -> bool:
    writers = {one.trial.questioned.writer for one in scored}
    return len(scored) >= FEWEST_COMPARISONS and len(writers) >= FEWEST_WRITERS


def _bound(scored: Sequence[Scored], limit: float, side: int) -> float:
    """The score that at most `limit` of such comparisons pass, upwards (`side` 1) or downwards (-1).

    So rare a share rests on a handful of scores, or lies beyond them all. It is read from an exponential
    fitted to the tail, for each resampling of the writers; those readings' spread gives the margin.
    Each writer counts alike, or the one who was forged most often would set everyone's threshold.
    """
    values = side * logit(np.clip(np.array([one.result.score for one in scored], float), 1e-6, 1 - 1e-6))
    order = np.argsort(-values)
    values, tail = values[order], max(5 * limit, 10 / len(values))
    writers = [scored[place].trial.questioned.writer for place in order]
    counts = Counter(writers)
    each, readings = np.array([1 / counts[writer] for writer in writers]), []
    for weights in islice(resample([scored[place].trial.writers for place in order]), _RESAMPLES):
        if weights.any():
            shares = each * weights / (each @ weights)
            start = values[np.searchsorted(shares.cumsum(), tail)]
            excess = shares @ np.maximum(values - start, 0) / tail
            readings.append(start + excess * np.log(tail / limit))
    return float(expit(side * (np.mean(readings) + MARGIN * np.std(readings) + 1e-6)))


def _banded(one: Scored, thresholds: dict[str, Thresholds]) -> Scored:
    result = one.result
    if result.reasons or result.score is None or result.condition is None:
        return one
    return Scored(one.trial, replace(result, band=thresholds[result.condition].band(result.score)))
