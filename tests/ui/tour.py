"""Every screen and dialog in the pseudo-translation of test_translation.py, which runs this file."""

import calendar
import re

from matplotlib.text import Text
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QFileDialog,
    QHeaderView,
    QLabel,
    QLineEdit,
    QProgressBar,
    QTabBar,
    QWidget,
)

from sigdesk.study.create import create_study
from sigdesk.study.raters import open_booklet
from sigdesk.study.records import Answer
from sigdesk.study.settings import StudySettings
from sigdesk.study.sources import generated
from sigdesk.ui.study.launch import desk_window
from sigdesk.ui.widgets.chart import Chart
from sigdesk.ui.widgets.image_view import ImageView
from tests.study.material import NOON
from tests.ui import bank
from tests.ui.driver import Driver

CONTROLS = (
    QAbstractButton
    | QAbstractItemView
    | QAbstractSpinBox
    | QComboBox
    | QLineEdit
    | QProgressBar
    | QTabBar
    | ImageView
)
# What the manual says stays as it is: names of things, formats, and the models' own facts.
FIXED = ["sigdesk CSV JSON Lines CPU EUR index csv pdf account file Engin et al", *calendar.month_abbr]


def words(*texts):
    """In Latin letters, and not part of a code or a hash."""
    return set(re.findall(r"(?<![\w-])[A-Za-z]{2,}(?![\w-])", " ".join(map(str, texts))))


def texts_of(widget):
    yield from (widget.windowTitle(), widget.accessibleName(), widget.accessibleDescription())
    yield re.sub("<.*?>|&.*?;", " ", widget.toolTip())
    yield from (
        getattr(widget, name, "") for name in ("placeholder", "_placeholder") if hasattr(widget, name)
    )
    yield from (action.text() for action in widget.actions())
    if isinstance(widget, QLabel | QAbstractButton):
        yield widget.text()
    elif isinstance(widget, QLineEdit):
        yield widget.placeholderText()
    elif isinstance(widget, QTabBar):
        yield from map(widget.tabText, range(widget.count()))
    elif isinstance(widget, QComboBox):
        yield from map(widget.itemText, range(widget.count()))
    elif isinstance(widget, QHeaderView):
        yield from (
            widget.model().headerData(index, widget.orientation()) or "" for index in range(widget.count())
        )
    elif isinstance(widget, QAbstractItemView):
        model = widget.model()
        columns = range(len(getattr(model, "columns", "1")))
        yield getattr(widget, "empty", "")
        yield from (model.index(row, column).data() for row in range(model.rowCount()) for column in columns)


def is_unnamed(widget):
    is_part = isinstance(widget.parent(), CONTROLS) or isinstance(widget, QHeaderView)
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return isinstance(widget, CONTROLS) and not (is_part or widget.accessibleName() or text)


class Tourist(Driver):
    def __init__(self, qtbot, window, seen, unnamed):
        super().__init__(qtbot, window)
        self.seen, self.unnamed = seen, unnamed

    def settle(self):
        super().settle()
        front = self.dialog or self.window
        for widget in () if isinstance(front, QFileDialog) else (front, *front.findChildren(QWidget)):
            if widget.isVisible():
                self.seen.update(texts_of(widget))
                if is_unnamed(widget):
                    self.unnamed.add(f"{type(widget).__name__} in {type(widget.parent()).__name__}")

    def peek(self, *keys):
        """Each key opens a dialog, which is then closed."""
        for key in keys:
            self.press(key)
            assert self.dialog, key
            self.press("Esc")


def test_tour(qtbot, at_desk, bank_desk, tmp_path, monkeypatch):
    seen, unnamed, draw = set(), set(), Text.draw
    monkeypatch.setattr(Text, "draw", lambda text, canvas: (seen.add(text.get_text()), draw(text, canvas)))
    settings = StudySettings(pairs=8, forged=50, subsets=1, per_pair=2, assisted_per_pair=1, practice=1)
    study = create_study(bank_desk, "demo", generated(4, seed=0), settings)
    for rater in study.raters[:-1]:
        booklet = open_booklet(bank_desk, rater.code)
        for index, trial in enumerate(booklet.trials):
            booklet.save(trial.alias, Answer(index > rater.number, 2, 2.0, NOON))
    (tmp_path / "cut.pdf").write_bytes(bank.pdf(bank.page(bank.ANNA, 1))[:5000])
    (tmp_path / "list.csv").write_text("name,account\n1,8.6E+14\n2,0042\n")
    you = Tourist(qtbot, at_desk("stranger", "joint", "batch", "reused", "unlisted").window, seen, unnamed)

    you.peek("F1", "I", "A", "F", "E", "D", "M", "K", "G", "H", "Ctrl+Y")
    you.press("V", "V", "R", "Return", "Del", "A", "F", "Return")
    you.peek("X")
    you.press("A", "P", "Return")
    you.peek("O")
    you.press("R", "Return", "U", "Esc")
    you.peek("C")
    you.press("Ctrl+2", "Ctrl+Tab", "Ctrl+Tab", "Return", "Ctrl+3")
    you.drop(tmp_path / "cut.pdf")
    you.press("Ctrl+4")
    you.peek("Ctrl+N", "Ctrl+J", "Ctrl+U", "F2")
    you.press("Ctrl+I")
    you.choose(tmp_path / "list.csv")
    you.press("Esc", "Ctrl+5")
    you.peek("Return", "Ctrl+E")
    you.press("Ctrl+6")
    you.peek("O", "T", "Ctrl+Y")
    you.press("Alt+2")
    you.until(lambda: all(chart.picture for chart in you.screen.charts.charts.values()))
    you.press("Alt+3", "D")
    you.peek("L")
    you.press("Alt+5", "Alt+6", "Alt+7", "V")
    you.press("Alt+4", "Ctrl+L", "Ctrl+8", "Alt+2", "Alt+3", "Alt+4", "Ctrl+7")
    you.peek("N", "R")
    you.press("T")
    you.until(lambda: all(chart.picture for chart in you.screen.findChildren(Chart)))
    you.press("T")

    qtbot.addWidget(rating := desk_window(bank_desk))
    rating.show()
    rater = Tourist(qtbot, rating, seen, unnamed)
    rater.press("Return")
    rater.type(study.raters[-1].code)
    rater.press("Return", "Return", "S")

    verifier = bank_desk.verifier
    keys = [
        key.toString(QKeySequence.SequenceFormat.NativeText)
        for key in map(QKeySequence, ["Ctrl+Alt+Shift+Tab", "Del", "Ins", "Esc", "PgUp", "PgDown"])
    ]
    data = [bank.ANNA, bank.BORIS, bank.JOINT, *bank.ORDERS, bank_desk.name, bank_desk.login, "cut list demo"]
    known = words(
        FIXED,
        *keys,
        *data,
        verifier.versions,
        verifier.calibration.source,
        *(pair.origin for pair in study.pairs),
    )
    # An entry's details are shown as the log holds them.
    seen -= {text for text in seen if str(text).startswith('{"')}
    english = {text: left for text in seen if (left := words(text) - known)}
    assert not english, "\n".join(f"{left}: {text}" for text, left in english.items())
    assert not unnamed
    assert len(seen) > 500
