"""The protocols: which comparisons each makes, and its error rates."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sigdesk.evaluation.labels import TRUTHS, Truth
from sigdesk.evaluation.rates import Roc, equal_error_interval, roc, share_interval
from sigdesk.evaluation.trials import Scored, Scorer, Trials
from sigdesk.vision.bands import BANDS

Figures = dict[str, Any]  # as JSON holds them
_MOST_GROUPS = 12


@dataclass(frozen=True)
class Protocol:
    name: str
    part: str  # of an evaluation
    title: str
    impostors: tuple[Truth, ...]
    stamped: bool | None = None  # None takes both
    references: str = "one"  # one of REFERENCES
    clean_specimens: bool = True
    clean_questioned: bool = True

    def score(self, trials: Trials, scorer: Scorer) -> list[Scored]:
        """Scores the protocol's comparisons. There are none if the labels do not allow it."""
        chosen = [
            trial
            for trial in getattr(trials, self.references)
            if trial.truth in ("genuine", *self.impostors)
            and self.stamped in (None, bool(trial.questioned.stamp))
        ]
        allowed = _has_both([trial.truth for trial in chosen]) and (
            self.part != "pairs" or trials.labels.pairs
        )
        if self.references == "history" and not scorer.verifier.weigher:
            return []
        return scorer.score(chosen, self.clean_specimens, self.clean_questioned) if allowed else []


def _setup(number: int, title: str, stamped: bool, specimens: bool, questioned: bool) -> Protocol:
    title = f"Setup {number}: {title}"
    return Protocol(f"setup-{number}", "setups", title, ("other",), stamped, "one", specimens, questioned)


PROTOCOLS = (
    Protocol("pairs", "pairs", "The listed pairs", ("forged", "other")),
    Protocol("others-unstamped", "others", "Other people, 1 specimen, unstamped", ("other",), False),
    Protocol("others-stamped", "others", "Other people, 1 specimen, stamped", ("other",), True),
    Protocol(
        "skilled-unstamped", "skilled", "Forgers, all specimens, unstamped", ("forged",), False, "several"
    ),
    Protocol("skilled-stamped", "skilled", "Forgers, all specimens, stamped", ("forged",), True, "several"),
    Protocol("skilled", "skilled", "Forgers, all specimens", ("forged",), None, "several"),
    Protocol("skilled-history", "skilled", "Forgers, with past signatures", ("forged",), None, "history"),
    Protocol("skilled-one", "skilled", "Forgers, 1 specimen", ("forged",)),
    _setup(1, "specimen / unstamped", False, False, False),
    _setup(2, "cleaned specimen / cleaned unstamped", False, True, True),
    _setup(3, "specimen / stamped", True, False, False),
    _setup(4, "specimen / cleaned stamped", True, False, True),
    _setup(5, "cleaned specimen / cleaned stamped", True, True, True),
)


def curve(scored: Sequence[Scored]) -> Roc:
    genuine = (comparison.result.score for comparison in scored if comparison.trial.truth == "genuine")
    return roc(
        genuine, (comparison.result.score for comparison in scored if comparison.trial.truth != "genuine")
    )


def error_rates(scored: Sequence[Scored]) -> Figures:
    """The EER with its interval, and the two errors that the bands make."""
    same = [comparison.trial.truth == "genuine" for comparison in scored]
    genuine, bands = np.array(same), np.array([comparison.result.band for comparison in scored])
    writers = [comparison.trial.writers for comparison in scored]
    rate, threshold = curve(scored).equal_error()
    return {
        "eer": rate,
        "interval": equal_error_interval([comparison.result.score for comparison in scored], same, writers),
        "threshold": threshold,
        "fmr_at_match": float(np.mean(bands[~genuine] == "match")),
        "fnmr_at_match": float(np.mean(bands[genuine] != "match")),
        "fmr_at_mismatch": float(np.mean(np.isin(bands[~genuine], ("match", "unsure")))),
        "fnmr_at_mismatch": float(np.mean(bands[genuine] == "mismatch")),
        "unscorable": float(np.mean(bands == "unscorable")),
        "matching": sum(same),
        "non_matching": len(same) - sum(same),
        "writers": len({writer for two in writers for writer in two}),
    }


def protocol_figures(protocol: Protocol, scored: Sequence[Scored]) -> Figures:
    def rates_by(key: Callable[[Scored], str]) -> Figures:
        groups = group(scored, key)
        if not 1 < len(groups) <= _MOST_GROUPS:
            return {}
        usable = (
            name
            for name, part in groups.items()
            if _has_both([comparison.trial.truth for comparison in part])
        )
        return {name: error_rates(groups[name]) for name in usable}

    return {
        "title": protocol.title,
        **error_rates(scored),
        "by_channel": rates_by(lambda comparison: comparison.trial.questioned.channel),
        "by_set": rates_by(lambda comparison: comparison.trial.questioned.dataset),
    }


def band_shares(scored: Sequence[Scored]) -> dict[str, dict[str, float]]:
    """By truth, the share of comparisons in each band."""
    groups = group(scored, lambda comparison: comparison.trial.truth)
    return {
        truth: {
            band: float(np.mean([comparison.result.band == band for comparison in groups[truth]]))
            for band in BANDS
        }
        for truth in TRUTHS
        if truth in groups
    }


def truth_counts(scored: Sequence[Scored]) -> dict[str, int]:
    return dict(Counter(comparison.trial.truth for comparison in scored))


def band_figures(scored: Sequence[Scored]) -> Figures:
    intervals = {}
    groups = group(scored, lambda comparison: comparison.trial.truth)
    for truth, part in groups.items():
        writers = [comparison.trial.writers for comparison in part]
        intervals[truth] = {
            band: share_interval([comparison.result.band == band for comparison in part], writers)
            for band in ("match", "mismatch")
        }
    conditions = group(scored, lambda comparison: comparison.result.condition or "")
    return {
        "shares": band_shares(scored),
        "intervals": intervals,
        "counts": truth_counts(scored),
        "by_condition": {name: band_shares(part) for name, part in conditions.items()},
    }


def group(scored: Sequence[Scored], key: Callable[[Scored], str]) -> dict[str, list[Scored]]:
    """The comparisons by their key, in its order. Those with an empty key are left out."""
    groups = defaultdict(list)
    for comparison in scored:
        groups[key(comparison)].append(comparison)
    return {name: groups[name] for name in sorted(groups) if name}


def _has_both(truths: Sequence[Truth]) -> bool:
    return 0 < truths.count("genuine") < len(truths)
