"""The one acceptance rule: all that stands between an order and a one-key accept.

The window shows this list, the commit checks it again under its locks, and straight-through needs it empty.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from sigdesk.desk.rules import facts
from sigdesk.desk.rules.calls import deciding_call
from sigdesk.desk.rules.case import Case
from sigdesk.desk.rules.concerns import COPIES, standing
from sigdesk.desk.rules.facts import FACT_LABELS, SOURCE_LABELS, Fact, FactName, amount_for_limits, by_trust
from sigdesk.desk.rules.mandates import who_may_sign
from sigdesk.desk.rules.names import same_account
from sigdesk.desk.rules.signature import EXPLANATIONS, Signature
from sigdesk.desk.rules.states import STATES
from sigdesk.language import tr
from sigdesk.vision.box import Box

# What lifts an obstacle, the hardest first. "second" is a reason, and on a team desk a second person too.
Lift = Literal["nothing", "call", "second", "reason", "look"]
_PASTED_SHARE = 0.3  # of a box, which is drawn loosely
HARDEST_FIRST: tuple[Lift, ...] = ("nothing", "call", "second", "reason", "look")


@dataclass(frozen=True)
class Obstacle:
    code: str
    lift: Lift
    text: str
    page: int | None = None  # to look at
    other_order: str | None = None  # its id
    caused_by: str = ""  # the login that typed the value, which cannot be its second person
    fact: FactName | None = None  # typing this one may lift it


def obstacles(case: Case) -> list[Obstacle]:
    """Lists the case's obstacles, the hardest to lift first."""
    checks = (_payer, _mandate, _signatures, _pages, _facts, _typed_values, _repeats, _call_back)
    found = [obstacle for check in checks for obstacle in check(case)]
    return sorted(found, key=lambda obstacle: HARDEST_FIRST.index(obstacle.lift))


def needs_second_person(case: Case, found: list[Obstacle]) -> bool:
    """Whether this login's accept would wait for someone else."""
    return case.second_person and any(
        obstacle.lift == "second" and (not case.passed_on or obstacle.caused_by == case.login)
        for obstacle in found
    )


def flags(case: Case) -> set[str]:
    """Returns the concerns about signatures that count. Copies do not, where facsimiles are allowed."""
    codes = standing(case.concerns, case.signatures) | (set() if case.signatures else {"unscorable"})
    facsimile = case.mandate.mandate.facsimiles and any(is_pasted(case, signed) for signed in case.signatures)
    return codes - COPIES if facsimile else codes


def is_pasted(case: Case, signature: Signature) -> bool:
    on_pages = case.order.inspection.pictures if case.order.inspection else ()
    pictures = [picture for page, picture in on_pages if page == signature.page]  # one may come in strips
    covered = sum(_shared_area(signature.box, picture) for picture in pictures)
    # The pictures' places are those on the page as it came, so turning it must not hide them.
    return (
        bool(pictures and signature.turn)
        or covered > _PASTED_SHARE * signature.box.width * signature.box.height
    )


def who_signed(case: Case) -> str:
    """Names the signatories in one line, and says whether they are enough."""
    names = ", ".join(
        f"{signer.name} ({signer.signing_class})" if signer.signing_class else signer.name
        for signer in case.signers()
    )
    if unmet := _unmet(case):
        signed = tr("Signed by {}.").format(names) if names else tr("No signatory has signed.")
        return f"{signed} {unmet}"
    if not names:
        return ""
    if all(signature.band == "match" for signature in case.signatures):
        return tr("Signed by {}, which is enough.").format(names)
    return tr("Signed as {}, which is enough if genuine.").format(names)


def _payer(case: Case) -> Iterator[Obstacle]:
    if case.payer is None:
        yield Obstacle("no-customer", "second", tr("No customer is chosen, so nothing was compared."))
        return
    named = [fact for fact in by_trust(case.order.facts, "account") if fact.value]
    foreign = [fact for fact in named if not case.payer.own_account(fact.value)]
    if case.listed_payer and case.listed_payer.id != case.customer_id:
        words = tr("The bank's list debits {}. Choose that customer, or have the list corrected.")
        yield Obstacle("payer-differs", "nothing", words.format(case.listed_payer.name))
    elif foreign:
        words = tr("The payer's account is not one of this customer's: {}.").format(_quoted(foreign[:1]))
        yield Obstacle("payer-differs", "reason" if foreign[0].source == "ocr" else "second", words)
    elif not named and case.payment.payee_account and case.payer.own_account(case.payment.payee_account):
        yield Obstacle("payer-differs", "second", tr("The order names this customer as the payee."))
    if len(case.payer.mandates) > 1 and len(named) == len(foreign):
        words = tr("This customer's accounts have different mandates: type the payer's account.")
        yield Obstacle("account-unknown", "nothing", words, fact="account")


def _mandate(case: Case) -> Iterator[Obstacle]:
    if _unmet(case):
        missing = _missing_for_limits(case) if case.mandate.mandate.limits and case.signatures else None
        yield Obstacle("mandate", "nothing", who_signed(case), fact=missing)
    if case.mandate.mandate.always_refer:
        yield Obstacle("always-refer", "second", tr("The mandate says that every order is referred."))


def _unmet(case: Case) -> str:
    """Says what the mandate asks for, or returns "" if the signatures meet it."""
    mandate = case.mandate.mandate
    amount = amount_for_limits(case.order.facts, mandate.currency)
    classes = [signer.signing_class for signer in case.signers()]
    # Where anyone may sign alone, a doubtful signature can be accepted by eye. A leaver's cannot.
    by_eye = not any("leaver" in signature.reasons for signature in case.signatures)
    if mandate.is_met(classes or [""] * by_eye, amount):
        return ""
    tiers = mandate.tiers_for(amount)
    if amount is None and mandate.limits:
        words = tr("With no amount in {}, the order is above every limit. Type the amount. The mandate: {}.")
        return words.format(mandate.currency, mandate.in_words())
    if not tiers:
        return tr("No one may sign for this amount. The mandate: {}.").format(mandate.in_words())
    if mandate.limits:
        return tr("For {:,f} {} the mandate needs {}.").format(
            amount, mandate.currency, who_may_sign(tiers[0])
        )
    return tr("The mandate needs {}.").format(who_may_sign(tiers[0]))


def _signatures(case: Case) -> Iterator[Obstacle]:
    if case.payer is None:
        return
    boxed_now = set().union(*(signature.concerns for signature in case.signatures))
    original = next((signature.copy_of for signature in case.signatures if signature.copy_of), None)
    for code in sorted(flags(case)):
        words = EXPLANATIONS.get(code, code)
        if code == "unscorable" and not case.signatures:
            words = tr("No signature was scored.")
        elif code not in boxed_now and code != "grew":
            words = tr("From an earlier try: {}").format(words)
        yield Obstacle(code, "second", words, other_order=original if code == "reused" else None)
    if any(signature.band == "unsure" for signature in case.signatures):
        yield Obstacle("unsure", "look", tr("The model is unsure: judge the signature by eye."))
    if not case.mandate.mandate.facsimiles and any(is_pasted(case, signed) for signed in case.signatures):
        yield Obstacle("pasted", "second", tr("The signature is a picture that was pasted into the PDF."))


def _pages(case: Case) -> Iterator[Obstacle]:
    order, inspection = case.order, case.order.inspection
    signed = inspection.signed_pages if inspection else order.pages
    if inspection is None:
        if any(step.decision == "accept" and step.file_id == order.file_id for step in case.steps):
            return
        yield Obstacle("unprepared", "reason", tr("The order has not been read and checked yet."))
    unseen = set(signed) - case.shown_pages - {signature.page for signature in case.signatures}
    if unseen and len(order.pages) > 1:
        words = tr("Page {} may hold a signature and has not been shown.").format(min(unseen) + 1)
        yield Obstacle("unseen-page", "look", words, page=min(unseen))
    for code, words in inspection.warnings if inspection else ():
        yield Obstacle(code, "second" if code == "cancelled" else "reason", words)
    for signature in inspection.digital_signatures if inspection else ():
        if signature.changed:
            words = tr("The PDF was changed after {} signed it digitally.").format(signature.signer)
            yield Obstacle("pdf-changed", "second", words)
        elif signature.changed is None:
            yield Obstacle(
                "pdf-unchecked", "reason", tr("The PDF has a digital signature that cannot be checked.")
            )


def _facts(case: Case) -> Iterator[Obstacle]:
    for name in facts.COMPARED:
        values = facts.disagreeing(case.order.facts, name)
        if name == "account" and not (case.payer and all(case.payer.own_account(f.value) for f in values)):
            continue  # `_payer` reports an account that is not theirs
        if values:
            words = tr("{}: the sources disagree. {}.").format(FACT_LABELS[name], _quoted(values))
            yield Obstacle("facts-disagree", "reason", words, fact=name)
    account = case.payment.payee_account
    known = any(same_account(account, earlier) for earlier in case.payee_accounts)
    if account and case.payee_accounts and not (known or case.paid_before):
        words = tr("This payee has been paid before, but at another account: {}.")
        yield Obstacle(
            "payee-new-account", "reason", words.format(", ".join(sorted(case.payee_accounts)[:3]))
        )


def _typed_values(case: Case) -> Iterator[Obstacle]:
    """Flags typed values that send the money elsewhere, or bring the amount under a limit."""
    all_facts = case.order.facts
    as_read = [fact for fact in all_facts if fact.source != "operator"]
    typed = {fact.name: fact for fact in all_facts if fact.source == "operator"}
    read = by_trust(as_read, "payee_account")
    if (account := typed.get("payee_account")) and not all(
        same_account(account.value, f.value) for f in read
    ):
        words = tr("The payee's account was changed by hand from {}.").format(_quoted(read))
        yield Obstacle("payee-changed", "second", words, caused_by=account.by)
    own = [fact for fact in by_trust(as_read, "account") if case.payer and case.payer.own_account(fact.value)]
    if (
        own
        and (account := typed.get("account"))
        and not any(same_account(account.value, f.value) for f in own)
    ):
        words = tr("The payer's account was changed by hand from {}.").format(_quoted(own))
        yield Obstacle("payer-differs", "second", words, caused_by=account.by)
    mandate, calls = case.mandate.mandate, case.call_limits
    limits = [(limit, mandate.currency) for limit in mandate.limits]
    limits += [(Decimal(limit), calls.currency) for limit in (calls.any_payment, calls.new_payee) if limit]
    for limit, currency in limits:
        amount = amount_for_limits(all_facts, currency)
        above: dict[FactName, list[Fact]] = {
            "amount": [fact for fact in by_trust(as_read, "amount") if Decimal(fact.value) > limit],
            "currency": [fact for fact in by_trust(as_read, "currency") if fact.value != currency],
        }
        for name, read in above.items():
            if amount is not None and amount <= limit and read and name in typed:
                words = tr("The amount was brought under a limit by hand, from {}.").format(_quoted(read))
                yield Obstacle("amount-lowered", "second", words, caused_by=typed[name].by)
                return


def _repeats(case: Case) -> Iterator[Obstacle]:
    told = case.told or case.lost_twin
    if told and told.outcome == "accept":
        other_payer = told.payment.customer_id not in (None, case.customer_id)
        if other_payer or told.payment.contradicts(case.payment, *facts.COMPARED):
            words = tr("The payment system was told to pay this order with other values. Reject it first.")
            yield Obstacle("paid-otherwise", "nothing", words)
        signed = case.order.inspection.signed_pages if case.order.inspection else ()
        if told.pages_until and (added := [page for page in signed if page >= told.pages_until]):
            words = tr("Page {} came after this order was accepted. Split it off, as an order of its own.")
            yield Obstacle("page-added", "nothing", words.format(added[0] + 1), page=added[0])
    if told and told.lost:
        words = (
            tr("This order was accepted before the desk was restored. Accepting it pays nothing more.")
            if told.outcome == "accept"
            else tr("This order was rejected before the desk was restored.")
        )
        yield Obstacle("decided-before", "reason", words)
    for other in case.duplicates[:3]:
        state = tr("Accepted") if other.state == "decided" else STATES[other.state].label
        words = tr("It may repeat the order {} of {} ({}).").format(
            other.title, other.received_at[:10], state
        )
        yield Obstacle("duplicate", "reason", words, other_order=other.id)


def _call_back(case: Case) -> Iterator[Obstacle]:
    call, limits = deciding_call(case.calls, case.payment), case.call_limits
    if call and call.answer == "denied":
        yield Obstacle("call-denied", "call", tr("When called, {} denied this order.").format(call.reached))
    elif call is None and any(step.reason == "call-back" for step in case.steps):
        yield Obstacle("call-back", "call", tr("The order was referred for a call-back: call the customer."))
    elif call is None and limits.exceeded_by(
        amount_for_limits(case.order.facts, limits.currency), new_payee=not case.paid_before
    ):
        words = tr("The amount is unknown, or over the bank's limit for a call-back: call the customer.")
        yield Obstacle("call-back", "call", words, fact=_missing_for_limits(case))


def _missing_for_limits(case: Case) -> FactName | None:
    """Names the amount or the currency, if only the sender gives it or no one does."""
    vouched = [fact for fact in case.order.facts if fact.source != "mail"]
    names: tuple[FactName, ...] = ("amount", "currency")
    return next((name for name in names if not facts.settled_value(vouched, name)), None)


def _quoted(values: list[Fact]) -> str:
    return ", ".join(f"{fact.value} ({SOURCE_LABELS[fact.source]})" for fact in values)


def _shared_area(first: Box, second: Box) -> float:
    overlap = first.overlap(second)
    return overlap / (1 + overlap) * sum(box.width * box.height for box in (first, second))
