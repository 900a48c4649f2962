"""The dialog that designs a study and freezes it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLayout, QLineEdit, QWidget

from sigdesk.desk.desk import Desk
from sigdesk.language import tr
from sigdesk.study.create import create_study
from sigdesk.study.operators import from_desk
from sigdesk.study.settings import (
    MAX_CHECKS,
    MAX_PAIRS,
    MAX_PRACTICE,
    MAX_RATERS,
    MAX_SEED,
    StudyError,
    StudySettings,
    read_text,
)
from sigdesk.study.sources import from_file
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.dialogs import Dialog, choose_files
from sigdesk.ui.widgets.inputs import button, choice, field, form, number_field
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import as_widget, column, row
from sigdesk.ui.widgets.progress import Progress
from sigdesk.ui.words import sentence
from sigdesk.ui.work import USER_ERRORS


class CreateDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, tr("New study"), tr("Create and freeze"))
        self._session = session
        self.name = field(tr("Name"))
        sources = {
            False: tr("An index or a pair list"),
            True: tr("This desk's orders of known truth"),
        }
        self.on_desk = choice(tr("Pairs from"), sources)
        self.file = field(tr("File"), "index.csv")
        browse = button(tr("Choose…"), lambda: self.tasks.start(self._browse()), icon="folder-open")
        self.customers = QCheckBox(tr("These are customers' signatures"))
        for part in (self.file, browse, self.customers):
            self.on_desk.currentIndexChanged.connect(lambda index, part=part: part.setEnabled(not index))
        captions = {
            "pairs": (tr("Pairs"), MAX_PAIRS),
            "stamped": (tr("Stamped, %"), 100),
            "matching": (tr("Matching, %"), 100),
            "forged": (tr("Forged, % of the non-matching"), 100),
            "seed": (tr("Seed"), MAX_SEED),
            "subsets": (tr("Subsets"), MAX_RATERS),
            "per_pair": (tr("Blind raters for each pair"), MAX_RATERS),
            "assisted_per_pair": (tr("Assisted raters for each pair"), MAX_RATERS),
            "practice": (tr("Practice pairs"), MAX_PRACTICE),
            "checks": (tr("Attention checks"), MAX_CHECKS),
        }
        self.numbers = {
            name: number_field(caption, 0, most, getattr(StudySettings(), name))
            for name, (caption, most) in captions.items()
        }
        for box in self.numbers.values():
            box.valueChanged.connect(self._describe)
        captioned = [(caption, self.numbers[name]) for name, (caption, _) in captions.items()]
        self.summary = Label("", "muted", wrap=True)
        self.summary.setMinimumHeight(54)
        self.progress = Progress(tr("Progress"), self.tasks)
        self.rejected.connect(self.progress.stop)
        top: dict[str, QWidget | QLayout] = {
            tr("Name"): self.name,
            tr("Pairs from"): self.on_desk,
            tr("File"): column(row(self.file, browse), self.customers),
        }
        self.texts: dict[str, QLineEdit] = {}
        for name, caption in (("consent", tr("Consent text")), ("instructions", tr("Instructions"))):
            self.texts[name] = line = field(caption, tr("A text file (optional)"))
            top[caption] = row(
                line, button(tr("Choose…"), self.tasks.starter(self._browse_text, line), icon="folder-open")
            )
        self.allow_cues = QCheckBox(
            tr("Allow cues: go on even if the channel or data set gives the answer away")
        )
        numbers = row(form(dict(captioned[:5])), form(dict(captioned[5:])), spacing=24)
        self._fields = as_widget(column(form(top), numbers, self.allow_cues, spacing=18))
        self.set_body(self._fields, self.summary, self.progress)
        self.setMinimumWidth(680)
        self.name.setFocus()
        self._describe()

    def submit(self) -> None:
        if self._fields.isEnabled():
            self.tasks.start(self._create())

    def _settings(self) -> StudySettings:
        numbers: dict[str, Any] = {name: box.value() for name, box in self.numbers.items()}
        return StudySettings(**numbers)

    def _describe(self) -> None:
        try:
            self.summary.show_text(self._settings().describe(), "muted")
        except StudyError as error:
            self.summary.show_text(sentence(error), "bad")

    async def _browse(self) -> None:
        for path in await choose_files(self, tr("Labelled signatures"), "*.csv *.xlsx", several=False):
            self.file.setText(str(path))
            self.name.setText(self.name.text() or path.parent.name)

    async def _browse_text(self, line: QLineEdit) -> None:
        for path in await choose_files(self, line.accessibleName(), "*.txt *.md", several=False):
            line.setText(str(path))

    async def _create(self) -> None:
        name, settings, on_desk = self.name.text(), self._settings(), self.on_desk.currentData()
        file, customers = _path(self.file), self.customers.isChecked()
        allow_cues = self.allow_cues.isChecked()
        text_files = {setting: path for setting, line in self.texts.items() if (path := _path(line))}
        if not (on_desk or file):
            raise StudyError(tr("Choose the file that lists the signatures."))

        def create(desk: Desk) -> None:
            texts: dict[str, Any] = {setting: read_text(path) for setting, path in text_files.items()}
            source = from_file(file, None, customers) if file and not on_desk else from_desk(desk)
            create_study(desk, name, source, replace(settings, **texts), progress, allow_cues)

        self.notice.show_text("")
        self._set_working(True)
        try:
            with self.progress.running() as progress:
                await self._session.background(create)
        except USER_ERRORS:
            self._set_working(False)
            raise
        self.accept()

    def _set_working(self, working: bool) -> None:
        self._fields.setEnabled(not working)
        self.confirm_button.setEnabled(not working)


def _path(line: QLineEdit) -> Path | None:
    """The path in a field, without the quotes that Windows puts around a copied one."""
    typed = line.text().strip().strip('"')
    return Path(typed).expanduser() if typed else None
