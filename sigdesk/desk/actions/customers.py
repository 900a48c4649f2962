"""Adds customers, and changes their accounts, mandates, signatories and phone numbers.

A change returns True if it is done, and False if it waits for a second person. `approve` then calls its
`apply_` function.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.customers import Customer, Phone
from sigdesk.desk.rules.mandates import ANY_ONE, Mandate, checked_class
from sigdesk.desk.rules.names import MAX_NAME, account_key, checked_account, checked_name, same_account
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.signatories import Terms, day_text
from sigdesk.language import tr
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import timestamp

MAX_PHONES = 10


def add_customer(
    desk: Desk, name: str, account: str, *, other_accounts: Sequence[str] = (), mandate: Mandate = ANY_ONE
) -> Customer:
    """Adds a customer. Their first mandate needs no approval, since it is no weaker than "any one signs".

    Allowing facsimiles is weaker, so that part waits for a second person.
    """
    name = checked_name(name)
    with desk.write(Permission.ENROL) as tx:
        customer = desk.customers.add(tx, name, account.strip(), _free_keys(desk, [account, *other_accounts]))
        strict = replace(mandate, facsimiles=False) if desk.settings.second_person else mandate
        if strict != ANY_ONE:
            desk.mandates.add(tx, customer.id, "", strict)
        desk.queue.outdate_unidentified(tx)
        tx.log("customer.add", customer.id)
        if strict != mandate:
            set_mandate(desk, customer.id, mandate)
    return customer


def rename_customer(desk: Desk, customer_id: str, name: str) -> None:
    with desk.write(Permission.ENROL) as tx:
        desk.customers.rename(tx, customer_id, checked_name(name))
        tx.log("customer.rename", customer_id)


def add_account(desk: Desk, customer_id: str, account: str) -> bool:
    """Adds a number or IBAN, for which the customer's signatories can then sign."""
    with desk.write(Permission.ENROL) as tx:
        (key,) = _free_keys(desk, [account])
        summary = tr("Add the account {} to {}").format(key, desk.customers.get(customer_id).name)
        if done := desk.approvals.request(tx, "account", customer_id, summary, customer_id, account=key):
            apply_account(desk, tx, customer_id, key)
    return done


def apply_account(desk: Desk, tx: Transaction, customer_id: str, account: str) -> None:
    tx.lock(customer_id)
    desk.customers.add_account(tx, customer_id, *_free_keys(desk, [account]))
    desk.customers.note_change(tx, customer_id)
    desk.queue.outdate_unidentified(tx)
    tx.log("customer.account", customer_id)


def set_mandate(desk: Desk, customer_id: str, mandate: Mandate | None, account: str = "") -> bool:
    """Sets the customer's mandate, or one account's. With None, that account follows the customer's again."""
    with desk.write(Permission.ENROL) as tx:
        name, key = desk.customers.get(customer_id).name, account_key(account)
        if key and key not in desk.customers.accounts(customer_id):
            raise DeskError(tr("{} has no account {}").format(name, account))
        in_force = {version.account: version.mandate for version in desk.mandates.in_force(customer_id)}
        # An IBAN and the number in it are one account, which must not have two mandates.
        key = next((own for own in in_force if key and same_account(own, key)), key)
        mandate = mandate or (None if key else ANY_ONE)
        if mandate == in_force.get(key):
            return True
        terms = mandate.in_full() if mandate else tr("the customer's own")
        summary = tr("Set the mandate of {} to: {}").format(f"{name} ({key})" if key else name, terms)
        change = {"account": key, "terms": mandate and mandate.to_json()}
        if done := desk.approvals.request(tx, "mandate", customer_id, summary, customer_id, **change):
            apply_mandate(desk, tx, customer_id, key, mandate.to_json() if mandate else None)
    return done


def apply_mandate(
    desk: Desk, tx: Transaction, customer_id: str, account: str, terms: dict[str, Any] | None
) -> None:
    tx.lock(customer_id)
    mandate_id = desk.mandates.add(tx, customer_id, account, Mandate.from_json(terms) if terms else None)
    desk.customers.note_change(tx, customer_id)
    tx.log("customer.mandate", customer_id, mandate=mandate_id)


def signatory_terms(
    signing_class: str, valid_from: datetime | None, valid_until: datetime | None
) -> dict[str, Any]:
    """Checks a signatory's class and dates, and returns them as they are stored."""
    terms = Terms(checked_class(signing_class), valid_from, valid_until)
    return {
        name: timestamp(value) if isinstance(value, datetime) else value
        for name, value in vars(terms).items()
    }


def set_signatory(
    desk: Desk,
    signatory_id: str,
    signing_class: str = "",
    valid_from: datetime | None = None,
    valid_until: datetime | None = None,
) -> bool:
    """Changes a signatory's class and dates. A leaver is reinstated only by a new last day."""
    terms = signatory_terms(signing_class, valid_from, valid_until)
    with desk.write(Permission.ENROL) as tx:
        signatory = desk.customers.signatory(signatory_id)
        # A request holds only what differs, so that approving it late undoes nothing else.
        change = {name: value for name, value in terms.items() if getattr(signatory, name) != value}
        if not change:
            return True
        if "valid_until" in change and signatory.leave_reason:
            change["leave_reason"] = ""
        summary = tr("Let {} sign for {}: {}").format(
            signatory.name,
            desk.customers.get(signatory.customer_id).name,
            Terms(terms["signing_class"], valid_from, valid_until).in_words(),
        )
        return _change_signatory(desk, tx, signatory_id, summary, **change)


def revoke_signatory(desk: Desk, signatory_id: str, reason: str, when: datetime | None = None) -> bool:
    """Ends a signatory's authority, by default now. A signature like theirs is flagged from then on."""
    if not 0 < len(reason := reason.strip()) <= MAX_NAME:
        raise DeskError(tr("give the reason, in at most {} characters").format(MAX_NAME))
    with desk.write(Permission.ENROL) as tx:
        signatory, until = desk.customers.signatory(signatory_id), timestamp(when) if when else tx.now
        until = min(until, signatory.valid_until or until)  # revoking never lengthens a term
        summary = tr("End the authority of {} for {} on {}: {}").format(
            signatory.name, desk.customers.get(signatory.customer_id).name, day_text(until), reason
        )
        return _change_signatory(desk, tx, signatory_id, summary, valid_until=until, leave_reason=reason)


def _change_signatory(desk: Desk, tx: Transaction, signatory_id: str, summary: str, **terms: Any) -> bool:
    customer_id, change = (
        desk.customers.signatory(signatory_id).customer_id,
        {"signatory_id": signatory_id, **terms},
    )
    if done := desk.approvals.request(tx, "signatory", customer_id, summary, customer_id, **change):
        apply_signatory(desk, tx, customer_id, **change)
    return done


def apply_signatory(desk: Desk, tx: Transaction, customer_id: str, signatory_id: str, **terms: Any) -> None:
    tx.lock(customer_id)
    left = desk.customers.signatory(signatory_id)
    if left.leave_reason and "valid_until" in terms and "leave_reason" not in terms:
        raise DeskError(tr("{} has left since this was asked for: decline it").format(left.name))
    desk.customers.update_signatory(tx, signatory_id, **terms)
    if terms.get("leave_reason") and terms["valid_until"] <= tx.now:
        theirs = [old.id for old in desk.specimens.in_use(customer_id) if old.signatory_id == signatory_id]
        desk.specimens.set_state(tx, theirs, "revoked")
    desk.customers.note_change(tx, customer_id)
    desk.queue.outdate(tx, customer_id)
    tx.log("customer.signatory", customer_id, signatory=signatory_id)


def checked_phones(phones: Sequence[Phone]) -> list[Phone]:
    if len(phones) > MAX_PHONES or any(len(phone.name) > MAX_NAME for phone in phones):
        raise DeskError(
            tr("a customer has at most {} phone numbers, each with a short name").format(MAX_PHONES)
        )
    return list(dict.fromkeys(phones))


def set_phones(desk: Desk, customer_id: str, phones: Sequence[Phone]) -> bool:
    """Replaces the numbers that call-backs go to."""
    phones = checked_phones(phones)
    with desk.write(Permission.ENROL) as tx:
        if phones == desk.customers.phones(customer_id):
            return True
        numbers = ", ".join(f"{phone.number} {phone.name}".strip() for phone in phones) or "–"
        summary = tr("Set the phone numbers of {} to: {}").format(
            desk.customers.get(customer_id).name, numbers
        )
        stored = [vars(phone) for phone in phones]
        if done := desk.approvals.request(tx, "phones", customer_id, summary, customer_id, phones=stored):
            apply_phones(desk, tx, customer_id, stored)
    return done


def apply_phones(desk: Desk, tx: Transaction, customer_id: str, phones: list[dict[str, str]]) -> None:
    desk.customers.set_phones(tx, customer_id, phones)
    tx.log("customer.phones", customer_id)


def keep_card(desk: Desk, customer_id: str, name: str, data: bytes) -> None:
    """Keeps the file of a signature card or mandate, for operators and auditors to see."""
    with desk.write(Permission.ENROL) as tx:
        tx.lock(desk.customers.get(customer_id).id)
        if tx.put_blob(data) not in {card.document for card in desk.customers.cards(customer_id)}:
            tx.log("customer.card", customer_id, card=desk.customers.add_card(tx, customer_id, name, data))


def _free_keys(desk: Desk, accounts: Sequence[str]) -> list[str]:
    keys = list(dict.fromkeys(map(checked_account, accounts)))
    for key, owner in desk.customers.by_accounts(keys).items():
        raise DeskError(tr("the account {} belongs to {} already").format(key, owner.name))
    return keys
