"""Actions as data: menus, shortcuts, buttons and the shortcut sheet all come from these rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QPushButton, QToolButton, QWidget

from sigdesk.ui import theme
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, row


@dataclass(frozen=True)
class Action:
    id: str
    title: str
    keys: str  # such as "Ctrl+O"; spaces separate alternatives, and "" is no key
    handler: Callable[[], object]
    icon: str = ""
    repeats: bool = False  # a held key acts once, unless this is set


class Actions(dict[str, QAction]):
    """A widget's actions by id. Their keys work while the widget is showing."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__()
        self._owner = owner
        self.groups: list[list[QAction]] = []  # as they were added; menus separate the groups
        self.hints: list[tuple[str, list[str]]] = []  # keys that a widget handles itself, for the sheet

    def add(self, rows: Iterable[Action]) -> list[QAction]:
        group: list[QAction] = []
        self.groups.append(group)
        for entry in rows:
            action = QAction(entry.title, self._owner)
            action.setShortcuts([QKeySequence(key) for key in entry.keys.split()])
            action.setData(entry.icon)
            action.setAutoRepeat(entry.repeats)
            action.triggered.connect(lambda _checked=False, entry=entry: entry.handler())
            self._owner.addAction(action)
            self[entry.id] = action
            group.append(action)
        return group

    def enable(self, enabled: bool, *ids: str) -> None:
        for id in ids:
            self[id].setEnabled(enabled)

    def button(self, id: str, tone: str = "", text: str = "") -> QPushButton:
        """A button that does the action and shows its key. A click leaves the focus where it is."""
        button = QPushButton(text or self[id].text().rstrip("…"))
        button.setProperty("tone", tone)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._bind(button, id, tone)
        if key := key_text(self[id]):
            label = Label(key, "key", tone="on_tone" if tone == "accent" else "")
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            label.setFixedSize(max(button.fontMetrics().horizontalAdvance(key) + 4, 20), 17)
            button.setLayout(row(STRETCH, label, margin=7))
            button.setStyleSheet(f"QPushButton {{ padding-right: {label.width() + 15}px; }}")
        return button

    def tool(self, id: str) -> QToolButton:
        """A button that does the action and shows only its icon."""
        button = QToolButton()
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._bind(button, id, "")
        return button

    def key_button(self, id: str) -> QToolButton:
        """A button that does the action and shows only its key."""
        button = QToolButton()
        button.setProperty("role", "key")
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._bind(button, id, "")
        button.setIcon(QIcon())
        button.setText(key_text(self[id]))
        return button

    def _bind(self, button: QAbstractButton, id: str, tone: str) -> None:
        action = self[id]
        if icon := action.data():
            theme.set_icon(button, icon, tone)
        key = key_text(action)
        button.setToolTip(f"{action.text()}  ({key})" if key else action.text())
        button.setAccessibleName(action.text())
        button.setEnabled(action.isEnabled())
        action.enabledChanged.connect(button.setEnabled)
        button.clicked.connect(action.trigger)


def key_text(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
