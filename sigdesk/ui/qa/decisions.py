"""The list of decisions that pass the filters."""

from collections.abc import Callable

from sigdesk.desk.records.history import HistoryFilter
from sigdesk.language import tr
from sigdesk.reports.words import TRUTH_NAMES
from sigdesk.ui.qa.decision import DecisionDialog, TruthDialog
from sigdesk.ui.qa.exporting import save_evidence_sheet
from sigdesk.ui.qa.truths import import_truths_from_file
from sigdesk.ui.session import Session
from sigdesk.ui.story import show_story_from
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.decision_table import DecisionTable
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, row
from sigdesk.ui.widgets.table import Column


class DecisionsTab(Tab):
    def __init__(self, session: Session, wanted: Callable[[], HistoryFilter]) -> None:
        super().__init__(session)
        self._wanted = wanted
        seconds = Column(tr("Seconds"), lambda decision: f"{decision.seconds:.1f}", 74, numeric=True)
        truth = Column(tr("Truth"), lambda decision: TRUTH_NAMES.get(decision.truth), 140)
        self.table = DecisionTable(session, wanted, seconds, truth)
        self.count = Label("", "muted")
        self.commands = Actions(self)
        self.commands.add(
            [
                Action("open", tr("Open as it was seen"), "O", lambda: self._ask(DecisionDialog)),
                Action("truth", tr("Record the truth…"), "T", lambda: self._ask(TruthDialog)),
                Action("sheet", tr("Evidence sheet…"), "Ctrl+P", self._save_sheet, "download"),
            ]
        )
        need_a_decision = list(self.commands)
        self.commands.add(
            [
                Action(
                    "story", tr("The order's story"), "Ctrl+Y", lambda: show_story_from(self.table, session)
                ),
                Action("truths", tr("Import truths…"), "Ctrl+I", self.tasks.starter(self._import), "upload"),
            ]
        )
        self.commands.enable(False, *need_a_decision)
        self.table.moved.connect(lambda decision: self.commands.enable(bool(decision), *need_a_decision))
        self.table.chosen.connect(lambda: self._ask(DecisionDialog))
        buttons = map(self.commands.button, ("truths", "truth", "sheet", "story", "open"))
        self.set_body(self.table, row(self.count, STRETCH, *buttons), grow=self.table)
        self.setFocusProxy(self.table)

    async def load(self) -> None:
        wanted = self._wanted()
        self.count.setText("")
        self.table.refresh()
        count = await self.session.search(lambda desk: desk.history.count(wanted))
        self.count.setText(tr("Decisions: {:,}").format(count))

    def _ask(self, dialog: type[DecisionDialog | TruthDialog]) -> None:
        self.tasks.start(self._ask_and_update(dialog(self, self.session, self.table.current())))

    async def _ask_and_update(self, dialog: Dialog) -> None:
        """Updates only that order's rows after the dialog, so that a long list keeps its position."""
        of_order = HistoryFilter(order_id=self.table.current().order_id)
        await dialog.ask()
        decisions = await self.session.desk(lambda desk: desk.history.search(of_order))
        fresh = {decision.id: decision for decision in decisions}
        self.table.rows[:] = [fresh.get(decision.id, decision) for decision in self.table.rows]
        self.table.viewport().update()

    async def _import(self) -> None:
        await import_truths_from_file(self, self.session)
        self.refresh()

    def _save_sheet(self) -> None:
        self.tasks.start(save_evidence_sheet(self, self.session, self.table.current()))
