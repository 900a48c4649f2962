"""A study as it was frozen, with the ratings given so far."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sigdesk.language import tr
from sigdesk.study.settings import Kind, Settings, StudyError
from sigdesk.vision.bands import Band, Thresholds

Arm = Literal["blind", "assisted"]
PRACTICE = 0  # the subset of the practice pairs, which nothing counts
CONFIDENCES = {1: tr("Guessing"), 2: tr("Fairly sure"), 3: tr("Certain")}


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

    @property
    def same(self) -> bool:
        return self.kind == "genuine"


@dataclass(frozen=True)
class Score:
    value: float | None
    band: Band
    thresholds: Thresholds | None

    @classmethod
    def from_json(cls, stored: dict) -> "Score":
        return cls(stored["value"], stored["band"], (t := stored["thresholds"]) and Thresholds(**t))


@dataclass(frozen=True)
class Model:
    name: str
    versions: dict[str, str]
    threshold: float | None  # None for real decisions, each of which has thresholds of its own
    scores: dict[int, Score]  # by pair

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
    settings: Settings
    source: str
    has_customers: bool
    created_at: str
    pairs: list[Pair]  # without the practice pairs, or those erased with a customer
    practice: list[Pair]
    models: list[Model]  # the desk's own first
    raters: list[Rater]
    ratings: list[Rating]

    def describe(self) -> str:
        return tr("A blind study on {}, frozen on {}. {}").format(
            self.source, self.created_at[:10], self.settings.describe()
        )

    @cached_property
    def replaced(self) -> dict[int, int]:
        """Each replaced rater's successor."""
        return {rater.replaces: rater.number for rater in self.raters if rater.replaces}

    @property
    def active_raters(self) -> list[Rater]:
        return [rater for rater in self.raters if rater.number not in self.replaced]

    @cached_property
    def _sizes(self) -> Counter[int]:
        return Counter(pair.subset for pair in self.pairs)

    @cached_property
    def _given(self) -> Counter[int]:
        return Counter(rating.rater for rating in self.ratings)

    def progress(self, rater: Rater | None = None) -> tuple[int, int]:
        """Ratings given and wanted, of one rater or of all who count."""
        raters = [rater] if rater else self.active_raters
        return sum(self._given[one.number] for one in raters), sum(self._sizes[one.subset] for one in raters)

    def state(self, rater: Rater) -> str:
        given, wanted = self.progress(rater)
        if rater.number in self.replaced:
            return "replaced"
        return "finished" if given == wanted else "started" if given else "not started"

    def rater(self, number: int) -> Rater:
        """One who still counts."""
        if number in self.replaced:
            raise StudyError(tr("rater {} was replaced by rater {}").format(number, self.replaced[number]))
        if not 1 <= number <= len(self.raters):
            raise StudyError(
                tr("{} has raters 1 to {}, and no rater {}").format(self.name, len(self.raters), number)
            )
        return self.raters[number - 1]

    def order(self, rater: Rater) -> list[Pair]:
        """The rater's own shuffle. Hashes, unlike a random generator, give the same one in any release."""
        mine = [pair for pair in self.pairs if pair.subset == rater.subset]
        return sorted(mine, key=lambda pair: _digest(self.settings.seed, rater.number, pair.number))

    def alias(self, rater: Rater, pair: Pair) -> str:
        """The name under which the rater gets a pair. Only the study's id, which stays here, leads back."""
        return _digest(self.id, rater.number, pair.number)[:16]

    def aliases(self, rater: Rater) -> dict[str, int]:
        return {self.alias(rater, pair): pair.number for pair in self.pairs if pair.subset == rater.subset}


def _digest(*parts: object) -> str:
    return hashlib.sha256("/".join(map(str, parts)).encode()).hexdigest()
