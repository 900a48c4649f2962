"""A small bank for testing the rules, with a scripted verifier, so that no test hangs on a model's skill."""

import itertools
import os
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import numpy as np

from sigdesk.desk import scoring
from sigdesk.desk.actions.amend import try_box
from sigdesk.desk.actions.claim import claim_order
from sigdesk.desk.actions.customers import add_customer
from sigdesk.desk.actions.decide import decide as save_decision
from sigdesk.desk.actions.enrol import check_specimens, enrol_specimens
from sigdesk.desk.actions.feed import read_feed
from sigdesk.desk.actions.prepare import save_preparation
from sigdesk.desk.actions.receive import receive_file
from sigdesk.desk.cases import load_case, prepared_case
from sigdesk.desk.records.files import Source
from sigdesk.desk.rules.decisions import Draft
from sigdesk.desk.rules.facts import Details
from sigdesk.desk.rules.findings import Findings, Preparation
from sigdesk.desk.rules.obstacles import obstacles
from sigdesk.desk.rules.orders import Inspection
from sigdesk.store.chain import Entry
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

    def compare(self, features, specimens, history=()):
        if features.problem or not specimens:
            return Result(None, "unscorable", (features.problem or "no-specimen",), (None,) * len(specimens))
        gaps = [abs(int(features.cells[0, 0]) - int(one.cells[0, 0])) for one in specimens]
        each = tuple({0: 0.9, 1: 0.5}.get(gap, 0.1) for gap in gaps)
        thresholds = Thresholds(0.3, 0.7)
        reasons = ("copy",) if any(self.is_copy(features, one) for one in specimens) else ()
        alone = thresholds.band(max(each))
        past = tuple(0.9 if features.cells[0, 0] == one.cells[0, 0] else 0.1 for one in history)
        best = max(each) if alone == "mismatch" else max(each + past)
        band = "unsure" if reasons else thresholds.band(best)
        return Result(best, band, reasons, each, thresholds, history_scores=past, specimen_band=alone)

    def is_simple(self, specimens):
        return False


def enrol(desk, writer=10, name="Harbour Mills", account="0012345678", signatory="First signatory"):
    customer = desk.customers.by_account(account) or add_customer(desk, name, account)
    enrol_specimens(
        desk, customer.id, signatory, check_specimens(desk, [signed_by(writer) for _ in range(3)])
    )
    return customer


def receive(desk, pages=1, path=None, data=None, **details):
    number = next(_numbers)
    source = Source(path or f"/inbox/order-{number}.pdf")
    arrival = receive_file(desk, source, data or b"order %d" % number, pages, Details(**details))
    return desk.orders.get(arrival.order_ids[0])


def score(desk, order, customer, crop, page=None, x=0, **more):
    page = order.pages.start if page is None else page
    return try_box(desk, order.id, crop, customer.id, box=Box(x, 0, 16, 8), page=page, **more)


def case_of(desk, order, customer, signatures=()):
    return replace(load_case(desk, desk.orders.get(order.id), customer.id), signatures=tuple(signatures))


def in_the_way(desk, order):
    """What lifts each obstacle that an operator would first meet, by its code."""
    return {found.code: found.lift for found in obstacles(prepared_case(desk, desk.orders.get(order.id)))}


def draft(desk, order, customer, decision="accept", writer=10, **more):
    """With a reason for whatever a reason lifts, unless `waived` is given."""
    reason = {"accept": "signature-matches", "reject": "signature-differs", "refer": "signature-doubtful"}
    if "signatures" not in more:
        more["signatures"] = (score(desk, order, customer, signed_by(writer)),)
    if "waived" not in more:
        found = obstacles(case_of(desk, order, customer, more["signatures"]))
        more["waived"] = frozenset(obstacle.code for obstacle in found)
    return Draft(order.id, decision, more.pop("reason", reason[decision]), customer_id=customer.id, **more)


def decide(desk, customer, decision="accept", writer=10, order=None, **more):
    """Claims an order, a new one unless it is given, and decides it."""
    order = claim_order(desk, (order or receive(desk)).id)
    return desk.history.get(save_decision(desk, draft(desk, order, customer, decision, writer, **more)).id)


def correct(desk, customer, last, decision, **more):
    correction = draft(desk, desk.orders.get(last.order_id), customer, decision, corrects=last.id, **more)
    return desk.history.get(save_decision(desk, correction).id)


def one_key(desk, order):
    """Accepts a prepared order as it stands, with no reason."""
    order = claim_order(desk, order.id)
    signatures = desk.preparations.signatures(order.id)
    return save_decision(
        desk, Draft(order.id, "accept", customer_id=order.customer_id, signatures=signatures)
    )


def preparation(desk, order, customer, crops=None, source="sidecar", **more):
    """As a worker would make it."""
    first = order.pages.start
    signatures = tuple(
        scoring.score(
            desk, crop, customer.id, box=Box(20 * place, 0, 16, 8), page=first, order_id=order.id, ahead=True
        )
        for place, crop in enumerate(crops or [signed_by(10)])
    )
    more.setdefault("inspection", Inspection((first,)))
    return Preparation(customer.id, source, "fax", signatures, Findings({first: 1}), **more)


def prepare(desk, customer, crops=None, source="sidecar", amount="100", currency="EUR", order=None, **more):
    """Receives an order, unless one is given, and prepares it."""
    order = desk.orders.get((order or receive(desk, amount=amount and Decimal(amount), currency=currency)).id)
    assert save_preparation(desk, order, preparation(desk, order, customer, crops, source, **more))
    return desk.orders.get(order.id)


def outcomes(desk, after=0):
    """Reads the feed, as the payment system does."""
    lines = []
    read_feed(desk, after, lambda _, rows: lines.extend(rows) or len(lines))
    return lines


def entries(desk):
    return [Entry(**row) for row in desk.store.query("SELECT * FROM log ORDER BY seq")]


def alone(desk):
    """Lets one login do everything, on a server too."""
    with desk.store.transaction() as tx:
        desk.settings.put(tx, "second_person", False)
        tx.log("setting.change")


def days_later(desk, monkeypatch, days):
    clock = desk.store.time
    monkeypatch.setattr(desk.store, "time", lambda: clock() + timedelta(days=days))
