"""What the screen tells the operator about a case, and the reason that it offers first."""

from sigdesk.desk.rules.obstacles import flags, needs_second_person, obstacles, who_signed
from sigdesk.desk.rules.reasons import Verdict
from sigdesk.desk.rules.signature import worst
from sigdesk.language import tr
from sigdesk.ui.review.case import Case, Mark
from sigdesk.ui.words import decided_text, flag_sentence, sentence


def standing(case: Case) -> tuple[str, str]:
    """What is special about this order, and a tone."""
    parts = []
    if earlier := case.earlier:
        if case.correcting:
            parts.append(tr("Correcting: decide again, or press Esc."))
        elif case.standing.passed_on and case.order.state == "awaiting":
            parts.append(tr("You are the second person."))
        parts.append(sentence(decided_text(earlier)))
    if "grew" in flags(case.judged):
        parts.append(flag_sentence("grew"))
    if len(case.signed_pages) > 1 and not earlier:
        several = tr("{} pages are signed. If they are separate orders, X splits them.")
        parts.append(several.format(len(case.signed_pages)))
    parts += [words for _, words in case.order.inspection.warnings] if case.order.inspection else []
    return " ".join(parts), "accent" if case.earlier else "warn"


def caution(case: Case, mark: Mark | None) -> str:
    """What matters more than the meaning of the band in hand, or ""."""
    signature = mark.signature if mark and case.payer else None
    if signature and signature.reasons:
        return " ".join(map(flag_sentence, signature.reasons))
    if case.lacks_signatory:
        return who_signed(case.judged)
    if case.prepared and not (case.marks or case.touched):
        return tr("No signature was found on this order.")
    earlier = flags(case.judged).difference({"grew"}, *(signed.concerns for signed in case.signatures))
    return " ".join(found.text for found in obstacles(case.judged) if signature and found.code in earlier)


def objection(case: Case) -> str:
    """Why an accept should not be a matter of one key, or ""."""
    found = obstacles(case.judged)
    doubts = [obstacle.text for obstacle in found if obstacle.lift in ("reason", "second")]
    if needs_second_person(case.judged, found):
        doubts.append(tr("A second person must confirm the accept."))
    return " ".join(doubts)


def likely_reason(case: Case, decision: Verdict) -> str:
    leading = worst(case.signatures)
    reasons = set(leading.reasons) if leading else set()
    if decision == "accept":
        return "" if leading and leading.score is not None else "accept-other"
    if case.problem:
        return "unreadable"
    if decision == "reject":
        if leading is None or "no-signature" in reasons:
            return "unsigned"
        if case.lacks_signatory:
            return "signatory-missing"
        return "signature-copied" if reasons & {"copy", "reused"} else "signature-differs"
    if case.payer is None:
        return "customer-unknown"
    return "no-specimens" if not case.payer.specimens else "signature-obscured" if "buried" in reasons else ""
