"""Turns ratings and scores into judges (a majority, the individuals, a model) who are all measured alike."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sigdesk.evaluation.rates import EqualError, Roc, roc
from sigdesk.language import tr
from sigdesk.study import statistics
from sigdesk.study.records import Model, Pair, Rating
from sigdesk.study.statistics import Estimate

TIE = 0.5  # a tied vote is half right: what tossing a coin would give on average


class Verdict(NamedTuple):
    pair: Pair
    same: float  # 1, 0 or TIE
    by: int = 0  # the rater, or the panel of a majority

    @property
    def right(self) -> float:
        return self.same if self.pair.same else 1 - self.same


@dataclass(frozen=True)
class Judge:
    name: str
    verdicts: list[Verdict]

    def accuracy(self, among: Callable[[Pair], bool] = lambda pair: True) -> Estimate | None:
        return self._share(among, lambda verdict: verdict.right)

    def error(self, among: Callable[[Pair], bool]) -> Estimate | None:
        return self._share(among, lambda verdict: 1 - verdict.right)

    def gain_over(self, other: "Judge") -> Estimate | None:
        both = self.verdicts + other.verdicts
        mine = np.arange(len(both)) < len(self.verdicts)
        return statistics.difference([verdict.right for verdict in both], mine, *_clusters(both))

    def against(self, other: "Judge") -> tuple[int, int, int]:
        """Of the pairs on which neither ties: how many, and how many only this one and only the other got."""
        theirs = {verdict.pair.number: verdict.right for verdict in other.verdicts}
        both = [(verdict.right, theirs.get(verdict.pair.number, TIE)) for verdict in self.verdicts]
        both = [rights for rights in both if TIE not in rights]
        return len(both), both.count((1, 0)), both.count((0, 1))

    def _share(self, among: Callable[[Pair], bool], outcome: Callable[[Verdict], float]) -> Estimate | None:
        verdicts = [verdict for verdict in self.verdicts if among(verdict.pair)]
        return statistics.share([outcome(verdict) for verdict in verdicts], *_clusters(verdicts))


def _clusters(verdicts: Sequence[Verdict]) -> tuple[list[int], list[list[int]]]:
    return [verdict.by for verdict in verdicts], [
        [verdict.pair.writer for verdict in verdicts],
        [verdict.pair.specimen_writer for verdict in verdicts],
    ]


@dataclass(frozen=True)
class People:
    """One arm of a study, or a desk's operators."""

    name: str
    pairs: dict[int, Pair]
    ratings: list[Rating]
    names: dict[int, str]  # of the raters
    per_pair: int  # the ratings that a pair needs before its majority counts

    @cached_property
    def votes(self) -> dict[int, list[bool]]:
        """The answers on each pair that has all its ratings."""
        votes = defaultdict(list)
        for rating in self.ratings:
            votes[rating.pair].append(rating.answer.same)
        return {pair: votes[pair] for pair in sorted(votes) if len(votes[pair]) >= self.per_pair}

    @cached_property
    def majority(self) -> Judge:
        verdicts = []
        for number, votes in self.votes.items():
            pair, lead = self.pairs[number], np.sign(2 * sum(votes) - len(votes))
            verdicts.append(Verdict(pair, TIE + float(lead) / 2, pair.subset))
        return Judge(tr("{}, by majority").format(self.name), verdicts)

    @cached_property
    def individuals(self) -> Judge:
        return self.judge(tr("{}, individually").format(self.name), self.ratings)

    @cached_property
    def by_rater(self) -> dict[int, list[Rating]]:
        ratings = defaultdict(list)
        for rating in self.ratings:
            ratings[rating.rater].append(rating)
        return dict(sorted(ratings.items()))

    def judge(self, name: str, ratings: Sequence[Rating]) -> Judge:
        return Judge(name, [Verdict(self.pairs[one.pair], one.answer.same, one.rater) for one in ratings])

    def counts(self) -> list[tuple[int, int]]:
        """Same and different, for each pair that has all its ratings."""
        return [(sum(votes), len(votes) - sum(votes)) for votes in self.votes.values()]


@dataclass(frozen=True)
class Machine:
    """A model on the study's pairs."""

    model: Model
    pairs: list[Pair]

    @cached_property
    def curve(self) -> Roc | None:
        genuine = [self.score(pair) for pair in self.pairs if pair.same]
        impostor = [self.score(pair) for pair in self.pairs if not pair.same]
        return roc(genuine, impostor) if genuine and impostor else None

    @cached_property
    def equal_error(self) -> EqualError | None:
        return self.curve.equal_error() if self.curve else None

    @cached_property
    def frozen(self) -> Judge:
        verdicts = [Verdict(pair, self.model.says_same(pair.number)) for pair in self.pairs]
        return Judge(tr("{}, frozen threshold").format(self.model.name), verdicts)

    @cached_property
    def at_equal_error(self) -> Judge:
        """The paper's way. The threshold is chosen with the truth in view, so it flatters the model."""
        verdicts = []
        if self.equal_error:
            for pair in self.pairs:
                score = self.score(pair)
                verdicts.append(Verdict(pair, score is not None and score >= self.equal_error.threshold))
        return Judge(tr("{}, at these pairs' EER").format(self.model.name), verdicts)

    def score(self, pair: Pair) -> float | None:
        return self.model.scores[pair.number].value
