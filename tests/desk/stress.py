"""Processes decide orders while they are killed at random, and the server too.

At full size: `python -m tests.desk.stress postgresql` and `python -m tests.desk.stress sqlite`.
"""

import multiprocessing
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from sigdesk.desk.actions.administer import change_setting
from sigdesk.desk.actions.claim import claim_next
from sigdesk.desk.actions.decide import decide
from sigdesk.desk.actions.receive import receive_file
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import ClaimLost
from sigdesk.desk.models import Models
from sigdesk.desk.records.files import Source
from sigdesk.desk.rules.facts import Details
from sigdesk.store.errors import ConnectionLost
from tests.desk.bank import ScriptedVerifier, alone, draft, enrol, outcomes
from tests.postgres import Server, find_programs

CUSTOMERS = 200


def use_scripted_verifier():
    Models.verifier = lambda _: ScriptedVerifier()


def patiently(call, *arguments):
    while True:
        with suppress(ConnectionLost):
            return call(*arguments)
        time.sleep(0.1)


def receive_some(location, first, payers):
    with Desk(location) as desk, desk.store.transaction():
        for number, account in enumerate(payers, first):
            receive_file(desk, Source(f"order-{number}"), b"%d" % number, 1, Details(account=account))


def work(location, confirmations):
    """Writes down each decision's id once the desk has confirmed it."""
    use_scripted_verifier()
    desk = patiently(Desk, location)
    with confirmations.open("ab", buffering=0) as confirmed:
        while multiprocessing.parent_process().is_alive():
            order = patiently(claim_next, desk)
            if order is None:
                time.sleep(0.1)
                continue
            customer = patiently(desk.customers.by_account, order.details.account)
            decision = patiently(draft, desk, order, customer, random.choice(("accept", "reject")))
            with suppress(ClaimLost):
                confirmed.write(f"{patiently(decide, desk, decision).id}\n".encode())


def run(location, folder, processes, orders, kills, server=None):
    """Returns the figures, having checked that each order has exactly one decision."""
    context = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
    context.set_forkserver_preload(["sigdesk.desk.desk", "tests.desk.bank", "tests.postgres"])
    chance, started = random.Random(1), time.monotonic()

    def start(number):
        worker = context.Process(target=work, args=(location, folder / f"confirmed-{number}"), daemon=True)
        worker.start()
        return worker

    with Desk(location, create=True) as desk:
        alone(desk)
        change_setting(desk, "lease_seconds", 1 + orders // 5000)
        accounts = [
            enrol(desk, account=str(number)).account for number in range(min(CUSTOMERS, orders // 20))
        ]
        payers = chance.choices(accounts, k=orders)
        with context.Pool(processes) as pool:
            pool.starmap(
                receive_some,
                [(location, first, payers[first : first + 100]) for first in range(0, orders, 100)],
            )
        # Kills are spread over the work, not over time, so that all of them fall while there is work.
        events = [(chance.uniform(0, 0.8) * orders, "kill") for _ in range(kills)]
        events = sorted(events + [(orders / 2, "restart")] * bool(server))
        workers, happened = [start(number) for number in range(processes)], Counter()
        try:
            while (left := patiently(desk.queue.count)) or events:
                assert all(worker.is_alive() for worker in workers), "a worker failed by itself"
                while events and events[0][0] <= orders - left:
                    happened[event := events.pop(0)[1]] += 1
                    if event == "restart":
                        server.crash()
                        server.start()
                    else:
                        workers[number := chance.randrange(processes)].kill()
                        workers[number].join()
                        workers[number] = start(number)
                time.sleep(0.02 + orders / 200_000)
        finally:
            for worker in workers:
                worker.kill()
                worker.join()
        confirmed = [line for path in folder.glob("confirmed-*") for line in path.read_text().split()]
        decided = dict(desk.store.stream("SELECT id, order_id FROM decisions"))
        assert len(set(confirmed)) == len(confirmed) and set(confirmed) <= decided.keys()
        assert len(decided) == len(set(decided.values())) == len(outcomes(desk)) == orders
        assert len(confirmed) >= orders - kills - processes
        assert desk.verify().problem is None
    return {
        "decided": len(decided),
        "confirmed": len(confirmed),
        **happened,
        "seconds": round(time.monotonic() - started),
    }


if __name__ == "__main__":
    use_scripted_verifier()
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:] == ["postgresql"]:
            server = Server(find_programs(), durable=True)
            print(run(server.url(server.new_database()), Path(scratch), 16, 20_000, 200, server))
        else:
            print(run(f"{scratch}/desk", Path(scratch), 4, 20_000, 200))
