"""A desk, a package, its first answers and a report that sigdesk 0.2.0 made, from generated signatures."""

import gzip
import shutil
from pathlib import Path

import pytest

from sigdesk.desk.desk import Desk
from sigdesk.study.exchange import import_answers
from sigdesk.study.export import write_report
from sigdesk.study.package import open_package, read_answers
from sigdesk.study.raters import open_booklet
from sigdesk.study.report import study_report
from sigdesk.study.storage import load_study
from tests.study.material import rate, read_csv


@pytest.fixture
def old(tmp_path):
    shutil.copytree(Path(__file__).with_name("format-1"), tmp_path, dirs_exist_ok=True)
    (tmp_path / "desk.sqlite").write_bytes(gzip.decompress((tmp_path / "desk.sqlite.gz").read_bytes()))
    with Desk(tmp_path / "desk.sqlite") as desk:
        yield desk
        assert desk.verify().problem is None


def test_every_figure_of_the_old_report_is_in_the_new_one(old, tmp_path):
    write_report(old, study_report(load_study(old, "old")), tmp_path / "new.csv")
    new = {(row["table"], row["row"], row["column"]): row for row in read_csv(tmp_path / "new.csv")}
    figures = [row for row in read_csv(tmp_path / "report.csv") if row["column"]]
    assert len(figures) > 100
    for row in figures:
        now = new[row["table"], row["row"], row["column"]]
        if row["column"] == "Fleiss' kappa":  # which had no interval
            assert float(now["value"]) == pytest.approx(float(row["value"]), abs=1e-6)
        else:
            assert now == row


def test_an_old_package_is_finished_and_its_answers_import_whole(old, tmp_path):
    answers = tmp_path / "five.answers.json"
    before = read_answers(answers).answers
    assert import_answers(old, answers).new == len(before) == 3
    booklet = open_package(tmp_path / "five.zip")
    assert booklet.trials == open_booklet(old, booklet.code).trials
    assert booklet.answered == before.keys()
    rate(booklet)
    assert import_answers(old, answers).new == 5
    study = load_study(old, "old")
    rater = study.rater(5)
    kept = {
        study.alias(rater, study.pairs_by_number[each.pair]): each.answer for each in study.ratings_of(rater)
    }
    assert kept == read_answers(answers).answers | before
