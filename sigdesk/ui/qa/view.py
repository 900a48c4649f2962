"""The QA screen: one row of filters over the decisions, and the tabs that look at them."""

from sigdesk.language import tr
from sigdesk.ui.qa.audit import AuditTab
from sigdesk.ui.qa.charts import ChartsTab
from sigdesk.ui.qa.decisions import DecisionsTab
from sigdesk.ui.qa.exporting import ExportDialog
from sigdesk.ui.qa.filters import Filters
from sigdesk.ui.qa.log import LogTab
from sigdesk.ui.qa.operators import OperatorsTab
from sigdesk.ui.qa.second_look import SecondLookTab
from sigdesk.ui.qa.validation import ValidationTab
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import TabbedScreen
from sigdesk.ui.widgets.actions import Action, key_text


class QaView(TabbedScreen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.filters = filters = Filters(session)
        self.decisions = DecisionsTab(session, filters.wanted)
        self.charts = ChartsTab(session, filters.wanted)
        self.second_look = SecondLookTab(session, filters.wanted)
        self.audit = AuditTab(session)
        self.operators = OperatorsTab(session, filters.wanted)
        self.validation = ValidationTab(session, filters.wanted)
        self.log = LogTab(session)
        self.set_tabs(
            {
                tr("Decisions"): self.decisions,
                tr("Charts"): self.charts,
                tr("Second look"): self.second_look,
                tr("Audit"): self.audit,
                tr("Log"): self.log,
                tr("Operators"): self.operators,
                tr("Validation"): self.validation,
            }
        )
        self.commands.add(
            [
                Action("filter", tr("Go to the filters"), "F", filters.period.setFocus),
                Action("search", tr("Search"), "Ctrl+F /", self._search),
                Action("export", tr("Export…"), "Ctrl+E", self._export, "download"),
            ]
        )
        for tab in self.decisions, self.second_look, self.audit, self.validation:
            self.commands.hints += [(action.text(), [key_text(action)]) for action in tab.commands.values()]
        self.decisions.table.steer_from(filters.text)
        filters.text.textChanged.connect(lambda: self.decisions.table.expect_rows())
        filters.changed.connect(lambda: self.tab.refresh())
        tools = [self.commands.tool("refresh"), self.commands.button("export", "accent")]
        self.set_body(tr("QA"), [*tools], filters, self.tabs, grow=self.tabs)

    def refresh(self) -> None:
        self.filters.setEnabled(self.tab not in (self.audit, self.log))
        self.filters.refresh()
        super().refresh()

    def close_down(self) -> None:
        self.audit.progress.stop()
        self.validation.progress.stop()

    def _search(self) -> None:
        (self.log.order if self.tab is self.log else self.filters.text).setFocus()

    def _export(self) -> None:
        if self.tab is self.log:
            self.tasks.start(self.log.export())
        else:
            ExportDialog(self, self.session, self.filters.wanted()).ask()
