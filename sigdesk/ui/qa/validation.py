"""Measures the bands' errors on the desk's own orders, in the period of the filters."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from sigdesk.desk.desk import Desk
from sigdesk.desk.records.history import HistoryFilter
from sigdesk.language import tr
from sigdesk.reports.words import CHANNEL_NAMES, TRUTH_NAMES
from sigdesk.ui.qa.exporting import save_validation_report
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.labels import Label, Notice
from sigdesk.ui.widgets.layouts import row
from sigdesk.ui.widgets.progress import Progress
from sigdesk.ui.widgets.table import Column, TableView

if TYPE_CHECKING:
    from sigdesk.evaluation.run import Evaluation
    from sigdesk.reports.desk_sample import DeskSample

_REFERENCES = {
    "one": tr("One specimen"),
    "several": tr("Several specimens"),
    "history": tr("With past signatures"),
}
_GROUPS = {
    "all": tr("All"),
    "set presumed genuine": tr("Presumed genuine"),
    "set recorded truth": tr("With a recorded truth"),
    **{f"channel {channel}": name for channel, name in CHANNEL_NAMES.items()},
}
_VERDICTS = {
    "kept": (tr("Limit kept"), "good"),
    "broken": (tr("Limit broken"), "bad"),
    "not shown": (tr("Not shown either way"), "warn"),
    "too few": (tr("Too few to say"), "muted"),
}


class _Line(NamedTuple):
    references: str
    group: str
    truth: str
    limit: float
    figures: dict[str, Any]


class ValidationTab(Tab):
    def __init__(self, session: Session, wanted: Callable[[], HistoryFilter]) -> None:
        super().__init__(session)
        self._wanted = wanted
        self._result: tuple[DeskSample, Evaluation] | None = None
        self.commands = Actions(self)
        self.commands.add(
            [
                Action("validate", tr("Validate"), "V", self._start),
                Action(
                    "report", tr("Save the report…"), "Ctrl+S", self.tasks.starter(self._save), "download"
                ),
                Action("bands", tr("New bands…"), "B", self.tasks.starter(self._propose)),
            ]
        )
        self.commands.enable(False, "report", "bands")
        self.progress, self.caveats = Progress(tr("Progress of the validation"), self.tasks), Notice()
        columns = [
            Column(tr("Compared with"), lambda line: _REFERENCES[line.references]),
            Column(tr("Signatures"), lambda line: _GROUPS.get(line.group, line.group)),
            Column(tr("Truth"), lambda line: TRUTH_NAMES[line.truth]),
            Column(tr("Count"), lambda line: f"{line.figures['comparisons']:,}", 70, numeric=True),
            Column(tr("Signatories"), lambda line: f"{line.figures['writers']:,}", 96, numeric=True),
            Column(tr("In the wrong band (95% interval)"), _errors, 240, numeric=True),
            Column(tr("Limit"), lambda line: f"{line.limit:.1%}", 70, numeric=True),
            Column(
                tr("Result"),
                lambda line: _VERDICTS[line.figures["verdict"]][0],
                tone=lambda line: _VERDICTS[line.figures["verdict"]][1],
            ),
        ]
        self.table = TableView(
            tr("Validation"), columns, tr("Validate to measure the bands on this desk's orders.")
        )
        text = tr(
            "How often a genuine signature is a mismatch, and a false one a match, among the orders of the "
            "chosen period. The other filters do not apply here."
        )
        about = Label(text, "muted", wrap=True)
        buttons = (
            self.commands.button("report"),
            self.commands.button("bands"),
            self.commands.button("validate", "accent"),
        )
        self.set_body(
            row(about, *buttons, grow=about), self.progress, self.caveats, self.table, grow=self.table
        )
        self.setFocusProxy(self.table)

    def _start(self) -> None:
        if not self.tasks.is_running("validate"):
            self.tasks.start(self._validate(), "validate")

    async def _validate(self) -> None:
        wanted = self._wanted()

        def measure(desk: Desk) -> "tuple[DeskSample, Evaluation]":
            from sigdesk.reports.desk_sample import desk_sample  # the statistics are slow to load
            from sigdesk.reports.validation import validate_sample

            sample = desk_sample(desk, wanted.since, wanted.until, report)
            return sample, validate_sample(desk, sample)

        self.commands.enable(False, "report", "bands")
        self.caveats.show_text("")
        self.table.set_rows([])
        with self.progress.running() as report:
            self._result = sample, evaluation = await self.session.background(measure)
        self.caveats.show_text(" ".join([f"{sample.selection}.", *sample.caveats()]))
        self.table.set_rows(list(_lines(evaluation.figures["validation"])))
        self.commands.enable(True, "report", "bands")

    async def _save(self) -> None:
        if self._result:
            await save_validation_report(self, self.session, self._result[1])

    async def _propose(self) -> None:
        from sigdesk.ui.qa.new_bands import NewBandsDialog

        if self._result and await NewBandsDialog(self, self.session, *self._result).ask():
            self._start()


def _lines(validation: dict[str, Any]) -> Iterator[_Line]:
    for references, groups in validation["groups"].items():
        for group, truths in groups.items():
            for truth, figures in truths.items():
                yield _Line(references, group, truth, validation["limits"][truth], figures)


def _errors(line: _Line) -> str:
    errors = line.figures["errors"]
    return tr("{:,}, or {:.1%} ({:.1%} to {:.1%})").format(
        errors["count"], errors["share"], *errors["interval"]
    )
