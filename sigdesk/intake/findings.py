"""What preparing found on an order, beside its scored signatures. The desk keeps it as JSON."""

from dataclasses import asdict, dataclass, field
from typing import Any

from sigdesk.vision.box import Box


@dataclass(frozen=True)
class Candidate:
    page: int  # of the file, from 0
    turn: int  # quarter turns clockwise; the box is on the turned page
    box: Box


@dataclass(frozen=True)
class Suggestion:
    customer_id: str
    role: str  # "payer", "unknown" or "payee"
    source: str  # "sidecar", "text", "name" or "ocr"
    line: str  # the words that it came from
    page: int | None


@dataclass(frozen=True)
class Findings:
    turns: dict[int, int] = field(default_factory=dict)  # of the pages that did not come upright
    candidates: tuple[Candidate, ...] = ()  # on all pages, the likeliest first
    suggestions: tuple[Suggestion, ...] = ()  # the likeliest payer first
    question: str = ""  # why no customer is preselected
    warning: str = ""  # a page that cannot be read, or attachments that are not shown

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Findings":
        """Of `Preparation.findings`, which may be empty."""
        return cls(
            {int(page): turn for page, turn in stored.get("turns", {}).items()},
            tuple(Candidate(**one | {"box": Box(**one["box"])}) for one in stored.get("candidates", ())),
            tuple(Suggestion(**one) for one in stored.get("suggestions", ())),
            stored.get("question", ""),
            stored.get("warning", ""),
        )
