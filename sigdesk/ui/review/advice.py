"""Words the warning of the reason dialog, and chooses the reason that it offers first."""

from sigdesk.desk.rules.calls import deciding_call
from sigdesk.desk.rules.case import Case
from sigdesk.desk.rules.obstacles import Obstacle, needs_second_person, obstacles
from sigdesk.desk.rules.reasons import Verdict
from sigdesk.language import tr
from sigdesk.ui.review.state import Review

# The likeliest reason for each obstacle, by its code. The first that applies is offered.
_REASONS = {
    "reject": {
        "call-denied": "not-authorised",
        "duplicate": "duplicate",
        "copy": "signature-copied",
        "reused": "signature-copied",
        "pasted": "signature-copied",
        "leaver": "not-authorised",
        "mismatch": "signature-differs",
        "mandate": "signatory-missing",
        "facts-disagree": "wrong-details",
    },
    "refer": {
        "no-customer": "customer-unknown",
        "buried": "signature-obscured",
        "call-back": "call-back",
        "payee-new-account": "call-back",
    },
    "accept": {"no-customer": "accept-other", "unscorable": "accept-other"},
}


def objection(case: Case, doubts: list[Obstacle]) -> str:
    """Lists the obstacles that the operator is asked to give a reason for."""
    second = [tr("A second person must confirm the accept.")] if needs_second_person(case, doubts) else []
    return "\n".join([*(doubt.text for doubt in doubts), *second])


def likely_reason(review: Review, decision: Verdict) -> str:
    case = review.case
    call = deciding_call(case.calls, case.payment)
    if decision == "accept" and call and call.answer == "confirmed":
        return "customer-confirmed"
    if decision == "reject" and review.problem:
        return "unreadable"
    if decision == "reject" and all("no-signature" in signature.reasons for signature in case.signatures):
        return "unsigned"
    if decision == "refer" and case.payer and not review.snapshot.specimens:
        return "no-specimens"
    codes = {obstacle.code for obstacle in obstacles(case)}
    return next((reason for code, reason in _REASONS[decision].items() if code in codes), "")
