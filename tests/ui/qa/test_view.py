import json

import pymupdf
import pytest
from PySide6.QtCore import QDate
from PySide6.QtWidgets import QLabel

from sigdesk.reports.decisions import manifest_path
from sigdesk.ui import guard
from sigdesk.ui.qa.decision import DecisionDialog, TruthDialog
from sigdesk.ui.qa.exporting import ExportDialog
from sigdesk.ui.qa.second_look import LookDialog
from sigdesk.ui.qa.truths import TruthsDialog
from sigdesk.ui.qa.view import QaView
from sigdesk.ui.story import StoryDialog
from sigdesk.ui.widgets.customer_picker import CustomerPicker
from tests.desk.bank import enrol
from tests.ui.qa.screens import decide


@pytest.fixture
def decisions(desk, hands):
    mills, bakery = enrol(desk), enrol(desk, 20, "<b>Bakery</b>", "0099")
    return [
        decide(desk, mills, note="a private remark"),
        decide(desk, mills, writer=50),
        decide(desk, bakery, "reject", writer=50),
    ]


@pytest.fixture
def view(decisions, session, hands, settle):
    made = hands.show(QaView(session))
    settle()
    yield made
    settle()
    assert not session.errors


def choose(box, value):
    box.setCurrentIndex(box.findData(value))


def test_each_filter_narrows_the_list(view, decisions, hands, settle):
    def listed():
        settle()
        return sorted(decisions.index(one) for one in view.decisions.table.rows)

    filters = view.filters
    assert listed() == [0, 1, 2]
    choose(filters.band, "mismatch")
    assert listed() == [1, 2]
    filters.customer.click()
    picker = hands.expect(CustomerPicker)
    picker.search.field.setText("0099")
    picker.submit()
    assert listed() == [2]
    filters.customer.click()
    filters.disagrees.click()
    assert listed() == [1]
    choose(filters.operator, decisions[0].operator)
    assert (listed(), view.decisions.count.text()) == ([1], "Decisions: 1")
    filters.period.setCurrentText("Dates")
    filters.until.setDate(QDate.currentDate().addDays(-1))
    assert listed() == []


def test_a_decision_opens_as_it_was_seen_and_takes_its_truth(view, desk, decisions, hands, settle):
    hands.press("Return")
    dialog = hands.expect(DecisionDialog)
    raw = dialog.evidence.comparison.raw.view
    hands.until(lambda: raw.image is not None and dialog.evidence.pane.view.box)
    assert (raw.image == desk.history.signatures(decisions[2].id)[0].raw).all()
    hands.press("T")
    truth = hands.expect(TruthDialog)
    truth.submit()
    assert "Choose" in truth.notice.text()
    choose(truth.truth, "forged")
    choose(truth.source, "fraud-case")
    truth.submit()
    hands.until(lambda: "Forged" in dialog.since.text())
    dialog.reject()
    settle()
    assert view.decisions.table.current().truth == "forged"
    assert desk.qa.truths(decisions[2].order_id)[0].source == "fraud-case"


def test_the_second_look_is_blind_and_a_bounced_key_answers_once(view, desk, hands, settle, monkeypatch):
    hands.press("Alt+3")
    hands.press("D")
    settle()
    hands.press("L")
    dialog = hands.expect(LookDialog)
    for done in range(3):
        hands.until(lambda: dialog.shown_at and dialog.counter.text() == f"{done + 1} of 3")  # noqa: B023
        dialog.repaint()
        shown = " ".join(label.text() for label in dialog.findChildren(QLabel) if label.isVisible())
        for hint in ("Accepted", "Rejected", "Match", "Mismatch", "0.90", "0.10", "private", desk.login):
            assert hint not in shown
        monkeypatch.setattr(guard, "LOOK_SECONDS", 1e6)
        hands.tap("R")
        monkeypatch.setattr(guard, "LOOK_SECONDS", 0)
        hands.press("Tab")
        hands.type("a rare hand")
        hands.press("Return")
        assert (dialog.note.text(), dialog.counter.text()) == ("a rare hand", f"{done + 1} of 3")
        hands.tap("A")
        hands.tap("R")
    settle()
    tab = view.second_look
    assert [stat.figure.text() for stat in (tab.waiting, tab.looks, tab.agreed, tab.disagreed)] == [*"0321"]
    assert [one.decision for one in tab.table.rows[0]] == ["reject", "accept"]


def test_the_export_follows_the_filters(view, decisions, hands, settle, tmp_path):
    choose(view.filters.decision, "reject")
    hands.press("Ctrl+E")
    dialog = hands.expect(ExportDialog)
    hands.until(lambda: dialog.count.text().endswith(": 1 of 3."))
    choose(dialog.kind, ".jsonl")
    dialog.submit()
    hands.choose(out := tmp_path / "out.jsonl")
    hands.until(manifest_path(out).exists)
    assert json.loads(out.read_text())["id"] == decisions[2].id
    assert json.loads(manifest_path(out).read_text())["filters"]["decision"] == "reject"


def test_the_evidence_sheet_is_saved_from_the_list(view, decisions, hands, settle, tmp_path):
    hands.press("Ctrl+P")
    hands.choose(tmp_path / "sheet.pdf")
    settle()
    with pymupdf.open(tmp_path / "sheet.pdf") as sheet:
        assert "<b>Bakery</b>" in sheet[0].get_text()
        assert "Specimen 3" in sheet[0].get_text()


def test_charts_are_drawn_and_go_when_nothing_passes(view, hands):
    hands.press("Alt+2")
    charts = view.charts.charts.values()
    hands.until(lambda: all(chart.picture for chart in charts))
    choose(view.filters.decision, "refer")
    hands.until(lambda: not any(chart.picture for chart in charts))


def test_the_audit_closes_the_day_and_finds_an_edit(view, desk, hands, settle):
    hands.press("Alt+4")
    hands.press("Ctrl+L")
    settle()
    audit = view.audit
    assert (audit.stats["received"].figure.text(), audit.stats["decided"].figure.text()) == ("3", "3")
    assert audit.verdict.property("tone") == "good"
    desk.store.execute("UPDATE customers SET name = 'Someone else'")
    hands.press("Ctrl+L")
    settle()
    assert audit.verdict.property("tone") == "bad"
    assert "ntry" in audit.verdict.text()


def test_the_story_opens_from_the_list_and_saves_the_original(view, desk, decisions, hands, tmp_path):
    hands.press("Ctrl+Y")
    dialog = hands.expect(StoryDialog)
    hands.until(lambda: dialog.story)
    assert "<b>Bakery</b>" in [label.text() for label in dialog.findChildren(QLabel)]
    hands.press("Ctrl+S")
    hands.choose(tmp_path / "original.pdf")
    hands.until(lambda: dialog.story.events[-1].what == "Saved the original file")
    assert (tmp_path / "original.pdf").read_bytes() == desk.files.content(decisions[2].file_id).data
    dialog.reject()


def test_truths_are_shown_before_they_are_recorded(view, desk, decisions, hands, tmp_path):
    (tmp_path / "cases.csv").write_text(f"file,truth\n{decisions[2].file_name},forged\nnone.pdf,forged\n")
    hands.press("Ctrl+I")
    hands.choose(tmp_path / "cases.csv")
    dialog = hands.expect(TruthsDialog)
    choose(dialog.source, "fraud-case")
    hands.settle()
    assert [row.result for row in dialog.table.rows] == ["failed", "recorded"]
    assert desk.qa.truths(decisions[2].order_id) == []
    dialog.submit()
    hands.until(lambda: view.decisions.table.current().truth == "forged")


def test_the_log_is_read_by_order_and_exported_and_operators_are_counted(
    view, decisions, hands, settle, tmp_path
):
    hands.press("Alt+5")
    settle()
    assert view.log.table.rows[-1].what == "Created the desk"
    hands.press("Ctrl+F")
    hands.type(decisions[2].file_name)
    settle()
    assert [line.what for line in view.log.table.rows if line.action != "order.concern"] == [
        "Rejected",
        "Received a file",
    ]
    hands.press("Ctrl+E")
    hands.choose(out := tmp_path / "log.jsonl")
    hands.until(out.exists)
    assert len(out.read_text().splitlines()) == len(view.log.table.rows)
    hands.press("Alt+6")
    settle()
    assert [(row.decisions, row.shares["overrides"]) for row in view.operators.table.rows] == [(3, (1, 3))]
