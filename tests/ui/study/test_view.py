import pytest
from PySide6.QtWidgets import QApplication

from sigdesk.study.package import answers_path, open_package
from sigdesk.study.raters import open_booklet
from sigdesk.ui.study.view import OPERATORS
from sigdesk.ui.widgets.table import TableView
from tests.study.material import rate, rate_carelessly, rate_on, read_csv, small_study


@pytest.fixture
def evaluate(drive, scripted):
    def opened():
        driver = drive()
        driver.window.show_screen("study")
        driver.settle()
        return driver

    return opened


def test_a_study_is_designed_in_the_window(evaluate, index, tmp_path):
    driver = evaluate()
    driver.press("N")
    create = driver.dialog
    driver.type("first")
    create.file.setText(str(index))
    driver.press("Return")
    assert "Too few pairs" in create.notice.text()
    create.numbers["pairs"].setValue(25)
    assert "do not divide" in create.summary.text()
    create.numbers["pairs"].setValue(24)
    (consent := tmp_path / "consent.txt").write_text("May we?")
    create.texts["consent"].setText(f'"{consent}"')
    driver.press("Return")
    assert (driver.screen.studies.currentText(), len(driver.screen.raters.rows)) == ("first", 18)
    assert driver.screen.study.settings.consent == "May we?"
    assert driver.screen.report is None
    driver.press("T")
    assert driver.screen.report.warnings[0].startswith("Unfinished: 72 of 72")


def test_a_rater_is_replaced_by_one_elsewhere_and_the_report_follows(evaluate, desk, index, tmp_path):
    rate_on(desk, small_study(desk, index, per_pair=1).raters[1], wrong=1)
    driver = evaluate()
    driver.press("X", "Return", "Down", "Down", "P")
    driver.choose(package := tmp_path / "three.zip")
    rate(open_package(package))
    driver.press("Return", "I")
    driver.choose(answers_path(package))
    driver.press("Return", "T")
    assert driver.screen.figures.findChild(TableView).model().index(0, 1).data().startswith("93.8% (")
    driver.press("T")
    assert driver.screen.disagreements.questioned.view.image is not None
    driver.press("Ctrl+S")
    driver.choose(tmp_path / "report.csv")
    assert "0.9375" in {row["value"] for row in read_csv(tmp_path / "report.csv")}
    assert driver.banner == ""


def test_operators_decisions_say_what_they_need(evaluate):
    driver = evaluate()
    driver.screen.activate(OPERATORS)
    driver.settle()
    assert "known truth" in driver.screen.tabs.currentWidget().widget().text()
    assert not driver.screen.commands["report"].isEnabled()


def test_rating_closes_the_desks_window(qtbot, evaluate, desk, index):
    study = small_study(desk, index)
    driver = evaluate()
    driver.press("Down", "R", "Return")
    qtbot.addWidget(rating := driver.screen.rating_window)
    assert [one for one in QApplication.topLevelWidgets() if one.isVisible()] == [rating]
    assert rating.code.text() == study.raters[1].code


def test_a_doubted_rater_is_excluded_and_included_and_all_packages_leave(evaluate, desk, index, tmp_path):
    rate_carelessly(open_booklet(desk, small_study(desk, index, subsets=1).raters[0].code))
    driver = evaluate()
    driver.press("E", "Return")
    assert driver.screen.study.exclusions == {1: "said same 16 times of 16; took 0.8 s a pair"}
    driver.press("E", "Del", "Return")
    assert driver.screen.study.exclusions == {}
    (folder := tmp_path / "out").mkdir()
    driver.press("A")
    driver.choose(folder)
    driver.press("Return")
    assert sorted(path.name for path in folder.iterdir()) == ["rater-2.html", "rater-3.html"]
