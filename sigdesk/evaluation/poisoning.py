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
    for one in scorer.score(forgeries):
        if one.result.specimen_band in ("match", "unsure"):
            accepted[one.trial.questioned.writer].append(one.trial.questioned)

    def poisoned(trial: Trial, most: int) -> Trial:
        others = [one for one in accepted[trial.questioned.writer] if one != trial.questioned]
        return replace(trial, history=(*others[:most], *trial.history)[: len(trial.history)])

    figures = {}
    for name, most in {"none": 0, "one": 1, "all that were accepted": len(forgeries)}.items():
        hits = [
            one.result.band == "match" for one in scorer.score([poisoned(trial, most) for trial in forgeries])
        ]
        interval = share_interval(hits, [trial.writers for trial in forgeries])
        figures[name] = {"count": len(hits), "match": sum(hits) / len(hits), "interval": interval}
    return figures
