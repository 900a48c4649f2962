"""Volume, time per order, overrides and score drift, for the decisions that pass the filters."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout

from sigdesk.desk.records.history import HistoryFilter
from sigdesk.language import tr
from sigdesk.reports import trends
from sigdesk.reports.plots import Plot
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.chart import Chart
from sigdesk.ui.words import decision_name


class ChartsTab(Tab):
    def __init__(self, session: Session, wanted: Callable[[], HistoryFilter]) -> None:
        super().__init__(session)
        self._wanted = wanted
        verdicts = tuple(map(decision_name, ("accept", "refer", "reject")))
        overrides = tr("Mismatch accepted"), tr("Match rejected")
        spread = tr("Median"), tr("Middle half")
        self._plots: dict[str, Callable[..., None]] = {
            tr("Decisions a day"): partial(trends.plot_volume, names=verdicts),
            tr("Time per order"): partial(trends.plot_time, names=spread),
            tr("Overrides"): partial(trends.plot_overrides, names=overrides),
            tr("Scores of accepted signatures"): partial(trends.plot_drift, names=spread),
        }
        self.charts = {title: Chart(title) for title in self._plots}
        grid = QGridLayout()
        grid.setSpacing(10)
        for place, chart in enumerate(self.charts.values()):
            grid.addWidget(chart, *divmod(place, 2))
        self.set_body(grid, grow=grid)

    async def load(self) -> None:
        wanted = self._wanted()
        for chart in self.charts.values():
            chart.set_plot(None, tr("Counting…"))
        days = await self.session.background(lambda desk: trends.days_of(desk, wanted))
        for title, plot in self._plots.items():
            titled = _titled(partial(plot, days), title) if days else None
            self.charts[title].set_plot(titled, "" if days else tr("No decision passes these filters."))


def _titled(plot: Plot, title: str) -> Plot:
    return lambda axes, theme: (plot(axes, theme), axes.set_title(title, pad=9))
