"""New models against the current ones, on the same comparisons."""

from collections.abc import Sequence

import numpy as np

from sigdesk.evaluation.protocols import Figures, band_shares
from sigdesk.evaluation.rates import interval, resample, weighted_roc
from sigdesk.evaluation.trials import Scored, Scorer, Trials
from sigdesk.vision.verifier import Verifier


def compare_models(trials: Trials, current: Verifier, new: Verifier) -> Figures:
    """Compares the EERs. The new models are worse if either is higher: against forgers or other people."""
    chosen = trials.with_all_specimens
    before, after = Scorer(current).score(chosen), Scorer(new).score(chosen)
    against = {}
    for truth in sorted({trial.truth for trial in chosen} - {"genuine"}):
        old, new_scores = (
            [comparison for comparison in part if comparison.trial.truth in ("genuine", truth)]
            for part in (before, after)
        )
        against[truth] = _change(old, new_scores)
    worse = [change for change in against.values() if change["new_eer"] > change["current_eer"]]
    headline = max(worse or against.values(), key=lambda change: change["current_eer"])
    return {
        "current_models": current.versions,
        "new_models": new.versions,
        "current_eer": headline["current_eer"],
        "new_eer": headline["new_eer"],
        "worse": bool(worse),
        "signatories": len(trials.specimens),
        "against": against,
        "bands": {"current": band_shares(before), "new": band_shares(after)},
    }


def _change(before: Sequence[Scored], after: Sequence[Scored]) -> Figures:
    same = np.array([comparison.trial.truth == "genuine" for comparison in before])
    curves = [
        weighted_roc([comparison.result.score for comparison in part], same) for part in (before, after)
    ]

    def rates(weights: np.ndarray) -> list[float]:
        return [curve(weights).equal_error().rate for curve in curves]

    drawn = (
        w
        for w in resample([comparison.trial.writers for comparison in before])
        if w[same].any() and w[~same].any()
    )
    current, new = rates(np.ones(len(same)))
    gains = (was - now for was, now in map(rates, drawn))
    return {"count": len(same), "current_eer": current, "new_eer": new, "gain_interval": interval(gains)}
