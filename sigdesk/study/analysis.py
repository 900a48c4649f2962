"""Turns ratings and scores into judges, which are all measured alike: a majority, individuals, a model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sigdesk.evaluation.rates import EqualError, Roc, roc
from sigdesk.language import tr
from sigdesk.study import statistics
from sigdesk.study.records import Pair, Rating, StudyModel
from sigdesk.study.statistics import Estimate

TIE = 0.5  # a tied vote is half right: what tossing a coin would give on average


class Judgement(NamedTuple):
    pair: Pair
    same: float  # 1, 0 or TIE
    by: int = 0  # the rater, or the panel of a majority

    @property
    def right(self) -> float:
        return self.same if self.pair.same else 1 - self.same


@dataclass(frozen=True)
class Judge:
    name: str
    judgements: list[Judgement]

    def accuracy(self, among: Callable[[Pair], bool] = lambda pair: True) -> Estimate | None:
        return self._share(among, lambda judgement: judgement.right)

    def error(self, among: Callable[[Pair], bool]) -> Estimate | None:
        return self._share(among, lambda judgement: 1 - judgement.right)

    def gain_over(self, other: "Judge") -> Estimate | None:
        """This judge's accuracy minus the other's, where they are different people."""
        both = self.judgements + other.judgements
        mine = np.arange(len(both)) < len(self.judgements)
        return statistics.difference([judgement.right for judgement in both], mine, *_clusters(both))

    def lead_over(self, model: "Judge", among: Callable[[Pair], bool] = lambda pair: True) -> Estimate | None:
        """This judge's accuracy minus the model's, on the pairs that both judged."""
        theirs = {judgement.pair.number: judgement.right for judgement in model.judgements}
        shared = [ours for ours in self.judgements if ours.pair.number in theirs and among(ours.pair)]
        differences = [judgement.right - theirs[judgement.pair.number] for judgement in shared]
        return statistics.paired_difference(differences, *_clusters(shared))

    def against(self, other: "Judge") -> tuple[int, int, int]:
        """Counts the pairs on which neither ties: all, those only this judge got right, and the reverse."""
        theirs = {judgement.pair.number: judgement.right for judgement in other.judgements}
        both = [(judgement.right, theirs.get(judgement.pair.number, TIE)) for judgement in self.judgements]
        both = [rights for rights in both if TIE not in rights]
        return len(both), both.count((1, 0)), both.count((0, 1))

    def _share(self, among: Callable[[Pair], bool], outcome: Callable[[Judgement], float]) -> Estimate | None:
        judgements = [judgement for judgement in self.judgements if among(judgement.pair)]
        return statistics.share([outcome(judgement) for judgement in judgements], *_clusters(judgements))


def _clusters(judgements: Sequence[Judgement]) -> tuple[list[int], list[list[int]]]:
    return [judgement.by for judgement in judgements], [
        [judgement.pair.writer for judgement in judgements],
        [judgement.pair.specimen_writer for judgement in judgements],
    ]


class Votes(NamedTuple):
    """Pairs that several people answered, for measuring their agreement."""

    counts: list[tuple[int, int]]  # how many said same and different on each pair
    raters: list[int]  # these and the writers group the pairs that are not independent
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
        judgements = []
        for number, votes in self.votes.items():
            pair, lead = self.pairs[number], np.sign(2 * sum(votes) - len(votes))
            judgements.append(Judgement(pair, TIE + float(lead) / 2, pair.subset))
        return Judge(tr("{}, by majority").format(self.name), judgements)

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
        return Judge(
            name, [Judgement(self.pairs[rating.pair], rating.answer.same, rating.rater) for rating in ratings]
        )

    def panel(self) -> Votes:
        judgements = [
            judgement for judgement in self.majority.judgements if len(self.votes[judgement.pair.number]) > 1
        ]
        votes = [self.votes[judgement.pair.number] for judgement in judgements]
        return Votes(
            [(sum(answers), len(answers) - sum(answers)) for answers in votes], *_clusters(judgements)
        )


@dataclass(frozen=True)
class ScoredModel:
    """A model's scores on the study's pairs."""

    model: StudyModel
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
        judgements = [Judgement(pair, self.model.says_same(pair.number)) for pair in self.pairs]
        return Judge(tr("{}, frozen threshold").format(self.model.name), judgements)

    @cached_property
    def at_equal_error(self) -> Judge:
        """The model at the threshold of its EER, as in the paper. That uses the truth, so it flatters."""
        judgements = []
        if self.equal_error:
            for pair in self.pairs:
                score = self.score(pair)
                judgements.append(Judgement(pair, score is not None and score >= self.equal_error.threshold))
        return Judge(tr("{}, at these pairs' EER").format(self.model.name), judgements)

    def score(self, pair: Pair) -> float | None:
        return self.model.scores[pair.number].value
