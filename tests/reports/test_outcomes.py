import json
import time

import openpyxl

from sigdesk.intake.feed_lines import read_feed_lines


def outcomes(export, after):
    code, printed = export("outcomes", "--after", after)
    assert code == 0
    return [json.loads(line) for line in printed.splitlines()]


def test_each_final_outcome_comes_once_and_a_reversal_says_so(past, export, desk):
    past("refer")
    past("refer", "accept", "accept")
    first = outcomes(export, 0)
    assert [(one["reference"], one["outcome"], one["reversal"]) for one in first] == [
        ("REF-1", "accept", False)
    ]
    past("accept", "reject", at="2020-01-01T12:00")  # committed later, whatever its clock said
    later = outcomes(export, first[-1]["cursor"])
    assert [(one["outcome"], one["reversal"]) for one in later] == [("accept", False), ("reject", True)]
    head = desk.store.head()
    assert outcomes(export, later[-1]["cursor"]) == []
    assert desk.store.head() == head


def test_to_a_file_it_prints_the_next_cursor(past, export, tmp_path):
    past("accept")
    cursor = int(export("outcomes", "--out", tmp_path / "out.csv")[1])
    assert f"{cursor}," in (tmp_path / "out.csv").read_text(encoding="utf-8")
    assert int(export("outcomes", "--after", cursor, "--out", tmp_path / "out.csv")[1]) == cursor


def test_a_workbook_of_the_feed_can_be_summed_and_reads_back_exactly(past, export, tmp_path, monkeypatch):
    past("accept", at="2026-03-02T23:59:59.997")
    for name in "out.xlsx", "out.jsonl":
        export("outcomes", "--out", tmp_path / name)
    cells = dict(zip(*openpyxl.load_workbook(tmp_path / "out.xlsx").active.values, strict=True))
    assert (cells["amount"], cells["at"].year, cells["payee_account"]) == (1234.5, 2026, "00420042")
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("TZ", "XYZ-9")
        getattr(time, "tzset", lambda: None)()
        read_back = read_feed_lines(tmp_path / "out.xlsx")
    getattr(time, "tzset", lambda: None)()
    assert read_back == read_feed_lines(tmp_path / "out.jsonl")


def test_a_cursor_from_another_desk_is_refused(export):
    code, printed = export("outcomes", "--after", 999)
    assert code == 1
    assert "another desk" in printed
