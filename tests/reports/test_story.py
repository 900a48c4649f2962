import ast
import csv
import json
import re
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import pymupdf
import pytest

import sigdesk
from sigdesk.cli.main import main
from sigdesk.desk.actions.amend import split_order, type_facts
from sigdesk.desk.actions.call_back import record_call
from sigdesk.desk.actions.claim import claim_order
from sigdesk.desk.actions.customers import set_mandate, set_phones
from sigdesk.desk.actions.erase import erase_customer
from sigdesk.desk.actions.qa import record_truth
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import NotAllowed
from sigdesk.desk.records.history import HistoryFilter
from sigdesk.desk.rules.customers import Phone
from sigdesk.desk.rules.mandates import Mandate
from sigdesk.reports.evidence import export_evidence
from sigdesk.reports.log import LogFilter, log_lines, log_page
from sigdesk.reports.story import export_original, story_of
from sigdesk.reports.words import ACTIONS, OBSTACLES
from tests.desk import bank
from tests.desk.conftest import desk, local, location, scripted, team  # noqa: F401
from tests.desk.test_upgrading import unpacked


@pytest.fixture
def run(desk, capsys):  # noqa: F811
    def run(*words):
        return main([*map(str, words), "--desk", desk.location]), "".join(capsys.readouterr())

    return run


@pytest.fixture
def order(desk, monkeypatch):  # noqa: F811
    """Retyped, referred, confirmed by phone and accepted, all at one instant. The mandate changes later."""
    now = desk.store.time()
    monkeypatch.setattr(desk.store, "time", lambda: now)
    customer = bank.enrol(desk, signatory="Ada Quill")
    set_mandate(desk, customer.id, Mandate(instructions="Blue ink only"))
    set_phones(desk, customer.id, [Phone("+44 20 7946 0000")])
    bank.decide(desk, customer)
    details = {
        "amount": Decimal(900),
        "currency": "EUR",
        "reference": "PO-7",
        "sender": "a@b.example\n\x1b[2J",
    }
    order = claim_order(desk, bank.receive(desk, path="/in/fax.pdf", data=b"as it came", **details).id)
    type_facts(desk, order.id, {"amount": "950"})
    bank.decide(desk, customer, "refer", writer=11, order=order, reason="call-back")
    claim_order(desk, order.id)
    record_call(
        desk,
        order.id,
        bank.case_of(desk, order, customer).payment,
        "+44 20 7946 0000",
        "Ms Reed",
        "confirmed",
    )
    accepted = bank.decide(desk, customer, order=order, writer=11)
    record_truth(desk, order.id, "forged", "fraud-case", "case 12")
    with desk.store.transaction() as tx:  # on a server, a second look is not for the decision's own author
        desk.qa.add_second_look(tx, accepted.id, "reject", 2)
        tx.log("second-look", accepted.id)
    set_mandate(desk, customer.id, Mandate.of_any(2))
    return desk.orders.get(order.id)


def test_the_story_tells_it_all_in_order_and_nothing_once_erased(order, desk, run):  # noqa: F811
    status, told = run("qa", "story", "po-7")
    me = desk.login
    in_order = [
        *("Sender: a@b.example", "File: /in/fax.pdf", f"950.00 (typed by {me})", "900.00 (the bank's list)"),
        *(f"{me}: Received a file", "Typed a value", "Referred", "The model was unsure"),
        *(
            "any 1 signatory",
            "Blue ink only",
            "(version 1",
            "against Ada Quill: Unsure, 0.50",
            f"enrolled by {me}",
        ),
        *("The customer confirmed the order", "Ms Reed", "Accepted", "Truth: Forged", "case 12"),
        "Second look: Rejected",
    ]
    assert status == 0
    assert re.search(".*".join(map(re.escape, in_order)), told, re.DOTALL), told
    assert "jointly" not in told
    assert "\x1b" not in told

    bank.outcomes(desk)
    erase_customer(desk, order.customer_id)
    told = run("qa", "story", order.id, "--json")[1] + run("audit", "log", "--words")[1]
    assert "Referred" in told
    assert not re.search("Quill|Harbour|PO-7|fax.pdf|Reed|950.00|case 12|Blue ink", told)


def test_the_log_is_filtered_and_exported_in_words_and_the_original_is_logged(order, desk, run, tmp_path):  # noqa: F811
    assert run("export", "original", "fax.pdf", "--out", tmp_path / "copy.pdf")[0] == 0
    assert (tmp_path / "copy.pdf").read_bytes() == b"as it came"
    assert story_of(desk, order.id).events[-1].what == "Saved the original file"

    assert run("audit", "log", "--order", "PO-7", "--out", tmp_path / "log.csv")[0] == 0
    rows = list(csv.DictReader((tmp_path / "log.csv").read_text("utf-8-sig").splitlines()))
    assert [row["what"] for row in rows] == [
        *("Received a file", "Typed a value", "Referred", "Recorded a call-back", "Accepted"),
        *("Recorded the truth", "Took a second look", "Exported data"),
    ]
    assert rows[2]["about"] == "PO-7"
    last = log_page(desk, LogFilter(), 1)[0]
    assert (last.about, json.loads(last.details)["count"]) == ("log", 8)

    assert run("audit", "log", "--person", "nobody") == (0, "")
    assert run("audit", "log", "--until", date.today() - timedelta(1)) == (0, "")
    assert run("audit", "log", "--order", "PO-8")[0] == 1
    assert (
        len(run("audit", "log", "--person", desk.login, "--since", date.today())[1].splitlines())
        == last.entry
    )
    pages = []
    while page := log_page(desk, LogFilter(), 5, pages[-1] if pages else None):
        pages += page
    assert sorted(pages) == list(log_lines(desk, LogFilter()))


def test_an_operator_reads_the_story_but_neither_the_log_nor_the_original(team, tmp_path):  # noqa: F811
    operator = team("anna", "operator")
    order = bank.receive(operator)
    assert [event.who for event in story_of(operator, order.id).events] == ["anna"]
    with pytest.raises(NotAllowed):
        log_page(operator, LogFilter())
    with pytest.raises(NotAllowed):
        export_original(operator, order.id, tmp_path / "copy.pdf")
    assert not (tmp_path / "copy.pdf").exists()


def test_the_past_signatures_that_had_a_part_are_told_and_shown(local, monkeypatch, tmp_path):  # noqa: F811
    customer = bank.enrol(local)
    first = bank.decide(local, customer, order=bank.receive(local, reference="FIRST"))
    bank.days_later(local, monkeypatch, 100)
    later = bank.decide(local, customer)
    told = dict(story_of(local, later.order_id).events[-1].details)
    assert told["Past signature"] == f"Score 0.90; from the order FIRST, accepted on {first.at[:10]}"
    export_evidence(local, later.id, tmp_path / "sheet.pdf")
    with pymupdf.open(tmp_path / "sheet.pdf") as sheet:
        assert len(sheet[0].get_image_info()) == 2 + 3 + 1


def test_a_desk_of_format_1_tells_what_it_knows_and_no_more(tmp_path):
    with Desk(unpacked("desk", tmp_path)) as old:
        decided = next(found for found in old.history.search() if found.band == "match" and found.amount)
        story = story_of(old, decided.order_id)
        details = dict(next(event for event in story.events if event.decision_id == decided.id).details)
        assert details["Signed by"] == "First signatory"
        assert details["Mandate"].startswith("Not recorded")
        assert dict(story.facts)["Amount"].endswith("(source not recorded)")
        assert decided in old.history.search(HistoryFilter(text=f"{Decimal(decided.amount):,.2f}"))
        assert decided in old.history.search(HistoryFilter(text=details["Signed by"]))
        assert {line.action for line in log_lines(old, LogFilter())} <= set(ACTIONS)


def first_arguments(is_wanted):
    """The text of the first argument of each such call in the product, or else the call's own source."""
    for source in Path(sigdesk.__file__).parent.rglob("*.py"):
        for call in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(call, ast.Call) and call.args and is_wanted(ast.unparse(call.func)):
                first = call.args[0]
                yield (
                    first.value if isinstance(first, ast.Constant) else f"{source.name}: {ast.unparse(first)}"
                )


def test_every_action_and_obstacle_in_the_code_has_words():
    """If this fails, add a line to sigdesk/reports/words.py."""
    logged = set(first_arguments(re.compile(r"(.*\.)?_?(tx|transaction)\.log").fullmatch))
    worked_out = {
        "approve.py: f'approval.{state}'": {"approval.approved", "approval.declined"},
        "back_up.py: action": {"desk.move", "desk.restore"},
        "raters.py: action": {"study.import", "study.rate"},
    }
    assert set().union(*(worked_out.get(action, {action}) for action in logged)) - set(ACTIONS) == set()
    assert len(logged) > 50
    codes = set(first_arguments("Obstacle".__eq__)) - {"obstacles.py: code"}
    assert codes - set(OBSTACLES) == set()
    manual = (Path(sigdesk.__file__).parents[1] / "docs" / "obstacles.md").read_text("utf-8")
    listed = {
        code for cell in re.findall(r"(?m)^\| (`.*?) \|", manual) for code in re.findall("`(.*?)`", cell)
    }
    assert listed
    assert listed - set(OBSTACLES) == set()


def test_both_parts_of_a_split_order_tell_of_the_split(desk):  # noqa: F811
    whole = claim_order(desk, bank.receive(desk, pages=3).id)
    first, last = split_order(desk, whole.id, [2])
    _, middle = split_order(desk, whole.id, [1])

    def splits(order):
        return [
            (event.what, event.details) for event in story_of(desk, order.id).events if "Split" in event.what
        ]

    assert splits(first) == [("Split the order", ())] * 2
    assert splits(middle) == splits(last) == [("Split this order off another", (("Order id", whole.id),))]
