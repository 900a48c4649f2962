"""Checks the log's hash chain, and shows a day's close."""

import re
from datetime import date
from typing import cast

from sigdesk.language import tr
from sigdesk.reports.days import close_day
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.inputs import day_field, field, form
from sigdesk.ui.widgets.labels import Label, Notice, Stat, section
from sigdesk.ui.widgets.layouts import STRETCH, row
from sigdesk.ui.widgets.progress import Progress
from sigdesk.ui.words import sentence, state_name


class AuditTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.commands = Actions(self)
        self.commands.add([Action("check", tr("Check the log"), "Ctrl+L", self._start, "shield-check")])
        self.head = field(tr("Head hash now"))
        self.head.setReadOnly(True)
        self.earlier = field("", tr("From a manifest or an evidence sheet; optional"))
        self.earlier.returnPressed.connect(self._start)
        self.verdict, self.progress = Notice(), Progress(tr("Progress of the check"), self.tasks)
        text = tr(
            "The check finds any record or image that was edited, removed or reordered. Someone who can "
            "write to the database could rebuild the whole chain: only a head hash kept elsewhere shows that."
        )
        hashes = form({tr("Head hash now"): self.head, tr("An earlier head hash"): self.earlier})
        check = self.commands.button("check", "accent")
        log = section(tr("The log"), text, hashes, row(check, STRETCH), self.progress, self.verdict)

        self.day = day_field(tr("Day"))
        self.day.dateChanged.connect(self.refresh)
        self.balance = Notice()
        self.stats = {
            "received": Stat(tr("Received")),
            "decided": Stat(tr("Decided")),
            "open": Stat(state_name("open")),
            "referred": Stat(tr("Referred")),
            "duplicate": Stat(tr("Duplicate")),
            "failed": Stat(tr("Failed")),
        }
        equation = row()
        for stat, sign in zip(self.stats.values(), ("=", *"++++", ""), strict=True):
            equation.addWidget(stat, 1)
            if sign:
                equation.addWidget(Label(sign, "title", tone="faint"))
        text = tr("All that arrived on a day, and where it stands now.")
        close = section(tr("The day's close"), text, row(self.day, STRETCH), equation, self.balance)
        self.set_body(log, close, STRETCH)
        self.setFocusProxy(check)

    async def load(self) -> None:
        self.head.setText((await self.session.desk(lambda desk: desk.store.head())).hash)
        day = cast(date, self.day.date().toPython())
        close = await self.session.background(lambda desk: close_day(desk, day))
        for name, stat in self.stats.items():
            stat.show_count(getattr(close, name), "bad" if name == "failed" else "")
        if close.unaccounted:
            words = tr("The day does not add up: the difference is {}. Check the log.").format(
                close.unaccounted
            )
            self.balance.show_text(words, "bad")
        else:
            words = tr("Files that are not counted, since they have been erased: {:,}.").format(close.erased)
            self.balance.show_text(words if close.erased else "", "muted")

    def _start(self) -> None:
        if not self.tasks.is_running("check"):
            self.tasks.start(self._check(), "check")

    async def _check(self) -> None:
        earlier = self.earlier.text().strip().lower() or None
        if earlier and not re.fullmatch("[0-9a-f]{64}", earlier):
            self.verdict.show_text(tr("A head hash has 64 characters, from 0 to 9 and a to f."))
            return
        self.verdict.show_text("")
        with self.progress.running() as report:
            verdict = await self.session.background(lambda desk: desk.verify(earlier, report))
        self.head.setText(verdict.head.hash)
        if verdict.problem:
            self.verdict.show_text(sentence(verdict.problem), "bad")
        else:
            sound = tr("The log verifies up to entry {:,}, with its records and images.").format(
                verdict.head.seq
            )
            found = tr("The earlier head hash is part of it.") if earlier else ""
            self.verdict.show_text(f"{sound} {found}", "good")
