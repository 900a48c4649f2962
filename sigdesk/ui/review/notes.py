"""Words the obstacles of an order, and the notes above its page. Most orders have neither."""

from collections.abc import Iterator

from sigdesk.desk.rules.calls import ANSWERS, Call
from sigdesk.desk.rules.case import Case
from sigdesk.desk.rules.obstacles import Obstacle, needs_second_person, obstacles
from sigdesk.desk.rules.orders import DigitalSignature
from sigdesk.documents import Mail
from sigdesk.language import tr
from sigdesk.ui.review.state import Review
from sigdesk.ui.widgets.note_list import Note
from sigdesk.ui.words import NOTE_SHOWN, decided_text, joined, sentence, shortened, time_text

# The action that helps with an obstacle, by its code.
_HELP = {
    "no-customer": "customer",
    "payer-differs": "customer",
    "mandate": "mandate",
    "call-back": "call",
    "call-denied": "call",
    "several-payments": "split",
    "page-added": "split",
}


def obstacle_notes(review: Review) -> list[Note]:
    """Lists each obstacle with what lifts it. "Unsure" is left out, since the band shows it."""
    if not (review.is_read or review.problem):
        return [Note(tr("The order is being read…"), "muted")]
    case = review.case
    return [
        Note(found.text, _tone(found), _lifted_by(case, found), _action_for(review, found))
        for found in obstacles(case)
        if found.code != "unsure"
    ]


def _tone(obstacle: Obstacle) -> str:
    return {"nothing": "bad", "call": "bad", "look": "muted"}.get(obstacle.lift, "warn")


def _lifted_by(case: Case, obstacle: Obstacle) -> str:
    if needs_second_person(case, [obstacle]):
        return tr("Needs a second person")
    words = {"nothing": tr("Stops the accept"), "call": tr("Needs a call"), "look": tr("Needs a look")}
    return words.get(obstacle.lift, tr("Needs a reason"))


def _action_for(review: Review, obstacle: Obstacle) -> str:
    if obstacle.code == "mandate" and not obstacle.fact and review.has_spare_candidate():
        return "add"
    if obstacle.code == "unscorable" and not review.snapshot.specimens:
        return "enrol"
    return (
        "other-order" if obstacle.other_order else "facts" if obstacle.fact else _HELP.get(obstacle.code, "")
    )


def order_notes(review: Review) -> Iterator[Note]:
    """Lists what has happened to the order, and what came with it."""
    case, earlier = review.case, review.snapshot.earlier
    if review.correcting:
        yield Note(tr("You are correcting a decision. Decide again, or press Esc to leave it."), "accent")
    elif case.passed_on:
        yield Note(tr("You are the second person."), "accent")
    if earlier:
        yield Note(sentence(decided_text(earlier)), "accent")
    elif parked := review.snapshot.parking_note:
        yield Note(tr("It was parked: {}").format(shortened(parked, NOTE_SHOWN)), "accent")
    if case.calls:
        yield Note(call_text(case.calls[-1]), "accent", action="call")
    if instructions := case.mandate.mandate.instructions:
        yield Note(tr("The mandate says: {}").format(instructions), "warn", action="mandate")
    if review.file and (mail := review.file.document.mail):
        yield Note(_mail_text(mail), "", action="mail")
    if inspection := case.order.inspection:
        for signature in inspection.digital_signatures:
            yield Note(_digital_text(signature), "")
        if len(inspection.signed_pages) > 1 and not earlier:
            several = tr("Several pages are signed. If they are separate orders, split them.")
            yield Note(several, "warn", action="split")


def call_text(call: Call) -> str:
    who = f"{call.caller}, {time_text(call.at)}"
    return joined(ANSWERS[call.answer], call.reached, call.number, shortened(call.note, NOTE_SHOWN), who)


def _mail_text(mail: Mail) -> str:
    subject = shortened(mail.subject, 120)
    heading = tr("E-mail: {}").format(subject) if subject else tr("E-mail with no subject")
    return f"{heading}\n{shortened(mail.body, 2 * NOTE_SHOWN)}".strip()


def _digital_text(signature: DigitalSignature) -> str:
    signer = shortened(signature.signer, 120)
    who = (
        tr("Digitally signed by {}, whom the bank's trust list covers.")
        if signature.trusted
        else tr("Digitally signed in the name of {}. The bank's trust list does not vouch for that name.")
    )
    since = {False: tr("The file has not changed since."), True: tr("The file has changed since.")}
    return f"{who.format(signer)} {'' if signature.changed is None else since[signature.changed]}".strip()
