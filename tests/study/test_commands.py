import pytest

from sigdesk.cli.main import main
from sigdesk.desk.desk import Desk
from sigdesk.study.package import open_package
from sigdesk.study.records import Participant
from sigdesk.study.storage import load_study
from tests.study.material import NOON, rate, rate_on, read_csv

NAME = "=<b>$x_1$"


@pytest.fixture
def study(scripted, tmp_path, monkeypatch, index):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIGDESK_DESK", "desk.sqlite")

    def run(*words):
        return main(["study", *map(str, words)])

    run.create = lambda name, *more: run("create", name, "--from", index, "--practice", 0, *more)
    return run


def test_the_plan_has_a_row_for_each_rating_and_follows_from_the_seed(study, tmp_path):
    for name in ("one", "two"):
        assert study.create(name, "--pairs", 24, "--subsets", 3, "--raters", 6) == 0
        assert study("plan", name, "--out", f"{name}.csv") == 0
    rows = read_csv(tmp_path / "one.csv")
    assert list(rows[0]) == ["pair", "subset", "rater", "stamped", "same"]
    assert [len({row[column] for row in rows}) for column in rows[0]] == [24, 3, 6, 2, 2]
    assert len(rows) == 2 * sum(int(row["same"]) for row in rows) == 48
    assert rows == read_csv(tmp_path / "two.csv")


def test_from_creation_to_the_report(study, tmp_path, capsys):
    study.create(NAME, "--pairs", 8, "--subsets", 1, "--forged", 15)
    assert study("replace", NAME, 3) == study("package", NAME, 4, "--out", "four.zip") == 0
    rate(open_package(tmp_path / "four.zip"), wrong=2)
    assert study("import", "four.answers.json") == 0
    with Desk() as desk:
        for rater in load_study(desk, NAME).raters[:2]:
            rate_on(desk, rater)
    for words in (("list",), ("raters", NAME), ("report", NAME), ("ratings", NAME, "--out", "ratings.csv")):
        assert study(*words) == 0
    printed = capsys.readouterr().out
    assert "24 of 24" in printed
    assert "91.7% (" in printed
    assert sum(row["said_same"] == row["same"] for row in read_csv(tmp_path / "ratings.csv")) == 22

    assert study("report", NAME, "--out", "report.csv") == study("report", NAME, "--out", "report.html") == 0
    rows = read_csv(tmp_path / "report.csv")
    assert rows[0]["table"] == f"'{NAME}"
    figures = {(row["table"], row["row"], row["column"]): row["value"] for row in rows}
    assert figures["Accuracy", "Blind raters, individually", "Right"] == "0.916667"
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert NAME not in html
    assert html.count("image/svg") == 2
    assert html.count("image/png") == 2  # with so few forgeries, the model takes the one for genuine


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("plan", "other", "--out", "plan.csv"), "there is no study 'other'"),
        (("plan", "one", "--out", "plan.doc"), "cannot tell the format of plan.doc"),
        (("report", "one", "--out", "report.pdf"), "end its name with .html"),
        (("package", "one", 0, "--out", "none.zip"), "raters 1 to 3, and no rater 0"),
        (("package", "one", 1, "--out", "desk.sqlite"), "is not a package"),
        (("add-model", "one", "nowhere"), "manifest"),
        (("import", "none.json"), "none.json"),
        (("create", "two", "--from-desk"), "no scored order on this desk has a known truth"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_no_file(study, tmp_path, capsys, words, message):
    study.create("one", "--pairs", 4, "--subsets", 1)
    assert study(*words) == 1
    assert message in capsys.readouterr().err
    assert all(file.name.startswith("desk.sqlite") for file in tmp_path.iterdir())


def test_the_evaluators_texts_packages_and_an_exclusion(study, tmp_path, capsys):
    (tmp_path / "consent.txt").write_bytes("Zoë <b>asks</b>.\r\n\r\nMay we?\r\n".encode("utf-8-sig"))
    assert study.create("one", "--pairs", 4, "--subsets", 1, "--consent", "consent.txt") == 0
    assert study("packages", "one", "--out", "out", "--zip") == 0
    booklet = open_package(tmp_path / "out" / "rater-2.zip")
    assert booklet.consent == "Zoë <b>asks</b>.\n\nMay we?"
    booklet.save_participant(Participant(NOON, "none"))
    rate(booklet)
    assert study("import", "consent.txt", "out/rater-2.answers.json") == 1
    assert study("exclude", "one", 2, "--reason", "<i>late</i>") == 0
    assert study("report", "one", "--out", "report.html") == study("ratings", "one", "--out", "r.csv") == 0
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;i&gt;late" in html
    assert "Zoë &lt;b&gt;asks" in html
    rows = read_csv(tmp_path / "r.csv")
    assert [(row["excluded"], row["experience"], row["channel"]) for row in rows] == [
        ("1", "none", "grey")
    ] * 4
    assert study("include", "one", 2) == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Zoë".encode("utf-16"), "UTF-8"),
        (b"{\\rtf1 Hello}", "plain text"),
        (b"\n", "empty"),
        (b"x" * 20001, "over"),
    ],
    ids=["utf-16", "rtf", "empty", "long"],
)
def test_a_text_that_cannot_be_shown_is_refused(study, tmp_path, capsys, content, message):
    (tmp_path / "text.txt").write_bytes(content)
    assert study.create("one", "--instructions", "text.txt") == 1
    assert message in capsys.readouterr().err
