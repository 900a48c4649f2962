"""Charts the decisions that pass the filters, and says which figures have drifted."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QGridLayout

from sigdesk.desk.records.history import HistoryFilter
from sigdesk.language import tr
from sigdesk.reports import trends
from sigdesk.reports.alerts import watch
from sigdesk.reports.plots import Theme
from sigdesk.reports.words import BAND_NAMES, CHANNEL_NAMES, VERDICT_NAMES
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.chart import Chart
from sigdesk.ui.widgets.inputs import choice
from sigdesk.ui.widgets.labels import Notice
from sigdesk.ui.widgets.layouts import row

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ChartsTab(Tab):
    def __init__(self, session: Session, wanted: Callable[[], HistoryFilter]) -> None:
        super().__init__(session)
        self._wanted = wanted
        verdicts = [VERDICT_NAMES[verdict] for verdict in trends.VERDICTS]
        overrides = tr("Mismatch accepted"), tr("Match rejected")
        spread = tr("Median"), tr("Middle half")
        self._plots: dict[str, Callable[..., None]] = {
            tr("Decisions a day"): partial(trends.plot_volume, names=verdicts),
            tr("Bands"): partial(trends.plot_bands, names=list(BAND_NAMES.values())),
            tr("Overrides"): partial(trends.plot_overrides, names=overrides),
            tr("Accepted with one key"): partial(trends.plot_one_key, names=[tr("Share of orders")]),
            tr("Time per order"): partial(trends.plot_time, names=spread),
            tr("Scores of accepted signatures"): partial(trends.plot_drift, names=spread),
        }
        self.charts = {title: Chart(title) for title in self._plots}
        self.alerts = Notice()
        self.channel = choice(tr("Channel"), {None: tr("All channels")} | CHANNEL_NAMES)
        self.channel.currentIndexChanged.connect(lambda: self.refresh())
        grid = QGridLayout()
        grid.setSpacing(10)
        for index, chart in enumerate(self.charts.values()):
            grid.addWidget(chart, *divmod(index, 3))
        self.set_body(row(self.channel, self.alerts, grow=self.alerts), grid, grow=grid)

    async def load(self) -> None:
        every_channel = self._wanted()
        wanted = replace(every_channel, channel=self.channel.currentData())
        self.alerts.show_text(tr("Counting…"), "muted")
        for chart in self.charts.values():
            chart.set_plot(None, tr("Counting…"))
        days = await self.session.background(lambda desk: trends.days_of(desk, wanted))
        changes = await self.session.background(trends.model_changes)

        def draw(title: str, axes: "Axes", theme: Theme) -> None:
            self._plots[title](days, axes, theme)
            trends.mark_changes(changes, days, axes, theme, tr("New models"))
            axes.set_title(title, pad=20)

        for title, chart in self.charts.items():
            chart.set_plot(
                partial(draw, title) if days else None,
                "" if days else tr("No decision passes these filters."),
            )
        last_day = (wanted.until - timedelta(hours=12)).date() if wanted.until else date.today()
        found = await self.session.background(lambda desk: watch(desk, last_day, every_channel))
        self.alerts.show_text(" ".join(found.sentences()), "warn" if found.alerts else "muted")
