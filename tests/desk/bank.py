"""A small bank for testing the rules, with a scripted verifier, so that no test hangs on a model's skill."""

import itertools
import os
from decimal import Decimal

import numpy as np

from sigdesk.desk.decisions import Draft
from sigdesk.desk.files import Source
from sigdesk.desk.orders import Details
from sigdesk.desk.preparations import Preparation
from sigdesk.vision.bands import Thresholds
from sigdesk.vision.box import Box
from sigdesk.vision.features import Features
from sigdesk.vision.verifier import Result, Verifier

BLANK = np.full((8, 16), 255, np.uint8)
_numbers = itertools.count(1)


def signed_by(writer):
    """A new signing: its first pixel names the writer. Writers one apart are "unsure"."""
    crop = np.random.default_rng([os.getpid(), next(_numbers)]).integers(0, 255, BLANK.shape, np.uint8)
    crop[0, 0] = writer
    return crop


class ScriptedVerifier:
    features_version = "scripted"
    versions = {"verifier": "scripted"}  # noqa: RUF012
    odd_specimens = Verifier.odd_specimens

    def __init__(self):
        self.described = 0

    def examine(self, crop):
        self.described += 1
        return crop // 2, Features(
            "scripted", "no-signature" if crop.min() == 255 else None, cells=crop, ink=crop, cover=crop
        )

    def describe_many(self, crops):
        return [self.examine(crop)[1] for crop in crops]

    def is_copy(self, one, other):
        return np.array_equal(one.cells, other.cells)

    def compare(self, features, specimens):
        if features.problem or not specimens:
            return Result(None, "unscorable", (features.problem or "no-specimen",), (None,) * len(specimens))
        gaps = [abs(int(features.cells[0, 0]) - int(one.cells[0, 0])) for one in specimens]
        each = tuple({0: 0.9, 1: 0.5}.get(gap, 0.1) for gap in gaps)
        thresholds = Thresholds(0.3, 0.7)
        reasons = ("copy",) if any(self.is_copy(features, one) for one in specimens) else ()
        return Result(
            max(each), "unsure" if reasons else thresholds.band(max(each)), reasons, each, thresholds
        )


def enrol(desk, writer=10, name="Harbour Mills", account="0012345678", signatory="First signatory"):
    customer = desk.customers.by_account(account) or desk.customers.add(name, account)
    desk.specimens.enrol(customer.id, signatory, desk.specimens.check([signed_by(writer) for _ in range(3)]))
    return customer


def receive(desk, pages=1, path=None, data=None, **details):
    number = next(_numbers)
    source = Source(path or f"/inbox/order-{number}.pdf")
    arrival = desk.files.receive(source, data or b"order %d" % number, pages, Details(**details))
    return desk.orders.get(arrival.order_ids[0])


def score(desk, order, customer, crop, page=None, x=0):
    page = order.pages.start if page is None else page
    return desk.scoring.score(crop, customer.id, box=Box(x, 0, 16, 8), page=page, order_id=order.id)


def draft(desk, order, customer, decision="accept", writer=10, **more):
    reason = {"accept": "", "reject": "signature-differs", "refer": "signature-doubtful"}[decision]
    more.setdefault("signatures", (score(desk, order, customer, signed_by(writer)),))
    return Draft(order.id, decision, more.pop("reason", reason), customer_id=customer.id, **more)


def decide(desk, customer, decision="accept", writer=10, order=None, **more):
    """Claims an order, a new one unless it is given, and decides it."""
    order = desk.queue.claim((order or receive(desk)).id)
    return desk.history.get(desk.decisions.decide(draft(desk, order, customer, decision, writer, **more)).id)


def prepare(desk, customer, crops=None, source="sidecar", amount="100", currency="EUR"):
    """Receives an order and prepares it, as a worker would."""
    order = receive(desk, amount=amount and Decimal(amount), currency=currency)
    crops = crops or [signed_by(10)]
    signatures = tuple(score(desk, order, customer, crop, x=20 * place) for place, crop in enumerate(crops))
    assert desk.preparations.save(
        order, Preparation(customer.id, source, "fax", (0,), signatures, {"turns": [0]})
    )
    return desk.orders.get(order.id)
