"""The list of decisions that pass the filters."""

from collections.abc import Callable

from sigdesk.desk.history import Decision, HistoryFilter
from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.actions import Action, Actions
from sigdesk.ui.qa.decision import DecisionDialog, TruthDialog, truth_names
from sigdesk.ui.qa.exporting import save_evidence_sheet
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, row
from sigdesk.ui.widgets.table import Column, Table
from sigdesk.ui.words import band_name, decision_name, reason_name, score_text, time_text


class DecisionsTab(Tab):
    def __init__(self, session: Session, wanted: Callable[[], HistoryFilter]) -> None:
        super().__init__(session)
        self._wanted = wanted
        self.table = Table(tr("Decisions"), self._columns(), tr("No decision passes these filters."))
        self.count = Label("", "muted")
        self.commands = Actions(self)
        self.commands.add(
            [
                Action("open", tr("Open as it was seen"), "O", lambda: self._ask(DecisionDialog)),
                Action("truth", tr("Record the truth…"), "T", lambda: self._ask(TruthDialog)),
                Action("sheet", tr("Evidence sheet…"), "Ctrl+P", self._save_sheet, "download"),
            ]
        )
        self.commands.enable(False, *self.commands)
        self.table.moved.connect(lambda decision: self.commands.enable(bool(decision), *self.commands))
        self.table.chosen.connect(lambda: self._ask(DecisionDialog))
        self.table.near_end.connect(self._show_more)
        buttons = self.commands.button("sheet"), self.commands.keyed("truth"), self.commands.keyed("open")
        self.set_body(self.table, row(self.count, STRETCH, *buttons), grow=self.table)
        self.setFocusProxy(self.table)

    def _columns(self) -> list[Column]:
        truths = truth_names()
        return [
            Column(tr("When"), lambda one: time_text(one.at), 138, lambda _: "muted"),
            Column(tr("Operator"), lambda one: one.operator, 135),
            Column(tr("Customer"), lambda one: one.customer_name),
            Column(tr("Reference"), lambda one: one.reference, 150, lambda _: "muted"),
            Column(tr("Decision"), lambda one: decision_name(one.decision), 90, _decision_tone),
            Column(tr("Reason"), lambda one: reason_name(one.reason), tone=lambda _: "muted"),
            Column(tr("Score"), lambda one: score_text(one.score), 60, numeric=True),
            Column(tr("Band"), lambda one: band_name(one.band), 96, lambda one: theme.TONES[one.band]),
            Column(tr("Seconds"), lambda one: f"{one.seconds:.1f}", 74, numeric=True),
            Column(tr("Truth"), lambda one: truths.get(one.truth), 128),
        ]

    async def load(self) -> None:
        wanted = self._wanted()
        self.tasks.cancel("more")
        self.count.setText("")
        found = await self.session.search(lambda desk: desk.history.search(wanted))
        self.table.set_rows(found, lambda decision: decision.id)
        count = await self.session.search(lambda desk: desk.history.count(wanted))
        self.count.setText(tr("Decisions: {:,}").format(count))

    def _show_more(self) -> None:
        if not (self.tasks.is_running("load") or self.tasks.is_running("more")):
            self.tasks.start(self._load_more(), "more")

    async def _load_more(self) -> None:
        wanted, last = self._wanted(), self.table.rows[-1]
        self.table.add_rows(await self.session.search(lambda desk: desk.history.search(wanted, after=last)))

    def _ask(self, dialog: type[DecisionDialog | TruthDialog]) -> None:
        self.tasks.start(self._ask_and_update(dialog(self, self.session, self.table.current())))

    async def _ask_and_update(self, dialog: Dialog) -> None:
        """Keeps the place in a long list, which loading it again would lose."""
        of_order = HistoryFilter(order_id=self.table.current().order_id)
        await dialog.ask()
        fresh = {one.id: one for one in await self.session.desk(lambda desk: desk.history.search(of_order))}
        self.table.rows[:] = [fresh.get(one.id, one) for one in self.table.rows]
        self.table.viewport().update()

    def _save_sheet(self) -> None:
        self.tasks.start(save_evidence_sheet(self, self.session, self.table.current()))


def _decision_tone(decision: Decision) -> str:
    return "faint" if decision.superseded else theme.TONES[decision.decision]
