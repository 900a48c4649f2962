"""Past decisions: searched, opened as they were seen, corrected and exported."""

from datetime import date, datetime, time, timedelta

from sigdesk.desk.history import Decision, HistoryFilter
from sigdesk.desk.reasons import VERDICTS
from sigdesk.desk.roles import Permission
from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.actions import Action
from sigdesk.ui.evidence import EvidenceDialog
from sigdesk.ui.screen import Screen
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.inputs import choice, search_field
from sigdesk.ui.widgets.layouts import STRETCH, row
from sigdesk.ui.widgets.table import Column, Table
from sigdesk.ui.words import amount_text, band_name, decision_name, joined, reason_name, score_text, time_text
from sigdesk.vision.bands import BANDS

PAGE = 200


class HistoryView(Screen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.search = search_field(tr("Customer, account, reference or note"))
        self.search.setMinimumWidth(340)
        periods = {
            None: tr("Any time"),
            0: tr("Today"),
            6: tr("Last 7 days"),
            29: tr("Last 30 days"),
        }
        self.period = choice(tr("Period"), periods)
        self.operator = choice(tr("Operator"), {None: tr("Anyone's"), session.login: tr("Mine")})
        decisions = {one: decision_name(one) for one in VERDICTS}
        self.decision = choice(tr("Decision"), {None: tr("Any decision")} | decisions)
        self.band = choice(tr("Band"), {None: tr("Any band")} | {one: band_name(one) for one in BANDS})
        self.table = Table(tr("Decisions"), self._columns())
        self.table.steer_from(self.search)
        self.commands.add(
            [
                Action("search", tr("Search"), "Ctrl+F", self.search.setFocus),
                Action("open", tr("Open"), "", self._open, "signature"),
                Action("correct", tr("Correct"), "Ctrl+R", self._correct, "undo-2"),
                Action("export", tr("Export…"), "Ctrl+E", self._export, "download"),
            ]
        )
        self.commands.hints.append((tr("Open the chosen decision"), [tr("Enter")]))
        self.commands.enable(session.may(Permission.EXPORT), "export")
        filters = [self.period, self.operator, self.decision, self.band]
        tools = [self.commands.button(id) for id in ("open", "correct", "export")]
        self.set_body(tr("History"), [*tools], row(self.search, STRETCH, *filters), self.table)
        for changed in (self.search.textChanged, *(one.currentIndexChanged for one in filters)):
            changed.connect(lambda: self.tasks.start(self._load(), "load"))
        self.table.chosen.connect(self._open)
        self.search.returnPressed.connect(self.commands["open"].trigger)
        self.table.moved.connect(self._enable)
        self.table.near_end.connect(self._more)

    def _columns(self) -> list[Column]:
        def outcome(one: Decision) -> str:
            return (
                tr("{} (replaced)").format(decision_name(one.decision))
                if one.superseded
                else decision_name(one.decision)
            )

        def outcome_tone(one: Decision) -> str:
            return "muted" if one.superseded else theme.TONES[one.decision]

        return [
            Column(tr("When"), lambda one: time_text(one.at), 138, lambda _: "muted"),
            Column(tr("Order"), lambda one: one.reference or one.file_name, 150),
            Column(tr("Customer"), lambda one: one.customer_name),
            Column(tr("Amount"), lambda one: amount_text(one.amount, one.currency), 136, numeric=True),
            Column(tr("Score"), lambda one: score_text(one.score), 60, numeric=True),
            Column(tr("Band"), lambda one: band_name(one.band), 96, lambda one: theme.TONES[one.band]),
            Column(tr("Decision"), outcome, 150, outcome_tone),
            Column(tr("Reason"), lambda one: joined(reason_name(one.reason), one.note), 0, lambda _: "muted"),
            Column(tr("Operator"), lambda one: one.operator, 124, lambda _: "muted"),
        ]

    @property
    def wanted(self) -> HistoryFilter:
        days = self.period.currentData()
        return HistoryFilter(
            since=None
            if days is None
            else datetime.combine(date.today() - timedelta(days), time()).astimezone(),
            operator=self.operator.currentData(),
            band=self.band.currentData(),
            decision=self.decision.currentData(),
            text=self.search.text().strip(),
        )

    def activate(self, subject: object = None) -> None:
        self.search.setFocus()
        self.tasks.start(self._load(), "load")

    async def _load(self, after: Decision | None = None) -> None:
        wanted = self.wanted
        found = await self.session.search(lambda desk: desk.history.search(wanted, PAGE, after))
        self.table.empty = (
            tr("No decisions yet.") if wanted == HistoryFilter() else tr("No decision matches.")
        )
        (self.table.add_rows if after else self.table.set_rows)(found)

    def _more(self) -> None:
        if not self.tasks.is_running("load") and len(self.table.rows) % PAGE == 0:
            self.tasks.start(self._load(self.table.rows[-1]), "load")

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
