import time

import pytest

from sigdesk.desk.actions.decide import decide as save_decision
from sigdesk.desk.actions.erase import erase_customer
from sigdesk.desk.actions.qa import record_second_look, record_truth
from sigdesk.desk.errors import NotFound
from sigdesk.study.charts import charts
from sigdesk.study.create import create_study
from sigdesk.study.export import write_report
from sigdesk.study.operators import decisions_report, from_desk
from sigdesk.study.raters import open_booklet
from sigdesk.study.report import study_report
from sigdesk.study.settings import StudyError, StudySettings
from sigdesk.study.storage import load_study, study_names
from tests.desk.bank import decide, draft, enrol, outcomes
from tests.study.material import entry, is_same, rate_on

EIGHT = StudySettings(8, stamped=0, forged=50, subsets=1, per_pair=1, practice=0)


def known(desk, customer, truth, *how, **more):
    decision = decide(desk, customer, *how, **more)
    record_truth(desk, decision.order_id, truth, "call-back")
    return decision


def correct(desk, customer, decision, judgement):
    order = desk.orders.get(decision.order_id)
    save_decision(desk, draft(desk, order, customer, judgement, corrects=decision.id))


def test_only_decisions_about_the_signature_count(desk, customer):
    with pytest.raises(StudyError, match="no decision about a signature has a known truth"):
        decisions_report(desk)
    known(desk, customer, "genuine", "accept")
    known(desk, customer, "forged", "reject", writer=11)
    known(desk, customer, "genuine", "reject", reason="wrong-date")
    known(desk, customer, "genuine", "refer")
    slip = decide(desk, customer, "reject")
    correct(desk, customer, slip, "accept")
    record_truth(desk, slip.order_id, "genuine", "call-back")
    fraud = known(desk, customer, "forged", "accept", writer=20)
    time.sleep(0.002)  # times are kept in milliseconds
    correct(desk, customer, fraud, "reject")

    report = decisions_report(desk)
    found = entry(report, "Accuracy", "Operators, individually", "Right")
    assert (found.value, found.count) == (3 / 4, 4)
    assert (
        entry(report, "False accepts and false rejects", "Operators, individually", "False accepts").value
        == 1 / 2
    )
    assert report.warnings[0].startswith("Not blind")
    accuracy = report.tables[0]
    assert [row[0] for row in accuracy.rows if "Operators" in row[0]] == ["Operators, individually"]
    assert "Engin" not in str([accuracy, [caption for _, caption in charts(report)]])
    assert report.warnings[1].removeprefix("Decisions left out: ")[:-1].split("; ") == [
        "1 not about the signature",
        "1 referred",
        "1 made after the truth was recorded",
        "1 corrected by the same operator",
    ]


def test_a_second_look_is_agreement_and_never_truth(local):
    customer = enrol(local)
    record_second_look(local, known(local, customer, "genuine", "accept").id, "reject")
    record_second_look(local, decide(local, customer, "accept").id, "accept")
    report = decisions_report(local)
    found = entry(report, "Accuracy", "Operators, individually", "Right")
    assert (found.value, found.count) == (1, 1)
    _, looks, agreed, _ = next(table for table in report.tables if table.title == "Agreement").rows[0]
    assert (looks, agreed.value) == (2, 1 / 2)


@pytest.fixture
def customers(desk):
    made = {writer: enrol(desk, writer, f"Customer {writer}", f"00{writer}345678") for writer in (10, 20, 30)}
    for writer, customer in made.items():
        for _ in range(2):
            known(desk, customer, "genuine", "accept", writer=writer)
        known(desk, customer, "forged", "reject", writer=writer + 1)
        decide(desk, customer, "accept", writer=99)  # accepted, but nobody knows the truth
    return made


def test_a_study_on_the_desks_orders_loses_an_erased_customer(desk, customers, tmp_path):
    study = create_study(desk, "bank", from_desk(desk), EIGHT)
    rater = study.raters[0]
    assert [is_same(trial) for trial in open_booklet(desk, rater.code).trials] == [
        pair.same for pair in study.order(rater)
    ]
    rate_on(desk, rater, wrong=8)
    write_report(desk, study_report(load_study(desk, "bank")), tmp_path / "report.html")
    assert "image/png" not in (tmp_path / "report.html").read_text(encoding="utf-8")

    images = {image for pair in study.pairs for image in (pair.specimen_image, pair.questioned_image)}
    theirs = {image for image in images if desk.image(image)[0, 0] in (10, 11)}
    outcomes(desk)
    erase_customer(desk, customers[10].id)
    assert theirs
    assert theirs.isdisjoint(desk.store.column("SELECT hash FROM blobs"))
    left = load_study(desk, "bank")
    assert 0 < len(left.pairs) == len(left.ratings) == len(open_booklet(desk, rater.code).trials) < 8
    assert "erased with a customer" in study_report(left).warnings[0]


def test_an_erasure_during_creation_is_not_undone(desk, customers):
    def erase_at_the_end(done, total):
        if done == total:
            outcomes(desk)
            erase_customer(desk, customers[10].id)

    with pytest.raises(NotFound):
        create_study(desk, "bank", from_desk(desk), EIGHT, erase_at_the_end)
    assert study_names(desk) == []
