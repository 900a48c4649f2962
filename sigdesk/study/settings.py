"""What an evaluator chooses about a study. The defaults are those of Engin et al."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sigdesk.errors import SigdeskError

Kind = Literal["genuine", "other", "forged"]
KINDS: dict[Kind, str] = {"genuine": "matching", "other": "other people", "forged": "skilled forgeries"}

MOST_PAIRS = 2400
MOST_RATERS = 1000
MOST_PRACTICE = 20
MOST_SEED = 2**31 - 1


class StudyError(SigdeskError):
    """A study cannot be made, found, rated or reported as asked."""


class Cell(NamedTuple):
    """One sort of pair. Every subset gets the same share of each."""

    stamped: bool
    kind: Kind

    def __str__(self) -> str:
        return f"{'stamped' if self.stamped else 'unstamped'}, {KINDS[self.kind]}"


@dataclass(frozen=True)
class Settings:
    pairs: int = 360
    stamped: int = 50  # percent of all pairs
    matching: int = 50  # percent of the stamped pairs, and of the unstamped
    forged: int = 0  # percent of the non-matching pairs; the rest are other people
    subsets: int = 6
    per_pair: int = 3  # blind raters
    assisted_per_pair: int = 0  # further raters, who also see the cleaned image and the score
    practice: int = 4
    seed: int = 0

    def __post_init__(self) -> None:
        limits = {
            "the number of pairs": (self.pairs, 2, MOST_PAIRS),
            "the percentage of stamped pairs": (self.stamped, 0, 100),
            "the percentage of matching pairs": (self.matching, 1, 99),
            "the percentage of skilled forgeries": (self.forged, 0, 100),
            "the number of subsets": (self.subsets, 1, self.pairs),
            "the number of raters to a pair": (self.per_pair, 1, MOST_RATERS),
            "the number of assisted raters to a pair": (self.assisted_per_pair, 0, MOST_RATERS),
            "the number of raters": (self.raters + self.assisted_raters, 1, MOST_RATERS),
            "the number of practice pairs": (self.practice, 0, MOST_PRACTICE),
            "the seed": (self.seed, 0, MOST_SEED),
        }
        for name, (value, least, most) in limits.items():
            if not least <= value <= most:
                raise StudyError(f"{name} must be from {least} to {most}, not {value}")
        if self.pairs % self.subsets:
            raise StudyError(f"{self.pairs} pairs do not divide into {self.subsets} equal subsets")
        if len({cell.kind == "genuine" for cell in self.cells()}) < 2:
            raise StudyError(
                f"{self.matching}% matching of {self.pairs} pairs leaves only one answer: "
                "a study needs both matching and non-matching pairs"
            )

    @classmethod
    def for_raters(cls, raters: int, **chosen: Any) -> "Settings":
        """Raters are subsets times raters to a pair: whichever of those two is not chosen follows."""
        if "per_pair" not in chosen:
            chosen["per_pair"] = max(raters // max(chosen.get("subsets", cls.subsets), 1), 1)
        else:
            chosen.setdefault("subsets", max(raters // max(chosen["per_pair"], 1), 1))
        settings = cls(**chosen)
        if settings.raters != raters:
            raise StudyError(
                f"{settings.subsets} subsets with {settings.per_pair} to a pair take {settings.raters} "
                f"raters, not {raters}: each rater rates one whole subset"
            )
        return settings

    @property
    def raters(self) -> int:
        return self.subsets * self.per_pair

    @property
    def assisted_raters(self) -> int:
        return self.subsets * self.assisted_per_pair

    def cells(self) -> dict[Cell, int]:
        """How many pairs of each sort. Rounding carries over, so that the totals are as near as can be."""
        matching = _percent(self.pairs, self.matching)
        forged = _percent(self.pairs - matching, self.forged)
        stamped = _percent(self.pairs, self.stamped)
        stamped_matching = _percent(stamped, self.matching)
        stamped_forged = _percent(stamped - stamped_matching, self.forged)
        stamped_other = stamped - stamped_matching - stamped_forged
        counts = {
            Cell(True, "genuine"): stamped_matching,
            Cell(True, "other"): stamped_other,
            Cell(True, "forged"): stamped_forged,
            Cell(False, "genuine"): matching - stamped_matching,
            Cell(False, "other"): self.pairs - matching - forged - stamped_other,
            Cell(False, "forged"): forged - stamped_forged,
        }
        return {cell: count for cell, count in counts.items() if count}

    def describe(self) -> str:
        cells = "; ".join(f"{count} {cell}" for cell, count in self.cells().items())
        assisted = f", and {self.assisted_raters} assisted raters" if self.assisted_raters else ""
        return (
            f"{self.pairs} pairs ({cells}) in {self.subsets} subsets of {self.pairs // self.subsets}, "
            f"for {self.raters} blind raters, {self.per_pair} to a pair{assisted}. Seed {self.seed}."
        )


def _percent(count: int, percent: int) -> int:
    return (count * percent + 50) // 100
