"""On a server, each round trip is a wait for the operator."""

from dataclasses import replace
from decimal import Decimal

import pytest

from sigdesk.desk.actions.approve import approve
from sigdesk.desk.actions.claim import claim_order
from sigdesk.desk.actions.decide import decide
from sigdesk.desk.cases import load_case
from sigdesk.desk.rules.decisions import Obstructed
from tests.desk import bank


def test_a_decision_takes_three_round_trips_and_reading_its_case_two(team, monkeypatch):
    desk = team("anna", "operator")
    customer = bank.enrol(desk)
    approve(team.owner, team.owner.approvals.waiting()[0].id)
    bank.decide(desk, customer)
    payment = {"amount": Decimal(70), "currency": "EUR", "payee": "Ostwind", "payee_account": "5320130"}
    order = bank.receive(desk, account=customer.account, reference="R-1", **payment)
    order = claim_order(desk, bank.prepare(desk, customer, order=order, fingerprint="page").id)
    draft = replace(bank.draft(desk, order, customer), note="Seen", order=order)

    trips, execute = [], desk.store.engine.execute
    monkeypatch.setattr(desk.store.engine, "execute", lambda *sent: trips.append(sent) or execute(*sent))
    load_case(desk, order, customer.id)
    assert len(trips) <= 2
    trips.clear()
    assert decide(desk, draft).state == "decided"
    assert len(trips) == 3


def test_the_check_is_of_the_order_on_the_desk_and_not_of_the_one_that_was_shown(desk, customer):
    shown = claim_order(desk, bank.receive(desk).id)
    bank.decide(desk, customer, order=bank.prepare(desk, customer, fingerprint="page"))
    bank.prepare(desk, customer, order=shown, fingerprint="page")
    with pytest.raises(Obstructed, match="may repeat"):
        decide(desk, replace(bank.draft(desk, shown, customer, waived=frozenset()), order=shown))
