"""The decisions that pass a filter, newest first, loaded a page at a time."""

from collections.abc import Callable

from sigdesk.desk.records.history import Decision, HistoryFilter
from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.table import Column, Table, muted, time_column
from sigdesk.ui.words import band_name, decision_name, joined, reason_name, score_text
from sigdesk.ui.work import Tasks

PAGE = 200


class DecisionTable(Table):
    def __init__(self, session: Session, wanted: Callable[[], HistoryFilter], *more: Column) -> None:
        columns = [
            time_column(tr("When"), lambda one: one.at),
            Column(tr("Order"), lambda one: one.reference or one.file_name, 160),
            Column(tr("Customer"), lambda one: one.customer_name),
            Column(tr("Score"), lambda one: score_text(one.score), 60, numeric=True),
            Column(tr("Band"), lambda one: band_name(one.band), 96, lambda one: theme.TONES[one.band]),
            Column(tr("Decision"), _outcome, 150, _outcome_tone),
            Column(tr("Reason"), lambda one: joined(reason_name(one.reason), one.note), 0, muted),
            Column(tr("Operator"), lambda one: one.operator, 0, muted),
        ]
        super().__init__(tr("Decisions"), [*columns, *more])
        self._session, self.wanted = session, wanted
        self._tasks = Tasks(self, session.report)
        self.near_end.connect(self._load_more)

    def refresh(self) -> None:
        if not self.is_expecting:
            self.expect_rows()
        self._tasks.start(self._load(), "load")

    async def _load(self, after: Decision | None = None) -> None:
        wanted = self.wanted()
        found = await self._session.search(lambda desk: desk.history.search(wanted, PAGE, after))
        if after:
            self.add_rows(found)
        else:
            is_all = wanted == HistoryFilter()
            self.empty = tr("No decisions yet.") if is_all else tr("No decision passes these filters.")
            self.set_rows(found)

    def _load_more(self) -> None:
        if not self._tasks.is_running("load") and len(self.rows) % PAGE == 0:
            self._tasks.start(self._load(self.rows[-1]), "load")


def _outcome(decision: Decision) -> str:
    name = decision_name(decision.decision)
    return tr("{} (replaced)").format(name) if decision.superseded else name


def _outcome_tone(decision: Decision) -> str:
    return "muted" if decision.superseded else theme.TONES[decision.decision]
