"""Counts reused signatures caught and false alarms: `python -m tests.desk.reuse_trial INDEX`.

Each writer of the index is a customer, whose genuine signatures arrive as orders, stamped or not by chance.
Some are then cut out of their order, rescaled, turned and sent again on another.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from sigdesk.desk.actions.customers import add_customer
from sigdesk.desk.actions.prepare import save_preparation
from sigdesk.desk.desk import Desk
from sigdesk.desk.reuse import start_search
from sigdesk.desk.rules.findings import Preparation
from sigdesk.desk.scoring import score
from sigdesk.evaluation.alterations import pasted
from sigdesk.evaluation.labels import by_writer, read_index
from sigdesk.samples.scanning import CHANNELS
from tests.desk.bank import receive

COPIES = 6  # of each writer


def main(index):
    rng, counts = np.random.default_rng(0), defaultdict(Counter)

    def count(kind, features, order_id, original):
        for ahead in (True, False):
            search, _ = start_search(desk, features, customer.id, order_id, ahead)
            found = search()
            outcome = "clear" if found is None else "caught" if found == original else "false alarm"
            counts[kind, "prepared ahead" if ahead else "boxed by the operator"][outcome] += 1

    with tempfile.TemporaryDirectory() as folder, Desk(folder, create=True, threads=1) as desk:
        for number, signatures in enumerate(by_writer(read_index(Path(index))).values()):
            customer, twins, orders = (
                add_customer(desk, f"Writer {number}", f"{number}"),
                defaultdict(list),
                [],
            )
            for signature in signatures:
                twins[signature.original] += [signature] if signature.kind == "genuine" else []
            for signature in (both[rng.integers(len(both))] for both in twins.values() if both):
                order, crop = receive(desk), signature.read()
                scored = score(desk, crop, customer.id, order_id=order.id, ahead=True)
                save_preparation(desk, order, Preparation(customer.id, "sidecar", signatures=(scored,)))
                orders.append((order.id, scored, signature.stamp))
            for order_id, scored, _ in orders:
                count("genuine", scored.features, order_id, None)
            for order_id, scored, had_stamp in orders[:COPIES]:
                stamp = not had_stamp and rng.random() < 0.5
                copy = pasted(scored.raw, CHANNELS[rng.integers(len(CHANNELS))], stamp, rng)
                kind = "copy, stamped" if stamp or had_stamp else "copy, unstamped"
                count(kind, desk.verifier.describe(copy), None, order_id)
    for key, outcomes in sorted(counts.items()):
        print(*key, dict(outcomes), sep=": ")


if __name__ == "__main__":
    main(sys.argv[1])
