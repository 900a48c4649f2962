import csv
import io

import openpyxl
import pytest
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
        'account|name\r="0012"|Mu\u0308ller,\xa0Zoe\u0308\raccount|name\r0034|Bo\0\r',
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
        ("account,name,account\n1,A,2", "row 2: two columns give the account"),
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
