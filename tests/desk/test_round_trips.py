"""On a server, each round trip is a wait for the operator."""

from dataclasses import replace
from decimal import Decimal

from sigdesk.desk.actions.approve import approve
from sigdesk.desk.actions.claim import claim_order
from sigdesk.desk.actions.decide import decide
from sigdesk.desk.cases import load_case
from tests.desk import bank


def test_a_decision_takes_four_round_trips_and_reading_its_case_two(team, monkeypatch):
    desk = team("anna", "operator")
    customer = bank.enrol(desk)
    approve(team.owner, team.owner.approvals.waiting()[0].id)
    bank.decide(desk, customer)
    payment = {"amount": Decimal(70), "currency": "EUR", "payee": "Ostwind", "payee_account": "5320130"}
    order = bank.receive(desk, account=customer.account, reference="R-1", **payment)
    order = claim_order(desk, bank.prepare(desk, customer, order=order, fingerprint="page").id)
    draft = replace(bank.draft(desk, order, customer), note="Seen")

    trips, execute = [], desk.store.engine.execute
    monkeypatch.setattr(desk.store.engine, "execute", lambda *sent: trips.append(sent) or execute(*sent))
    load_case(desk, order, customer.id)
    assert len(trips) <= 2
    trips.clear()
    assert decide(desk, draft).state == "decided"
    assert len(trips) == 4
