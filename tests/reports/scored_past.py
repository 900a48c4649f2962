"""A past of made-up scores, placed against the desk's thresholds so that no test hangs on the models."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
from scipy.special import expit, logit

from sigdesk.desk.actions.customers import add_customer
from sigdesk.desk.actions.generate import PastDecision, PastOrder, begin_demo, fill
from sigdesk.desk.rules.decisions import Draft
from sigdesk.desk.rules.facts import Details
from sigdesk.store.values import new_id
from tests.reports.conftest import PAGE, REASONS, SIGNATURE

CONDITION = "several/unstamped/scan"


def around(threshold, log_odds, count):
    """Scores that lie so far from a threshold, give or take a little."""
    return expit(logit(threshold) + np.random.default_rng(count).normal(log_odds, 0.1, count)).tolist()


def add_orders(desk, scores, verdict="accept", truth=None, signatures=1):
    """An order for each score. Ten signatories take turns."""
    begin_demo(desk)
    customer = desk.customers.by_account("1") or add_customer(desk, "Harbour Mills", "1")
    with desk.store.transaction() as tx:
        for number in range(len(desk.customers.signatories(customer.id)), 10):
            desk.customers.add_signatory(tx, customer.id, f"Signatory {number}")
            tx.log("customer.signatory", customer.id)
    signatories, now = desk.customers.signatories(customer.id), datetime.now(UTC)
    thresholds = desk.verifier.calibration.thresholds[CONDITION]
    scored = {"customer_id": customer.id, "condition": CONDITION, "models": desk.verifier.versions}

    def order(number, score):
        signature = replace(
            SIGNATURE,
            raw=np.frombuffer(new_id().encode(), np.uint8)[None],
            signatory_id=signatories[number % 10].id,
            score=score,
            band=thresholds.band(score),
            thresholds=thresholds,
            **scored,
        )
        draft = Draft(new_id(), verdict, REASONS[verdict], "", customer.id, (signature,) * signatures)
        channel = ("grey", "colour")[number // 10 % 2]
        return PastOrder(
            "a.png", PAGE, Details(), channel, now, (PastDecision(draft, "anna", now),), truth=truth
        )

    fill(desk, [order(*numbered) for numbered in enumerate(scores)])
