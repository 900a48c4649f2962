"""Weighs what the comparer measures into a score: is it the specimens' name, and if so, their hand?"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from sigdesk.vision.comparing import MOST_AMONG, Scores
from sigdesk.vision.copies import originals
from sigdesk.vision.features import HAND, NAME, Features
from sigdesk.vision.runtime import Model

Pair = tuple[Features, Features]

WEIGHTS_KEY = "weights"  # in the metadata of comparer.onnx
FEWEST_PAST = 3  # usable past signatures, so that one forgery is never most of a history
# These are log odds of genuine against forged.
MOST_LIFT = 1.25  # by history, over the specimens alone, so that no chain of forgeries can drift away
_LEAST_PAST = -2.5  # against the specimens, about where "mismatch" starts
_HAND_FLOOR = -3  # Below this the hand says little, and the name does the ranking.
_STRANGER = -4  # of the name; the hand, which takes most of the time, is then not looked at
_SPREAD = 2  # only lays the odds out on the scale


@dataclass(frozen=True)
class Weights:
    """Logistic regressions, each ending in its constant. `sigdesk train comparer` fits them."""

    name: Sequence[float]  # the same name against another person's, on the names' likeness
    # Genuine against forged, on `Weigher.evidence`.
    one: Sequence[float]
    several: Sequence[float]
    history: Sequence[float]


class Weigher:
    """Remembers each pair's measures, since a signatory's references meet each other at every order."""

    def __init__(self, comparer: Model) -> None:
        self._comparer = comparer
        self.weights = Weights(**json.loads(comparer.metadata[WEIGHTS_KEY]))
        self.most_remembered = 20_000  # pairs, of some 300 bytes each
        self._remembered: dict[tuple[int, int, int], list[float]] = {}

    def score(
        self, questioned: Features, specimens: Sequence[Features], history: Sequence[Features]
    ) -> Scores:
        if self._is_stranger(questioned, specimens):
            names = self.names(questioned, specimens)
            overall, *each = (self._squashed(-np.inf, name) for name in (names.mean(), *names))
            return Scores(overall, each, overall, stranger=True)
        odds, name = self._odds(questioned, specimens), self.names(questioned, specimens).mean()
        alone = self._squashed(odds, name)
        scores = Scores(alone, [self._against(questioned, specimen) for specimen in specimens], alone)
        if not (past := self.usable(history, specimens)):
            return scores
        together = _linear(self.weights.history, self.evidence(questioned, specimens, past))
        return replace(
            scores,
            overall=self._squashed(min(together, odds + MOST_LIFT), name),
            past={features: self._against(questioned, features) for features in past},
        )

    def usable(self, history: Sequence[Features], specimens: Sequence[Features]) -> list[Features]:
        """The past signatures that count: each signing once, if the specimens alone do not reject it."""
        judges = specimens[:MOST_AMONG]
        past = [
            features
            for features in history
            if not features.problem
            and self._odds(features, judges) + _log_chance(self._name_odds(features, judges)) > _LEAST_PAST
        ]
        if len(past) >= FEWEST_PAST:
            firsts = list(enumerate(originals([*specimens, *past])))[len(specimens) :]
            past = [past[place - len(specimens)] for place, first in firsts if place == first]
        return past if len(past) >= FEWEST_PAST else []

    def evidence(
        self, questioned: Features, specimens: Sequence[Features], past: Sequence[Features] = ()
    ) -> np.ndarray:
        """The mean measures against the references, then those among them: a steady writer is held to more.

        Past signatures are not compared with each other, where one forger's would vouch for each other.
        """
        first = specimens[:MOST_AMONG]
        against = list(product([questioned], [*specimens, *past]))
        among = [*combinations(first, 2), *product(past, first)]
        return np.concatenate([self._measures(pairs).mean(0) for pairs in (against, among) if pairs])

    def names(self, questioned: Features, specimens: Sequence[Features]) -> np.ndarray:
        """The likeness of the name to each specimen's."""
        return self._matched(list(product([questioned], specimens)), NAME)[:, 0]

    def same_name(self, questioned: Features, specimens: Sequence[Features]) -> float:
        """The chance that it is the name of the most alike specimen, by whichever hand."""
        odds = _linear(self.weights.name, self.names(questioned, specimens).max(keepdims=True))
        return float(np.exp(_log_chance(odds)))

    def _is_stranger(self, questioned: Features, specimens: Sequence[Features]) -> bool:
        return self.same_name(questioned, specimens) < np.exp(_STRANGER)

    def _name_odds(self, questioned: Features, specimens: Sequence[Features]) -> float:
        return _linear(self.weights.name, self.names(questioned, specimens).mean(keepdims=True))

    def _odds(self, questioned: Features, specimens: Sequence[Features]) -> float:
        weights = self.weights.one if len(specimens) == 1 else self.weights.several
        return _linear(weights, self.evidence(questioned, specimens))

    def _against(self, questioned: Features, reference: Features) -> float:
        return self._squashed(self._odds(questioned, [reference]), self.names(questioned, [reference])[0])

    def _squashed(self, odds: float, name: float) -> float:
        """From 0 to 1."""
        gate = _log_chance(_linear(self.weights.name, np.array([name])))
        return float(np.exp(_log_chance((np.logaddexp(odds, _HAND_FLOOR) + gate) / _SPREAD)))

    def _measures(self, pairs: Sequence[Pair]) -> np.ndarray:
        """The hands' likeness and share of mutual partners, the names' likeness, and the gap in aspect."""
        # Framing stretches every signature to one shape, so the cells cannot show its aspect.
        aspects = [abs(ours.proportions[0] - theirs.proportions[0]) for ours, theirs in pairs]
        return np.c_[self._matched(pairs, HAND), self._matched(pairs, NAME)[:, 0], aspects]

    def _matched(self, pairs: Sequence[Pair], rows: slice) -> np.ndarray:
        if len(self._remembered) > self.most_remembered:
            self._remembered = {}
        known = self._remembered  # Another thread may start a new one meanwhile.
        keys = [(ours.digest, theirs.digest, rows.start) for ours, theirs in pairs]
        for key, (ours, theirs) in zip(keys, pairs, strict=True):
            if key not in known:
                # One pair at a time stays in the CPU's cache, and scores the same in any company.
                (measures,) = self._comparer.run(ours=ours.cells[None, rows], theirs=theirs.cells[None, rows])
                known[key] = measures[0].tolist()
        return np.array([known[key] for key in keys], float)


def _linear(weights: Sequence[float], values: np.ndarray) -> float:
    return float(values @ weights[:-1] + weights[-1])


def _log_chance(odds: float) -> float:
    return -float(np.logaddexp(0, -odds))
