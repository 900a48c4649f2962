import csv
import io

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from sigdesk.tables import TableError, read_table

COLUMNS = {"account": ("account number",), "name": ()}
EXPECTED = [("0012", "Müller, Zoë"), ("0034", "Bo")]


def read(tmp_path, data):
    path = tmp_path / "list.CSV"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_table(path, COLUMNS, ["specimen", "same"])


def pairs(table):
    return [(row["account"], row["name"]) for row in table]


@pytest.mark.parametrize(
    "data",
    [
        'account,name\n0012,"Müller, Zoë"\n0034,Bo',
        '\ufeffAccount Number , NAME\r\n0012, "Müller, Zoë"\r\n\r\n  \r\n0034,Bo\r\n,\r\n',
        "sep=;\nCustomers, all branches\n\nname;note;account;\nMüller, Zoë;;0012;\nBo;x;0034;\nTotal;2;;\n",
        'account|name\r="0012"|Mu\u0308ller,\xa0Zoe\u0308\raccount|name\r0034|Bo\r',
        "account;name\r\n0012;Müller, Zoë\r\n0034;Bo\r\n".encode("cp1252"),
        "account\tname\r\n0012\tMüller, Zoë\r\n0034\tBo\r\n".encode("utf-16"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, data):
    assert pairs(read(tmp_path, data)) == EXPECTED


def test_a_workbook_reads_as_it_is_shown(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me"])
    sheet = workbook.create_sheet()
    for row in (["Customers"], [], ["Account", "Name"], [12, "Müller, Zoë"], ["0034", "Bo"], [8.6e14, "Cy"]):
        sheet.append(row)
    sheet["A4"].number_format = "0000"
    workbook.save(tmp_path / "list.xlsx")
    table = read_table(tmp_path / "list.xlsx", COLUMNS)
    assert pairs(table) == [*EXPECTED, ("8.6E+14", "Cy")]
    assert [row.number for row in table] == [4, 5, 6]


def test_numbered_columns_files_and_flags(tmp_path):
    (row,) = read(tmp_path, "account,name,Specimen 1,specimen_2,same\n1,A,scans\\a.png,b.png,TRUE")
    assert [row.beside(cell.text) for cell in row.cells("specimen")] == [
        tmp_path / "scans/a.png",
        tmp_path / "b.png",
    ]
    assert row.flag("same")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "is empty"),
        ("account,town\n1,A", 'no column "name"'),
        ('account,name\n1,A\n2,"B\n3,C\n', "row 3: a quote opens here"),
        ("account,name\n1,Müller, Zoë", "row 2: it has more cells than the header"),
        ("account,name,account\n1,A,2", 'row 2: two columns are both "account"'),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0", "old .xls"),
    ],
)
def test_the_error_names_the_cause(tmp_path, data, cause):
    with pytest.raises(TableError, match=cause):
        pairs(read(tmp_path, data))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.text(',;|"\n aЖ桔', min_size=1).map(lambda text: f"x{text}x"), min_size=1),
    st.sampled_from(",;\t"),
)
def test_any_name_survives_any_separator(tmp_path_factory, names, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("account", "name"), *(("007", name) for name in names)])
    assert pairs(read(tmp_path_factory.mktemp("table"), text.getvalue())) == [("007", name) for name in names]


def workbook_of(tmp_path, edit=lambda workbook: None, **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(workbook)
    workbook.save(tmp_path / "list.xlsx")
    return read_table(tmp_path / "list.xlsx", COLUMNS)


def test_every_sheet_is_read_and_what_is_not_used_is_named(tmp_path):
    table = workbook_of(
        tmp_path,
        lambda workbook: setattr(workbook["Old"], "sheet_state", "hidden"),
        Help=[["Fill in the next sheets"]],
        Retail=[["Customers"], ["account", "name", "town"], [*EXPECTED[0], "Ulm", "call"], ["Total", 1]],
        Empty=[],
        Business=[["name", "account"], EXPECTED[1][::-1]],
        Old=[["account", "name"], ["0099", "Gone"]],
    )
    assert pairs(table) == EXPECTED
    assert table.rows[1].where == 'list.xlsx, sheet "Business", row 2'
    assert table.notes == [
        'list.xlsx: the sheet "Help" was not used, as it lacks the header.',
        'list.xlsx, sheet "Retail", row 1 was not used, as it is above the header.',
        'list.xlsx, sheet "Retail": columns not used: "town".',
        'list.xlsx, sheet "Retail": columns with no title were not used.',
        'list.xlsx, sheet "Retail", row 4 was not used, as it is a total.',
        'list.xlsx: the hidden sheet "Old" was not used.',
    ]


@pytest.mark.parametrize(
    ("data", "count"),
    [
        ("name,account\nOil,0031\nTotal,0032", 2),
        ("account,name\n0031,Oil\n0032,Total", 2),
        ("name,account\nTotal,0032", 1),
        ("name,account\nOil,0031\nTotal,", 1),
        ("name,account\nOil,0031\nTotal,1", 1),
        ("account,name\n0031,Oil\nTOTAL:,1 customer", 1),
    ],
)
def test_a_customer_called_total_is_no_total(tmp_path, data, count):
    assert len(read(tmp_path, data).rows) == count


@pytest.mark.parametrize(
    ("number_format", "text"),
    [
        ("0000\\ 0000\\ 00", "0012345678"),
        ("00-000000-00;@", "0012345678"),
        ('"00"0', "0012345678"),
        ("[$-409]0000000000_)", "0012345678"),
        ('"PO-"0', "PO-12345678"),
        ("#,##0.00", "12345678"),
    ],
)
def test_a_format_supplies_its_zeros(tmp_path, number_format, text):
    def edit(workbook):
        workbook["A"]["A2"].number_format = number_format

    assert pairs(workbook_of(tmp_path, edit, A=[["account", "name"], [12345678, "Bo"]])) == [(text, "Bo")]


def test_a_formatted_empty_row_is_no_row(tmp_path):
    def edit(workbook):
        workbook["A"]["A1048576"].number_format = "@"

    assert pairs(workbook_of(tmp_path, edit, A=[["account", "name"], *EXPECTED])) == EXPECTED


def test_a_formula_gives_its_saved_value_or_an_error(tmp_path):
    with pytest.raises(TableError, match='row 2: the column "name" has a formula with no saved value'):
        pairs(workbook_of(tmp_path, A=[["account", "name"], ["0034", '="B"&"o"']]))
    with xlsxwriter.Workbook(tmp_path / "saved.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([("account", "name"), EXPECTED[0], ("0034",), ("0056",)]):
            sheet.write_row(number, 0, row)
        sheet.write_formula("B3", '="B"&"o"', None, "Bo")
        sheet.write_formula("B4", "=NA()", None, "#N/A")
    *good, failed = read_table(tmp_path / "saved.xlsx", COLUMNS)
    assert pairs(good) == EXPECTED
    with pytest.raises(TableError, match="failed with #N/A"):
        failed["name"]


def test_a_very_long_cell_costs_only_its_own_row(tmp_path):
    long = "x" * 200_000
    first, second = read(tmp_path, f"account,name,note\n1,{long},\n2,Bo,{long}")
    assert second["name"] == "Bo"
    with pytest.raises(TableError, match='"name" is too long'):
        first["name"]


def test_an_open_desk_is_not_read_as_a_table(desk, tmp_path):
    with pytest.raises(TableError, match="the desk itself"):
        read_table(tmp_path / "desk.sqlite", COLUMNS)
