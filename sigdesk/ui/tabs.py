"""A screen of tabs, each of which loads when it is shown."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar, cast

import shiboken6
from PySide6.QtWidgets import QTabWidget, QWidget

from sigdesk.desk.desk import Desk
from sigdesk.language import tr
from sigdesk.ui.screen import Screen
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.layouts import Part, column
from sigdesk.ui.work import Tasks

T = TypeVar("T")


class Tab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.tasks = Tasks(self, session.report)

    def set_body(self, *parts: Part, grow: Part = None) -> None:
        layout = column(*parts, grow=grow, spacing=10)
        layout.setContentsMargins(0, 12, 0, 0)
        self.setLayout(layout)

    def refresh(self) -> None:
        self.tasks.start(self.load(), "load")

    async def load(self) -> None:
        """Reads what the tab shows."""

    async def change(self, job: Callable[[Desk], T], done: str = "") -> T:
        """Makes a change on the desk, which may take long. The tab is disabled until it is done."""
        focus = self.focusWidget()
        self.setEnabled(False)
        try:
            result = await self.session.background(job)
        finally:
            if shiboken6.isValid(self):
                self.setEnabled(True)
                (focus or self).setFocus()
        self.session.say(done)
        self.refresh()
        return result


class TabbedScreen(Screen):
    def set_tabs(self, tabs: Mapping[str, Tab]) -> None:
        """Adds the tabs, and gives each Alt and its number as a key."""
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName(tr("Sections"))
        self.tabs.tabBar().setAccessibleName(tr("Sections"))
        for title, tab in tabs.items():
            self.tabs.addTab(tab, title)
        self.commands.add(
            Action(f"tab-{index}", title, f"Alt+{index + 1}", partial(self.tabs.setCurrentIndex, index))
            for index, title in enumerate(tabs)
        )
        self.commands.add([Action("refresh", tr("Refresh"), "F5", self.refresh, "refresh-cw")])
        self.tabs.currentChanged.connect(
            lambda: self.refresh() if self.tabs.tabBar().hasFocus() else self.activate()
        )

    @property
    def tab(self) -> Tab:
        return cast(Tab, self.tabs.currentWidget())

    def refresh(self) -> None:
        self.tab.refresh()

    def activate(self, subject: object = None) -> None:
        self.refresh()
        self.tab.setFocus()
