"""Fills a desk from labelled orders, as if each had been decided there and its truth found out.

python -m tests.training.adapt.desks ORDERS/index.csv DESK [MODELS]
"""

import sys
from pathlib import Path
from zlib import crc32

from sigdesk.desk.decisions import Draft
from sigdesk.desk.desk import Desk
from sigdesk.desk.files import Source
from sigdesk.evaluation.labels import by_writer, read_index
from sigdesk.evaluation.trials import specimens_among


def fill_desk(desk, signatures):
    for writer, own in by_writer(signatures).items():
        customer, specimens = (
            desk.customers.add(writer, f"{crc32(writer.encode()):010}"),
            specimens_among(own),
        )
        desk.specimens.enrol(customer.id, writer, desk.specimens.check([one.read() for one in specimens]))
        twins = {}
        for one in own:
            if one not in specimens:
                twins.setdefault(one.original, []).append(one)
        # An order arrives once: by turns, the stamped twin or the other.
        for one in (both[turn % len(both)] for turn, both in enumerate(twins.values())):
            (order_id,) = desk.files.receive(Source(str(one.file)), one.file.read_bytes(), 1).order_ids
            desk.queue.claim(order_id)
            signature = desk.scoring.score(one.read(), customer.id, order_id=order_id)
            forged = one.kind == "forged"
            verdict = ("reject", "signature-differs") if forged else ("accept", "customer-confirmed")
            desk.decisions.decide(Draft(order_id, *verdict, customer_id=customer.id, signatures=(signature,)))
            if forged:
                desk.review.record_truth(order_id, "forged", "fraud-case")


if __name__ == "__main__":
    with Desk(sys.argv[2], create=True) as desk:
        for models in sys.argv[3:]:
            desk.models.install(Path(models), override="the starting point of an experiment")
        fill_desk(desk, read_index(Path(sys.argv[1])))
