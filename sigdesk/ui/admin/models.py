"""Shows the models in use and those installed before. It installs a bank's own, and rolls back."""

from sigdesk.desk.actions.install_models import NeedsOverride, install_models, roll_back_models
from sigdesk.desk.records.installations import Installation
from sigdesk.language import tr
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.dialogs import ask_text, choose_folder, confirm
from sigdesk.ui.widgets.inputs import button, form
from sigdesk.ui.widgets.labels import ElidedLabel, Label, Notice, section
from sigdesk.ui.widgets.layouts import STRETCH, row
from sigdesk.ui.widgets.table import Column, TableView, time_column
from sigdesk.ui.words import joined, sentence


class ModelsTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.name, self.versions, self.bands = ElidedLabel(), ElidedLabel(), Label(wrap=True)
        self.install = button(
            tr("&Install a model folder…"), self.tasks.starter(self._install), "accent", "upload"
        )
        self.roll_back = button(tr("&Roll back…"), self.tasks.starter(self._roll_back), icon="undo-2")
        self.roll_back.setEnabled(False)
        text = tr(
            "Every workstation uses these models. After a change, waiting orders are scored again, and past "
            "decisions keep the scores that they were made with. “sigdesk train adapt” makes a model folder."
        )
        facts = form(
            {
                tr("Models"): self.name,
                tr("Versions"): self.versions,
                tr("Bands from"): self.bands,
            }
        )
        in_use = section(tr("In use"), text, facts, row(self.install, self.roll_back, STRETCH))
        columns = [
            time_column(tr("Installed"), lambda installed: installed.installed_at),
            Column(tr("Name"), lambda installed: installed.name),
            Column(tr("By"), lambda installed: installed.installed_by, 130),
            Column(tr("EER, before and after"), _errors, 170),
            Column(tr("Override"), lambda installed: installed.override, tone=lambda _: "warn"),
            Column("", self._state, 130, lambda installed: "bad" if self._unusable[installed.id] else "good"),
        ]
        self.table = TableView(tr("Installations"), columns, tr("Nothing has been installed on this desk."))
        self._unusable: dict[str, str] = {}  # why, by the installation's id
        self.problem = Notice()
        self.table.moved.connect(
            lambda chosen: self.problem.show_text(self._unusable[chosen.id] if chosen else "")
        )
        self.set_body(in_use, self.table, self.problem, grow=self.table)
        self.setFocusProxy(self.table)

    async def load(self) -> None:
        installations = await self.session.desk(lambda desk: desk.installations.all())
        self._unusable = await self.session.desk(
            lambda desk: {installed.id: desk.models.why_unusable(installed) for installed in installations}
        )
        self.table.set_rows(installations)
        current = next((installed for installed in installations if installed.in_use), None)
        self.name.setText(current.name if current else tr("Those shipped with sigdesk"))
        self.roll_back.setEnabled(current is not None)
        verifier = await self.session.background(lambda desk: desk.verifier)
        self.versions.setText(joined(*(f"{name} {version}" for name, version in verifier.versions.items())))
        self.bands.setText(verifier.calibration.source)

    def _state(self, installation: Installation) -> str:
        if self._unusable[installation.id]:
            return tr("Cannot be used")
        return tr("In use") if installation.in_use else ""

    async def _install(self) -> None:
        if not (folder := await choose_folder(self, tr("The folder with the models and their manifest"))):
            return
        done = tr("The models are installed.")
        try:
            await self.change(lambda desk: install_models(desk, folder), done)
        except NeedsOverride as objection:
            reason = await ask_text(self, tr("Install them anyway?"), sentence(objection), tr("Install"))
            if reason is not None:
                await self.change(lambda desk: install_models(desk, folder, reason), done)

    async def _roll_back(self) -> None:
        text = tr("The desk goes back to the models and bands that it had before “{}”.").format(
            self.name.text()
        )
        if await confirm(self, tr("Roll back?"), text, tr("Roll back")):
            await self.change(roll_back_models, tr("Rolled back."))


def _errors(installation: Installation) -> str:
    return (
        "{current_eer:.2%} → {new_eer:.2%}".format(**installation.comparison)
        if installation.comparison
        else ""
    )
