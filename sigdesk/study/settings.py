"""What an evaluator chooses about a study. The defaults are those of Engin et al."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sigdesk.errors import SigdeskError
from sigdesk.language import ngettext, tr

Kind = Literal["genuine", "other", "forged"]
KINDS: dict[Kind, str] = {
    "genuine": tr("matching"),
    "other": tr("other people"),
    "forged": tr("skilled forgeries"),
}
STAMPS = {False: tr("unstamped"), True: tr("stamped")}

MAX_PAIRS = 2400
MAX_RATERS = 1000
MAX_PRACTICE = 20
MAX_CHECKS = 20
LONGEST_TEXT = 20_000  # characters of consent text, or of instructions
MAX_SEED = 2**31 - 1


class StudyError(SigdeskError):
    """A study cannot be made, found, rated or reported as asked."""


class DesignCell(NamedTuple):
    """One kind of pair, stamped or not. Every subset gets the same share of each cell."""

    stamped: bool
    kind: Kind

    def __str__(self) -> str:
        return f"{STAMPS[self.stamped]}, {KINDS[self.kind]}"


@dataclass(frozen=True)
class StudySettings:
    pairs: int = 360
    stamped: int = 50  # percent of all pairs
    matching: int = 50  # percent of the stamped pairs, and of the unstamped
    forged: int = 0  # percent of the non-matching pairs; the rest are other people
    subsets: int = 6
    per_pair: int = 3  # blind raters for each pair
    assisted_per_pair: int = 0  # further raters, who also see the cleaned image and the score
    practice: int = 4
    seed: int = 0
    checks: int = 0  # attention checks: pairs with an obvious answer, among each rater's own
    consent: str = ""  # what a rater must agree to first
    instructions: str = ""  # in place of the standard description of the task

    def __post_init__(self) -> None:
        limits = {
            tr("the number of pairs"): (self.pairs, 2, MAX_PAIRS),
            tr("the percentage of stamped pairs"): (self.stamped, 0, 100),
            tr("the percentage of matching pairs"): (self.matching, 1, 99),
            tr("the percentage of skilled forgeries"): (self.forged, 0, 100),
            tr("the number of subsets"): (self.subsets, 1, self.pairs),
            tr("the number of raters for each pair"): (self.per_pair, 1, MAX_RATERS),
            tr("the number of assisted raters for each pair"): (self.assisted_per_pair, 0, MAX_RATERS),
            tr("the number of raters"): (self.raters + self.assisted_raters, 1, MAX_RATERS),
            tr("the number of practice pairs"): (self.practice, 0, MAX_PRACTICE),
            tr("the seed"): (self.seed, 0, MAX_SEED),
            tr("the number of attention checks"): (self.checks, 0, MAX_CHECKS),
            tr("the length of the consent text"): (len(self.consent), 0, LONGEST_TEXT),
            tr("the length of the instructions"): (len(self.instructions), 0, LONGEST_TEXT),
        }
        for name, (value, least, most) in limits.items():
            if not least <= value <= most:
                raise StudyError(tr("{}: it must be from {} to {}, not {}").format(name, least, most, value))
        if self.pairs % self.subsets:
            raise StudyError(
                tr("the pairs ({}) do not divide equally among the subsets ({})").format(
                    self.pairs, self.subsets
                )
            )
        if len({cell.kind == "genuine" for cell in self.cells()}) < 2:
            raise StudyError(
                tr(
                    "{}% matching of {} leaves only one answer: a study needs both matching and "
                    "non-matching pairs"
                ).format(self.matching, self.pairs)
            )

    @classmethod
    def for_raters(cls, raters: int, **chosen: Any) -> "StudySettings":
        """Settings for that many raters. The subsets or the raters for each pair follow, if not chosen."""
        if "per_pair" not in chosen:
            chosen["per_pair"] = max(raters // max(chosen.get("subsets", cls.subsets), 1), 1)
        else:
            chosen.setdefault("subsets", max(raters // max(chosen["per_pair"], 1), 1))
        settings = cls(**chosen)
        if settings.raters != raters:
            raise StudyError(
                tr("each rater rates one whole subset, so the raters must be {} × {} = {}, not {}").format(
                    settings.subsets, settings.per_pair, settings.raters, raters
                )
            )
        return settings

    @property
    def raters(self) -> int:
        return self.subsets * self.per_pair

    @property
    def assisted_raters(self) -> int:
        return self.subsets * self.assisted_per_pair

    def cells(self) -> dict[DesignCell, int]:
        """Counts the pairs of each cell. Rounding carries over, so that the totals are as near as can be."""
        matching = _percent(self.pairs, self.matching)
        forged = _percent(self.pairs - matching, self.forged)
        stamped = _percent(self.pairs, self.stamped)
        stamped_matching = _percent(stamped, self.matching)
        stamped_forged = _percent(stamped - stamped_matching, self.forged)
        stamped_other = stamped - stamped_matching - stamped_forged
        counts = {
            DesignCell(True, "genuine"): stamped_matching,
            DesignCell(True, "other"): stamped_other,
            DesignCell(True, "forged"): stamped_forged,
            DesignCell(False, "genuine"): matching - stamped_matching,
            DesignCell(False, "other"): self.pairs - matching - forged - stamped_other,
            DesignCell(False, "forged"): forged - stamped_forged,
        }
        return {cell: count for cell, count in counts.items() if count}

    def describe(self) -> str:
        cells = "; ".join(f"{count} {cell}" for cell, count in self.cells().items())
        assisted = tr(" Assisted raters: {}.").format(self.assisted_raters) if self.assisted_raters else ""
        checks = tr(" Attention checks for each rater: {}.").format(self.checks) if self.checks else ""
        words = tr("Pairs: {} ({}). Subsets: {}, of {} each. Blind raters: {}, {} for each pair.{} Seed: {}.")
        size = self.pairs // self.subsets
        return words.format(
            self.pairs, cells, self.subsets, size, self.raters, self.per_pair, assisted + checks, self.seed
        )


def read_text(path: Path) -> str:
    """Reads the evaluator's consent text or instructions."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(LONGEST_TEXT + 1)
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text or text.startswith("{\\rtf"):
        raise StudyError(tr("{} is not plain text in UTF-8: save it as that").format(path.name))
    if len(text) > LONGEST_TEXT:
        words = ngettext("{} has over {:,} character", "{} has over {:,} characters", LONGEST_TEXT)
        raise StudyError(words.format(path.name, LONGEST_TEXT))
    if not text.strip():
        raise StudyError(tr("{} is empty").format(path.name))
    return text.strip()


def _percent(count: int, percent: int) -> int:
    return (count * percent + 50) // 100
