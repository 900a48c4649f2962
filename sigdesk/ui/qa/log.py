"""Shows the log in words, filtered by date, person or order."""

from dataclasses import replace
from datetime import date
from typing import cast

from PySide6.QtCore import QDate, QSignalBlocker

from sigdesk.desk.desk import Desk
from sigdesk.language import ngettext, tr
from sigdesk.reports.days import day_end, day_start
from sigdesk.reports.log import LogFilter, LogLine, export_log, log_page
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.decision_table import PAGE
from sigdesk.ui.widgets.dialogs import choose_target
from sigdesk.ui.widgets.inputs import choice, day_field, search_field, set_options
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import row
from sigdesk.ui.widgets.table import Column, TableView, muted, time_column


class LogTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.since = day_field(tr("First day"), QDate.currentDate().addDays(-29))
        self.until = day_field(tr("Last day"))
        self.person = choice(tr("Person"), {None: tr("Anyone")})
        self.order = search_field(tr("An order's whole reference, file name or id, on any date"))
        columns = [
            Column(tr("Entry"), lambda line: line.entry, 84, muted, numeric=True),
            time_column(tr("When"), lambda line: line.at),
            Column(tr("Person"), lambda line: line.person, 180),
            Column(tr("What"), lambda line: line.what),
            Column(tr("About"), lambda line: line.about),
            Column(tr("Details"), lambda line: line.details, tone=muted),
        ]
        self.table = TableView(tr("The log"), columns, tr("No entry passes these filters."))
        self.table.near_end.connect(self._load_more)
        self.table.steer_from(self.order)
        for changed in (
            *(self.since.dateChanged, self.until.dateChanged),
            *(self.person.currentIndexChanged, self.order.textChanged),
        ):
            changed.connect(lambda: self.refresh())
        filters = row(
            self.since, Label("–", "muted"), self.until, self.person, self.order, grow=self.order, spacing=6
        )
        self.set_body(filters, self.table, grow=self.table)
        self.setFocusProxy(self.table)

    async def load(self) -> None:
        self.table.set_rows(await self._page(None))
        chosen = self.person.currentData()
        logins = await self.session.search(lambda desk: desk.history.actors())
        options = {None: tr("Anyone")} | {login: login for login in logins}
        if len(options) != self.person.count():
            with QSignalBlocker(self.person):
                set_options(self.person, options)
                self.person.setCurrentIndex(list(options).index(chosen))

    async def export(self) -> None:
        kinds = tr("Excel workbook") + " (*.xlsx);;CSV (*.csv);;JSON Lines (*.jsonl)"
        if path := await choose_target(self, tr("Export the log"), f"log-{date.today()}.xlsx", kinds):
            wanted = await self._wanted()
            count = await self.session.background(lambda desk: export_log(desk, path, wanted))
            self.session.say(
                ngettext("Exported {:,} entry to {}", "Exported {:,} entries to {}", count).format(
                    count, path
                )
            )

    async def _wanted(self) -> LogFilter:
        wanted, order = LogFilter(person=self.person.currentData()), self.order.text().strip()
        for day in self.since, self.until:
            day.setEnabled(not order)

        def of_order(desk: Desk) -> LogFilter:
            return replace(wanted, order_ids=tuple(desk.history.orders_named(order)))

        if order:
            return await self.session.search(of_order)
        first, last = sorted(cast(date, day.date().toPython()) for day in (self.since, self.until))
        return replace(wanted, since=day_start(first), until=day_end(last))

    async def _page(self, before: LogLine | None) -> list[LogLine]:
        wanted = await self._wanted()
        return await self.session.search(lambda desk: log_page(desk, wanted, PAGE, before))

    def _load_more(self) -> None:
        async def add_page() -> None:
            self.table.add_rows(await self._page(self.table.rows[-1]))

        if not self.tasks.is_running("load") and len(self.table.rows) % PAGE == 0:
            self.tasks.start(add_page(), "load")
