"""The history screen: searches past decisions, and opens, corrects or exports them."""

from datetime import date, timedelta

from sigdesk.desk.records.history import Decision, HistoryFilter
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import tr
from sigdesk.reports.days import day_start
from sigdesk.ui.evidence import EvidenceDialog
from sigdesk.ui.screen import Screen
from sigdesk.ui.session import Session
from sigdesk.ui.story import show_story_from
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.decision_table import DecisionTable
from sigdesk.ui.widgets.inputs import band_filter, choice, decision_filter, search_field
from sigdesk.ui.widgets.layouts import STRETCH, row
from sigdesk.ui.widgets.table import Column
from sigdesk.ui.words import amount_text


class HistoryView(Screen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.search = search_field(tr("Name, account, amount, reference, file or note"))
        self.search.setMinimumWidth(340)
        periods = {
            None: tr("Any time"),
            0: tr("Today"),
            6: tr("Last 7 days"),
            29: tr("Last 30 days"),
        }
        self.period = choice(tr("Period"), periods)
        self.operator = choice(tr("Operator"), {None: tr("Any operator"), session.login: tr("Only mine")})
        self.decision, self.band = decision_filter(), band_filter()
        amount = Column(
            tr("Amount"), lambda decision: amount_text(decision.amount, decision.currency), 136, numeric=True
        )
        self.table = DecisionTable(
            session, lambda: self.wanted, Column(tr("Payee"), lambda decision: decision.payee), amount
        )
        self.table.steer_from(self.search)
        self.commands.add(
            [
                Action("search", tr("Search"), "Ctrl+F", self.search.setFocus),
                Action("open", tr("Open"), "", self._open, "signature"),
                Action(
                    "story", tr("The order's story"), "Ctrl+Y", lambda: show_story_from(self.table, session)
                ),
                Action("correct", tr("Correct"), "Ctrl+R", self._correct, "undo-2"),
                Action("export", tr("Export…"), "Ctrl+E", self._export, "download"),
            ]
        )
        self.commands.hints.append((tr("Open the chosen decision"), [tr("Enter")]))
        self.commands.enable(session.may(Permission.EXPORT), "export")
        filters = [self.period, self.operator, self.decision, self.band]
        tools = [self.commands.button(id) for id in ("open", "story", "correct", "export")]
        self.set_body(tr("History"), [*tools], row(self.search, STRETCH, *filters), self.table)
        for changed in (self.search.textChanged, *(box.currentIndexChanged for box in filters)):
            changed.connect(lambda: self.table.refresh())
        self.table.chosen.connect(self._open)
        self.table.moved.connect(self._enable)

    @property
    def wanted(self) -> HistoryFilter:
        days = self.period.currentData()
        return HistoryFilter(
            since=None if days is None else day_start(date.today() - timedelta(days)),
            operator=self.operator.currentData(),
            band=self.band.currentData(),
            decision=self.decision.currentData(),
            text=self.search.text().strip(),
        )

    def activate(self, subject: object = None) -> None:
        self.search.setFocus()
        self.table.refresh()

    def _enable(self, decision: Decision | None) -> None:
        self.commands.enable(decision is not None, "open")
        mine = decision and decision.operator == self.session.login and self.session.may(Permission.DECIDE)
        may = bool(mine or self.session.may(Permission.SUPERVISE))
        self.commands.enable(decision is not None and not decision.superseded and may, "correct")

    def _open(self) -> None:
        EvidenceDialog(self, self.session, self.table.current()).ask()

    def _correct(self) -> None:
        self.wants_screen.emit("review", self.table.current())

    def _export(self) -> None:
        from sigdesk.ui.qa.exporting import ExportDialog

        ExportDialog(self, self.session, self.wanted).ask()
