"""The reason codes of decisions."""

from dataclasses import dataclass
from typing import Literal

from sigdesk.desk.errors import DeskError

Verdict = Literal["accept", "reject", "refer"]
VERDICTS: tuple[Verdict, ...] = ("accept", "reject", "refer")


@dataclass(frozen=True)
class Reason:
    code: str
    decision: Verdict
    label: str
    about_signature: bool = False  # a judgement of whose hand it is; only these count in a study


_ALL = (
    Reason("signature-matches", "accept", "The signature matches", True),
    Reason("customer-confirmed", "accept", "The customer confirmed it"),
    Reason("accept-other", "accept", "Another reason"),
    Reason("signature-differs", "reject", "The signature differs", True),
    Reason("signature-copied", "reject", "The signature is a copy", True),
    Reason("unsigned", "reject", "It is not signed"),
    Reason("signatory-missing", "reject", "A joint signatory is missing"),
    Reason("not-authorised", "reject", "The signer has no authority"),
    Reason("wrong-date", "reject", "The date is wrong"),
    Reason("wrong-details", "reject", "The amount or an account is wrong"),
    Reason("duplicate", "reject", "It repeats another order"),
    Reason("unreadable", "reject", "It cannot be read"),
    Reason("reject-other", "reject", "Another reason"),
    Reason("signature-doubtful", "refer", "The signature is doubtful", True),
    Reason("signature-obscured", "refer", "The signature is hidden or too faint"),
    Reason("no-specimens", "refer", "There are no specimens"),
    Reason("customer-unknown", "refer", "The customer is unknown"),
    Reason("call-back", "refer", "The customer must be called"),
    Reason("refer-other", "refer", "Another reason"),
)
REASON_CODES = {reason.code: reason for reason in _ALL}


def reasons_for(decision: str) -> list[Reason]:
    """The usual one first."""
    return [reason for reason in _ALL if reason.decision == decision]


def reason_for(decision: str, code: str) -> Reason:
    """An accept needs no code; a reject or a referral does."""
    if decision not in VERDICTS:
        raise DeskError(f"a decision is accept, reject or refer, not {decision!r}")
    reason = REASON_CODES.get(code or ("signature-matches" if decision == "accept" else ""))
    if reason is None or reason.decision != decision:
        codes = ", ".join(one.code for one in reasons_for(decision))
        raise DeskError(f"to {decision} an order, give one of these reasons: {codes}")
    return reason
