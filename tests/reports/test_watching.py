import io
import json
from datetime import date, timedelta

import numpy as np
import pytest
from matplotlib.figure import Figure

from sigdesk.cli.main import main
from sigdesk.desk.actions.install_models import install_calibration
from sigdesk.desk.actions.qa import record_second_look, record_truth
from sigdesk.desk.records.history import HistoryFilter
from sigdesk.reports import trends
from sigdesk.reports.alerts import has_moved, judge
from sigdesk.reports.plots import LIGHT
from tests.reports.simulated import CHANGES, LAST_DAY, alert_rate, history


@pytest.fixture
def qa(desk, capsys):
    def run(*words):
        return main(["qa", *map(str, words), "--json", "--desk", desk.location]), json.loads(
            capsys.readouterr().out
        )

    return run


def test_simulated_desks_are_quiet_until_something_moves():
    assert alert_rate(30, 300, CHANGES["nothing"], unevenness=0.4) <= 0.1
    assert alert_rate(10, 300, CHANGES["one-key falls to 55% for a week"]) >= 0.9
    days = history(np.random.default_rng(0), 300, CHANGES["half of a day's faxes are unscorable"])
    assert [alert.channel for alert in judge(days, LAST_DAY).alerts if alert.measure == "unscorable"] == [
        "fax"
    ]


def test_a_move_counts_against_how_much_the_days_differed_before():
    steady, uneven = np.array([[100, 1000]] * 20), np.array([[30, 1000], [170, 1000]] * 10)
    assert has_moved(steady, 180, 1000)
    assert not has_moved(uneven, 180, 1000)
    assert not has_moved(steady * 1000, 110_000, 1_000_000)
    assert not has_moved(steady[:6], 900, 1000)


def test_the_command_exits_3_on_an_alert_and_names_a_change_of_bands(past, desk, qa):
    assert qa("watch")[1]["judged"] is False
    for back in range(7, 35):
        for _ in range(2):
            past("accept", at=f"{date.today() - timedelta(back)}T12:00")
    past("accept", at=f"{date.today() - timedelta(1)}T12:00")
    assert qa("watch") == (0, {"day": str(date.today()), "judged": True, "alerts": [], "model_changes": []})
    install_calibration(desk, desk.verifier.calibration)
    for _ in range(12):
        past("refer", "accept", at=f"{date.today()}T00:01", scores=[0.5])
    status, found = qa("watch")
    assert (status, found["model_changes"]) == (3, [str(date.today())])
    unsure = next(alert for alert in found["alerts"] if alert["measure"] == "unsure")
    assert (unsure["channel"], unsure["before"], unsure["now"], unsure["count"]) == ("grey", 0, 12 / 13, 13)


def test_a_chart_marks_each_change_of_models_within_its_days(past, desk):
    for day in 1, 9:
        past("accept", at=f"2026-03-0{day}T12:00")
    days, axes = trends.days_of(desk), Figure().add_subplot()
    trends.plot_one_key(days, axes, LIGHT, ["share"])
    trends.mark_changes([date(2026, 2, 1), date(2026, 3, 4), date(2026, 3, 6)], days, axes, LIGHT, "new")
    assert [str(line.get_xdata()[0])[:10] for line in axes.lines[1:]] == ["2026-03-04", "2026-03-06"]
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["share", "new"]
    axes.figure.savefig(io.BytesIO(), format="png")


def test_days_and_operators_count_what_the_manual_says(past, desk, qa):
    one_key, _, slip, _, wrong = (
        desk.history.get(decision_id)
        for decision_id in (
            *past("accept", keys=1, seconds=2),
            *past("accept", keys=3, seconds=4, scores=[0.1]),
            *past("reject", "accept", keys=1, operator="ben", seconds=9),
            *past("accept", operator="ben"),
        )
    )
    record_second_look(desk, one_key.id, "accept")
    record_truth(desk, slip.order_id, "genuine", "call-back")
    record_truth(desk, wrong.order_id, "forged", "fraud-case")
    (day,) = trends.days_of(desk)
    assert (day.bands, day.one_key) == ((3, 0, 1, 0), 1 / 3)
    assert trends.days_of(desk, HistoryFilter(channel="fax")) == []
    ben, anna = qa("operators", "--since", "2026-03-01")[1]
    assert (anna["decisions"], anna["seconds"], ben["decisions"], ben["seconds"]) == (2, 3, 3, 9)
    shares = [[tuple(share.values()) for share in row["shares"].values()] for row in (anna, ben)]
    assert shares[0] == [(1, 2), (0, 2), (1, 2), (1, 1), (0, 0), (0, 0)]
    assert shares[1] == [(0, 1), (0, 3), (1, 3), (0, 0), (1, 2), (0, 1)]
