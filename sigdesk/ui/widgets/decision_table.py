"""Lists the decisions that pass a filter, newest first, and loads them a page at a time."""

from collections.abc import Callable

from sigdesk.desk.records.history import Decision, HistoryFilter
from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.table import Column, TableView, muted, time_column
from sigdesk.ui.words import band_name, decision_name, joined, reason_name, score_text
from sigdesk.ui.work import Tasks

PAGE = 200


class DecisionTable(TableView):
    def __init__(self, session: Session, wanted: Callable[[], HistoryFilter], *more: Column) -> None:
        columns = [
            time_column(tr("When"), lambda decision: decision.at),
            Column(tr("Order"), lambda decision: decision.reference or decision.file_name, 132),
            Column(tr("Customer"), lambda decision: decision.customer_name),
            Column(tr("Score"), lambda decision: score_text(decision.score), 60, numeric=True),
            Column(
                tr("Band"),
                lambda decision: band_name(decision.band),
                96,
                lambda decision: theme.TONES[decision.band],
            ),
            Column(tr("Decision"), _decision_text, 142, _decision_tone),
            Column(tr("Reason"), _reason, 0, muted),
            Column(tr("Operator"), lambda decision: decision.operator, 0, muted),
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


def _reason(decision: Decision) -> str:
    """The usual reason for an accept is left out, so that the others stand out."""
    is_usual = decision.reason == "signature-matches"
    return joined("" if is_usual else reason_name(decision.reason), decision.note)


def _decision_text(decision: Decision) -> str:
    name = decision_name(decision.decision)
    return tr("{} (replaced)").format(name) if decision.superseded else name


def _decision_tone(decision: Decision) -> str:
    return "muted" if decision.superseded else theme.TONES[decision.decision]
