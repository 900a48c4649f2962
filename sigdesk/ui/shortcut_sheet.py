"""Every key that works just now, from the same rows as the menus."""

from collections.abc import Sequence

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from sigdesk.ui.actions import Actions
from sigdesk.ui.widgets.basic import STRETCH, Label, Part, column, row
from sigdesk.ui.widgets.dialogs import Dialog

LINES_IN_A_COLUMN = 17


class ShortcutSheet(Dialog):
    def __init__(self, parent: QWidget, groups: Sequence[tuple[str, Actions]]) -> None:
        super().__init__(parent, self.tr("Keyboard shortcuts"))
        columns: list[Part] = []
        for title, actions in groups:
            entries = [(action.text(), _keys(action.shortcuts())) for action in actions.values()]
            lines = [_line(text, keys) for text, keys in entries + actions.hints if keys]
            for first in range(0, len(lines), LINES_IN_A_COLUMN):
                heading = Label("" if first else title, "heading")
                columns.append(column(heading, *lines[first : first + LINES_IN_A_COLUMN], STRETCH, spacing=7))
        self.set_body(row(*columns, spacing=36))


def _keys(shortcuts: Sequence[QKeySequence]) -> list[str]:
    return [key.toString(QKeySequence.SequenceFormat.NativeText) for key in shortcuts[:2]]


def _line(text: str, keys: Sequence[str]) -> Part:
    return row(Label(text.rstrip("…")), STRETCH, *(Label(key, "key") for key in keys), spacing=4)
