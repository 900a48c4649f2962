"""A small bank of generated customers and orders, prepared once by the real models."""

from decimal import Decimal
from functools import cache

import numpy as np

from sigdesk.demo.cast import JOINT, NEWCOMER, SOLE, declaration
from sigdesk.desk.actions.claim import park_order
from sigdesk.desk.actions.customers import add_customer
from sigdesk.desk.actions.enrol import check_specimens, enrol_specimens
from sigdesk.desk.actions.prepare import save_preparation
from sigdesk.desk.actions.receive import receive_file
from sigdesk.desk.records.files import Source
from sigdesk.desk.rules.facts import Details
from sigdesk.desk.rules.mandates import Mandate
from sigdesk.documents import open_document
from sigdesk.intake.preparing import prepare
from sigdesk.samples import files
from sigdesk.samples.pages import make_order
from sigdesk.samples.people import make_payment

ANNA, BORIS = SOLE[2], SOLE[0]


@cache
def page(payer, seed, signer=None, signing=None):
    """Signed by each signatory of `signer`, by default the payer. One `signing` is one and the same ink."""
    signer, pen = signer or payer, np.random.default_rng([1, signing or seed])
    inks = [signer.hand(index).sign(pen) for index in range(len(signer.signatories))]
    rng = np.random.default_rng([2, seed])
    return make_order(make_payment(rng, payer), rng, signatures=inks, channel="grey", layout="form")


def pdf(*pages):
    return files.scanned_pdf([one.image for one in pages])


# By reference, in the queue's order: the payer that the bank's list names, and the pages.
ORDERS = {
    "first": lambda: (ANNA, [page(ANNA, 1)]),
    "second": lambda: (BORIS, [page(BORIS, 2)]),
    "stranger": lambda: (ANNA, [page(ANNA, 3, signer=NEWCOMER)]),
    "joint": lambda: (JOINT, [page(JOINT, 4)]),
    "batch": lambda: (BORIS, [page(BORIS, 5), page(BORIS, 6)]),
    "reused": lambda: (ANNA, [page(ANNA, 7, signing=1)]),
    "unlisted": lambda: (None, [page(BORIS, 8)]),
}


def enrol(desk, *customers):
    for customer in customers:
        needed = len(customer.signatories)
        added = add_customer(desk, customer.name, customer.account, mandate=Mandate.of_any(needed))
        for index, name in enumerate(customer.signatories):
            sheet = declaration(customer, index)
            enrol_specimens(
                desk, added.id, name, check_specimens(desk, [box.cut(sheet.image) for box in sheet.boxes])
            )


def receive(desk, reference):
    """The order's id, once it is prepared."""
    payer, pages = ORDERS[reference]()
    data, details = (
        pdf(*pages),
        Details(reference, Decimal(250), "EUR", account=payer.account if payer else ""),
    )
    (order_id,) = receive_file(desk, Source(f"{reference}.pdf"), data, len(pages), details).order_ids
    order = desk.orders.get(order_id)
    with open_document(data) as document:
        save_preparation(desk, order, prepare(desk, order, document))
    return order_id


def stock(desk):
    """Every order is left parked, for a test to resume those that it wants."""
    enrol(desk, ANNA, BORIS, JOINT)
    orders = {reference: receive(desk, reference) for reference in ORDERS}
    for order_id in orders.values():
        park_order(desk, order_id)
    return orders
