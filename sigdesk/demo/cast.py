"""The demo's customers, and their enrolment from signature declarations."""

from functools import cache

import numpy as np

from sigdesk.desk.actions.customers import add_customer
from sigdesk.desk.actions.enrol import check_specimens, enrol_specimens
from sigdesk.desk.actions.generate import without_second_person
from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.mandates import Mandate
from sigdesk.desk.rules.permissions import Permission
from sigdesk.samples.pages import SamplePage, make_declaration
from sigdesk.samples.people import SampleCustomer, make_customer, make_customers

_CUSTOMERS_IN_A_COMMIT = 5000
_rng = np.random.default_rng(11)

SOLE = tuple(make_customer(_rng, company=place % 3 != 2) for place in range(8))
JOINT = make_customer(_rng, company=True, signatories=2)  # its two signatories must both sign
NEWCOMER = make_customer(_rng, company=True)  # has no specimens yet, so that enrolling can be tried


@cache
def declaration(customer: SampleCustomer, signatory: int = 0) -> SamplePage:
    rng = np.random.default_rng([int(customer.account), signatory])
    return make_declaration(customer, rng, signatory=signatory)


def _add(desk: Desk, customer: SampleCustomer) -> None:
    needed = len(customer.signatories)
    add_customer(
        desk, customer.name, customer.account, other_accounts=[customer.iban], mandate=Mandate.of_any(needed)
    )


def add_cast(desk: Desk) -> None:
    for customer in (*SOLE, JOINT, NEWCOMER):
        _add(desk, customer)


def enrol(desk: Desk, customer: SampleCustomer) -> None:
    """Unless they have had specimens, or were erased."""
    known = desk.customers.by_account(customer.account)
    if customer is NEWCOMER or known is None or desk.specimens.of(known.id):
        return
    pages = {name: declaration(customer, place) for place, name in enumerate(customer.signatories)}
    checked = {
        name: check_specimens(desk, [box.cut(page.image) for box in page.boxes])
        for name, page in pages.items()
    }
    with without_second_person(desk):
        for name, specimens in checked.items():
            enrol_specimens(desk, known.id, name, specimens)


def add_customers(desk: Desk, total: int) -> None:
    """Customers without specimens, until the desk has `total`: for trying the search at size."""
    while (count := desk.customers.count()) < total:
        batch = make_customers(np.random.default_rng([1, count]), min(total - count, _CUSTOMERS_IN_A_COMMIT))
        with desk.write(Permission.ENROL):
            taken = desk.customers.by_accounts(customer.account for customer in batch)
            for customer in batch:
                if customer.account not in taken:
                    _add(desk, customer)
