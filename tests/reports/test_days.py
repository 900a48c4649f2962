import json
from datetime import date

import pytest

from sigdesk.desk.actions.amend import split_order
from sigdesk.desk.actions.claim import claim_order
from sigdesk.desk.actions.erase import erase_customer
from sigdesk.desk.actions.prepare import claim_unprepared, save_preparation
from sigdesk.desk.actions.receive import receive_failed, receive_file
from sigdesk.desk.records.files import Source
from sigdesk.desk.rules.findings import Preparation
from sigdesk.reports import trends
from sigdesk.reports.days import Close, close_day
from sigdesk.reports.plots import LIGHT, to_pixels


def test_the_close_accounts_for_every_kind_of_arrival(past, desk, export):
    now = desk.store.now()
    past("accept", at=now)
    past("refer", at=now)
    past("accept")
    batch = receive_file(desk, Source("batch.tif"), b"batch", 3)
    claim_order(desk, batch.order_ids[0])
    split_order(desk, batch.order_ids[0], [1, 2])
    short = receive_file(desk, Source("growing.tif"), b"one page", 1)
    receive_file(desk, Source("growing.tif"), b"two pages", 2, grown_from=short.file.id)
    receive_file(desk, Source("again.tif"), b"batch", 3)
    receive_failed(desk, Source("empty.pdf"), "it is empty")
    receive_failed(desk, Source("late.pdf"), "it is cut short")
    receive_file(desk, Source("late.pdf"), b"whole", 1)
    assert close_day(desk, date.today()) == Close(9, 1, 5, 1, 1, 1, 0)
    assert export("close") == (
        0,
        f"{date.today()}: received 9 = decided 1 + open 5 + referred 1 + duplicate 1 + failed 1\n",
    )
    assert json.loads(export("close", "--day", "2026-03-02", "--json")[1])["decided"] == 1

    while order := claim_unprepared(desk):
        save_preparation(desk, order, Preparation())
    erase_customer(desk, past.customer.id)
    assert close_day(desk, date.today()) == Close(7, 0, 5, 0, 1, 1, 2)


@pytest.mark.parametrize("table", ["queue", "orders"])
def test_a_lost_order_fails_the_close(desk, export, table):
    receive_file(desk, Source("order.pdf"), b"order", 1)
    desk.store.execute(f"DELETE FROM {table}")
    code, printed = export("close")
    assert code == 1
    assert "does not add up, by 1" in printed


def test_trends_follow_local_days(past, desk):
    past("accept", at="2026-03-01T23:59", scores=[0.1], seconds=2)
    past("accept", at="2026-03-01T00:00", scores=[0.9], seconds=4)
    past("reject", at="2026-03-01T12:00", scores=[0.8], seconds=600)
    past("refer", at="2026-03-04T00:00", scores=[])
    first, second = days = trends.days_of(desk)
    assert (first.day, first.accept, first.reject, second.day, second.refer) == (
        (date(2026, 3, 1), 2, 1, date(2026, 3, 4), 1)
    )
    assert (first.accepted_mismatches, first.rejected_matches, first.seconds[1], first.score[1]) == (
        1,
        1,
        4,
        0.5,
    )
    pixels = to_pixels(lambda axes, theme: trends.plot_volume(days, axes, theme, "abc"), LIGHT, 400, 200)
    assert bytes.fromhex(LIGHT.warn[1:]) in pixels[60:].tobytes()
