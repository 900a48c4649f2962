import json

import pytest

from sigdesk.cli.main import main
from sigdesk.desk.errors import NotAllowed
from sigdesk.intake.truths import import_truths
from tests.desk import bank
from tests.desk.conftest import local, scripted, team  # noqa: F401


def test_each_row_is_reported_and_a_second_run_changes_nothing(local, tmp_path, capsys):  # noqa: F811
    names = [("PO-1", "a.pdf"), ("PO-2", "b.pdf"), ("TWICE", "c.pdf"), ("TWICE", "d.pdf"), ("PO-5", "e.pdf")]
    orders = [bank.receive(local, reference=reference, path=f"/in/{name}") for reference, name in names]
    rows = [
        *("Disputes, March", "", "Order ID;Reference;File name;Truth;Known from;Case number"),
        *(";po-1;;FORGERY;;F-17", f"{orders[1].id};;;Genuine;Call back;", ";TWICE;D.PDF;another person;;"),
        *(";TWICE;;forged;;", ";PO-9;;forged;;", ";PO-1;b.pdf;forged;;", ";;c.pdf;fraud;;", ";;;forged;;"),
        *(";PO-5;;forged;;", ";;e.pdf;genuine;;", ";;a.pdf;forged;;"),
    ]
    (tmp_path / "list.csv").write_text("\n".join(rows))

    def run(*words):
        status = main(
            ["qa", "truths", str(tmp_path / "list.csv"), "--json", "--desk", local.location, *words]
        )
        return status, [row["result"] for row in json.loads(capsys.readouterr().out)["rows"]]

    def known():
        return [
            [(truth.truth, truth.source, truth.note) for truth in local.qa.truths(order.id)]
            for order in orders
        ]

    assert run("--dry-run")[1][:3] == ["failed", "recorded", "failed"]
    assert known() == [[]] * 5
    assert run("--source", "fraud-case") == (1, ["recorded"] * 3 + ["failed"] * 7 + ["unchanged"])
    assert run("--source", "fraud-case")[1][:3] == ["unchanged"] * 3
    forged, genuine, other = (
        ("forged", "fraud-case", "F-17"),
        ("genuine", "call-back", ""),
        ("other", "fraud-case", ""),
    )
    assert known() == [[forged], [genuine], [], [other], []]

    (tmp_path / "list.csv").write_text("order,truth,source\na.pdf,genuine,document examiner\n")
    assert run() == (0, ["replaced"])
    assert known()[0] == [forged, ("genuine", "document-examiner", "")]


def test_on_a_team_desk_only_qa_and_supervisors_import(team, tmp_path):  # noqa: F811
    operator = team("anna", "operator")
    order = bank.receive(operator, reference="PO-1")
    (tmp_path / "list.csv").write_text("reference,truth\nPO-1,forged\n")
    with pytest.raises(NotAllowed):
        import_truths(operator, tmp_path / "list.csv", "other")
    assert import_truths(team("quinn", "qa"), tmp_path / "list.csv", "other").count("recorded") == 1
    assert [truth.recorded_by for truth in operator.qa.truths(order.id)] == ["quinn"]
