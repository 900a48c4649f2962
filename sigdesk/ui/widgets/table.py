"""A read-only table of any objects, described by its columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QMetaMethod,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView

from sigdesk.ui import theme
from sigdesk.ui.widgets.labels import paint_placeholder, plain_tip
from sigdesk.ui.words import time_text

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
# As plain numbers, since Qt asks for every role of every cell at each paint.
DISPLAY, TOOLTIP, ALIGNMENT, FOREGROUND = (
    Qt.ItemDataRole[name].value
    for name in ("DisplayRole", "ToolTipRole", "TextAlignmentRole", "ForegroundRole")
)
LEFT = (Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter).value
RIGHT = (Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter).value
ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -10, Qt.Key.Key_PageDown: 10}


@dataclass(frozen=True)
class Column:
    title: str
    text: Callable[[Any], object]  # takes a row; None shows as an empty cell
    width: int = 0  # in pixels; 0 shares the spare room
    tone: Callable[[Any], str | None] | None = None
    numeric: bool = False


def muted(_: object) -> str:
    return "muted"


def time_column(
    title: str, moment: Callable[[Any], Any], tone: Callable[[Any], str | None] = muted
) -> Column:
    return Column(title, lambda row: time_text(moment(row)), 138, tone)


class _Rows(QAbstractTableModel):
    def __init__(self, table: QTableView, columns: Sequence[Column]) -> None:
        super().__init__(table)
        self.columns = columns
        self.rows: list[Any] = []

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        column = self.columns[section]
        return {DISPLAY: column.title, ALIGNMENT: RIGHT if column.numeric else LEFT}.get(role)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, TOOLTIP, ALIGNMENT, FOREGROUND):
            return None
        column, row = self.columns[index.column()], self.rows[index.row()]
        if role == ALIGNMENT:
            return RIGHT if column.numeric else LEFT
        if role == FOREGROUND:
            tone = column.tone and column.tone(row)
            return theme.colour(tone) if tone else None
        value = column.text(row)
        text = "" if value is None else str(value)
        return text if role == DISPLAY else plain_tip(text)


class TableView(QTableView):
    chosen = Signal(object)  # a row, on Enter or a double click
    moved = Signal(object)  # the current row, or None
    near_end = Signal()  # scrolled close to the last row: time to `add_rows`

    def __init__(self, name: str, columns: Sequence[Column], empty: str = "") -> None:
        super().__init__()
        self.empty = empty  # shown in place of no rows
        self.is_expecting = self._choose_when_set = False
        self._model = _Rows(self, columns)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(30)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        for number, column in enumerate(columns):
            if column.width:
                header.resizeSection(number, max(column.width, header.sectionSizeHint(number)))
            else:
                header.setSectionResizeMode(number, QHeaderView.ResizeMode.Stretch)
        self.doubleClicked.connect(self.choose)
        self.selectionModel().currentRowChanged.connect(lambda: self.moved.emit(self.current()))
        self.verticalScrollBar().valueChanged.connect(self._scrolled)

    @property
    def rows(self) -> list[Any]:
        return self._model.rows

    def current(self) -> Any:
        number = self.currentIndex().row()
        return self.rows[number] if 0 <= number < len(self.rows) else None

    def expect_rows(self) -> None:
        """Says that a search is under way. Enter then waits for its rows, and does not choose an old one."""
        self.is_expecting, self._choose_when_set = True, False

    def choose(self) -> None:
        self._choose_when_set = self.is_expecting
        if not self.is_expecting and self.current() is not None:
            self.chosen.emit(self.current())

    def set_rows(self, rows: Sequence[Any], key: Callable[[Any], object] | None = None) -> None:
        """Replaces the rows, and selects the first or, given a `key`, the one that was selected before."""
        kept = key(self.current()) if key and self.current() is not None else None
        scrolled = self.verticalScrollBar().value() if key else 0
        self._model.beginResetModel()
        self._model.rows = list(rows)
        self._model.endResetModel()
        if rows:
            self.selectRow(next((number for number, row in enumerate(rows) if key and key(row) == kept), 0))
            if scrolled:
                self.verticalScrollBar().setValue(scrolled)
        else:
            self.moved.emit(None)
        self.is_expecting = False
        if self._choose_when_set:
            self.choose()

    def add_rows(self, rows: Sequence[Any]) -> None:
        if rows:
            self._model.beginInsertRows(ROOT, len(self.rows), len(self.rows) + len(rows) - 1)
            self.rows.extend(rows)
            self._model.endInsertRows()

    def add_first(self, row: Any, limit: int) -> None:
        """Adds a row at the top, and drops the last once there are more than `limit`."""
        self._model.beginInsertRows(ROOT, 0, 0)
        self.rows.insert(0, row)
        self._model.endInsertRows()
        if len(self.rows) > limit:
            self._model.beginRemoveRows(ROOT, limit, limit)
            self.rows.pop()
            self._model.endRemoveRows()

    def steer_from(self, field: QLineEdit) -> None:
        """Lets the arrow keys and Enter work on the rows from a search field."""
        field.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_typed = isinstance(watched, QLineEdit) and event.type() == QEvent.Type.KeyPress
        if not (is_typed and isinstance(event, QKeyEvent) and self.isVisible()):
            return super().eventFilter(watched, event)
        if step := STEPS.get(Qt.Key(event.key())):
            self.selectRow(max(0, min(self.currentIndex().row() + step, len(self.rows) - 1)))
        elif event.key() in ENTER:
            self.choose()
        return bool(step) or event.key() in ENTER

    def _scrolled(self, value: int) -> None:
        if value and value >= self.verticalScrollBar().maximum() - 10:
            self.near_end.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and self.isSignalConnected(QMetaMethod.fromSignal(self.chosen)):
            self.choose()
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.selectRow(0 if event.key() == Qt.Key.Key_Home else len(self.rows) - 1)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows:
            paint_placeholder(self.viewport(), self.empty)
