import random
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from sigdesk.desk.actions.administer import change_setting
from sigdesk.desk.actions.amend import type_facts
from sigdesk.desk.actions.customers import rename_customer
from sigdesk.desk.actions.erase import erase_customer, erase_expired
from sigdesk.desk.errors import DeskError
from sigdesk.desk.records import history
from sigdesk.desk.records.history import HistoryFilter
from tests.desk import bank
from tests.desk.conftest import desk, location, scripted  # noqa: F401


def test_a_decision_is_found_by_all_that_it_mentions_until_it_is_erased(desk):  # noqa: F811
    mills, bakery = bank.enrol(desk, signatory="Zoë Çelik"), bank.enrol(desk, 20, "Bakery", "0099")
    payee = {"payee": "Ostwind Fähren GmbH", "payee_account": "DE89370400440532013000"}
    order = bank.receive(
        desk,
        path="/in/Fax_March 7.PDF",
        amount=Decimal("1250.5"),
        currency="EUR",
        reference="Inv-77/b",
        **payee,
    )
    wanted = bank.decide(desk, mills, order=order, note="100% sure")
    other = bank.receive(desk, amount=Decimal(125050), payee="Other Ltd", reference="X1")
    bank.decide(desk, bakery, order=other, writer=20)
    amounts = ["1250.50", "1250,5", "1.250,50", "1,250.50", "€ 1 250,50", "EUR1'250.5", "１２５０.５０ eur"]
    texts = [
        *amounts,
        *("fahren", "OSTWIND FÄHREN", "DE89 3704 0044 0532 0130 00", "de8937", "0532013000", "zoe celik"),
        *("fax_march", "Fax_March 7.PDF", "inv-77", "INV 77 B", "harbour", "100%", order.id, wanted.id),
    ]
    for text in texts:
        assert desk.history.search(HistoryFilter(text=text)) == [wanted], text
        assert desk.history.count(HistoryFilter(text=text)) == 1, text
    for text in "1250", "1250.51", "5320,13", "f_x", "%%", "' OR 1=1 --", "\0x\ud800q", "9.,.6":
        assert desk.history.search(HistoryFilter(text=text)) == [], text
    assert [found.order_id for found in desk.history.search(HistoryFilter(text="125,050"))] == [other.id]

    for name in "INV-77/B", " fax_march 7.pdf", r"C:\in\Fax_March 7.PDF", order.id, wanted.id:
        assert desk.history.order_named(name) == order.id
    with pytest.raises(DeskError, match="no order"):
        desk.history.order_named("Inv-7/7b")

    bank.outcomes(desk)
    erase_customer(desk, mills.id)
    assert [text for text in texts if desk.history.search(HistoryFilter(text=text))] == [order.id, wanted.id]


def test_the_search_follows_later_changes_and_retention(desk, monkeypatch):  # noqa: F811
    def found(text):
        return [decision.id for decision in desk.history.search(HistoryFilter(text=text))]

    mills = bank.enrol(desk)
    order = bank.receive(desk, path="/in/scan.pdf", amount=Decimal(70), reference="Old-1", payee="Ostwind")
    decided = bank.decide(desk, mills, "reject", order=order).id
    type_facts(desk, order.id, {"reference": "New-1", "amount": "85"})
    rename_customer(desk, mills.id, "Quay Works")
    texts = "new-1", "70,00", "85,00", "quay", "stwin", "scan"
    assert [found(text) for text in texts] == [[decided]] * len(texts)
    assert found("old-1") == found("harbour") == []

    bank.outcomes(desk)
    change_setting(desk, "retention_days", 1)
    bank.days_later(desk, monkeypatch, 2)
    erase_expired(desk)
    assert [text for text in texts if found(text)] == ["quay"]
    assert desk.store.query("SELECT * FROM search_payees") == []


def test_a_decision_with_several_signatures_is_listed_once(desk):  # noqa: F811
    mills = bank.enrol(desk)
    bank.enrol(desk, 30, signatory="Partner")
    made = []
    for _ in range(3):
        order = bank.receive(desk)
        crops = map(bank.signed_by, (10, 30, 10))
        boxed = tuple(bank.score(desk, order, mills, crop, x=20 * place) for place, crop in enumerate(crops))
        made.insert(0, bank.decide(desk, mills, order=order, signatures=boxed))
    for text in "", "partner", "first sig":
        assert desk.history.search(HistoryFilter(text=text), 2) == made[:2]
        assert desk.history.count(HistoryFilter(text=text)) == 3


def test_both_ways_of_searching_give_the_pages_that_a_plain_filter_gives(past, desk, monkeypatch):  # noqa: F811
    monkeypatch.setattr(history, "_RECENT", 5)
    chance, start = random.Random(1), datetime(2026, 3, 2, tzinfo=UTC)
    for _ in range(40):
        at = (start + timedelta(days=30 * chance.randrange(12))).isoformat()
        past(chance.choice(["accept", "reject"]), at=at, note=chance.choice(["", "ref-2 again", "rare"]))
    for wanted in (
        *(HistoryFilter(text=text) for text in ("ref", "REF-1", "ref-2", "rare", "isik", "1234,50")),
        HistoryFilter(text="ref-2", decision="reject", until=start + timedelta(days=270)),
    ):
        where, parameters = desk.history.where(wanted)
        pages = []
        while page := desk.history.search(wanted, 4, pages[-1] if pages else None):
            pages += page
        assert pages == desk.history.select(f"WHERE {where} ORDER BY d.at DESC, d.id DESC", parameters) != []
        assert all(
            wanted.text.lower() in f"{found.reference} {found.note} isik 1234,50".lower() for found in pages
        )
