"""Imports a list of truths: first it shows what each row would do, and then it records them."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from sigdesk.intake.truths import RESULT_NAMES, TruthsReport, import_truths
from sigdesk.language import ngettext, tr
from sigdesk.reports.words import TRUTH_NAMES, TRUTH_SOURCE_NAMES
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.dialogs import Dialog, choose_files
from sigdesk.ui.widgets.inputs import choice, form
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.table import Column, TableView


async def import_truths_from_file(parent: QWidget, session: Session) -> None:
    for path in await choose_files(
        parent, tr("Import truths"), tr("Lists (*.csv *.tsv *.xlsx)"), several=False
    ):
        await TruthsDialog(parent, session, path).ask()


class TruthsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, path: Path) -> None:
        super().__init__(parent, tr("Import truths"), tr("Record"))
        self._session, self._path = session, path
        self.source = choice("", {"": tr("Choose…")} | TRUTH_SOURCE_NAMES)
        self.source.currentIndexChanged.connect(lambda: self.tasks.start(self._check(), "import"))
        columns = [
            Column(tr("Row"), lambda row: row.row, 56, numeric=True),
            Column(
                tr("Result"),
                lambda row: RESULT_NAMES[row.result],
                190,
                lambda row: "bad" if row.result == "failed" else None,
            ),
            Column(tr("Truth"), lambda row: TRUTH_NAMES.get(row.truth), 130),
            Column(tr("Order, or the cause"), lambda row: row.text),
        ]
        self.table, self.summary = TableView(tr("Rows"), columns), Label(tr("Counting…"), wrap=True)
        source = form({tr("Where a row names no source"): self.source})
        self.set_body(source, self.table, self.summary, grow=self.table)
        self.resize(900, 560)
        self.tasks.start(self._check(), "import")

    def submit(self) -> None:
        if not self.tasks.is_running("import"):
            self.tasks.start(self._record(), "import")

    async def _import(self, dry_run: bool) -> TruthsReport:
        self.confirm_button.setEnabled(False)
        source = self.source.currentData()
        return await self._session.background(lambda desk: import_truths(desk, self._path, source, dry_run))

    async def _check(self) -> None:
        self.summary.setText("")
        report = await self._import(dry_run=True)
        self.table.set_rows(sorted(report.rows, key=lambda row: row.result != "failed"))
        counts = report.count("recorded", "replaced"), report.count("unchanged"), report.count("failed")
        self.summary.setText(
            " ".join(
                [tr("To record: {:,}. Known already: {:,}. Failed: {:,}.").format(*counts), *report.notes]
            )
        )
        self.confirm_button.setEnabled(bool(counts[0]))

    async def _record(self) -> None:
        self.source.setEnabled(False)
        count = (await self._import(dry_run=False)).count("recorded", "replaced")
        self._session.say(
            ngettext("{:,} truth is recorded.", "{:,} truths are recorded.", count).format(count)
        )
        self.accept()
