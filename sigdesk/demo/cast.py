"""The demo's customers, and their enrolment from signature declarations and a card."""

from decimal import Decimal
from functools import cache

import numpy as np

from sigdesk.desk.actions.customers import add_customer, keep_card, revoke_signatory, set_phones
from sigdesk.desk.actions.enrol import check_specimens, enrol_signatory
from sigdesk.desk.actions.generate import without_second_person
from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.customers import Customer, Phone
from sigdesk.desk.rules.mandates import ANY_ONE, ANYONE, Mandate, Tier
from sigdesk.desk.rules.permissions import Permission
from sigdesk.samples import files
from sigdesk.samples.cards import make_card
from sigdesk.samples.pages import SamplePage, make_declaration
from sigdesk.samples.people import SampleCustomer, make_customer, make_customers

_CUSTOMERS_IN_A_COMMIT = 5000
_rng = np.random.default_rng(11)

SOLE = tuple(make_customer(_rng, company=index % 3 != 2) for index in range(8))
JOINT = make_customer(_rng, company=True, signatories=2)  # its two signatories must both sign
NEWCOMER = make_customer(_rng, company=True)  # has no specimens yet, so that enrolling can be tried
TIERED = make_customer(_rng, company=True, signatories=4)  # has a card, classes and a limit
CAST = (*SOLE, JOINT, NEWCOMER, TIERED)
_CLASSES = "AABB"  # of TIERED's signatories
LEAVER = 3  # the index of the signatory who has left
_MANDATES = {
    SOLE[5]: Mandate(facsimiles=True),
    SOLE[7]: Mandate(instructions="Orders for salaries must name the month."),
    JOINT: Mandate.of_any(2),
    TIERED: Mandate((Tier(Decimal(10_000), ((ANYONE,),)), Tier(None, (("A", "A"), ("A", "B")))), "EUR"),
}


@cache
def declaration(customer: SampleCustomer, signatory: int = 0) -> SamplePage:
    rng = np.random.default_rng([int(customer.account), signatory])
    return make_declaration(customer, rng, signatory=signatory)


def card() -> SamplePage:
    """The signature card of the customer TIERED."""
    rows = {
        f"{name}, class {_CLASSES[index]}": TIERED.hand(index)
        for index, name in enumerate(TIERED.signatories)
    }
    holder = f"{TIERED.name}, account {TIERED.account}"
    return make_card(
        holder, "Any one up to EUR 10,000; above, two A, or A and B", rows, np.random.default_rng(12)
    )


def supplier(customer: SampleCustomer) -> SampleCustomer:
    """The payee whom the customer has always paid."""
    return make_customer(np.random.default_rng([5, int(customer.account)]), company=True)


def _add(desk: Desk, customer: SampleCustomer) -> Customer:
    mandate = _MANDATES.get(customer, ANY_ONE)
    return add_customer(
        desk, customer.name, customer.account, other_accounts=[customer.iban], mandate=mandate
    )


def add_cast(desk: Desk) -> None:
    for index, customer in enumerate(CAST):
        # These London numbers are set aside for fiction.
        phones = [
            Phone(f"+44 20 7946 0{index:02}{line}", name)
            for line, name in enumerate(customer.signatories[:2])
        ]
        set_phones(desk, _add(desk, customer).id, phones)


def enrol(desk: Desk, customer: SampleCustomer) -> None:
    """Enrols a customer's signatories, unless the customer has had specimens or was erased."""
    known = desk.customers.by_account(customer.account)
    if customer is NEWCOMER or known is None or desk.specimens.of(known.id):
        return
    names, is_tiered = customer.signatories, customer is TIERED
    pages = [card()] if is_tiered else [declaration(customer, index) for index in range(len(names))]
    crops = [box.cut(page.image) for page in pages for box in page.boxes]
    checked = [check_specimens(desk, crops[first : first + 3]) for first in range(0, len(crops), 3)]
    with without_second_person(desk):
        for index, name in enumerate(names):
            terms = {"signing_class": _CLASSES[index]} if is_tiered else {}
            enrolment = enrol_signatory(desk, known.id, name, terms, checked[index])
            if is_tiered and index == LEAVER:
                revoke_signatory(desk, enrolment.signatory_id, "No longer with the company")
        if is_tiered:
            keep_card(desk, known.id, "card.pdf", files.scanned_pdf([pages[0].image]))


def add_customers(desk: Desk, total: int) -> None:
    """Adds customers without specimens until the desk has `total`, to try the search at size."""
    while (count := desk.customers.count()) < total:
        batch = make_customers(np.random.default_rng([1, count]), min(total - count, _CUSTOMERS_IN_A_COMMIT))
        with desk.write(Permission.ENROL):
            taken = desk.customers.by_accounts(customer.account for customer in batch)
            for customer in batch:
                if customer.account not in taken:
                    _add(desk, customer)
