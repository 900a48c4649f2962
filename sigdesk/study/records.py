"""A study as it was frozen, with the ratings given so far."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from sigdesk.language import tr
from sigdesk.study.settings import Kind, StudyError, StudySettings
from sigdesk.vision.bands import Band, Thresholds

Arm = Literal["blind", "assisted"]
PRACTICE = 0  # the subset of the practice pairs, which nothing counts
CHECK = -1  # the subset of the attention checks, which every rater gets and no accuracy counts
CONFIDENCES = {1: tr("Guessing"), 2: tr("Fairly sure"), 3: tr("Certain")}
EXPERIENCES = {
    "none": tr("No experience"),
    "under-1-year": tr("Under a year"),
    "1-to-5-years": tr("1 to 5 years"),
    "over-5-years": tr("Over 5 years"),
    "examiner": tr("Forensic document examiner"),
}
CUES = {
    "paper": tr("The paper's shade"),
    "ink": tr("The ink's shade"),
    "size": tr("The image's size"),
    "channel": tr("The channel"),
    "dataset": tr("The data set"),
}


@dataclass(frozen=True)
class Pair:
    number: int
    subset: int
    stamped: bool
    kind: Kind
    writer: int
    specimen_writer: int
    specimen_image: str  # the images' hashes on the desk; a real decision may have had no specimen
    questioned_image: str
    cleaned_image: str | None  # kept only for an assisted arm
    origin: str
    channel: str | None = None  # of the questioned signature, where the source said
    dataset: str | None = None
    levelled_specimen_image: str | None = None  # kept only where the images gave the answer away
    levelled_questioned_image: str | None = None

    @property
    def same(self) -> bool:
        return self.kind == "genuine"

    @property
    def shown_images(self) -> tuple[str, str]:
        """The specimen and the questioned signature as raters see them."""
        return (
            self.levelled_specimen_image or self.specimen_image,
            self.levelled_questioned_image or self.questioned_image,
        )


@dataclass(frozen=True)
class UnintendedCue:
    """The share of pairs that a rule on this alone gets right, or None where that could be chance."""

    name: str  # a key of CUES
    original: float | None
    shown: float | None
    levelled: bool


@dataclass(frozen=True)
class PairScore:
    value: float | None
    band: Band
    thresholds: Thresholds | None

    @classmethod
    def from_json(cls, stored: dict) -> "PairScore":
        thresholds = Thresholds(**stored["thresholds"]) if stored["thresholds"] else None
        return cls(stored["value"], stored["band"], thresholds)


@dataclass(frozen=True)
class StudyModel:
    name: str
    versions: dict[str, str]
    threshold: float | None  # None for real decisions, each of which has thresholds of its own
    scores: dict[int, PairScore]  # by pair

    def says_same(self, pair: int) -> bool:
        score, threshold = self.scores[pair], self.threshold
        if threshold is None and score.thresholds:
            threshold = (score.thresholds.mismatch + score.thresholds.match) / 2
        return score.value is not None and threshold is not None and score.value >= threshold


@dataclass(frozen=True)
class Rater:
    number: int
    code: str
    subset: int
    arm: Arm
    replaces: int | None = None


@dataclass(frozen=True)
class Participant:
    """What a rater said before rating."""

    consented_at: str | None = None
    experience: str | None = None  # a key of EXPERIENCES

    def completed_by(self, later: "Participant") -> "Participant":
        """Fills in what is missing from a later answer. What was said first stands."""
        return Participant(self.consented_at or later.consented_at, self.experience or later.experience)


@dataclass(frozen=True)
class Answer:
    same: bool
    confidence: int | None  # a key of CONFIDENCES
    seconds: float
    rated_at: str


@dataclass(frozen=True)
class Rating:
    rater: int
    pair: int
    answer: Answer


@dataclass(frozen=True)
class Study:
    id: str
    name: str
    settings: StudySettings
    source: str
    has_customers: bool
    created_at: str
    pairs: list[Pair]  # without the practice pairs, the checks, and those erased with a customer
    practice: list[Pair]
    models: list[StudyModel]  # the desk's own first
    raters: list[Rater]
    ratings: list[Rating]
    checks: list[Pair] = field(default_factory=list)
    check_ratings: list[Rating] = field(default_factory=list)
    participants: dict[int, Participant] = field(default_factory=dict)  # by rater
    exclusions: dict[int, str] = field(default_factory=dict)  # the evaluator's reason, by rater
    cues: list[UnintendedCue] = field(
        default_factory=list
    )  # empty in a study that was frozen without the check

    def describe(self) -> str:
        return tr("A blind study, frozen on {1}. Source: {0}. {2}").format(
            self.source, self.created_at[:10], self.settings.describe()
        )

    @cached_property
    def replaced(self) -> dict[int, int]:
        """Each replaced rater's successor."""
        return {rater.replaces: rater.number for rater in self.raters if rater.replaces}

    @property
    def active_raters(self) -> list[Rater]:
        """The raters who count: those who are neither replaced nor excluded."""
        left_out = self.replaced.keys() | self.exclusions.keys()
        return [rater for rater in self.raters if rater.number not in left_out]

    @cached_property
    def pairs_by_number(self) -> dict[int, Pair]:
        return {pair.number: pair for pair in (*self.pairs, *self.checks)}

    @cached_property
    def _subset_sizes(self) -> Counter[int]:
        return Counter(pair.subset for pair in self.pairs)

    @cached_property
    def _ratings_by_rater(self) -> dict[int, list[Rating]]:
        ratings = defaultdict(list)
        for rating in self.ratings:
            ratings[rating.rater].append(rating)
        return ratings

    def ratings_of(self, rater: Rater) -> list[Rating]:
        return self._ratings_by_rater.get(rater.number, [])

    def participant(self, rater: Rater) -> Participant:
        return self.participants.get(rater.number, Participant())

    def checks_passed(self, rater: Rater) -> tuple[int, int]:
        """How many attention checks the rater got right, and how many they answered."""
        results = [
            rating.answer.same == self.pairs_by_number[rating.pair].same
            for rating in self.check_ratings
            if rating.rater == rater.number
        ]
        return sum(results), len(results)

    def progress(self, rater: Rater | None = None) -> tuple[int, int]:
        """Ratings given and wanted, of one rater or of all who count."""
        raters = [rater] if rater else self.active_raters
        given = sum(len(self.ratings_of(counted)) for counted in raters)
        return given, sum(self._subset_sizes[counted.subset] for counted in raters)

    def state(self, rater: Rater) -> str:
        given, wanted = self.progress(rater)
        if rater.number in self.exclusions:
            return "excluded"
        if rater.number in self.replaced:
            return "replaced"
        return "finished" if given == wanted else "started" if given else "not started"

    def is_awaited(self, rater: Rater) -> bool:
        return self.state(rater) in ("started", "not started")

    def rater(self, number: int) -> Rater:
        """The rater with that number. Raises for one who was replaced."""
        if number in self.replaced:
            raise StudyError(tr("rater {} was replaced by rater {}").format(number, self.replaced[number]))
        if not 1 <= number <= len(self.raters):
            raise StudyError(
                tr("{} has raters 1 to {}, and no rater {}").format(self.name, len(self.raters), number)
            )
        return self.raters[number - 1]

    def order(self, rater: Rater) -> list[Pair]:
        """The rater's subset, in the rater's own order."""
        return self._shuffled(rater, [pair for pair in self.pairs if pair.subset == rater.subset])

    def order_with_checks(self, rater: Rater) -> list[Pair]:
        """The rater's pairs with the checks spread evenly. None is last, so whoever finishes has met all."""
        pairs = self.order(rater)
        size = len(pairs)
        for count, check in enumerate(self._shuffled(rater, self.checks)):
            pairs.insert(count + (count + 1) * size // (len(self.checks) + 1), check)
        return pairs

    def _shuffled(self, rater: Rater, pairs: list[Pair]) -> list[Pair]:
        """Shuffles by hashes, which unlike a random generator give the same order in any release."""
        return sorted(pairs, key=lambda pair: _digest(self.settings.seed, rater.number, pair.number))

    def alias(self, rater: Rater, pair: Pair) -> str:
        """The name under which a rater gets a pair. Without the study's id, it cannot be traced back."""
        return _digest(self.id, rater.number, pair.number)[:16]

    def aliases(self, rater: Rater) -> dict[str, int]:
        return {self.alias(rater, pair): pair.number for pair in self.order_with_checks(rater)}


def _digest(*parts: object) -> str:
    return hashlib.sha256("/".join(map(str, parts)).encode()).hexdigest()
