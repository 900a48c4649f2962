"""Measures what accepted forgeries among a writer's past signatures do for that writer's other forgeries."""

from collections import defaultdict
from dataclasses import replace

from sigdesk.evaluation.labels import Trial
from sigdesk.evaluation.protocols import Figures
from sigdesk.evaluation.rates import share_interval
from sigdesk.evaluation.trials import Scorer, Trials


def poisoning_figures(trials: Trials, scorer: Scorer) -> Figures:
    """The share of unstamped forgeries that are a "match", as others replace the genuine past signatures.

    A forgery gets in whenever the specimens alone do not reject it, as if operators accepted them all.
    """
    forgeries = [trial for trial in trials.history if trial.truth == "forged" and not trial.questioned.stamp]
    if not (forgeries and scorer.verifier.weigher):
        return {}
    accepted = defaultdict(list)
    for comparison in scorer.score(forgeries):
        if comparison.result.specimen_band in ("match", "unsure"):
            accepted[comparison.trial.questioned.writer].append(comparison.trial.questioned)

    def poisoned(trial: Trial, most: int) -> Trial:
        others = [other for other in accepted[trial.questioned.writer] if other != trial.questioned]
        return replace(trial, history=(*others[:most], *trial.history)[: len(trial.history)])

    figures = {}
    for name, most in {"none": 0, "one": 1, "all that were accepted": len(forgeries)}.items():
        hits = [
            comparison.result.band == "match"
            for comparison in scorer.score([poisoned(trial, most) for trial in forgeries])
        ]
        interval = share_interval(hits, [trial.writers for trial in forgeries])
        figures[name] = {"count": len(hits), "match": sum(hits) / len(hits), "interval": interval}
    return figures
