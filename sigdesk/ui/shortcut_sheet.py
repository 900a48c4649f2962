"""Lists the keys of the current screen, from the same actions as its menu."""

from collections.abc import Iterator, Sequence

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from sigdesk.language import tr
from sigdesk.ui.widgets.actions import Actions
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, Part, column, row

LINES_IN_A_COLUMN = 15
Entry = tuple[str, list[str]]  # what it does, and its keys


class ShortcutSheet(Dialog):
    def __init__(self, parent: QWidget, sections: Sequence[tuple[str, Actions]]) -> None:
        super().__init__(parent, tr("Keyboard shortcuts"))
        columns = []
        for title, actions in sections:
            for index, groups in enumerate(_columns(actions)):
                blocks = (column(*map(_line, group), spacing=5) for group in groups)
                heading = [Label("" if index else title, "heading")] if title else []
                columns.append(column(*heading, *blocks, STRETCH, spacing=14))
        self.set_body(row(*columns, spacing=30))
        self.setMinimumWidth(max(self.sizeHint().width(), self.minimumWidth()))


def _columns(actions: Actions) -> Iterator[list[list[Entry]]]:
    """Fills each column with as many whole groups of keys as fit."""
    native = QKeySequence.SequenceFormat.NativeText
    groups = [
        [
            (action.text(), [key.toString(native) for key in action.shortcuts()])
            for action in group
            if action.shortcuts()
        ]
        for group in actions.groups
    ]
    filled: list[list[Entry]] = []
    for group in filter(None, [*groups, actions.hints]):
        if filled and sum(map(len, filled)) + len(group) > LINES_IN_A_COLUMN:
            yield filled
            filled = []
        filled.append(group)
    if filled:
        yield filled


def _line(entry: Entry) -> Part:
    text, keys = entry
    return row(Label(text.rstrip("…")), STRETCH, *(Label(key, "key") for key in keys), spacing=6)
