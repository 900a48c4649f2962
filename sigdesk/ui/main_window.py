"""The frame around the screens: navigation, menus, the banner for errors, and dropped files."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QMainWindow, QMenu, QStackedWidget, QToolButton

from sigdesk import __version__
from sigdesk.desk.errors import NotAllowed
from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.files import dropped_files, watched_folder
from sigdesk.ui.screen import Screen, screens_for
from sigdesk.ui.session import Session
from sigdesk.ui.shortcut_sheet import ShortcutSheet
from sigdesk.ui.status_bar import StatusBar
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.dialogs import tell
from sigdesk.ui.widgets.labels import Notice
from sigdesk.ui.widgets.layouts import STRETCH, as_widget, column, row
from sigdesk.ui.words import role_name, sentence
from sigdesk.ui.work import Tasks

if TYPE_CHECKING:
    from sigdesk.ui.inbox import InboxView

LOAD_MS = 1500  # the other screens load only after the first order and the models


class MainWindow(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.tasks = Tasks(self, session.report)
        self.entries = {entry.id: entry for entry in screens_for(session.roles)}
        self.screens: dict[str, Screen] = {}
        self.current = ""
        self.commands = Actions(self)
        self._build_menus()
        self._stack = QStackedWidget()
        self.banner = Notice(self.commands.tool("dismiss"))
        self.offline = Notice()
        self.status = StatusBar(session)
        body = column(self.offline, self.banner, self._stack, grow=self._stack, spacing=0)
        self.setCentralWidget(as_widget(row(self._build_rail(), body, grow=body, spacing=0)))
        self.setStatusBar(self.status)
        roles = ", ".join(map(role_name, session.roles)) if session.shared else tr("all roles")
        self.setWindowTitle(f"{session.name} — {session.login} ({roles}) — sigdesk")
        if not self.restoreGeometry(cast(QByteArray, QSettings().value("geometry", QByteArray()))):
            self.resize(1280, 680)
            self.setWindowState(Qt.WindowState.WindowMaximized)
        session.failed.connect(lambda error: self.banner.show_text(sentence(error), "bad"))
        self.setAcceptDrops(True)
        session.recovered.connect(lambda: self.banner.show_text(""))
        session.connection_changed.connect(self._show_connection)

    def show_screen(self, id: str, subject: object = None) -> None:
        if id not in self.entries:
            return
        self._screen(id)
        if id != self.current:
            self.current = id
            self.session.clear_report()
            self._stack.setCurrentWidget(self.screens[id])
            self._rail[id].setChecked(True)
            self._screen_menu.setTitle(self.entries[id].title)
            self._screen_menu.clear()
            _fill(self._screen_menu, self.screens[id].commands.groups)
        self.screens[id].activate(subject)

    def start(self, files: Sequence[Path]) -> None:
        self.show_screen(next(iter(self.entries)))
        self.show()
        if self.session.notices:
            tell(self, tr("The desk has been upgraded"), "\n\n".join(self.session.notices))
        QTimer.singleShot(LOAD_MS, self, self.tasks.starter(self._load_screens))
        if files:
            self.open_files(files)
        elif "inbox" in self.entries and watched_folder(self.session):
            self._screen("inbox")

    def open_files(self, paths: Sequence[Path] | None = None) -> None:
        """Adds orders, asking which if none are given, and brings the first up."""
        if "inbox" not in self.entries:
            self.session.report(NotAllowed(tr("Adding orders takes the role of operator or supervisor.")))
            return
        inbox, review = cast("InboxView", self._screen("inbox")), self.current != "inbox"
        self.session.clear_report()
        self.tasks.start(inbox.choose_and_add(review) if paths is None else inbox.add(paths, review))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_files(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_files(dropped_files(event))

    async def _load_screens(self) -> None:
        """Imports the screens ahead of time, so that opening one does not freeze the window."""
        await self.session.background(lambda _: [entry.load() for entry in self.entries.values()])

    def _screen(self, id: str) -> Screen:
        if id not in self.screens:
            self.screens[id] = screen = self.entries[id].load()(self.session)
            screen.wants_screen.connect(self.show_screen)
            screen.wants_files.connect(self.open_files)
            self._stack.addWidget(screen)
        return self.screens[id]

    def closeEvent(self, event: QCloseEvent) -> None:
        QSettings().setValue("geometry", self.saveGeometry())
        for screen in self.screens.values():
            screen.close_down()

    def _build_menus(self) -> None:
        add = self.commands.add
        files = add([
            Action("open", tr("Open orders…"), "Ctrl+O", self.open_files),
            Action("quit", tr("Quit"), "Ctrl+Q", self.close),
        ])  # fmt: skip
        screens = add(
            Action(entry.id, entry.title, f"Ctrl+{number}", partial(self.show_screen, entry.id))
            for number, entry in enumerate(self.entries.values(), 1)
        )
        looks = add([
            Action("theme", tr("Light or dark"), "Ctrl+T", theme.toggle),
            Action("dismiss", tr("Dismiss the message"), "Ctrl+W", self.session.clear_report, "x"),
        ])  # fmt: skip
        help = add([
            Action("keys", tr("Keyboard shortcuts"), "F1 ?", self._show_keys, "keyboard"),
            Action("about", tr("About sigdesk"), "", self._show_about),
        ])  # fmt: skip
        bar = self.menuBar()
        _fill(bar.addMenu(tr("&File")), [files])
        _fill(bar.addMenu(tr("&View")), [screens, looks])
        self._screen_menu = bar.addMenu("")
        _fill(bar.addMenu(tr("&Help")), [help])

    def _build_rail(self) -> QFrame:
        self._rail: dict[str, QToolButton] = {}
        group = QButtonGroup(self)
        for id, entry in self.entries.items():
            self._rail[id] = button = self.commands.tool(id)
            theme.set_icon(button, entry.icon)
            button.setText(entry.title)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setIconSize(QSize(20, 20))
            button.setCheckable(True)
            button.setMinimumWidth(62)
            group.addButton(button)
        keys = self.commands.tool("keys")
        keys.setMinimumWidth(62)
        rail = QFrame()
        rail.setObjectName("rail")
        rail.setLayout(column(*self._rail.values(), STRETCH, keys, spacing=2, margin=4))
        return rail

    def _show_connection(self, connected: bool) -> None:
        lost = tr("The desk cannot be reached. sigdesk keeps trying, and no decision is lost.")
        self.offline.show_text("" if connected else lost, "bad")
        if connected:
            self.session.say(tr("The desk can be reached again."))
            self.screens[self.current].activate()

    def _show_keys(self) -> None:
        screen = (self.entries[self.current].title, self.screens[self.current].commands)
        ShortcutSheet(self, [screen, (tr("Everywhere"), self.commands)]).ask()

    def _show_about(self) -> None:
        text = tr("A review desk for the signatures on payment orders. A score is advice: you decide.")
        tell(self, f"sigdesk {__version__}", text)


def _fill(menu: QMenu, groups: list[list[QAction]]) -> None:
    for group in groups:
        menu.addSeparator()
        menu.addActions(group)
    menu.menuAction().setVisible(bool(groups))
