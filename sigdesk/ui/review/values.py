"""The plain values that pass between the review screen's state and the threads that work for it."""

from dataclasses import dataclass, field, replace

from sigdesk.desk.records.history import Decision
from sigdesk.desk.rules.case import Case
from sigdesk.desk.rules.concerns import Concern
from sigdesk.desk.rules.customers import Specimen
from sigdesk.desk.rules.findings import Candidate, Preparation
from sigdesk.desk.rules.signature import Signature
from sigdesk.vision.image import Image


@dataclass(frozen=True, eq=False)
class Mark:
    """One boxed signature. Any change makes a new Mark, so no score outlives what it was for."""

    spot: Candidate
    found: bool = False  # sigdesk drew the box
    signatory_id: str | None = None  # whom the operator picked to compare with
    signature: Signature | None = None  # once it is scored
    problem: str = ""  # why it could not be scored

    @classmethod
    def of(cls, signature: Signature, found: bool) -> "Mark":
        spot = Candidate(signature.page, signature.turn, signature.box)
        return cls(spot, found, signature.signatory_id if signature.picked else None, signature)

    @property
    def needs_score(self) -> bool:
        return not (self.signature or self.problem)

    @property
    def look(self) -> tuple[object, ...]:
        """What the operator has to see. If it is the same after a new score, they need not look again."""
        signature = self.signature
        verdict = signature and (signature.customer_id, signature.signatory_id, signature.band)
        return self.spot.page, self.spot.turn, replace(self.spot.box, confidence=1), verdict

    def unscored(self) -> "Mark":
        return Mark(self.spot, self.found, self.signatory_id)


@dataclass(frozen=True)
class Reference:
    """The picture of a specimen, or of a past signature."""

    image: Image = field(compare=False)
    accepted_at: str = ""  # of a past signature


@dataclass(frozen=True)
class Known:
    """What the screen has already, so that only the rest is read."""

    signatures: tuple[Signature, ...] = ()
    reference_ids: frozenset[str] = frozenset()
    revision: int | None = None  # of the order, when its preparation was taken


@dataclass(frozen=True)
class Snapshot:
    """An order as the desk had it at one moment."""

    case: Case  # with no signature boxed and no page shown
    earlier: Decision | None  # the order's last decision
    parking_note: str
    specimens: tuple[Specimen, ...]  # the first signatory's, to show while nothing is scored
    # The fields below hold only what the screen did not know.
    references: dict[str, Reference] = field(default_factory=dict, compare=False)
    preparation: Preparation | None = None
    decided: tuple[Signature, ...] = ()  # the signatures of the last decision
    stale: tuple[Signature, ...] = ()  # scored with another customer, other specimens or other models


@dataclass(frozen=True)
class ScoredMark:
    signature: Signature
    references: dict[str, Reference]
    concerns: tuple[Concern, ...]  # all that the desk now remembers of the order
