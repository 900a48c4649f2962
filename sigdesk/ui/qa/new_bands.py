"""Fits bands to the bank's limits, shows what they would have changed, and installs them."""

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.permissions import Permission
from sigdesk.errors import SigdeskError
from sigdesk.evaluation.calibration import Proposal
from sigdesk.evaluation.limits import LAXEST
from sigdesk.evaluation.run import Evaluation
from sigdesk.language import tr
from sigdesk.reports.desk_sample import DeskSample
from sigdesk.reports.replay import COLUMNS, Replay, replay, replay_summary, replay_table
from sigdesk.reports.validation import install, propose_from
from sigdesk.ui.qa.exporting import save_validation_report
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.inputs import button, form
from sigdesk.ui.widgets.labels import Label, Notice
from sigdesk.ui.widgets.table import Column, TableView


class NewBandsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, sample: DeskSample, evaluation: Evaluation) -> None:
        super().__init__(parent, tr("New bands"), tr("Install"))
        self._session, self._sample, self._evaluation = session, sample, evaluation
        self.previewed: tuple[Proposal, Replay] | None = None
        captions = {
            "forged": tr("Limit on forgeries that match"),
            "other": tr("Limit on other people who match"),
            "genuine": tr("Limit on genuine signatures that mismatch"),
        }
        self.limits = {
            truth: _percent_field(limit)
            for truth, limit in evaluation.figures["validation"]["limits"].items()
        }
        for field in self.limits.values():
            field.valueChanged.connect(self._forget)
        self.preview_button = button(tr("Preview"), lambda: self.tasks.start(self._preview(), "preview"))
        self.report_button = button(tr("Save the report…"), self.tasks.starter(self._save), icon="download")
        for index, control in enumerate((self.preview_button, self.report_button)):
            self.buttons.insertWidget(index, control)
        columns = [_cell_column(title, index) for index, title in enumerate(COLUMNS)]
        self.table = TableView(tr("The current bands against the new ones"), columns)
        self.notes, self.refusals = Label(wrap=True), Notice()
        fields = form({caption: self.limits[truth] for truth, caption in captions.items()})
        self.set_body(fields, self.table, self.notes, self.refusals, grow=self.table)
        self.preview_button.setDefault(True)  # Enter after a limit must never install
        self.resize(860, 560)
        self.tasks.start(self._preview(), "preview")

    def submit(self) -> None:
        if self.previewed and not self.tasks.is_running("install"):
            self.tasks.start(self._install(*self.previewed), "install")

    def _forget(self) -> None:
        """Drops the preview, so that bands which have not been shown cannot be installed."""
        self.tasks.cancel("preview")
        self.previewed = None
        self.table.empty = tr("Preview to see what these limits would change.")
        self.table.set_rows([])
        for part in self.notes, self.refusals, self.notice:
            part.show_text("")
        for control in self.confirm_button, self.report_button:
            control.setEnabled(False)

    async def _preview(self) -> None:
        limits = {truth: round(field.value() / 100, 6) for truth, field in self.limits.items()}

        def fit(desk: Desk) -> tuple[Proposal, Replay]:
            proposal = propose_from(desk, self._sample, limits)
            return proposal, replay(desk, proposal.calibration)

        self._forget()
        self.notes.show_text(tr("Fitting…"))
        try:
            self.previewed = proposal, replayed = await self._session.background(fit)
        except SigdeskError:
            self.notes.show_text("")
            raise
        self.table.empty = ""
        self.table.set_rows(replay_table(replayed).rows)
        may_install = self._session.may(Permission.ADMINISTER)
        role = [] if may_install else [tr("Only an administrator can install bands.")]
        self.notes.show_text("\n".join([replay_summary(replayed), *proposal.notes, *role]))
        self.refusals.show_text(
            "\n".join(tr("Refused: {}.").format(cause) for cause in proposal.refusals), "bad"
        )
        self.report_button.setEnabled(True)
        self.confirm_button.setEnabled(may_install and not proposal.refusals)

    async def _save(self) -> None:
        if self.previewed:
            proposal, replayed = self.previewed
            await save_validation_report(
                self, self._session, self._evaluation, proposal, [replay_table(replayed)]
            )

    async def _install(self, proposal: Proposal, replayed: Replay) -> None:
        done = await self._session.background(lambda desk: install(desk, proposal, replayed))
        self._session.say(
            tr("The new bands are in use.") if done else tr("The new bands wait for a second person.")
        )
        self.accept()


def _percent_field(share: float) -> QDoubleSpinBox:
    field = QDoubleSpinBox(decimals=3, minimum=0.001, maximum=100 * LAXEST, singleStep=0.1, suffix=" %")
    field.setValue(100 * share)
    return field


def _cell_column(title: str, index: int) -> Column:
    return Column(title, lambda cells: cells[index], numeric=index > 0)
