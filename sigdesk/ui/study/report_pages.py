"""A report in the window: its figures, and the pairs on which people and the model disagree."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QScrollArea, QWidget

from sigdesk.language import tr
from sigdesk.study import tables
from sigdesk.study.charts import charts
from sigdesk.study.records import Pair
from sigdesk.study.report import Report
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.chart import Chart
from sigdesk.ui.widgets.comparison import Tile
from sigdesk.ui.widgets.image_view import Viewpoint
from sigdesk.ui.widgets.labels import ElidedLabel, Label, Notice
from sigdesk.ui.widgets.layouts import STRETCH, Part, as_widget, clear, column, equal_row, framed, row
from sigdesk.ui.widgets.table import Column, TableView
from sigdesk.ui.work import Tasks

_HEADER_HEIGHT = 42  # with the frame
_ROWS_AT_ONCE = 24  # a longer table scrolls by itself


class FiguresPage(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setAccessibleName(tr("Report"))

    def show_text(self, text: str) -> None:
        self.setWidget(_message(text))

    def show_report(self, report: Report) -> None:
        notices = [Notice() for _ in report.warnings]
        figures = []
        for name, found in report.headline:
            text, interval = tables.show(found)
            lines = (
                ElidedLabel(name, "caption"),
                row(Label(text, "figure"), ElidedLabel(interval, "muted"), STRETCH),
            )
            figures.append(framed(column(*lines, spacing=2, margin=12)))
        plots = []
        for plot, caption in charts(report):
            chart = Chart(caption)
            chart.setFixedHeight(290)
            chart.set_plot(plot)
            plots.append(column(chart, Label(caption, "caption", wrap=True), STRETCH, spacing=4))
        parts: list[Part] = [*notices, equal_row(*figures), equal_row(*plots)]
        for table in report.tables:
            view = _table(table)
            shown_rows = min(len(table.rows), _ROWS_AT_ONCE)
            view.setFixedHeight(_HEADER_HEIGHT + shown_rows * view.verticalHeader().defaultSectionSize())
            view.clearSelection()
            note = [Label(table.note, "caption", wrap=True)] if table.note else []
            parts.append(column(Label(table.title, "heading"), view, *note, spacing=6))
        for heading, text in report.texts.items():
            parts.append(column(Label(heading, "heading"), Label(text, wrap=True), spacing=6))
        page = as_widget(column(*parts, STRETCH, spacing=16))
        page.setContentsMargins(0, 10, 8, 0)
        self.setWidget(page)
        for notice, warning in zip(notices, report.warnings, strict=True):
            notice.show_text(warning)


class DisagreementsPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._tasks = Tasks(self, session.report)
        self._viewpoint = Viewpoint(self)
        self.specimen = Tile(tr("Specimen"), self._viewpoint)
        self.questioned = Tile(tr("Questioned signature"), self._viewpoint)
        self.origin = ElidedLabel("", "caption")
        self._list = column()
        layout = column(self._list, row(self.specimen, self.questioned), self.origin)
        layout.setContentsMargins(0, 10, 0, 0)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_text(self, text: str) -> None:
        clear(self._list)
        self._list.addWidget(_message(text))
        self._tasks.start(self._show(None), "pair")

    def show_report(self, report: Report) -> None:
        clear(self._list)
        self.table = _table(report.disagreements)
        self.table.empty = tr("There is no disagreement yet. Only pairs with all their ratings count.")
        self.table.moved.connect(lambda: self._choose(report.disputed))
        self._list.addWidget(self.table)
        self.setFocusProxy(self.table)
        self._list.addWidget(Label(report.disagreements.note, "caption", wrap=True))
        self._choose(report.disputed)

    def _choose(self, pairs: Sequence[Pair]) -> None:
        self._tasks.start(self._show(pairs[self.table.currentIndex().row()] if pairs else None), "pair")

    async def _show(self, pair: Pair | None) -> None:
        specimen = questioned = None
        if pair:
            hashes = pair.shown_images
            specimen, questioned = await self._session.desk(
                lambda desk: [desk.image(digest) if digest else None for digest in hashes]
            )
        self.specimen.view.set_image(specimen, tr("There was no specimen.") if pair else "")
        self.questioned.view.set_image(questioned)
        self.origin.setText(pair.origin if pair else "")
        self._viewpoint.look()


def _message(text: str) -> Label:
    message = Label(text, "muted", wrap=True)
    message.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return message


def _table(table: tables.ReportTable) -> TableView:
    def text(index: int, entries: list[tables.Entry]) -> str:
        return tables.in_one_line(entries[index])

    worded = table.text_columns() | {0}
    columns = [
        Column(title, partial(text, index), numeric=index not in worded)
        for index, title in enumerate(table.columns)
    ]
    view = TableView(table.title, columns)
    view.set_rows(table.rows)
    view.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
    return view
