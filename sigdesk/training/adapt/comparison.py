"""New models against the current ones, on the same comparisons."""

from collections.abc import Sequence

import numpy as np

from sigdesk.evaluation.protocols import Figures, band_shares
from sigdesk.evaluation.rates import interval, resample, weighted_roc
from sigdesk.evaluation.trials import Scored, Scorer, Trials
from sigdesk.vision.verifier import Verifier


def compare_models(trials: Trials, current: Verifier, new: Verifier) -> Figures:
    """The new models are worse if their EER is higher against either forgers or other people."""
    chosen = trials.with_all_specimens
    before, after = Scorer(current).score(chosen), Scorer(new).score(chosen)
    against = {}
    for truth in sorted({trial.truth for trial in chosen} - {"genuine"}):
        old, young = (
            [one for one in part if one.trial.truth in ("genuine", truth)] for part in (before, after)
        )
        against[truth] = _change(old, young)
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
    same = np.array([one.trial.truth == "genuine" for one in before])
    curves = [weighted_roc([one.result.score for one in part], same) for part in (before, after)]

    def rates(weights: np.ndarray) -> list[float]:
        return [curve(weights).equal_error().rate for curve in curves]

    drawn = (w for w in resample([one.trial.writers for one in before]) if w[same].any() and w[~same].any())
    current, new = rates(np.ones(len(same)))
    gains = (old - young for old, young in map(rates, drawn))
    return {"count": len(same), "current_eer": current, "new_eer": new, "gain_interval": interval(gains)}
