"""A customer, the people who sign for them, and their specimens."""

import re
from dataclasses import dataclass
from typing import Literal

from sigdesk.desk.errors import DeskError
from sigdesk.language import tr

MAX_SPECIMENS = 20  # in use at once, for one signatory


@dataclass(frozen=True)
class Customer:
    id: str
    name: str
    account: str  # the main one, as it was typed


@dataclass(frozen=True)
class Phone:
    number: str
    name: str = ""  # whom to ask for

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\+?[\d ()./-]{5,40}( ?(x|ext\.?) ?\d{1,6})?", self.number, re.IGNORECASE):
            raise DeskError(tr("{!r} is not a phone number").format(self.number[:60]))


@dataclass(frozen=True)
class Signatory:
    id: str
    customer_id: str
    name: str
    signing_class: str = ""  # as the mandate names it, such as "A"
    valid_from: str | None = None
    valid_until: str | None = None
    leave_reason: str = ""

    def may_sign(self, now: str) -> bool:
        return (self.valid_from or "") <= now and not (self.valid_until and self.valid_until <= now)


@dataclass(frozen=True)
class Specimen:
    id: str
    customer_id: str
    signatory_id: str
    version: int  # the signatory's first enrolment is 1
    image: str  # for `desk.image`
    state: Literal["waiting", "active", "expired", "revoked", "declined"]
    expires_at: str | None
    enrolled_by: str
    enrolled_at: str


def references(specimens: list[Specimen]) -> dict[str, list[Specimen]]:
    """Returns what each signatory is compared with: their specimens in use, or a leaver's last ones."""
    groups: dict[str, list[Specimen]] = {}
    for signatory_id in dict.fromkeys(specimen.signatory_id for specimen in specimens):
        own = [specimen for specimen in specimens if specimen.signatory_id == signatory_id]
        revoked = [specimen for specimen in own if specimen.state == "revoked"]
        if active := [specimen for specimen in own if specimen.state == "active"]:
            groups[signatory_id] = active
        elif revoked and not any(specimen.state == "expired" for specimen in own):
            groups[signatory_id] = revoked[-3:]
    return groups
