"""Sets the bands' thresholds from scored comparisons, and refuses those that the data does not bear out."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice

import numpy as np
from scipy.special import bdtrc, expit, logit

from sigdesk.evaluation.limits import ERRORS, LIMITS, Limits, signatures_needed
from sigdesk.evaluation.protocols import Figures, band_shares, curve, group, truth_counts
from sigdesk.evaluation.rates import EvaluationError, resample
from sigdesk.evaluation.trials import Scored
from sigdesk.language import tr
from sigdesk.vision.bands import CONDITIONS, Calibration, Thresholds, times_the_odds
from sigdesk.vision.manifest import write_manifest
from sigdesk.vision.verifier import Verifier

MARGIN = 2  # standard errors, so that a limit holds for writers at large and not only for these
FEWEST_WRITERS, FEWEST_COMPARISONS = 5, 30  # of one truth, to fit a condition's threshold
_WORST_EER = 0.35  # Beyond it the scores say so little that the labels are more likely wrong.
_CHANCE = 0.05
_FOLDS = 4
_RESAMPLES = 200

_OVER_THE_LIMIT = {
    "forged": tr(
        "{0:.1%} of the skilled forgeries ({1:,} in all) would be a match, where the limit is {2:.1%}"
    ),
    "other": tr("{0:.1%} of the other people ({1:,} in all) would be a match, where the limit is {2:.1%}"),
    "genuine": tr(
        "{0:.1%} of the genuine signatures ({1:,} in all) would be a mismatch, where the limit is {2:.1%}"
    ),
}
_NOT_TOLD_APART = {
    "forged": tr("the scores do not tell genuine signatures from skilled forgeries (EER {:.0%})"),
    "other": tr("the scores do not tell genuine signatures from other people (EER {:.0%})"),
}
_TOO_FEW = {
    "forged": tr('With so few skilled forgeries ({:,}), the threshold of "match" can only rise.'),
    "genuine": tr('With so few genuine signatures ({:,}), the threshold of "mismatch" can only fall.'),
}

UNCALIBRATED = Calibration(
    dict.fromkeys(CONDITIONS, Thresholds(0, 1.001)), {"other": 0.5, "forged": 0.5}, "nothing"
)


@dataclass(frozen=True)
class FitOptions:
    """How thresholds are fitted."""

    limits: Limits = field(default_factory=lambda: LIMITS)
    biased: bool = False  # The forgeries are mostly those that the models caught, which flatter a threshold.
    pooled: bool = False  # Stamped and faxed signatures share the thresholds of plain ones.
    worst_set: float | None = None  # the most forgeries that may be a "match" in any one data set

    def group_of(self, condition: str | None, truth: str) -> str:
        return f"{str(condition).partition('/')[0] if self.pooled else condition} {truth}"


@dataclass(frozen=True)
class Proposal:
    """New bands, whose `tested` shares are those of writers left out, a quarter at a time."""

    calibration: Calibration
    before: dict[str, dict[str, dict[str, float]]]  # the same shares under the current bands
    notes: list[str]  # what the data could not move
    refusals: list[str]  # why the bands must not be used

    def accepted(self) -> Calibration:
        if self.refusals:
            raise EvaluationError(tr("the new bands are refused: {}").format("; ".join(self.refusals)))
        return self.calibration


def propose(
    scored: Mapping[str, Sequence[Scored]],
    current: Calibration,
    source: str,
    options: FitOptions | None = None,
    own_data: bool = False,
) -> Proposal:
    """Fits new bands, and tests them. `scored` is what `Scorer.score_all` gives."""
    options = options or FitOptions()
    everything = [comparison for part in scored.values() for comparison in part]
    groups = _grouped(everything, options)
    if not any(map(_enough, groups.values())):
        words = tr(
            "too few signatures to calibrate on: "
            "that takes {} comparisons of one kind from {} writers or more"
        )
        raise EvaluationError(words.format(FEWEST_COMPARISONS, FEWEST_WRITERS))
    equal_error, alone = dict(current.equal_error), scored.get("one", ())
    for truth in ("forged", "other"):
        if against := _against(alone, truth):
            equal_error[truth] = curve(against).equal_error().threshold
    held_out = _held_out(scored, current, options)
    calibration = replace(
        current,
        thresholds=fit_thresholds(everything, current, options),
        equal_error=equal_error,
        source=source,
        own_data=own_data,
        tested={references: band_shares(part) for references, part in held_out.items()},
        counts={references: truth_counts(part) for references, part in held_out.items()},
        fitted={
            name: [
                ERRORS[truth]
                for truth in ("genuine", "forged")
                if _enough(groups.get(options.group_of(name, truth), ()))
            ]
            for name in CONDITIONS
        },
        limits=dict(options.limits),
    )
    before = {references: band_shares(banded(part, current)) for references, part in scored.items()}
    return Proposal(calibration, before, _notes(everything, options), _refusals(held_out, options.limits))


def save_calibration(verifier: Verifier, calibration: Calibration) -> None:
    """Writes the bands into the manifest of the verifier's model folder."""
    manifest = verifier.manifest
    write_manifest(manifest.folder, calibration, manifest.preprocessing, manifest.comparer)


def fit_thresholds(
    scored: Sequence[Scored], current: Calibration, options: FitOptions | None = None
) -> dict[str, Thresholds]:
    """The thresholds of each condition.

    A few signatures can show that a threshold is too lax, but only many can show that it is too strict.
    """
    options = options or FitOptions()
    groups, limits = _grouped(scored, options), options.limits
    plenty = {truth: _signatures(scored, truth) >= signatures_needed(limits[truth]) for truth in ERRORS}
    plenty["forged"] &= not options.biased

    @cache
    def bound(name: str, truth: str, old: float) -> float:
        part, side = groups.get(name, []), -1 if truth == "genuine" else 1
        scores = np.array([_as_if_usual(comparison, current.caution, side) for comparison in part], float)
        if _enough(part):
            found = _bound(part, scores, limits[truth], side)
            if options.worst_set and truth == "forged":
                sets = np.array([comparison.trial.questioned.dataset for comparison in part])
                found = max(
                    found, *(_passed_by(scores[sets == name], options.worst_set) for name in set(sets))
                )
            # Uncalibrated models have no earlier, safer thresholds to keep.
            if plenty[truth] or not 0 < old <= 1:
                return found
        elif part:
            found = side * _passed_by(side * scores, limits[truth])
        else:
            return old
        return float(side * max(side * found, side * old))

    thresholds = {}
    for condition, old in current.thresholds.items():
        olds = {"genuine": old.mismatch, "forged": old.match, "other": 0}
        found = {truth: bound(options.group_of(condition, truth), truth, was) for truth, was in olds.items()}
        # Where the two cross, the scores between them are like nothing that was seen: unsure.
        thresholds[condition] = Thresholds(*sorted((found["genuine"], max(found["forged"], found["other"]))))
    return thresholds


def banded(scored: Sequence[Scored], calibration: Calibration) -> list[Scored]:
    """The same comparisons under other bands."""

    def again(comparison: Scored) -> Scored:
        result = comparison.result
        if result.reasons or result.score is None or result.condition is None:
            return comparison
        band = calibration.thresholds_for(result.condition, result.simple).band(result.score)
        return Scored(comparison.trial, replace(result, band=band))

    return list(map(again, scored))


def left_out_by_set(
    scored: Mapping[str, Sequence[Scored]], current: Calibration, options: FitOptions
) -> Figures:
    """For each data set, its bands' shares under thresholds that were fitted to the other sets alone."""
    everything = [comparison for part in scored.values() for comparison in part]
    figures = {}
    for name in group(everything, lambda comparison: comparison.trial.questioned.dataset):
        rest = [
            comparison
            for comparison in everything
            if name not in (comparison.trial.questioned.dataset, comparison.trial.specimens[0].dataset)
        ]
        fitted = replace(current, thresholds=fit_thresholds(rest, current, options))
        figures[name] = {
            references: band_shares(
                banded(
                    [comparison for comparison in part if comparison.trial.questioned.dataset == name], fitted
                )
            )
            for references, part in scored.items()
        }
    return figures


def _held_out(
    scored: Mapping[str, Sequence[Scored]], current: Calibration, options: FitOptions
) -> dict[str, list[Scored]]:
    """Each comparison under bands that were fitted without its writers."""
    everything = [comparison for part in scored.values() for comparison in part]
    writers = sorted({writer for comparison in everything for writer in comparison.trial.writers})
    folds = {writer: place % _FOLDS for place, writer in enumerate(writers)}
    held_out: dict[str, list[Scored]] = {references: [] for references in scored}
    for fold in range(_FOLDS):
        rest = [
            comparison
            for comparison in everything
            if all(folds[writer] != fold for writer in comparison.trial.writers)
        ]
        fitted = replace(current, thresholds=fit_thresholds(rest, current, options))
        for references, part in scored.items():
            left_out = [
                comparison for comparison in part if folds[comparison.trial.questioned.writer] == fold
            ]
            held_out[references] += banded(left_out, fitted)
    return held_out


def _refusals(held_out: Mapping[str, Sequence[Scored]], limits: Limits) -> list[str]:
    refusals = []
    for truth, error in ERRORS.items():
        parts = [
            [comparison for comparison in part if comparison.trial.truth == truth]
            for part in held_out.values()
        ]
        for part in filter(None, parts):
            share = float(np.mean([comparison.result.band == error for comparison in part]))
            # A signature counts once, even if it has a twin or is compared with several specimens.
            count = len(
                {(comparison.trial.questioned.original, comparison.trial.writers) for comparison in part}
            )
            if bdtrc(math.floor(share * count) - 1, count, limits[truth]) < _CHANCE:
                refusals.append(_OVER_THE_LIMIT[truth].format(share, count, limits[truth]))
                break
    for truth in ("forged", "other"):
        rates = [
            curve(both).equal_error().rate for part in held_out.values() if (both := _against(part, truth))
        ]
        if rates and min(rates) > _WORST_EER:
            advice = tr("check that the labels are not swapped, and that each picture shows the signature")
            refusals.append(f"{_NOT_TOLD_APART[truth].format(min(rates))}: {advice}")
    return refusals


def _notes(scored: Sequence[Scored], options: FitOptions) -> list[str]:
    notes, limits = [], options.limits
    for truth, words in _TOO_FEW.items():
        count, needed = _signatures(scored, truth), signatures_needed(limits[truth])
        if count < needed:
            takes = tr("It takes {:,} to show that a limit of {:.1%} is kept.").format(needed, limits[truth])
            notes.append(f"{words.format(count)} {takes}")
        elif options.biased and truth == "forged":
            notes.append(
                tr('The known forgeries are mostly those that were caught, so "match" can only rise.')
            )
    return notes


def _signatures(scored: Sequence[Scored], truth: str) -> int:
    return len(
        {comparison.trial.questioned.original for comparison in scored if comparison.trial.truth == truth}
    )


def _against(scored: Sequence[Scored], truth: str) -> list[Scored]:
    """The genuine comparisons and those of that truth, if there are both."""
    both = [comparison for comparison in scored if comparison.trial.truth in ("genuine", truth)]
    return both if len({comparison.trial.truth for comparison in both}) == 2 else []


def _as_if_usual(comparison: Scored, caution: float, side: int) -> float:
    """The score, lowered for a simple signature by as much as its threshold of "match" is raised."""
    score = comparison.result.score or 0
    return times_the_odds(score, 1 / caution) if comparison.result.simple and side > 0 else score


def _grouped(scored: Sequence[Scored], options: FitOptions) -> dict[str, list[Scored]]:
    """The comparisons by condition and truth, without those that are "unsure" whatever their score."""
    free = [comparison for comparison in scored if not comparison.result.reasons]
    return group(
        free, lambda comparison: options.group_of(comparison.result.condition, comparison.trial.truth)
    )


def _enough(scored: Sequence[Scored]) -> bool:
    writers = {comparison.trial.questioned.writer for comparison in scored}
    return len(scored) >= FEWEST_COMPARISONS and len(writers) >= FEWEST_WRITERS


def _passed_by(scores: np.ndarray, share: float) -> float:
    """The lowest threshold that at most that share of these very scores reach."""
    return float(np.sort(scores)[::-1][int(share * len(scores))] + 1e-6)


def _bound(scored: Sequence[Scored], scores: np.ndarray, limit: float, side: int) -> float:
    """The score that at most `limit` of such comparisons pass, upwards (`side` 1) or downwards (-1).

    So rare a share rests on a handful of scores, or lies beyond them all. It is read from an exponential
    fitted to the tail, for each resampling of the writers; those readings' spread gives the margin.
    Each writer counts alike, or the one who was forged most often would set everyone's threshold.
    """
    values = side * logit(np.clip(scores, 1e-6, 1 - 1e-6))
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
