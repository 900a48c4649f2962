"""Fits the comparer's weights, on writers kept out of training: the network is too sure of its own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from sigdesk.evaluation.labels import LabelledSignature, Trial
from sigdesk.evaluation.rates import EvaluationError
from sigdesk.evaluation.trials import Scorer, Trials
from sigdesk.vision.features import Features
from sigdesk.vision.weighing import Weights

_SHRINKING = 2e-3  # The measures move together, so their weights would otherwise cancel each other.


def fit_weights(trials: Trials, scorer: Scorer) -> Weights:
    """Fits the weights, and puts them into the scorer's verifier."""
    weigher = scorer.verifier.weigher
    if not (weigher and trials.several and trials.history):
        raise EvaluationError(
            "fitting the weights takes writers with several specimens and four more signatures"
        )

    def described(references: str, impostors: str) -> list[tuple[Trial, Features, list[Features]]]:
        found = []
        for trial in trials.by_references[references]:
            if trial.truth in ("genuine", impostors):
                questioned, *specimens = scorer.describe([trial.questioned, *trial.specimens])
                if not any(features.problem for features in (questioned, *specimens)):
                    found.append((trial, questioned, specimens))
        return found

    def readable(signatures: Sequence[LabelledSignature]) -> list[Features]:
        return [features for features in scorer.describe(signatures) if not features.problem]

    names = [
        (trial, weigher.names(questioned, specimens))
        for trial, questioned, specimens in described("one", "other")
    ]
    alone, together = (
        [
            (trial, weigher.evidence(questioned, specimens))
            for trial, questioned, specimens in described(references, "forged")
        ]
        for references in ("one", "several")
    )
    several = _regression(together)
    weigher.weights = Weights(_regression(names), _regression(alone), several, history=several)
    # Which past signatures count depends on the weights above.
    with_history = [
        (trial, weigher.evidence(questioned, specimens, past))
        for trial, questioned, specimens in described("history", "forged")
        if (past := weigher.usable(readable(trial.history), specimens))
    ]
    weigher.weights = replace(weigher.weights, history=_regression(with_history))
    return weigher.weights


def _regression(examples: Sequence[tuple[Trial, np.ndarray]]) -> list[float]:
    """A logistic regression of genuine against false, with its constant last.

    Each writer's genuine signatures count alike, and so do each writer's false ones.
    """
    sides = [(trial.specimens[0].writer, trial.truth == "genuine") for trial, _ in examples]
    if len({genuine for _, genuine in sides}) < 2:
        raise EvaluationError("fitting the weights takes genuine signatures and forgeries of several writers")
    counts = Counter(sides)
    shares = np.array([1 / counts[side] for side in sides]) / len(counts)
    signs = np.array([1 if genuine else -1 for _, genuine in sides])
    values = np.array([measures for _, measures in examples])
    middle, spread = values.mean(0), values.std(0) + 1e-9
    rows = signs[:, None] * np.c_[(values - middle) / spread, np.ones(len(values))]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins = rows @ weights
        error = shares @ np.logaddexp(0, -margins) + _SHRINKING * weights @ weights / 2
        return error, _SHRINKING * weights - (shares * expit(-margins)) @ rows

    *slopes, constant = minimize(loss, np.zeros(rows.shape[1]), jac=True).x
    return np.append(slopes / spread, constant - slopes @ (middle / spread)).round(3).tolist()
