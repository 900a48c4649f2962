"""What the screen tells the operator about a case, and the reason that it offers first."""

from sigdesk.desk.reasons import Verdict
from sigdesk.desk.signature import worst
from sigdesk.language import tr
from sigdesk.ui.review.case import Case
from sigdesk.ui.words import decision_name, flag_sentence, joined, reason_name, time_text

NOTE_SHOWN = 240  # characters


def standing(case: Case) -> tuple[str, str]:
    """What is special about this order, and a tone."""
    parts = []
    if earlier := case.earlier:
        if case.correcting:
            parts.append(tr("Correcting: decide again, or press Esc."))
        elif case.passed_on and case.order.state == "awaiting":
            parts.append(tr("You are the second person."))
        who = tr("{} by {}, {}").format(
            decision_name(earlier.decision), earlier.operator, time_text(earlier.at)
        )
        parts.append(f"{who}: {joined(reason_name(earlier.reason), earlier.note[:NOTE_SHOWN])}.")
    if "grew" in case.concerns:
        parts.append(flag_sentence("grew"))
    if len(case.signed_pages) > 1 and not earlier:
        several = tr("{} pages are signed. If they are separate orders, X splits them.")
        parts.append(several.format(len(case.signed_pages)))
    parts += filter(None, [case.findings.warning])
    return " ".join(parts), "accent" if case.earlier else "warn"


def objection(case: Case) -> str:
    """Why an accept should not be a matter of one key, or ""."""
    doubts = [flag_sentence(concern) for concern in sorted(case.concerns)]
    if case.payer is None:
        doubts.insert(0, tr("No customer is chosen, so nothing was compared."))
    elif not case.signatures:
        doubts.insert(0, tr("No signature was scored."))
    if doubts and case.second_person and not case.passed_on:
        doubts.append(tr("A second person must confirm the accept."))
    return " ".join(doubts)


def likely_reason(case: Case, decision: Verdict) -> str:
    leading = worst(case.signatures)
    flags = set(leading.reasons) if leading else set()
    if decision == "accept":
        return "" if leading and leading.score is not None else "accept-other"
    if case.problem:
        return "unreadable"
    if decision == "reject":
        if leading is None or "no-signature" in flags:
            return "unsigned"
        if case.payer and len(case.marks) < case.payer.customer.signatures_needed:
            return "signatory-missing"
        return "signature-copied" if flags & {"copy", "reused"} else "signature-differs"
    if case.payer is None:
        return "customer-unknown"
    return "no-specimens" if not case.payer.specimens else "signature-obscured" if "buried" in flags else ""
