"""Lets QA judge a random sample of decisions again, without seeing the decision, its maker or the score."""

import time
from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from sigdesk.desk.actions.qa import draw_sample, record_second_look
from sigdesk.desk.records.history import HistoryFilter
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import tr
from sigdesk.reports.agreement import agreement
from sigdesk.ui import theme
from sigdesk.ui.evidence import Evidence
from sigdesk.ui.guard import KeyGuard
from sigdesk.ui.large_dialog import LargeDialog
from sigdesk.ui.qa.decision import DecisionDialog
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.inputs import field, number_field
from sigdesk.ui.widgets.labels import Label, Stat, section
from sigdesk.ui.widgets.layouts import STRETCH, row
from sigdesk.ui.widgets.table import Column, TableView, muted, time_column
from sigdesk.ui.words import decision_name


class LookDialog(LargeDialog):
    def __init__(self, parent: QWidget, session: Session, waiting: list[str]) -> None:
        super().__init__(parent, tr("Is this the customer's signature?"))
        self._session, self._waiting, self._index = session, waiting, 0
        self.shown_at: float | None = None
        self.commands.add(
            [
                Action("accept", tr("Accept"), "A", lambda: self._answer("accept")),
                Action("reject", tr("Reject"), "R", lambda: self._answer("reject")),
                Action("skip", tr("Skip"), "K", lambda: self._answer(None)),
            ]
        )
        self.evidence = Evidence(session, self.commands, blind=True)
        self._guard = KeyGuard(self.evidence.comparison.raw.view, keys_from=self)
        self.evidence.comparison.viewpoint.changed.connect(self._start_clock)
        self.counter, self.note = Label("", "muted"), field(tr("Note"), tr("Note (optional)"))
        self.note.setMinimumWidth(320)
        answers = [self.commands.button(id, theme.TONES.get(id, "")) for id in ("accept", "reject", "skip")]
        for index, part in enumerate((*answers, self.note, self.counter)):
            self.buttons.insertWidget(index, part)
        self.set_body(self.evidence, grow=self.evidence)
        for control in (*answers, self.cancel_button):  # Enter ends a note, and must answer nothing
            control.setAutoDefault(False)
            control.setDefault(False)
        self.setTabOrder(self.evidence.pane.view, self.note)
        self.note.returnPressed.connect(self.evidence.pane.view.setFocus)
        self._is_loading = False
        self.tasks.start(self._show(), "step")

    def _start_clock(self) -> None:
        if self._is_loading and self.evidence.comparison.raw.view.image is not None:
            self._is_loading, self.shown_at = False, time.monotonic()
            self._guard.restart()

    def _answer(self, decision: str | None) -> None:
        seen = self._guard.admits() and self.shown_at is not None
        if not self.tasks.is_running("step") and (seen or decision is None):
            self.tasks.start(self._save(decision), "step")

    async def _save(self, decision: str | None) -> None:
        if decision and self.shown_at is not None:
            seconds = round(time.monotonic() - self.shown_at, 1)
            look = self._waiting[self._index], decision, seconds, self.note.text()
            await self._session.desk(lambda desk: record_second_look(desk, *look))
        if self._index + 1 == len(self._waiting):
            self.accept()
        else:
            self._index += 1
            await self._show()

    async def _show(self) -> None:
        self._is_loading, self.shown_at, decision_id = False, None, self._waiting[self._index]
        self.evidence.show_decision(await self._session.desk(lambda desk: desk.history.get(decision_id)))
        self._is_loading = True
        self.counter.setText(tr("{} of {}").format(self._index + 1, len(self._waiting)))
        self.note.clear()
        self.notice.show_text("")
        self.evidence.pane.view.setFocus()


class SecondLookTab(Tab):
    def __init__(self, session: Session, wanted: Callable[[], HistoryFilter]) -> None:
        super().__init__(session)
        self._wanted = wanted
        self._waiting: list[str] = []
        self.commands = Actions(self)
        self.commands.add(
            [
                Action("draw", tr("Draw a sample"), "D", self.tasks.starter(self._draw)),
                Action("look", tr("Start looking"), "L", self.tasks.starter(self._look)),
            ]
        )
        self.commands.enable(session.may(Permission.REVIEW), "draw")
        self.commands.enable(False, "look")
        self.sample_size = number_field(tr("Size of the sample"), 1, 1000, 20)
        self.waiting, self.looks = Stat(tr("Waiting for you")), Stat(tr("Looked at"))
        self.agreed, self.disagreed = Stat(tr("Agreed")), Stat(tr("Disagreed"))
        self.table = TableView(tr("Second looks"), self._columns(), tr("No second looks yet."))
        self.table.chosen.connect(lambda pair: DecisionDialog(self, session, pair[0]).ask())
        text = tr(
            "Draw at random from the decisions that pass the filters. You then see each signature, but not "
            "its score, the first decision or who made it. Straight-through acceptances are sampled for you."
        )
        stats = row(self.waiting, self.looks, self.agreed, self.disagreed)
        tools = row(
            self.sample_size, self.commands.button("draw"), STRETCH, self.commands.button("look", "accent")
        )
        self.set_body(section(tr("A second, blind look"), text, stats, tools), self.table, grow=self.table)
        self.setFocusProxy(self.table)

    def _columns(self) -> list[Column]:
        def verdict(title: str, side: int) -> Column:
            return Column(
                title,
                lambda pair: decision_name(pair[side].decision),
                110,
                lambda pair: theme.TONES[pair[side].decision],
            )

        return [
            time_column(tr("Decided"), lambda pair: pair[0].at),
            Column(tr("Customer"), lambda pair: pair[0].customer_name),
            Column(tr("Operator"), lambda pair: pair[0].operator, 140),
            verdict(tr("Decision"), 0),
            verdict(tr("Second look"), 1),
            Column(tr("By"), lambda pair: pair[1].reviewer, 140),
            Column(tr("Note"), lambda pair: pair[1].note, tone=muted),
        ]

    async def load(self) -> None:
        wanted = self._wanted()
        if self.session.may(Permission.REVIEW):
            self._waiting = await self.session.background(lambda desk: desk.qa.waiting())
            self.waiting.show_count(len(self._waiting), "accent")
            self.commands.enable(bool(self._waiting), "look")
        found = await self.session.background(lambda desk: agreement(desk, wanted))
        self.looks.show_count(found.looks)
        self.agreed.show_count(found.agreed)
        self.disagreed.show_count(found.looks - found.agreed, "bad")
        self.table.set_rows(found.listed)

    async def _draw(self) -> None:
        count, wanted = self.sample_size.value(), self._wanted()
        drawn = await self.change(lambda desk: draw_sample(desk, count, wanted))
        self.session.say(tr("Decisions drawn: {} of {}.").format(len(drawn), count))

    async def _look(self) -> None:
        await LookDialog(self, self.session, self._waiting).ask()
        self.refresh()
