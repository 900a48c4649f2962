"""Enrols customers from a list: first a dry run with a report by row, then the real one."""

from itertools import islice
from pathlib import Path

from PySide6.QtWidgets import QWidget

from sigdesk.desk.desk import Desk
from sigdesk.intake.enrolment.importing import import_customers, summary
from sigdesk.language import ngettext, tr
from sigdesk.ui.large_dialog import LargeDialog
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.progress import Progress
from sigdesk.ui.widgets.table import Column, TableView, muted
from sigdesk.ui.words import sentence
from sigdesk.ui.work import USER_ERRORS

STEP = 25  # rows that are shown together
NOTES = 12  # notes about unused sheets and columns; more would push the report off the screen


class ImportDialog(LargeDialog):
    def __init__(self, parent: QWidget, session: Session, path: Path) -> None:
        super().__init__(parent, tr("Import customers from {}").format(path.name), tr("Import"))
        self._session, self._path = session, path
        results = {
            "added": (tr("New"), "good"),
            "updated": (tr("Updated"), "accent"),
            "unchanged": (tr("Unchanged"), "muted"),
            "refused": (tr("Refused"), "bad"),
        }
        columns = [
            Column(tr("Row"), lambda report: report.row, 60, muted, numeric=True),
            Column(tr("Account"), lambda report: report.account, 150),
            Column(tr("Customer"), lambda report: report.name, 200),
            Column(
                tr("Result"),
                lambda report: results[report.result][0],
                96,
                lambda report: results[report.result][1],
            ),
            Column(tr("Specimens"), lambda report: report.specimens or None, 84, numeric=True),
            Column(tr("Remark"), lambda report: report.note and sentence(report.note)),
        ]
        self.table = TableView(tr("Report by row"), columns)
        self.summary, self.remark = Label(wrap=True), Label("", "muted", wrap=True)
        self.table.moved.connect(
            lambda report: self.remark.show_text(sentence(report.note) if report and report.note else "")
        )
        self.progress = Progress(tr("Rows read"), self.tasks)
        self.commands.add(
            [Action("again", tr("Check the file again"), "F5", lambda: self._start(True), "refresh-cw")]
        )
        self.buttons.insertWidget(0, self.commands.button("again"))
        self.set_body(self.summary, self.progress, self.table, self.remark, grow=self.table)
        self._start(dry_run=True)

    def submit(self) -> None:
        self._start(dry_run=False)

    def _start(self, dry_run: bool) -> None:
        if not self.tasks.is_running("import"):
            self.tasks.start(self._import(dry_run), "import")

    async def _import(self, dry_run: bool) -> None:
        self.confirm_button.setEnabled(False)
        self.notice.show_text("")
        self.table.set_rows([])
        self.table.setFocus()
        self.summary.setText(tr("Checking the list. Nothing is saved yet.") if dry_run else tr("Importing…"))
        add_rows = self.tasks.from_any_thread(self.table.add_rows)
        unused: list[str] = []

        def read(desk: Desk) -> None:
            reports = import_customers(
                desk, self._path, dry_run=dry_run, progress=progress, warn=unused.append
            )
            while rows := list(islice(reports, STEP)):
                add_rows(rows)

        try:
            with self.progress.running() as progress:
                await self._session.background(read)
        except USER_ERRORS:
            count = len(self.table.rows)
            self.summary.setText(
                ngettext("Stopped after {:,} row.", "Stopped after {:,} rows.", count).format(count)
            )
            raise
        self.table.set_rows(sorted(self.table.rows, key=lambda row: (row.result != "refused", not row.note)))
        self.summary.setText("\n".join([summary(self.table.rows, dry_run), *unused[:NOTES]]))
        self.confirm_button.setEnabled(
            dry_run and any(row.result in ("added", "updated") for row in self.table.rows)
        )
        if not dry_run:
            self.cancel_button.setText(tr("Close"))
            self.cancel_button.setDefault(True)
