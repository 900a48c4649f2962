"""Each operator's figures, for the decisions that pass the filters."""

from collections.abc import Callable

from sigdesk.desk.records.history import HistoryFilter
from sigdesk.language import tr
from sigdesk.reports.operators import TITLES, by_operator
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.table import Column, TableView


class OperatorsTab(Tab):
    def __init__(self, session: Session, wanted: Callable[[], HistoryFilter]) -> None:
        super().__init__(session)
        self._wanted = wanted
        columns = [
            Column(tr("Operator"), lambda row: row.operator, 170),
            Column(tr("Decisions"), lambda row: f"{row.decisions:,}", 84, numeric=True),
            Column(tr("Seconds"), lambda row: f"{row.seconds:.1f}", 74, numeric=True),
            *(_share_column(name, title) for name, title in TITLES.items()),
        ]
        self.table = TableView(tr("Operators"), columns)
        text = tr(
            "The seconds are medians. The last two columns count only orders whose truth is recorded. "
            "A false signature is stopped if it was rejected or referred."
        )
        self.set_body(self.table, Label(text, "muted", wrap=True), grow=self.table)
        self.setFocusProxy(self.table)

    async def load(self) -> None:
        wanted = self._wanted()
        self.table.empty = tr("Counting…")
        self.table.set_rows([])
        rows = await self.session.background(lambda desk: by_operator(desk, wanted))
        self.table.empty = tr("No decision passes these filters.")
        self.table.set_rows(rows)


def _share_column(name: str, title: str) -> Column:
    return Column(title, lambda row: row.shares[name], numeric=True)
