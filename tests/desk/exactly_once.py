"""The promise: the payment system gets each accepted order exactly once, for the account that was checked.

A long run: `python -m tests.desk.exactly_once sqlite 300`, or with `postgresql`.
"""

import itertools
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from sigdesk.desk import scoring
from sigdesk.desk.actions.amend import choose_customer, split_order, try_box
from sigdesk.desk.actions.back_up import back_up, restore
from sigdesk.desk.actions.claim import claim_order, release_claims
from sigdesk.desk.actions.decide import decide
from sigdesk.desk.actions.erase import erase_customer
from sigdesk.desk.actions.prepare import claim_unprepared, save_preparation
from sigdesk.desk.actions.receive import receive_file
from sigdesk.desk.cases import load_case
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.models import Models
from sigdesk.desk.records.files import Source
from sigdesk.desk.records.queue import QueueFilter
from sigdesk.desk.rules.decisions import Draft, Obstructed
from sigdesk.desk.rules.facts import Fact
from sigdesk.desk.rules.findings import Preparation
from sigdesk.desk.rules.obstacles import obstacles
from sigdesk.desk.rules.orders import Inspection
from sigdesk.desk.rules.states import WAITING
from sigdesk.documents.renderer import Renderer
from sigdesk.vision.box import Box
from tests.desk.bank import ScriptedVerifier, alone, enrol, signed_by
from tests.desk.payment_system import PaymentSystem
from tests.postgres import shared_server

WRITERS = {"1111111": 10, "2222222": 50, "3333333": 90}  # by account
REPEATS = {"duplicate", "reused", "paid-otherwise"}
STEPS = Counter()
picks = st.integers(0, 99)


@dataclass(frozen=True, eq=False)
class Page:
    """One order as the customer meant it. Its amount tells it from all others."""

    account: str
    amount: str
    crop: np.ndarray
    scan: int = 0  # a second scan has other pixels


class Bank(RuleBasedStateMachine):
    engine = "sqlite"

    def __init__(self):
        super().__init__()
        self.folder, self.numbers = Path(tempfile.mkdtemp()), itertools.count(1)
        self.desk = Desk(self.new_location(), create=True)
        alone(self.desk)
        for account, writer in WRITERS.items():
            enrol(self.desk, writer, f"Customer {writer}", account, f"Signatory {writer}")
        self.system, self.inbox, self.contents = PaymentSystem(), {}, {}
        self.backups, self.in_hand, self.unreconciled = [], {}, False
        self.payers = {}  # the true account of each amount

    def new_location(self):
        if self.engine == "sqlite":
            return str(self.folder / f"desk-{next(self.numbers)}")
        return shared_server().url(shared_server().new_database())

    def new_page(self, account):
        page = Page(account, f"{next(self.numbers)}.00", signed_by(WRITERS[account]))
        self.payers[page.amount] = account
        return page

    def deliver(self, name, pages):
        """As the inbox does it, for a file that is new, has grown, or is met again after a restore."""
        data = f"{name} {[page.amount for page in pages]}".encode()
        known = [file for file in self.desk.files.from_path(name) if file.state == "queued"]
        self.inbox[name] = pages
        arrival = receive_file(
            self.desk, Source(name), data, len(pages), grown_from=known[-1].id if known else None
        )
        self.contents[arrival.file.digest] = pages

    def pages_of(self, order):
        return {index: self.contents[order.document][index] for index in order.pages}

    def waiting(self):
        return self.desk.queue.list(QueueFilter(WAITING))

    @rule(account=st.sampled_from(list(WRITERS)))
    def an_order_arrives(self, account):
        self.deliver(f"order-{next(self.numbers)}", [self.new_page(account)])

    @precondition(lambda self: self.inbox)
    @rule(pick=picks, scanned_again=st.booleans())
    def it_comes_through_another_channel(self, pick, scanned_again):
        page, number = choose(list(self.inbox.values()), pick)[0], next(self.numbers)
        self.deliver(f"copy-{number}", [replace(page, scan=number) if scanned_again else page])

    @precondition(lambda self: self.inbox)
    @rule(pick=picks)
    def a_file_grows(self, pick):
        name = choose(list(self.inbox), pick)
        self.deliver(name, [*self.inbox[name], self.new_page(self.inbox[name][0].account)])

    @rule()
    def the_inbox_is_read_again(self):
        for name, pages in list(self.inbox.items()):
            self.deliver(name, pages)

    @rule(worker=st.sampled_from("AB"))
    def a_preparer_takes_a_step(self, worker):
        """It either works an order out or saves one, so that two can be at work on two copies at once."""
        if worker in self.in_hand:
            with suppress(DeskError):  # its order or customer was erased meanwhile
                save_preparation(self.desk, *self.in_hand.pop(worker))
        elif order := claim_unprepared(self.desk):
            self.in_hand[worker] = order, self.preparation(order)

    @rule()
    def the_preparers_catch_up(self):
        while self.in_hand or self.desk.queue.first_unprepared(self.desk.settings.lease(), lock=False):
            for worker in "AB":
                self.a_preparer_takes_a_step(worker)

    def preparation(self, order):
        pages = self.pages_of(order)
        first = pages[order.pages.start]
        payer = self.desk.customers.by_account(first.account)
        customer_id = order.customer_id if order.customer_source == "operator" else payer and payer.id
        place = {"order_id": order.id, "ahead": True}
        signatures = tuple(
            scoring.score(self.desk, page.crop, customer_id, page=index, **place)
            for index, page in pages.items()
        )
        read = {
            "account": first.account,
            "amount": first.amount,
            "currency": "EUR",
            "payee_account": "999999",
        }
        return Preparation(
            customer_id,
            "text" if customer_id else "",
            signatures=signatures,
            inspection=Inspection(tuple(pages)),
            facts=tuple(Fact(name, value, "text", order.pages.start) for name, value in read.items()),
            fingerprint=f"{first.amount}/{first.scan}",
        )

    @rule(pick=picks, wish=st.sampled_from(["accept", "accept", "accept", "reject", "refer", "wrong payer"]))
    def an_operator_decides(self, pick, wish):
        if prepared := [order for order in self.waiting() if order.prepared]:
            self.work_on(claim_order(self.desk, choose(prepared, pick).id), wish)
            release_claims(self.desk)

    @rule(pick=picks, wish=st.sampled_from(["accept", "reject", "refer"]))
    def a_decision_is_corrected(self, pick, wish):
        if decided := self.desk.orders.select("WHERE q.id IS NULL ORDER BY o.id", []):
            order = choose(decided, pick)
            self.work_on(order, wish, corrects=order.last_decision_id)

    def work_on(self, order, wish, corrects=None):
        """A hurried operator, who presses the one key first and reads the obstacles only if it is refused."""
        desk, pages = self.desk, self.pages_of(order)
        if len(pages) > 1:
            split_order(desk, order.id, pages)
            return
        payer = desk.customers.by_account(pages[order.pages.start].account)
        if wish == "wrong payer" and (
            others := [other for other in desk.customers.search("") if other != payer]
        ):
            payer = others[0]
        customer_id = payer and payer.id
        if not corrects and customer_id != order.customer_id:
            choose_customer(desk, order.id, customer_id)
        signatures = desk.preparations.signatures(order.id)
        if not signatures or not scoring.is_current(desk, signatures, customer_id):
            crop, place = pages[order.pages.start].crop, {"box": Box(0, 0, 16, 8), "page": order.pages.start}
            signatures = (try_box(desk, order.id, crop, customer_id, **place),)
        draft = Draft(order.id, "accept", customer_id=customer_id, signatures=signatures, corrects=corrects)
        if wish in ("reject", "refer"):
            draft = replace(draft, decision=wish, reason=f"{wish}-other")
        try:
            decide(desk, draft)
        except Obstructed:
            case = replace(load_case(desk, desk.orders.get(order.id), customer_id), signatures=signatures)
            codes = frozenset(found.code for found in obstacles(case)) or {"reused"}
            if wish == "wrong payer":
                return
            if codes & REPEATS or payer is None:
                decide(desk, replace(draft, decision="reject", reason="duplicate"))
            else:
                decide(desk, replace(draft, reason="accept-other", waived=codes))
        STEPS["decisions"] += 1

    @rule(at_most=st.sampled_from([None, None, 1]))
    def the_payment_system_polls(self, at_most):
        self.system.poll(self.desk, at_most if self.desk.outcomes.mark("acknowledged") else None)

    @precondition(lambda self: not self.unreconciled)
    @rule()
    def a_backup_is_taken(self):
        self.backups.append(self.folder / f"backup-{next(self.numbers)}")
        back_up(self.desk, self.backups[-1])

    @precondition(lambda self: self.backups)
    @rule(pick=picks)
    def a_backup_is_restored(self, pick):
        self.desk.close()
        restore(choose(self.backups, pick), location := self.new_location())
        self.desk, self.in_hand, self.unreconciled = Desk(location), {}, True
        STEPS["restores"] += 1

    @precondition(lambda self: not self.unreconciled)
    @rule(account=st.sampled_from(list(WRITERS)), in_the_backup=st.booleans())
    def a_paid_order_is_lost(self, account, in_the_backup):
        """Chance alone would seldom put these steps in a row."""
        steps = [self.a_backup_is_taken, lambda: self.an_order_arrives(account)]
        for step in (*(steps[::-1] if in_the_backup else steps), self.a_day_goes_by):
            step()
        self.a_backup_is_restored(-1)

    @precondition(lambda self: self.unreconciled)
    @rule()
    def the_administrator_reconciles(self):
        STEPS["lost outcomes"] += self.system.reconcile(self.desk).lost
        self.unreconciled = False

    @rule()
    def a_customer_is_erased(self):
        if customer := self.desk.customers.by_account("3333333"):
            with suppress(DeskError):  # an order is not prepared, or an outcome not read
                STEPS["erasures"] += erase_customer(self.desk, customer.id)

    @precondition(lambda self: self.inbox)
    @rule()
    def a_day_goes_by(self):
        self.the_inbox_is_read_again()
        self.work_off_the_queue()
        self.system.poll(self.desk)

    def work_off_the_queue(self):
        while True:
            self.the_preparers_catch_up()
            if not self.waiting():
                return
            self.an_operator_decides(0, "accept")

    @invariant()
    def nothing_is_paid_twice_or_from_another_account(self):
        STEPS["steps"] += 1
        paid = self.system.paid.values()
        assert len({line.amount for line in paid}) == len(paid)
        assert all(line.account == self.payers[line.amount] for line in paid)

    def teardown(self):
        try:
            if sys.exc_info()[0] is None:
                self.nothing_accepted_is_left_unpaid()
        finally:
            self.desk.close()
            shutil.rmtree(self.folder)

    def nothing_accepted_is_left_unpaid(self):
        if self.unreconciled:
            self.the_administrator_reconciles()
        self.a_day_goes_by()
        assert not self.system.stopped
        self.nothing_is_paid_twice_or_from_another_account()
        last = [self.desk.history.get(order.last_decision_id) for order in self.desk.orders.select("", [])]
        accepted = Counter(decision.amount for decision in last if decision.decision == "accept")
        paid = {line.amount for line in self.system.paid.values()}
        assert set(accepted.values()) <= {1} and accepted.keys() <= paid
        # What else is paid was accepted before a restore, or belongs to the erased customer.
        lost = {row["amount"] for row in self.desk.outcomes.lost_rows("outcome = 'accept'")}
        assert all(amount in lost or self.payers[amount] == "3333333" for amount in paid - accepted.keys())
        assert self.desk.verify().problem is None
        STEPS.update(runs=1, payments=len(paid))


def choose(choices, pick):
    return choices[pick % len(choices)]


def run(engine, runs, steps, first_seed=1):
    """Needs the scripted verifier, and `Renderer.blanked` replaced, since these files have no real pages."""
    options = settings(
        max_examples=runs,
        stateful_step_count=steps,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    STEPS.clear()
    run_state_machine_as_test(seed(first_seed)(type("Bank", (Bank,), {"engine": engine})), settings=options)
    return dict(STEPS)


if __name__ == "__main__":
    Models.verifier = lambda _: ScriptedVerifier()
    Renderer.blanked = lambda *_: b"blanked"
    print(run(sys.argv[1], int(sys.argv[2]), 60, *map(int, sys.argv[3:])))
