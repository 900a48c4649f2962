"""Turns the comparer's measures into a score: first whether the name is the same, and then the hand."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from sigdesk.vision.comparing import MOST_AMONG, Scores
from sigdesk.vision.copies import originals
from sigdesk.vision.features import HAND, NAME, Features
from sigdesk.vision.runtime import Model
from sigdesk.vision.threads import map_in_threads

Pair = tuple[Features, Features]

WEIGHTS_KEY = "weights"  # in the metadata of comparer.onnx
FEWEST_PAST = 3  # usable past signatures, so that one forgery is never most of a history
MOST_PAST = 8  # the newest usable ones, which is as many as the weights and bands were fitted with
# These are log odds.
MOST_LIFT = 1.25  # History adds no more than this, so a chain of accepted forgeries cannot drift away.
_LEAST_PAST = -2.5  # A past signature must reach this against the specimens: about where "mismatch" ends.
_HAND_FLOOR = -3  # Below this the hand says little, so the name alone ranks the scores.
_STRANGER = -4  # A name below this is another person's, so the hand, which is slow, is not compared.
_SPREAD = 2  # Dividing by this spreads the scores over the scale, and changes no ranking.


@dataclass(frozen=True)
class Weights:
    """Logistic regressions, each ending in its constant. `sigdesk train comparer` fits them."""

    name: Sequence[float]  # the same name against another person's, on the names' likeness
    # Genuine against forged, on `Weigher.evidence`.
    one: Sequence[float]
    several: Sequence[float]
    history: Sequence[float]


class Weigher:
    """Scores a signature against its references, which are specimens and past signatures.

    It remembers each pair's measures, since a signatory's references are compared again at every order.
    """

    def __init__(self, comparer: Model, threads: int | None = None) -> None:
        self._comparer, self._threads = comparer, threads
        self.weights = Weights(**json.loads(comparer.metadata[WEIGHTS_KEY]))
        self.most_remembered = 20_000  # pairs, of some 300 bytes each
        self._remembered: dict[tuple[int, int, int], list[float]] = {}

    def score(
        self, questioned: Features, specimens: Sequence[Features], history: Sequence[Features]
    ) -> Scores:
        if self._is_stranger(questioned, specimens):
            names = self.names(questioned, specimens)
            overall, *each = (self._as_score(-np.inf, name) for name in (names.mean(), *names))
            return Scores(overall, each, overall, stranger=True)
        stranger = self._is_beyond_history(questioned, specimens)
        past = [] if stranger else self.usable(history, specimens)
        self._matched(list(product([questioned], [*specimens, *past])), HAND)  # All at once, on every core.
        odds, name = self._odds(questioned, specimens), self.names(questioned, specimens).mean()
        alone = self._as_score(odds, name)
        each = [self._score_against(questioned, specimen) for specimen in specimens]
        scores = Scores(alone, each, alone, stranger=stranger)
        if not past:
            return scores
        together = _linear(self.weights.history, self.evidence(questioned, specimens, past))
        return replace(
            scores,
            overall=self._as_score(min(together, odds + MOST_LIFT), name),
            past={features: self._score_against(questioned, features) for features in past},
        )

    def usable(self, history: Sequence[Features], specimens: Sequence[Features]) -> list[Features]:
        """The past signatures that count: each signing once, if the specimens alone do not reject it."""
        judges = specimens[:MOST_AMONG]
        past = [
            features
            for features in history
            if self._odds(features, judges) + _log_chance(self._name_odds(features, judges)) > _LEAST_PAST
        ]
        if len(past) >= FEWEST_PAST:
            firsts = list(enumerate(originals([*specimens, *past])))[len(specimens) :]
            past = [past[place - len(specimens)] for place, first in firsts if place == first]
        return past[:MOST_PAST] if len(past) >= FEWEST_PAST else []

    def evidence(
        self, questioned: Features, specimens: Sequence[Features], past: Sequence[Features] = ()
    ) -> np.ndarray:
        """The regression's inputs: the mean measures against the references, and those among them.

        The second half holds a steady writer to a higher standard. Past signatures are not compared with each
        other, since several by one forger would then support each other.
        """
        first = specimens[:MOST_AMONG]
        against = list(product([questioned], [*specimens, *past]))
        among = [*combinations(first, 2), *product(past, first)]
        return np.concatenate([self._measures(pairs).mean(0) for pairs in (against, among) if pairs])

    def names(self, questioned: Features, specimens: Sequence[Features]) -> np.ndarray:
        """The likeness of the name to each specimen's."""
        return self._matched(list(product([questioned], specimens)), NAME)[:, 0]

    def same_name(self, questioned: Features, specimens: Sequence[Features]) -> float:
        """The chance that the name is that of the nearest specimen, whoever wrote it."""
        odds = _linear(self.weights.name, self.names(questioned, specimens).max(keepdims=True))
        return float(np.exp(_log_chance(odds)))

    def _is_stranger(self, questioned: Features, specimens: Sequence[Features]) -> bool:
        return self.same_name(questioned, specimens) < np.exp(_STRANGER)

    def _is_beyond_history(self, questioned: Features, specimens: Sequence[Features]) -> bool:
        """Whether the name is doubtful, and the hand so unlike that no history could move the score."""
        if self._name_odds(questioned, specimens) > 0:
            return False
        return self._odds(questioned, specimens) + MOST_LIFT < _HAND_FLOOR - 1

    def _name_odds(self, questioned: Features, specimens: Sequence[Features]) -> float:
        return _linear(self.weights.name, self.names(questioned, specimens).mean(keepdims=True))

    def _odds(self, questioned: Features, specimens: Sequence[Features]) -> float:
        """The log odds that the hand is genuine, by the specimens alone."""
        weights = self.weights.one if len(specimens) == 1 else self.weights.several
        return _linear(weights, self.evidence(questioned, specimens))

    def _score_against(self, questioned: Features, reference: Features) -> float:
        return self._as_score(self._odds(questioned, [reference]), self.names(questioned, [reference])[0])

    def _as_score(self, odds: float, name: float) -> float:
        """The score, from 0 to 1, for the log odds of the hand and the likeness of the name."""
        gate = _log_chance(_linear(self.weights.name, np.array([name])))
        return float(np.exp(_log_chance((np.logaddexp(odds, _HAND_FLOOR) + gate) / _SPREAD)))

    def _measures(self, pairs: Sequence[Pair]) -> np.ndarray:
        """The hands' likeness and share of mutual partners, the names' likeness, and the gap in aspect."""
        # Framing stretches every signature to one shape, so the cells cannot show its aspect.
        aspects = [abs(ours.proportions[0] - theirs.proportions[0]) for ours, theirs in pairs]
        return np.c_[self._matched(pairs, HAND), self._matched(pairs, NAME)[:, 0], aspects]

    def _matched(self, pairs: Sequence[Pair], rows: slice) -> np.ndarray:
        """For each pair, the comparer's measures of the given rows of its cells."""
        if len(self._remembered) > self.most_remembered:
            self._remembered = {}
        known = self._remembered  # Another thread may start a new one meanwhile.
        keys = [(ours.digest, theirs.digest, rows.start) for ours, theirs in pairs]
        new = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in known}

        def measured(pair: Pair) -> list[float]:
            # One pair at a time stays in the CPU's cache, and scores the same whatever is compared with it.
            ours, theirs = (features.cells[None, rows] for features in pair)
            return self._comparer.run(ours=ours, theirs=theirs)[0][0].tolist()

        # Names are matched in less time than it takes to start a thread for them.
        threads = self._threads if rows == HAND else 1
        known.update(zip(new, map_in_threads(measured, list(new.values()), threads), strict=True))
        return np.array([known[key] for key in keys], float)


def _linear(weights: Sequence[float], values: np.ndarray) -> float:
    return float(values @ weights[:-1] + weights[-1])


def _log_chance(odds: float) -> float:
    return -float(np.logaddexp(0, -odds))
