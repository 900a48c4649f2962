"""Exports from the window: the filtered decisions, an evidence sheet, and the validation report."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QWidget

from sigdesk.desk.desk import Desk
from sigdesk.desk.records.history import Decision, HistoryFilter
from sigdesk.language import ngettext, tr
from sigdesk.reports.decisions import export_decisions
from sigdesk.reports.evidence import export_evidence_from
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.dialogs import Dialog, choose_target
from sigdesk.ui.widgets.inputs import choice, form
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.progress import Progress


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, wanted: HistoryFilter) -> None:
        super().__init__(parent, tr("Export decisions"), tr("Export…"))
        self._session, self._wanted = session, wanted
        kinds = {".xlsx": tr("Excel workbook"), ".csv": "CSV", ".jsonl": "JSON Lines"}
        self.kind = choice(tr("Format"), kinds)
        self.pseudonymised = QCheckBox(tr("Pseudonymised: no names, accounts, amounts or free text"))
        self.progress = Progress(tr("Progress of the export"), self.tasks)
        self.finished.connect(self.progress.stop)
        text = tr(
            "A manifest beside the file gives the count, the filters and the log's head hash. "
            "The export is logged."
        )
        fields = form({tr("Format"): self.kind})
        self.count, self._total = Label(tr("Counting…")), 0
        self.set_body(self.count, Label(text, "muted", wrap=True), fields, self.pseudonymised, self.progress)
        self.tasks.start(self._count())

    async def _count(self) -> None:
        self._total = await self._session.background(lambda desk: desk.history.count(self._wanted))
        everything = await self._session.background(lambda desk: desk.history.count())
        self.count.setText(
            tr("Decisions that pass the filters: {:,} of {:,}.").format(self._total, everything)
        )

    def submit(self) -> None:
        if not self.tasks.is_running("export"):
            self.tasks.start(self._export(), "export")

    async def _export(self) -> None:
        ending, pseudonymised, wanted = self.kind.currentData(), self.pseudonymised.isChecked(), self._wanted
        name, kinds = f"decisions-{date.today()}{ending}", f"{self.kind.currentText()} (*{ending})"
        if not (path := await choose_target(self, self.windowTitle(), name, kinds)):
            return

        def write(desk: Desk) -> dict[str, Any]:
            return export_decisions(
                desk,
                path,
                wanted,
                pseudonymised=pseudonymised,
                progress=lambda done: report(done, self._total),
            )

        with self.progress.running() as report:
            manifest = await self._session.background(write)
        words = ngettext("Exported {:,} decision to {}", "Exported {:,} decisions to {}", manifest["count"])
        self._session.say(words.format(manifest["count"], path))
        self.accept()


async def save_evidence_sheet(parent: QWidget, session: Session, decision: Decision) -> None:
    title = tr("Save the evidence sheet")
    if path := await choose_target(parent, title, f"evidence-{decision.id}.pdf", "PDF (*.pdf)"):
        await session.background(lambda desk: _in_own_process(desk.location, decision.id, path))
        session.say(tr("Saved {}").format(path))


async def save_validation_report(parent: QWidget, session: Session, evaluation: Any, *new_bands: Any) -> None:
    """Asks where to save the report. `new_bands` are the proposal and tables that `write_report` takes."""

    def write(desk: Desk, path: Path) -> None:
        from sigdesk.reports.evaluation import write_report  # the statistics are slow to load

        write_report(path, evaluation, desk.verifier, *new_bands)

    title = tr("Save the report…")
    if path := await choose_target(parent, title, f"validation-{date.today()}.html", "HTML (*.html)"):
        await session.background(lambda desk: write(desk, path))
        session.say(tr("Saved {}").format(path))


def _in_own_process(location: str, decision_id: str, path: Path) -> None:
    """Writes the sheet in another process, since PyMuPDF holds the GIL and would freeze the window."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        process.submit(export_evidence_from, location, decision_id, path).result()
