"""Bands: the thresholds that turn a score into words, and what those words meant in testing."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

Band = Literal["match", "unsure", "mismatch", "unscorable"]
BANDS: tuple[Band, ...] = ("match", "unsure", "mismatch", "unscorable")


@dataclass(frozen=True)
class Thresholds:
    """A score below `mismatch` is a mismatch, and one at or above `match` is a match."""

    mismatch: float
    match: float

    def band(self, score: float) -> Band:
        return "match" if score >= self.match else "mismatch" if score < self.mismatch else "unsure"


def times_the_odds(score: float, factor: float) -> float:
    return score * factor / (1 + score * (factor - 1))


def condition(specimens: int, stamped: bool, faxed: bool, history: bool = False) -> str:
    """The name under which a comparison's thresholds are kept, such as "several/stamped/fax"."""
    references = "history" if history else "one" if specimens == 1 else "several"
    return f"{references}/{'stamped' if stamped else 'unstamped'}/{'fax' if faxed else 'scan'}"


REFERENCES = ("one", "several", "history")  # what a condition's name starts with
CONDITIONS = tuple(
    condition(specimens, stamped, faxed, history)
    for specimens, history in ((1, False), (3, False), (3, True))
    for stamped in (False, True)
    for faxed in (False, True)
)


@dataclass(frozen=True)
class Calibration:
    thresholds: dict[str, Thresholds]  # by condition
    # The threshold for a forced same-or-different answer on one specimen, against "other" and "forged".
    equal_error: dict[str, float]
    source: str  # what it was calibrated on, in words for the window
    own_data: bool = False  # calibrated on this bank's signatures
    # Shares measured in testing: tested[one of REFERENCES]["genuine" | "forged" | "other"][band].
    tested: dict[str, dict[str, dict[str, float]]] = field(default_factory=dict)
    counts: dict[str, dict[str, int]] = field(default_factory=dict)  # of the comparisons behind those shares
    # By condition, the thresholds ("match", "mismatch") that `source` was enough for. None if not recorded.
    fitted: dict[str, list[str]] | None = None
    limits: dict[str, float] = field(default_factory=dict)  # on errors, by truth
    caution: float = 1  # multiplies the odds that a simple signature needs to be a "match"

    def thresholds_for(self, condition: str, simple: bool = False) -> Thresholds:
        usual = self.thresholds[condition]
        return replace(usual, match=times_the_odds(usual.match, self.caution)) if simple else usual

    def calibrated_here(self, condition: str, band: str = "unsure") -> bool:
        """Whether the thresholds around that band were fitted to this bank's signatures."""
        if not self.own_data or self.fitted is None:
            return self.own_data
        around = {band} & {"match", "mismatch"} or {"match", "mismatch"}
        return around <= set(self.fitted.get(condition, ()))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Calibration":
        given = stored["thresholds"]
        # Format 2 has no thresholds for history, and its models never use them.
        thresholds = {
            name: Thresholds(**given[name if name in given else name.replace("history", "several")])
            for name in CONDITIONS
        }
        equal_error = {kind: float(stored["equal_error"][kind]) for kind in ("other", "forged")}
        return cls(**{**stored, "thresholds": thresholds, "equal_error": equal_error})
