"""The reason codes of decisions."""

from dataclasses import dataclass
from typing import Literal

from sigdesk.desk.errors import DeskError
from sigdesk.language import tr

Verdict = Literal["accept", "reject", "refer"]
VERDICTS: tuple[Verdict, ...] = ("accept", "reject", "refer")


@dataclass(frozen=True)
class Reason:
    code: str
    decision: Verdict
    label: str
    about_signature: bool = False  # it judges who wrote the signature; only these count in a study


_ALL = (
    Reason("signature-matches", "accept", tr("The signature matches"), True),
    Reason("customer-confirmed", "accept", tr("The customer confirmed it")),
    Reason("accept-other", "accept", tr("Another reason")),
    Reason("signature-differs", "reject", tr("The signature differs"), True),
    Reason("signature-copied", "reject", tr("The signature is a copy"), True),
    Reason("unsigned", "reject", tr("It is not signed")),
    Reason("signatory-missing", "reject", tr("A joint signatory is missing")),
    Reason("not-authorised", "reject", tr("The signer has no authority")),
    Reason("wrong-date", "reject", tr("The date is wrong")),
    Reason("wrong-details", "reject", tr("The amount or an account is wrong")),
    Reason("duplicate", "reject", tr("It repeats another order")),
    Reason("unreadable", "reject", tr("It cannot be read")),
    Reason("reject-other", "reject", tr("Another reason")),
    Reason("signature-doubtful", "refer", tr("The signature is doubtful"), True),
    Reason("signature-obscured", "refer", tr("The signature is hidden or too faint")),
    Reason("no-specimens", "refer", tr("There are no specimens")),
    Reason("customer-unknown", "refer", tr("The customer is unknown")),
    Reason("call-back", "refer", tr("The customer must be called")),
    Reason("refer-other", "refer", tr("Another reason")),
)
REASON_CODES = {reason.code: reason for reason in _ALL}


def reasons_for(decision: str) -> list[Reason]:
    """Lists a decision's reasons, the usual one first."""
    return [reason for reason in _ALL if reason.decision == decision]


def reason_for(decision: str, code: str) -> Reason:
    """Looks a reason up by its code. Only an accept may leave the code out."""
    if decision not in VERDICTS:
        raise DeskError(tr("a decision is accept, reject or refer, not {!r}").format(decision))
    reason = REASON_CODES.get(code or ("signature-matches" if decision == "accept" else ""))
    if reason is None or reason.decision != decision:
        codes = ", ".join(offered.code for offered in reasons_for(decision))
        raise DeskError(tr("to {} an order, give one of these reasons: {}").format(decision, codes))
    return reason
