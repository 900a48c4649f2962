"""What preparing found on an order. It is kept until the order is decided."""

from dataclasses import dataclass, field
from typing import Any

from sigdesk.desk.rules.facts import Fact
from sigdesk.desk.rules.orders import Inspection
from sigdesk.desk.rules.signature import Signature
from sigdesk.vision.box import Box


@dataclass(frozen=True)
class Candidate:
    page: int  # of the file, from 0
    turn: int  # quarter turns clockwise; the box is on the straightened and turned page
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
    corrections: dict[int, dict[str, Any]] = field(default_factory=dict)  # of those that were straightened
    candidates: tuple[Candidate, ...] = ()  # on all pages, the likeliest first
    suggestions: tuple[Suggestion, ...] = ()  # the likeliest payer first
    question: str = ""  # why no customer is preselected

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Findings":
        return cls(
            {int(page): turn for page, turn in stored["turns"].items()},
            {int(page): correction for page, correction in stored["corrections"].items()},
            tuple(Candidate(**spot | {"box": Box(**spot["box"])}) for spot in stored["candidates"]),
            tuple(Suggestion(**suggestion) for suggestion in stored["suggestions"]),
            stored["question"],
        )


@dataclass(frozen=True)
class Preparation:
    customer_id: str | None = None  # only one shown to be the payer
    customer_source: str = ""  # "name", "sidecar", "text", "ocr" or "operator"
    channel: str | None = None  # "colour", "grey" or "fax"
    signatures: tuple[Signature, ...] = ()  # the likeliest first
    findings: Findings = field(default_factory=Findings)
    # The fields below are saved with the order itself.
    inspection: Inspection = field(default_factory=Inspection)
    facts: tuple[Fact, ...] = ()
    fingerprint: str | None = None
    splits: tuple[int, ...] = ()  # pages at which another signed document begins, which is another order
