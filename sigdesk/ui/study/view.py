"""The evaluator's screen: the desk's studies, and the raters and the report of each."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QTabWidget

from sigdesk.desk.desk import Desk
from sigdesk.language import ngettext, tr
from sigdesk.study.create import add_model
from sigdesk.study.doubts import remarks
from sigdesk.study.exchange import NeedsApproval, export_package, export_packages, import_answers
from sigdesk.study.export import write_plan, write_raters, write_ratings, write_report
from sigdesk.study.operators import decisions_report
from sigdesk.study.package import WEB_ENDINGS
from sigdesk.study.raters import exclude_rater, include_rater, replace_rater
from sigdesk.study.records import CUES, EXPERIENCES, Rater, Study
from sigdesk.study.report import Report, study_report
from sigdesk.study.settings import StudyError
from sigdesk.study.storage import load_study, study_names
from sigdesk.ui.screen import Screen
from sigdesk.ui.session import Session
from sigdesk.ui.study.create_dialog import CreateDialog
from sigdesk.ui.study.launch import desk_window
from sigdesk.ui.study.report_pages import DisagreementsPage, FiguresPage
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.dialogs import ask_text, choose_files, choose_folder, choose_target, confirm, tell
from sigdesk.ui.widgets.inputs import choice, set_options
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, Part, as_widget, column, row
from sigdesk.ui.widgets.table import Column, TableView
from sigdesk.ui.words import sentence

T = TypeVar("T")
OPERATORS = ""  # stands in the list of studies for the operators' real decisions
RATERS = 0  # the first tab
_TABLES = "CSV (*.csv);;Excel (*.xlsx)"


class StudyView(Screen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.study: Study | None = None
        self.report: Report | None = None
        self._add_commands()
        self.studies = choice(tr("Study"), {})
        self.studies.setMinimumWidth(220)
        self.studies.activated.connect(lambda: self.activate())
        self.about = Label("", "muted", wrap=True)
        self.raters = self._raters_table()
        self.figures, self.disagreements = FiguresPage(), DisagreementsPage(session)
        button = self.commands.button
        for_rater = row(button("rate", "accent"), *map(button, ("package", "replace", "exclude")), STRETCH)
        for_all = row(*map(button, ("packages", "import")), STRETCH, *map(button, ("codes", "plan")))
        raters_page = as_widget(column(for_rater, self.raters, for_all, grow=self.raters, spacing=10))
        raters_page.setContentsMargins(0, 10, 0, 0)
        raters_page.setFocusProxy(self.raters)
        self.tabs = QTabWidget()
        for part in (self.tabs, self.tabs.tabBar()):
            part.setAccessibleName(tr("Parts of the study"))
        self.tabs.addTab(raters_page, tr("Raters"))
        self.tabs.addTab(self.figures, tr("Report"))
        self.tabs.addTab(self.disagreements, tr("Disagreements"))
        self.tabs.currentChanged.connect(self._analyse_if_shown)
        tools: list[Part] = [
            self.studies,
            self.commands.tool("refresh"),
            *map(button, ("model", "ratings", "report", "new")),
        ]
        self.set_body(tr("Study"), tools, self.about, self.tabs, grow=self.tabs)
        self._enable()

    def activate(self, subject: object = None) -> None:
        """`subject` may name a study."""
        self.tasks.start(self._load(self.studies.currentData() if subject is None else str(subject)), "load")
        self.tabs.currentWidget().setFocus()

    def _add_commands(self) -> None:
        task = self.tasks.starter
        self.commands.add(
            [
                Action("new", tr("New study…"), "N", task(self._create), "plus"),
                Action("choose", tr("Choose a study"), "S", lambda: self.studies.showPopup()),
                Action("tab", tr("Raters, report or disagreements"), "T", self._next_tab),
                Action("refresh", tr("Refresh"), "F5", self.activate, "refresh-cw"),
            ]
        )
        self.commands.add(
            [
                Action("rate", tr("Start rating…"), "R", task(self._rate), "play"),
                Action("package", tr("Export package…"), "P", task(self._package), "upload"),
                Action("packages", tr("Export all packages…"), "A", task(self._packages), "upload"),
                Action("import", tr("Import answers…"), "I", task(self._import), "download"),
                Action("replace", tr("Replace…"), "X", task(self._replace), "user-plus"),
                Action("exclude", tr("Exclude or include…"), "E", task(self._exclude)),
                Action("model", tr("Add a model…"), "M", task(self._add_model)),
            ]
        )
        self.commands.add(
            [
                Action("codes", tr("Save codes…"), "C", task(self._save, "codes.csv", write_raters)),
                Action("plan", tr("Save plan…"), "L", task(self._save, "plan.csv", write_plan)),
                Action("ratings", tr("Save ratings…"), "G", task(self._save, "ratings.csv", write_ratings)),
                Action("report", tr("Save report…"), "Ctrl+S", task(self._save_report)),
            ]
        )

    def _raters_table(self) -> TableView:
        arms = {"blind": tr("Blind"), "assisted": tr("Assisted")}
        states = {
            "not started": (tr("Not started"), "muted"),
            "started": (tr("Started"), "accent"),
            "finished": (tr("Finished"), "good"),
            "replaced": (tr("Replaced"), "faint"),
            "excluded": (tr("Excluded"), "bad"),
        }

        def state(rater: Rater) -> tuple[str, str]:
            return states[self._study.state(rater)]

        def experience(rater: Rater) -> str | None:
            return EXPERIENCES.get(self._study.participant(rater).experience or "")

        def remark_tone(rater: Rater) -> str:
            return "warn" if rater in self._study.active_raters else "muted"

        columns = [
            Column(tr("Rater"), lambda rater: rater.number, 60),
            Column(tr("Code"), lambda rater: rater.code, 120),
            Column(tr("Subset"), lambda rater: rater.subset, 70),
            Column(tr("Arm"), lambda rater: arms[rater.arm], 90),
            Column(tr("Ratings"), lambda rater: tr("{} of {}").format(*self._study.progress(rater)), 100),
            Column(tr("State"), lambda rater: state(rater)[0], 100, lambda rater: state(rater)[1]),
            Column(tr("Experience"), experience, 130),
            Column(tr("Remarks"), lambda rater: remarks(self._study, rater), tone=remark_tone),
        ]
        table = TableView(tr("Raters"), columns, tr("No study yet. Press N to design one."))
        table.moved.connect(lambda: self._enable())
        table.chosen.connect(lambda: self.commands["rate"].trigger())
        return table

    @property
    def _study(self) -> Study:
        """The study that is showing, for the commands that are enabled only then."""
        assert self.study is not None
        return self.study

    def _enable(self) -> None:
        rater = self.raters.current()
        state = self.study.state(rater) if self.study and rater else None
        awaited = state in ("started", "not started")
        self.commands.enable(self.study is not None, "rate", "import", "model", "codes", "plan", "ratings")
        self.commands.enable(self.study is not None, "packages")
        self.commands.enable(awaited, "package")
        self.commands.enable(
            awaited or (state == "excluded" and rater.number not in self._study.replaced), "replace"
        )
        self.commands.enable(state in ("started", "finished", "excluded"), "exclude")
        self.commands.enable(bool(self.study or self.report), "report")

    def _next_tab(self) -> None:
        shown = [index for index in range(self.tabs.count()) if self.tabs.isTabVisible(index)]
        self.tabs.setCurrentIndex(shown[(shown.index(self.tabs.currentIndex()) + 1) % len(shown)])
        self.tabs.currentWidget().setFocus()

    async def _load(self, wanted: str | None) -> None:
        names = await self.session.desk(study_names)
        name = wanted if wanted in (*names, OPERATORS) else next(iter(names), None)
        study = await self.session.desk(lambda desk: load_study(desk, name)) if name else None
        listed: dict[str | None, str] = dict(zip(names, names, strict=True)) or {None: tr("No study yet")}
        set_options(self.studies, {**listed, OPERATORS: tr("Operators' decisions (not blind)")})
        self.studies.setCurrentIndex([*listed, OPERATORS].index(name))
        if study and study == self.study:
            return
        self.study, self.report = study, None
        self.raters.set_rows(study.raters if study else [], key=lambda rater: rater.code)
        self.about.show_text(_about(study) if study else "", "muted")
        self.tabs.setTabVisible(RATERS, name != OPERATORS)
        self._enable()
        self.tasks.cancel("report")
        self._analyse_if_shown()

    def _analyse_if_shown(self) -> None:
        """Works the report out only once it is wanted, since the statistics take seconds to load."""
        if self.tabs.currentIndex() != RATERS and self.report is None:
            self.tasks.start(self._analyse(), "report")

    async def _analyse(self) -> None:
        study = self.study
        if study is None and self.studies.currentData() != OPERATORS:
            self._show_text(self.raters.empty)
            return
        self._show_text(tr("Working out the report…"))
        try:
            report = await self.session.background(partial(_report, study))
        except StudyError as error:
            self._show_text(sentence(error))
            return
        self.report = report
        self.about.show_text(_about(study) if study else report.subtitle, "muted")
        self.figures.show_report(report)
        self.disagreements.show_report(report)
        self._enable()

    def _show_text(self, text: str) -> None:
        self.figures.show_text(text)
        self.disagreements.show_text(text)

    async def _create(self) -> None:
        dialog = CreateDialog(self, self.session)
        if await dialog.ask():
            self.tabs.setCurrentIndex(RATERS)
            self.activate(dialog.name.text().strip())

    async def _rate(self) -> None:
        rater = self.raters.current()
        text = tr(
            "This window will close, so that raters cannot reach the desk. Each needs their code, so save "
            "the codes first. To come back afterwards, start sigdesk again."
        )
        if await confirm(self, tr("Start rating"), text, tr("Close the desk and start")):
            self.rating_window = desk_window(await self.session.desk(lambda desk: desk))
            if self.commands["package"].isEnabled():
                self.rating_window.code.setText(rater.code)
            self.rating_window.show()
            if not self.window().close():
                self.rating_window.close()

    async def _replace(self) -> None:
        name, number = self._study.name, self.raters.current().number
        text = tr("A new rater will rate the whole subset, and the ratings of rater {} will not count.")
        if await confirm(self, tr("Replace a rater"), text.format(number), tr("Replace"), "bad"):
            new = await self.session.desk(lambda desk: replace_rater(desk, name, number))
            self.session.say(tr("Rater {} has the code {}.").format(new.number, new.code))
            self.activate()

    async def _exclude(self) -> None:
        name, number = self._study.name, self.raters.current().number
        text = tr(
            "Why should rater {} not count? The report prints the reason, and gives its figures both without "
            "and with them. Clear the reason to let them count again."
        ).format(number)
        was_excluded, typed = number in self._study.exclusions, remarks(self._study, self.raters.current())
        reason = await ask_text(self, tr("Exclude a rater"), text, tr("Save"), typed=typed)
        if reason is None:
            return
        if was_excluded and not reason.strip():
            await self.session.desk(lambda desk: include_rater(desk, name, number))
        else:
            await self.session.desk(lambda desk: exclude_rater(desk, name, number, reason))
        self.activate()

    async def _package(self) -> None:
        name, rater = self._study.name, self.raters.current()
        kinds = tr("For a browser (*.html);;For sigdesk (*.zip)")
        path = await choose_target(self, tr("Export package"), f"rater-{rater.number}.html", kinds)
        if not path or not await self._export(
            partial(export_package, name=name, number=rater.number, path=path)
        ):
            return
        text = tr("Send {file} to rater {number}, who opens it in a web browser.")
        command = ""
        if path.suffix.lower() not in WEB_ENDINGS:
            text = tr("Send {file} to rater {number}, who opens it with this command and the code {code}:")
            command = f'\n\nsigdesk study rate "{path.name}"'
        text = text.format(file=path.name, number=rater.number, code=rater.code)
        await tell(self, tr("The package is ready"), text + command)

    async def _packages(self) -> None:
        name = self._study.name
        folder = await choose_folder(self, tr("A folder for the packages"))
        if folder and (paths := await self._export(partial(export_packages, name=name, folder=folder))):
            count = ngettext(
                "{count} package is in {folder}.", "{count} packages are in {folder}.", len(paths)
            )
            how = tr("Send each rater their own file, and no other. They open it in a web browser.")
            await tell(
                self, tr("The packages are ready"), f"{count.format(count=len(paths), folder=folder)} {how}"
            )

    async def _export(self, export: Callable[..., T]) -> T | None:
        """Exports, asking for the user's own approval if there is no second person. None if they refuse."""
        self.session.say(tr("Exporting…"))
        try:
            return await self.session.background(export)
        except NeedsApproval:
            text = tr("Packages of this study hold customers' signatures. Your approval is logged.")
            if not await confirm(self, tr("Export package"), text, tr("Approve and export"), "warn"):
                return None
            return await self.session.background(partial(export, approved=True))
        finally:
            self.session.say("")

    async def _import(self) -> None:
        lines = []
        for path in await choose_files(self, tr("Import answers"), tr("Answers (*.json)")):
            try:
                lines.append(str(await self.session.background(partial(import_answers, path=path))))
            except StudyError as error:
                lines.append(sentence(error))
        if lines:
            self.activate()
            await tell(self, tr("Imported"), "\n".join(lines))

    async def _add_model(self) -> None:
        name = self._study.name
        if folder := await choose_folder(self, tr("A model folder")):
            scoring = tr("Scoring pair {} of {}…")
            progress = self.tasks.from_any_thread(lambda *counts: self.session.say(scoring.format(*counts)))
            await self.session.background(lambda desk: add_model(desk, name, folder, "", progress))
            self.session.say(tr("The model is in the report."))
            self.activate()

    async def _save(self, name: str, write: Callable[[Desk, Study, Path], object]) -> None:
        study = self._study
        await self._save_as(name, _TABLES, lambda desk, path: write(desk, study, path))

    async def _save_report(self) -> None:
        study, report = self.study, self.report

        def write(desk: Desk, path: Path) -> None:
            write_report(desk, report or _report(study, desk), path)

        await self._save_as("report.html", f"HTML (*.html);;{_TABLES}", write)

    async def _save_as(self, name: str, kinds: str, write: Callable[[Desk, Path], object]) -> None:
        if path := await choose_target(self, tr("Save"), name, kinds):
            await self.session.background(lambda desk: write(desk, path))
            self.session.say(tr("Saved {}").format(path))


def _about(study: Study) -> str:
    parts = [study.describe()]
    if levelled := [CUES[cue.name] for cue in study.cues if cue.levelled]:
        parts.append(tr("Levelled for the raters: {}.").format(", ".join(levelled)))
    if left := [CUES[cue.name] for cue in study.cues if cue.shown]:
        parts.append(tr("Still hints at the answer: {}.").format(", ".join(left)))
    return " ".join(parts)


def _report(study: Study | None, desk: Desk) -> Report:
    return study_report(study) if study else decisions_report(desk)
