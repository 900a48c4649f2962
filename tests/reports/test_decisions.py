import csv
import hashlib
import json
from datetime import datetime

import openpyxl
import pytest

from sigdesk.errors import SigdeskError
from sigdesk.reports.decisions import export_decisions, manifest_path


def read(path):
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    if path.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(path).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".jsonl"])
def test_every_format_holds_the_same_decisions(past, export, desk, tmp_path, ending):
    ids = past("refer", "accept", note="مرحبا\nline two")
    out = tmp_path / f"out{ending}"
    assert export("decisions", "--out", out)[0] == 0
    rows = read(out)
    assert [(row["id"], row["decision"], int(row["superseded"])) for row in rows] == [
        (ids[0], "refer", 1),
        (ids[1], "accept", 0),
    ]
    assert (rows[1]["customer"], rows[1]["account"]) == ("Işık 商事", "00860123456789012")
    assert (rows[1]["note"], rows[1]["box"], float(rows[1]["score"])) == ("مرحبا\nline two", "5 6 40 20", 0.9)
    assert (rows[1]["specimen_scores"], rows[1]["models"]) == ("0.9 0.8", "verifier:v1")
    at = desk.history.get(ids[1]).at
    typed = (
        (datetime.fromisoformat(at).replace(tzinfo=None), 1234.5) if ending == ".xlsx" else (at, "1234.50")
    )
    assert (rows[1]["at"], rows[1]["amount"]) == typed
    assert (rows[1]["payee"], rows[1]["payee_account"]) == ("Ostwind Ltd", "00420042")
    assert " ".join(rows[1]).endswith("models signatories payee payee_account verified_account obstacles")
    manifest = json.loads(manifest_path(out).read_text())
    assert (manifest["count"], manifest["head"]) == (2, desk.store.head().hash)
    assert manifest["sha256"] == hashlib.sha256(out.read_bytes()).hexdigest()
    assert manifest["sha256"] in desk.store.value("SELECT body FROM log WHERE action = 'export'")
    assert desk.verify(manifest["head"]).problem is None


@pytest.mark.parametrize(
    ("words", "places"),
    [
        (["--since", "2026-03-02", "--until", "2026-03-02"], [1]),
        (["--since", "2026-03-02T23:59:30"], [2]),
        (["--operator", "ben"], [1]),
        (["--band", "Mismatch"], [0, 2]),
        (["--decision", "accept"], [0, 1]),
        (["--disagrees"], [0]),
        (["--customer", "0086 0123 4567 8901 2", "--search", "call"], [2]),
        (["--customer", "isik 商事"], [0, 1, 2]),
        (["--operator", "' OR 1=1 --"], []),
    ],
)
def test_filters(past, export, tmp_path, words, places):
    ids = [
        *past("accept", at="2026-03-01T23:59", scores=[0.1]),
        *past("accept", at="2026-03-02T23:59", operator="ben"),
        *past("reject", at="2026-03-03T00:00", scores=[0.1], note="Called back"),
    ]
    export("decisions", "--out", tmp_path / "out.csv", *words)
    assert [row["id"] for row in read(tmp_path / "out.csv")] == [ids[place] for place in places]


def test_a_decision_has_one_row_which_shows_its_worst_signature(past, desk, tmp_path):
    past("accept", scores=[0.9, 0.5])
    past("accept", scores=[0.9, 0.9])
    past("reject", scores=[])
    export_decisions(desk, tmp_path / "out.jsonl")
    rows = read(tmp_path / "out.jsonl")
    assert [(row["signatures"], row["score"]) for row in rows] == [(2, 0.5), (2, 0.9), (0, None)]
    assert rows[0]["box"] == "6 6 40 20"


def test_the_pseudonymised_variant_names_no_one(past, export, desk, tmp_path):
    past("accept", "reject", note="phoned Işık")
    out = tmp_path / "out.jsonl"
    filters = ["--operator", "anna", "--customer", past.customer.account, "--search", "phoned"]
    export("decisions", "--out", out, "--pseudonymised", *filters)
    written = out.read_text(encoding="utf-8") + manifest_path(out).read_text()
    for secret in ("anna", "Işık", "isik", "0086012", "phoned", "REF-", "1234.50", past.customer.id):
        assert secret not in written
    assert list(read(out)[0])[-2:] == ["models", "obstacles"]
    first, second = read(out)
    assert first["operator"] == second["operator"] != first["customer_id"] == second["customer_id"]
    assert "phoned" not in desk.store.value("SELECT body FROM log WHERE action = 'export'")


def test_an_export_that_cannot_be_logged_leaves_no_file(past, desk, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise SigdeskError("the disk is full")

    past("accept")
    monkeypatch.setattr(desk, "log_export", refuse)
    (folder := tmp_path / "out").mkdir()
    with pytest.raises(SigdeskError):
        export_decisions(desk, folder / "out.csv")
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["--customer", "42"], "no customer"), (["--since", "2026-03-02", "--until", "2026-03-01"], "before")],
)
def test_a_filter_that_cannot_be_meant_is_refused(export, tmp_path, words, cause):
    code, printed = export("decisions", "--out", tmp_path / "out.csv", *words)
    assert code == 1
    assert cause in printed


def test_an_ambiguous_day_is_refused(export, tmp_path, capsys):
    with pytest.raises(SystemExit):
        export("decisions", "--out", tmp_path / "out.csv", "--since", "01/02/2026")
    assert "2027-01-31" in capsys.readouterr().err
