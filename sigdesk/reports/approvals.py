"""What approving a request would change: each value as it is now, beside what it would become."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from sigdesk.desk.desk import Desk
from sigdesk.desk.records.approvals import Approval, Kind
from sigdesk.desk.rules.customers import Phone, Signatory
from sigdesk.desk.rules.mandates import Mandate
from sigdesk.desk.rules.settings import SETTINGS
from sigdesk.desk.rules.signatories import standing
from sigdesk.intake.enrolment.terms_text import phones_text
from sigdesk.intake.trust_list import certificates_in, trusted
from sigdesk.language import tr
from sigdesk.vision.bands import Calibration, Thresholds

Change = dict[str, Any]


class Difference(NamedTuple):
    what: str
    old: str
    new: str


def differences(desk: Desk, approval: Approval) -> list[Difference]:
    """Lists what would change. An erasure or a study's package has only its summary."""
    compare = _COMPARISONS.get(approval.kind)
    found = compare(desk, approval.customer_id or "", desk.approvals.change(approval.id)) if compare else ()
    return [Difference(what, old or "–", new or "–") for what, old, new in found if old != new]


def setting_text(value: object) -> str:
    return ("off", "on")[value] if isinstance(value, bool) else str(value)


def _specimens(desk: Desk, customer_id: str, change: Change) -> Iterator[Difference]:
    specimens, changed = desk.specimens.of(customer_id), {*change["activate"], *change["revoke"]}
    for signatory in desk.customers.signatories(customer_id):
        own = [specimen for specimen in specimens if specimen.signatory_id == signatory.id]
        if changed & {specimen.id for specimen in own}:
            before = {specimen.id for specimen in own if specimen.state == "active"}
            after = (before | set(change["activate"])) - set(change["revoke"])
            if not before:  # their terms begin to count with these specimens
                yield Difference(signatory.name, "", _signatory_text(desk, signatory))
            what = tr("Specimens of {}").format(signatory.name)
            yield Difference(what, tr("{} in use").format(len(before)), _specimens_text(before, after))


def _specimens_text(before: set[str], after: set[str]) -> str:
    return tr("{} in use: {} new, {} revoked").format(len(after), len(after - before), len(before - after))


def _account(desk: Desk, customer_id: str, change: Change) -> Iterator[Difference]:
    accounts = desk.customers.accounts(customer_id)
    yield Difference(tr("Accounts"), ", ".join(accounts), ", ".join([*accounts, change["account"]]))


def _mandate(desk: Desk, customer_id: str, change: Change) -> Iterator[Difference]:
    in_force = {version.account: version.mandate for version in desk.mandates.in_force(customer_id)}
    account, answers = change["account"], (tr("No"), tr("Yes"))
    old = in_force.get(account, in_force[""])
    new = Mandate.from_json(change["terms"]) if change["terms"] else in_force[""]
    if account:
        what = tr("{} has its own mandate").format(account)
        yield Difference(what, answers[account in in_force], answers[bool(change["terms"])])
    yield Difference(tr("Who may sign"), old.in_words(), new.in_words())
    yield Difference(tr("Instructions"), old.instructions, new.instructions)
    yield Difference(tr("Always refer"), answers[old.always_refer], answers[new.always_refer])
    yield Difference(tr("Facsimiles are allowed"), answers[old.facsimiles], answers[new.facsimiles])


def _signatory(desk: Desk, _: str, change: Change) -> Iterator[Difference]:
    old = desk.customers.signatory(change.pop("signatory_id"))
    yield Difference(old.name, _signatory_text(desk, old), _signatory_text(desk, replace(old, **change)))


def _signatory_text(desk: Desk, signatory: Signatory) -> str:
    in_class = tr("Class {}").format(signatory.signing_class) if signatory.signing_class else tr("No class")
    return f"{in_class}. {standing(signatory, desk.store.now())}"


def _phones(desk: Desk, customer_id: str, change: Change) -> Iterator[Difference]:
    old, new = desk.customers.phones(customer_id), [Phone(**phone) for phone in change["phones"]]
    yield Difference(tr("Phone numbers"), phones_text(old), phones_text(new))


def _setting(desk: Desk, _: str, change: Change) -> Iterator[Difference]:
    key = change["key"]
    yield Difference(SETTINGS[key].label, setting_text(desk.settings.get(key)), setting_text(change["value"]))


def _trust_list(desk: Desk, _: str, change: Change) -> Iterator[Difference]:
    old, new = trusted(desk), certificates_in(text.encode() for text in change["certificates"])
    words = tr("Not trusted"), tr("Trusted")
    for certificate in dict.fromkeys(old + new):
        yield Difference(str(certificate), words[certificate in old], words[certificate in new])


def _calibration(desk: Desk, _: str, change: Change) -> Iterator[Difference]:
    old, new = desk.verifier.calibration, Calibration.from_json(change["calibration"])
    yield Difference(tr("Bands from"), old.source, new.source)
    for condition, thresholds in new.thresholds.items():
        yield Difference(condition, _bands_text(old.thresholds.get(condition)), _bands_text(thresholds))


def _bands_text(thresholds: Thresholds | None) -> str:
    words = tr("mismatch under {:.3f}, match from {:.3f}")
    return words.format(thresholds.mismatch, thresholds.match) if thresholds else ""


_COMPARISONS: dict[Kind, Callable[[Desk, str, Change], Iterator[Difference]]] = {
    "specimens": _specimens,
    "account": _account,
    "mandate": _mandate,
    "signatory": _signatory,
    "phones": _phones,
    "setting": _setting,
    "trust-list": _trust_list,
    "calibration": _calibration,
}
