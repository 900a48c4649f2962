import json

import pytest

from sigdesk.cli.main import main
from sigdesk.desk.actions.administer import allow_group, grant_role
from sigdesk.desk.actions.approve import approve
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import NotAllowed
from sigdesk.desk.records.history import EVERYTHING
from sigdesk.reports import desk_sample as sampling
from sigdesk.reports.desk_sample import desk_sample
from sigdesk.vision.verifier import Result, Verifier
from tests.desk import bank
from tests.desk.conftest import local, scripted  # noqa: F401
from tests.postgres import GROUP, shared_server
from tests.reports.scored_past import CONDITION, add_orders, around


@pytest.fixture
def evaluate(capsys):
    def run(desk, *words):
        return main(
            ["evaluate", "--from-desk", *map(str, words), "--desk", desk.location]
        ), capsys.readouterr()

    return run


def thresholds(desk):
    return desk.verifier.calibration.thresholds[CONDITION]


def test_the_report_counts_truths_apart_from_presumptions_and_says_so(desk, evaluate, tmp_path):
    assert "no order" in evaluate(desk)[1].err
    high, low = around(thresholds(desk).match, 1, 20), around(thresholds(desk).mismatch, -1, 20)
    add_orders(desk, high + low[:1])
    add_orders(desk, low[:2], "reject", "genuine")
    add_orders(desk, high[:3], "accept", "forged")
    add_orders(desk, low[:4], "reject")  # rejected, with no truth: nothing is known
    add_orders(desk, high[:5], "reject", "forged", signatures=2)  # nor which of the two was forged
    status, printed = evaluate(desk, "--json", "--html", tmp_path / "report.html")
    groups = json.loads(printed.out)["validation"]["groups"]["several"]
    errors = {
        name: {truth: (part["errors"]["count"], part["comparisons"]) for truth, part in groups[name].items()}
        for name in ("set presumed genuine", "set recorded truth")
    }
    assert status == 0
    assert errors == {
        "set presumed genuine": {"genuine": (1, 21)},
        "set recorded truth": {"genuine": (2, 2), "forged": (3, 3)},
    }
    assert "21 are only presumed genuine" in (tmp_path / "report.html").read_text("utf-8")
    assert evaluate(desk, "--until", "2020-01-01")[0] == evaluate(desk, "index.csv")[0] == 1


def test_forgeries_that_were_caught_never_lower_the_match_threshold(desk, evaluate):
    before = thresholds(desk)
    add_orders(desk, around(before.match, 1, 40))
    add_orders(desk, around(before.mismatch, -2, 160), "reject", "forged")
    assert evaluate(desk, "--calibrate", "desk")[0] == 0
    assert desk.verifier.calibration.own_data
    assert thresholds(desk).match >= before.match


def test_the_draw_takes_the_lowest_salts_of_each_kind(desk, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_OF_A_KIND", 3)
    scores = around(thresholds(desk).match, 1, 60)
    add_orders(desk, scores)
    add_orders(desk, scores[:4], "reject", "forged")
    lowest = "SELECT id FROM decisions WHERE decision = ? ORDER BY salt LIMIT 3"
    presumed, forged = (desk.store.column(lowest, (verdict,)) for verdict in ("accept", "reject"))
    drawn = sampling._draw(desk, EVERYTHING)
    assert drawn == {"presumed": presumed, "forged": forged, "genuine": [], "other": []}


def test_swapped_truths_are_refused(desk, evaluate):
    add_orders(desk, around(thresholds(desk).mismatch, -1, 40), "reject", "genuine")
    add_orders(desk, around(thresholds(desk).match, 1, 40), "accept", "forged")
    status, printed = evaluate(desk, "--calibrate", "desk")
    assert (status, desk.models.in_use()) == (1, None)
    assert "refused" in printed.err


def test_new_bands_are_previewed_on_the_history_and_wait_for_a_second_person(evaluate):
    server = shared_server()
    with Desk(server.url(database := server.new_database()), create=True) as owner:
        allow_group(owner, GROUP)
        for login, role in ("sam", "supervisor"), ("anna", "operator"):
            server.add_login(login)
            grant_role(owner, login, role)
        before = thresholds(owner)
        add_orders(owner, around(before.match, 4, 40))
        add_orders(owner, around(before.match, 0.6, 39), "reject", "forged")

        status, printed = evaluate(owner, "--calibrate", "desk", "--preview", "--most-forged", "10")
        assert (status, owner.approvals.waiting()) == (0, [])
        assert "100.0% → 100.0%" in next(
            line for line in printed.out.splitlines() if line.startswith("Accepted")
        )
        status, printed = evaluate(owner, "--calibrate", "desk", "--most-forged", "1")
        assert (status, thresholds(owner)) == (0, before)
        assert "wait for a second person" in printed.out
        (waiting,) = owner.approvals.waiting()
        assert "1.00% of forgeries" in waiting.summary
        assert "Newly unsure: 39" in waiting.summary
        with Desk(server.url(database, "anna")) as operator, pytest.raises(NotAllowed):
            desk_sample(operator, None, None)
        with Desk(server.url(database, "sam")) as supervisor:
            approve(supervisor, waiting.id)
        assert thresholds(owner).match > before.match


def test_what_other_models_scored_is_scored_again(local, scripted, monkeypatch):  # noqa: F811
    bank.decide(local, bank.enrol(local))
    with Desk(local.location) as desk:
        real = Verifier(device="cpu")
        again = Result(0.01, "mismatch", condition=CONDITION)
        monkeypatch.setattr(scripted, "versions", {"verifier": "newer"})
        monkeypatch.setattr(scripted, "compare", lambda _, specimens: again if len(specimens) == 3 else None)
        scripted.calibration, scripted.manifest = real.calibration, real.manifest
        sample = desk_sample(desk, None, None)
    assert [scored.result for scored in sample.scored["several"]] == [again]
    assert sample.caveats()[-1].endswith("models have changed: 1.")
