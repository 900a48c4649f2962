"""What the QA and admin screens are built from: tabs that load when shown, figures and progress."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TypeVar, cast

import shiboken6
from PySide6.QtCore import QDate
from PySide6.QtWidgets import QDateEdit, QFrame, QProgressBar, QSpinBox, QTabWidget, QWidget

from sigdesk.desk.desk import Desk
from sigdesk.errors import SigdeskError
from sigdesk.language import tr
from sigdesk.ui.actions import Action
from sigdesk.ui.screen import Screen
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.basic import Label, Part, card, column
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
        """Makes a change on the desk, which may take long. The tab takes no other until it is over."""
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
        """Gives each tab a key, in the order of the titles."""
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName(tr("Sections"))
        self.tabs.tabBar().setAccessibleName(tr("Sections"))
        for title, tab in tabs.items():
            self.tabs.addTab(tab, title)
        self.commands.add(
            Action(f"tab-{place}", title, f"Alt+{place + 1}", partial(self.tabs.setCurrentIndex, place))
            for place, title in enumerate(tabs)
        )
        self.commands.add([Action("refresh", tr("Refresh"), "F5", self.refresh, "refresh-cw")])
        self.tabs.currentChanged.connect(lambda: self.activate())

    @property
    def tab(self) -> Tab:
        return cast(Tab, self.tabs.currentWidget())

    def refresh(self) -> None:
        self.tab.refresh()

    def activate(self, subject: object = None) -> None:
        self.refresh()
        if not self.tabs.tabBar().hasFocus():
            self.tab.setFocus()


class Stat(QFrame):
    """A large figure over what it counts."""

    def __init__(self, caption: str) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.figure = Label("–", "figure")
        self.setLayout(column(self.figure, Label(caption, "caption"), spacing=0, margin=10))

    def show_count(self, count: int | None, tone: str = "") -> None:
        """The tone shows only if there is something to count."""
        self.figure.show_text("–" if count is None else f"{count:,}", tone if count else "")


class Progress(QProgressBar):
    """Shows a job on another thread, and can end it at its next report."""

    def __init__(self, name: str, tasks: Tasks) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._tasks = tasks
        self._stopped = threading.Event()
        self.hide()

    @contextmanager
    def running(self) -> Iterator[Callable[[int, int], None]]:
        """Yields what the job calls with how much is done, of how much."""
        self._stopped = stopped = threading.Event()
        show, message = self._tasks.from_any_thread(self._show), tr("Stopped before the end.")

        def report(done: int, total: int) -> None:
            if stopped.is_set():
                raise SigdeskError(message)
            show(done, total)

        self._show(0, 0)
        self.show()
        try:
            yield report
        finally:
            if shiboken6.isValid(self):
                self.hide()

    def stop(self) -> None:
        self._stopped.set()

    def _show(self, done: int, total: int) -> None:
        self.setRange(0, total)
        self.setValue(done)


def section(title: str, text: str, *parts: Part, grow: Part = None) -> QFrame:
    """A card with a heading and a sentence on what it is for."""
    heading = column(Label(title, "heading"), Label(text, "muted", wrap=True), spacing=3)
    return card(column(heading, *parts, grow=grow, spacing=12, margin=16))


def day_field(name: str, days_ago: int = 0) -> QDateEdit:
    made = QDateEdit(QDate.currentDate().addDays(-days_ago))
    made.setAccessibleName(name)
    made.setDisplayFormat("yyyy-MM-dd")
    made.setDateRange(QDate(1971, 1, 1), QDate(2999, 12, 31))
    made.setCalendarPopup(True)
    made.setKeyboardTracking(False)
    return made


def number_field(name: str, least: int, most: int, value: int, suffix: str = "") -> QSpinBox:
    made = QSpinBox(minimum=least, maximum=most, value=value, suffix=suffix)
    made.setAccessibleName(name)
    made.setMinimumWidth(96)
    return made
