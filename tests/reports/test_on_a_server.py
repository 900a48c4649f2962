from datetime import date

import pytest

from sigdesk.desk.actions.approve import approve
from sigdesk.desk.actions.feed import read_feed
from sigdesk.desk.actions.qa import record_second_look
from sigdesk.desk.errors import NotAllowed
from sigdesk.reports.agreement import agreement
from sigdesk.reports.days import Close, close_day
from sigdesk.reports.decisions import export_decisions
from sigdesk.reports.trends import days_of
from tests.desk import bank
from tests.desk.conftest import scripted, team  # noqa: F401


def test_the_same_queries_run_on_postgresql_and_only_for_those_allowed(team, tmp_path):  # noqa: F811
    operator, qa = team("anna", "operator"), team("quinn", "qa")
    customer = bank.enrol(operator)
    approve(team.owner, team.owner.approvals.waiting()[0].id)
    accepted = bank.decide(operator, customer)
    bank.decide(operator, customer, writer=50)  # a mismatch, which awaits a second person
    record_second_look(qa, accepted.id, "reject")

    assert export_decisions(qa, tmp_path / "all.csv")["count"] == 2
    assert ",0 0 16 8," in (tmp_path / "all.csv").read_text(encoding="utf-8")
    assert close_day(qa, date.today()) == Close(2, 1, 0, 1, 0, 0, 0)
    assert [(day.accept, day.accepted_mismatches) for day in days_of(qa)] == [(2, 1)]
    assert (agreement(qa).looks, agreement(qa).agreed) == (1, 0)
    told = []
    read_feed(qa, 0, lambda _, rows: told.extend(rows) or len(told))
    assert [outcome.decision_id for outcome in told] == [accepted.id]

    with pytest.raises(NotAllowed):
        export_decisions(operator, tmp_path / "mine.csv")
    assert not (tmp_path / "mine.csv").exists()
