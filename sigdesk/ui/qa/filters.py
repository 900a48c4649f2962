"""The filters that the list, the charts, the sample and the export all follow."""

from datetime import date, timedelta
from typing import cast

from PySide6.QtCore import QDate, QSignalBlocker, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from sigdesk.desk.records.history import MODEL, HistoryFilter
from sigdesk.language import tr
from sigdesk.reports.days import day_end, day_start
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.customer_picker import CustomerFilter
from sigdesk.ui.widgets.inputs import (
    band_filter,
    choice,
    day_field,
    decision_filter,
    search_field,
    set_options,
)
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import as_widget, row
from sigdesk.ui.work import Tasks

_TYPING_PAUSE_MS = 250
_CHOSEN_DAYS = -1
_MAX_LOGIN_WIDTH = 170


class Filters(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._tasks = Tasks(self, session.report)
        periods = {1: tr("Today"), 7: tr("Last 7 days"), 30: tr("Last 30 days")}
        periods |= {365: tr("Last year"), 0: tr("All time"), _CHOSEN_DAYS: tr("Dates")}
        self.period = choice(tr("Period"), periods)
        self.period.setCurrentIndex(self.period.findData(30))
        self.since = day_field(tr("First day"), QDate.currentDate().addDays(-29))
        self.until = day_field(tr("Last day"))
        self._days = as_widget(row(self.since, Label("–", "muted"), self.until, spacing=3))
        self._days.hide()
        self.operator = choice(tr("Operator"), {None: tr("Any operator")})
        self.operator.setMaximumWidth(_MAX_LOGIN_WIDTH)
        self.customer = CustomerFilter(session)
        self.band, self.decision = band_filter(), decision_filter()
        self.disagrees = QCheckBox(tr("Overrides"))
        self.disagrees.setToolTip(tr("Only accepted mismatches, and matches rejected for their signature"))
        self.text = search_field(tr("Name, amount, reference…"))
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.changed)
        self.text.textChanged.connect(lambda: self._pause.start())
        for box in self.period, self.operator, self.band, self.decision:
            box.currentIndexChanged.connect(self._change)
        for signal in (
            self.since.dateChanged,
            self.until.dateChanged,
            self.disagrees.toggled,
            self.customer.changed,
        ):
            signal.connect(self._change)
        who = (self.operator, self.customer)
        what = (self.band, self.decision, self.disagrees)
        self.setLayout(row(self.period, self._days, *who, *what, self.text, grow=self.text, spacing=6))

    def wanted(self) -> HistoryFilter:
        since = until = None
        if (days := self.period.currentData()) == _CHOSEN_DAYS:
            first, last = sorted(cast(date, day.date().toPython()) for day in (self.since, self.until))
            since, until = day_start(first), day_end(last)
        elif days:
            since = day_start(date.today() - timedelta(days - 1))
        return HistoryFilter(
            since,
            until,
            operator=self.operator.currentData(),
            customer_id=self.customer.id,
            band=self.band.currentData(),
            decision=self.decision.currentData(),
            disagrees=self.disagrees.isChecked(),
            text=self.text.text().strip(),
        )

    def refresh(self) -> None:
        self._tasks.start(self._list_operators(), "operators")

    async def _list_operators(self) -> None:
        logins = await self._session.desk(lambda desk: desk.history.operators())
        chosen = self.operator.currentData()
        options = {None: tr("Any operator"), MODEL: tr("The model")} | {login: login for login in logins}
        with QSignalBlocker(self.operator):
            set_options(self.operator, options)
            self.operator.setCurrentIndex(list(options).index(chosen))

    def _change(self) -> None:
        self._days.setVisible(self.period.currentData() == _CHOSEN_DAYS)
        self.changed.emit()
