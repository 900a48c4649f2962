from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pytest

from sigdesk.desk.actions.customers import add_customer
from sigdesk.desk.actions.generate import PastDecision, PastOrder, begin_demo, fill
from sigdesk.desk.rules.decisions import Draft
from sigdesk.desk.rules.facts import Details
from sigdesk.desk.rules.signature import Signature
from sigdesk.store.values import new_id
from sigdesk.vision.bands import Thresholds
from sigdesk.vision.box import Box
from sigdesk.vision.image import encode_png

CROP = np.full((20, 40), 200, np.uint8)
PAGE = encode_png(np.full((300, 200), 255, np.uint8))
BANDS = Thresholds(0.4, 0.7)
REASONS = {"accept": "signature-matches", "reject": "signature-differs", "refer": "signature-doubtful"}
SIGNATURE = Signature(
    *(0, 0, Box(5, 6, 40, 20), CROP, CROP, None, None, (), (0.9, 0.8), 0.9, "match", (), BANDS),
    *("", False, None, {"verifier": "v1"}, ""),
)


@pytest.fixture
def past(desk):
    """Adds an order with these decisions, and returns their ids."""
    begin_demo(desk)
    customer = add_customer(desk, "Işık 商事", "00860123456789012")

    def add(*verdicts, at="2026-03-02T12:00", scores=(0.9,), operator="anna", note="", seconds=3, keys=None):
        moment, order_id = datetime.fromisoformat(at).astimezone(UTC), new_id()
        signatures = tuple(
            replace(
                SIGNATURE,
                customer_id=customer.id,
                score=score,
                band=BANDS.band(score),
                box=Box(5 + x, 6, 40, 20),
            )
            for x, score in enumerate(scores)
        )
        drafts = [
            Draft(order_id, one, REASONS[one], note, customer.id, signatures, seconds=seconds, keys=keys)
            for one in verdicts
        ]
        details = Details(
            f"REF-{desk.history.count()}",
            Decimal("1234.50"),
            "EUR",
            payee="Ostwind Ltd",
            payee_account="00420042",
        )
        decisions = tuple(PastDecision(draft, operator, moment) for draft in drafts)
        fill(desk, [PastOrder("isik.png", PAGE, details, "grey", moment, decisions)])
        return [draft.id for draft in drafts]

    add.customer = customer
    return add


@pytest.fixture
def export(desk, capsys):
    """Runs `sigdesk export`, and returns its exit code and what it printed."""
    from sigdesk.cli.main import main

    def run(*words):
        code = main(["export", *map(str, words), "--desk", desk.location])
        return code, "".join(capsys.readouterr())

    return run
