"""Bands: the thresholds that turn a score into words, and what those words meant in testing."""

from dataclasses import asdict, dataclass, field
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


def condition(specimens: int, stamped: bool, faxed: bool) -> str:
    """The name under which a comparison's thresholds are kept, such as "several/stamped/fax"."""
    count = "one" if specimens == 1 else "several"
    return f"{count}/{'stamped' if stamped else 'unstamped'}/{'fax' if faxed else 'scan'}"


CONDITIONS = tuple(
    condition(count, stamped, faxed)
    for count in (1, 3)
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
    # Shares measured in testing: tested["one" | "several"]["genuine" | "forged" | "other"][band].
    tested: dict[str, dict[str, dict[str, float]]] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Calibration":
        thresholds = {name: Thresholds(**stored["thresholds"][name]) for name in CONDITIONS}
        equal_error = {kind: float(stored["equal_error"][kind]) for kind in ("other", "forged")}
        return cls(**{**stored, "thresholds": thresholds, "equal_error": equal_error})
