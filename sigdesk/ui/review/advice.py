"""What the screen tells the operator about a case, and the reason that it offers first."""

from sigdesk.desk.reasons import Verdict
from sigdesk.desk.signature import worst
from sigdesk.language import tr
from sigdesk.ui.review.case import Case, Mark
from sigdesk.ui.words import decided_text, flag_sentence, sentence


def standing(case: Case) -> tuple[str, str]:
    """What is special about this order, and a tone."""
    parts = []
    if earlier := case.earlier:
        if case.correcting:
            parts.append(tr("Correcting: decide again, or press Esc."))
        elif case.passed_on and case.order.state == "awaiting":
            parts.append(tr("You are the second person."))
        parts.append(sentence(decided_text(earlier)))
    if "grew" in case.concerns:
        parts.append(flag_sentence("grew"))
    if len(case.signed_pages) > 1 and not earlier:
        several = tr("{} pages are signed. If they are separate orders, X splits them.")
        parts.append(several.format(len(case.signed_pages)))
    parts += filter(None, [case.findings.warning])
    return " ".join(parts), "accent" if case.earlier else "warn"


def caution(case: Case, mark: Mark | None) -> str:
    """What matters more than the meaning of the band in hand, or ""."""
    signature = mark.signature if mark and case.payer else None
    if signature and signature.reasons:
        return " ".join(map(flag_sentence, signature.reasons))
    if case.lacks_signatory and len(case.marks) == 1:
        return tr("Two must sign, but only one signature is boxed. Shift+J adds another.")
    if case.lacks_signatory:
        return tr("Two must sign, but these signatures are all most like one signatory's.")
    if case.prepared and not (case.marks or case.touched):
        return tr("No signature was found on this order.")
    return _history(case) if signature else ""


def _past_concerns(case: Case) -> set[str]:
    return case.concerns.difference({"grew"}, *(signature.concerns for signature in case.signatures))


def _history(case: Case) -> str:
    past = " ".join(map(flag_sentence, sorted(_past_concerns(case))))
    return past and tr("From an earlier try: {}").format(past)


def objection(case: Case) -> str:
    """Why an accept should not be a matter of one key, or ""."""
    doubts = [flag_sentence(concern) for concern in sorted(case.concerns - _past_concerns(case))]
    doubts += filter(None, [_history(case)])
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
        if case.lacks_signatory:
            return "signatory-missing"
        return "signature-copied" if flags & {"copy", "reused"} else "signature-differs"
    if case.payer is None:
        return "customer-unknown"
    return "no-specimens" if not case.payer.specimens else "signature-obscured" if "buried" in flags else ""
