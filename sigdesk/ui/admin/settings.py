"""The desk's settings, and its backup."""

from datetime import datetime

from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from sigdesk.desk.actions.administer import change_setting
from sigdesk.desk.actions.back_up import back_up
from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.settings import SETTINGS, Setting
from sigdesk.language import tr
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.dialogs import choose_target
from sigdesk.ui.widgets.inputs import button, field, form, number_field
from sigdesk.ui.widgets.labels import ElidedLabel, Notice, section
from sigdesk.ui.widgets.layouts import STRETCH, column, row
from sigdesk.ui.widgets.progress import Progress


def _editor(setting: Setting) -> QCheckBox | QSpinBox | QLineEdit:
    if isinstance(setting.default, bool):
        return QCheckBox()
    editor: QSpinBox | QLineEdit
    if isinstance(setting.default, int):
        editor = number_field("", setting.least, setting.most, setting.default)
    else:
        editor = field("")
    editor.setMaximumWidth(280)
    return editor


def _value_property(editor: QWidget) -> str:
    """Qt's name for the property that an editor edits: its text, value or tick."""
    return str(editor.metaObject().userProperty().name())


class SettingsTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._loaded: dict[str, object] = {}
        self.editors = {key: _editor(setting) for key, setting in SETTINGS.items()}
        captioned = {SETTINGS[key].label: editor for key, editor in self.editors.items()}
        self.save = button(tr("&Save the settings"), self.tasks.starter(self._save), "accent")
        self.waiting = ElidedLabel(tone="warn")
        text = tr("They apply to everyone on this desk, and each change is logged.")
        settings = section(
            tr("Settings"), text, form(captioned), row(self.save, self.waiting, grow=self.waiting)
        )
        self.back_up = button(tr("&Back up…"), self.tasks.starter(self._back_up), icon="download")
        self.progress, self.outcome = Progress(tr("Progress of the backup"), self.tasks), Notice()
        text = tr(
            "Copies the whole desk to one file, and checks it. Others can work meanwhile. The file holds "
            "customers' signatures, so keep it safe. “sigdesk admin restore” makes a desk from it."
        )
        backup = section(tr("Backup"), text, row(self.back_up, STRETCH), self.progress, self.outcome)
        backup.setFixedWidth(380)
        sides = row(settings, column(backup, STRETCH), grow=settings, spacing=10)
        self.set_body(sides, STRETCH)
        self.setFocusProxy(self.editors["name"])

    async def load(self) -> None:
        self._loaded = await self.session.desk(lambda desk: {key: desk.settings.get(key) for key in SETTINGS})
        for key, editor in self.editors.items():
            editor.setProperty(_value_property(editor), self._loaded[key])
        requests = await self.session.desk(lambda desk: desk.approvals.waiting())
        asked = "; ".join(request.summary for request in requests if request.kind == "setting")
        self.waiting.setText(asked and tr("Waits for a second person: {}").format(asked))

    async def _save(self) -> None:
        values = {key: editor.property(_value_property(editor)) for key, editor in self.editors.items()}
        edited = {key: values[key] for key, before in self._loaded.items() if values[key] != before}

        def save(desk: Desk) -> list[str]:
            with desk.write(Permission.ADMINISTER):
                return [key for key, value in edited.items() if not change_setting(desk, key, value)]

        waiting = await self.change(save)
        self.session.say(
            tr("A change waits for a second person.") if waiting else tr("The settings are saved.")
        )

    async def _back_up(self) -> None:
        name = f"sigdesk-{datetime.now():%Y-%m-%d-%H%M%S}.sqlite"
        if path := await choose_target(self, tr("Back up the desk"), name, tr("Desk (*.sqlite)")):
            self.outcome.show_text("")
            with self.progress.running():
                head = await self.change(lambda desk: back_up(desk, path))
            words = tr("Backed up to {}. Its log verifies, up to entry {:,}.").format(path, head.seq)
            self.outcome.show_text(words, "good")
