"""Fills a desk from labelled orders, as if each had been decided there and its truth found out.

python -m tests.training.adapt.desks ORDERS/index.csv DESK [MODELS]
"""

import sys
from pathlib import Path
from zlib import crc32

from sigdesk.desk.actions.claim import claim_order
from sigdesk.desk.actions.customers import add_customer
from sigdesk.desk.actions.decide import decide
from sigdesk.desk.actions.enrol import check_specimens, enrol_specimens
from sigdesk.desk.actions.install_models import install_models
from sigdesk.desk.actions.qa import record_truth
from sigdesk.desk.actions.receive import receive_file
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.files import Source
from sigdesk.desk.scoring import score
from sigdesk.evaluation.labels import by_writer, read_index
from sigdesk.evaluation.trials import specimens_among
from tests.desk.bank import draft


def fill_desk(desk, signatures):
    for writer, own in by_writer(signatures).items():
        customer, specimens = (
            add_customer(desk, writer, f"{crc32(writer.encode()):010}"),
            specimens_among(own),
        )
        enrol_specimens(desk, customer.id, writer, check_specimens(desk, [one.read() for one in specimens]))
        twins = {}
        for one in own:
            if one not in specimens:
                twins.setdefault(one.original, []).append(one)
        # An order arrives once: by turns, the stamped twin or the other.
        for one in (both[turn % len(both)] for turn, both in enumerate(twins.values())):
            (order_id,) = receive_file(desk, Source(str(one.file)), one.file.read_bytes(), 1).order_ids
            order = claim_order(desk, order_id)
            signature = score(desk, one.read(), customer.id, order_id=order_id)
            forged = one.kind == "forged"
            decision, reason = ("reject", "signature-differs") if forged else ("accept", "customer-confirmed")
            decide(desk, draft(desk, order, customer, decision, reason=reason, signatures=(signature,)))
            if forged:
                record_truth(desk, order_id, "forged", "fraud-case")


if __name__ == "__main__":
    with Desk(sys.argv[2], create=True) as desk:
        for models in sys.argv[3:]:
            install_models(desk, Path(models), override="the starting point of an experiment")
        fill_desk(desk, read_index(Path(sys.argv[1])))
