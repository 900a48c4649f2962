import csv
import json

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sigdesk.errors import SigdeskError
from sigdesk.reports import writers
from sigdesk.reports.writers import write_table

COLUMNS = ["account", "note", "score"]


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def test_csv_disarms_formulas_and_leaves_numbers_alone(tmp_path):
    write_table(
        tmp_path / "t.csv", COLUMNS, [("007", "=1+1", -0.5), ("08", " @SUM(A1)", None), ("+1", "", 2)]
    )
    assert read_csv(tmp_path / "t.csv") == [
        COLUMNS,
        ["007", "'=1+1", "-0.5"],
        ["08", "' @SUM(A1)", ""],
        ["'+1", "", "2"],
    ]


def test_xlsx_keeps_text_as_text(tmp_path):
    notes = ["=1+1", "{=A1}", "mailto:a", "<r>x</r>", "Şirket 株式会社"]
    write_table(tmp_path / "t.XLSX", COLUMNS, [("00860123456789012", note, 0.5) for note in notes])
    rows = list(openpyxl.load_workbook(tmp_path / "t.XLSX").active.iter_rows(min_row=2))
    assert [[cell.value for cell in row] for row in rows] == [["00860123456789012", n, 0.5] for n in notes]
    assert {row[1].data_type for row in rows} == {"s"}


def test_xlsx_goes_on_to_a_new_sheet_at_the_row_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(writers, "SHEET_ROWS", 2)
    assert write_table(tmp_path / "t.xlsx", ["n"], [(n,) for n in range(5)]) == 5
    sheets = [[row[0] for row in sheet.values] for sheet in openpyxl.load_workbook(tmp_path / "t.xlsx")]
    assert sheets == [["n", 0, 1], ["n", 2, 3], ["n", 4]]


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.text(st.sampled_from(',"\r\n =-a') | st.characters()))
@example('a\x00\x0b\r\n"\u2028\uffff\udc80')
def test_no_text_aborts_a_table_or_breaks_its_rows(tmp_path_factory, note):
    folder = tmp_path_factory.mktemp("table")
    for ending in writers.WRITERS:
        assert write_table(folder / f"t{ending}", COLUMNS, [("01", note, 1)]) == 1
    kept = note.encode(errors="replace").decode()
    assert read_csv(folder / "t.csv")[1:] in ([["01", kept, "1"]], [["01", "'" + kept, "1"]])
    (line,) = (folder / "t.jsonl").read_text(encoding="utf-8").splitlines()
    assert json.loads(line)["note"] == kept
    assert openpyxl.load_workbook(folder / "t.xlsx").active["C2"].value == 1


@pytest.mark.parametrize("ending", writers.WRITERS)
def test_a_full_disk_leaves_the_earlier_file_and_nothing_else(tmp_path, ending):
    def rows():
        yield "1", "a", 1
        raise OSError(28, "No space left on device")

    path = tmp_path / f"t{ending}"
    path.write_text("earlier")
    with pytest.raises(SigdeskError, match="No space left"):
        write_table(path, COLUMNS, rows())
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier"


def test_a_file_that_is_open_elsewhere_is_named_as_such(tmp_path, monkeypatch):
    def refuse(draft, path):
        raise PermissionError(13, "Access is denied", str(draft), 5, str(path))

    monkeypatch.setattr("os.replace", refuse)
    with pytest.raises(SigdeskError, match="close it if it is open"):
        write_table(tmp_path / "t.csv", COLUMNS, [])


@pytest.mark.parametrize(("name", "cause"), [("t.xls", "format"), ("no/t.csv", "does not exist")])
def test_a_bad_target_is_named(tmp_path, name, cause):
    with pytest.raises(SigdeskError, match=cause):
        write_table(tmp_path / name, COLUMNS, [])
