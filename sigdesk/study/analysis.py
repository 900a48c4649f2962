"""Turns ratings and scores into judges (a majority, the individuals, a model) who are all measured alike."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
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

    def lead_over(self, model: "Judge", among: Callable[[Pair], bool] = lambda pair: True) -> Estimate | None:
        """This judge's accuracy less the model's, on the pairs that both judged."""
        theirs = {verdict.pair.number: verdict.right for verdict in model.verdicts}
        shared = [each for each in self.verdicts if each.pair.number in theirs and among(each.pair)]
        differences = [verdict.right - theirs[verdict.pair.number] for verdict in shared]
        return statistics.paired_difference(differences, *_clusters(shared))

    def against(self, other: "Judge") -> tuple[int, int, int]:
        """Counts the pairs on which neither ties: all, those only this judge got right, and the reverse."""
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


class Panel(NamedTuple):
    """Pairs that several people answered, for measuring their agreement."""

    counts: list[tuple[int, int]]  # how many said same and different on each pair
    raters: list[int]  # the next two group the pairs that are not independent
    writers: list[list[int]]


@dataclass(frozen=True)
class People:
    """One arm of a study, or a desk's operators."""

    name: str
    pairs: dict[int, Pair]
    ratings: list[Rating]
    names: dict[int, str]  # of the raters
    per_pair: int  # the ratings that a pair needs before its majority counts
    vacancies: Counter[int] = field(default_factory=Counter)  # by subset: raters excluded and not replaced

    @cached_property
    def votes(self) -> dict[int, list[bool]]:
        """The answers on each pair that has all its ratings."""
        votes = defaultdict(list)
        for rating in self.ratings:
            votes[rating.pair].append(rating.answer.same)
        return {
            pair: votes[pair]
            for pair in sorted(votes)
            if len(votes[pair]) >= self.per_pair - self.vacancies[self.pairs[pair].subset]
        }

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
        return Judge(name, [Verdict(self.pairs[each.pair], each.answer.same, each.rater) for each in ratings])

    def panel(self) -> Panel:
        verdicts = [verdict for verdict in self.majority.verdicts if len(self.votes[verdict.pair.number]) > 1]
        votes = [self.votes[verdict.pair.number] for verdict in verdicts]
        return Panel([(sum(each), len(each) - sum(each)) for each in votes], *_clusters(verdicts))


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
