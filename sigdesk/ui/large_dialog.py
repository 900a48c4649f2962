"""A dialog to work in: nearly the window's size, with keys of its own."""

from PySide6.QtWidgets import QWidget

from sigdesk.language import tr
from sigdesk.ui.shortcut_sheet import ShortcutSheet
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.dialogs import Dialog


class LargeDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, confirm: str = "") -> None:
        super().__init__(parent, title, confirm)
        self.commands = Actions(self)
        self.commands.add([Action("keys", tr("Keyboard shortcuts"), "F1", self._show_keys, "keyboard")])
        self.buttons.insertWidget(1, self.commands.tool("keys"))
        self.resize(parent.window().size() * 0.94)

    def _show_keys(self) -> None:
        ShortcutSheet(self, [("", self.commands)]).ask()
