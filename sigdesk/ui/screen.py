"""The base class of the screens, and the list of them all."""

from dataclasses import dataclass
from importlib import import_module

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sigdesk.language import tr
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Actions
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, Part, column, row
from sigdesk.ui.work import Tasks


class Screen(QWidget):
    """A page of the main window. Its `commands` fill its menu and its part of the shortcut sheet."""

    wants_screen = Signal(str, object)  # another screen's id, and what to hand to its `activate`
    wants_files = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.tasks = Tasks(self, session.report)
        self.commands = Actions(self)

    def set_body(self, title: str, tools: list[Part], *parts: Part, grow: Part = None) -> None:
        """Lays the screen out as usual: a title with tools to its right, and the parts below."""
        header = row(Label(title, "title"), STRETCH, *tools)
        header.addStrut(32)
        self.setLayout(column(header, *parts, grow=grow, spacing=10, margin=14))

    def activate(self, subject: object = None) -> None:
        """Loads the screen. It is called when the screen comes to the front, and when a lost desk is back."""

    def close_down(self) -> None:
        """Stops the screen's work. It is called once, as the window closes."""


@dataclass(frozen=True)
class ScreenEntry:
    id: str
    title: str
    icon: str
    home: str  # "module:Class" under sigdesk.ui, which is imported only after the start
    roles: tuple[str, ...]  # who sees it; the desk itself enforces what each may do

    def load(self) -> type[Screen]:
        module, name = self.home.split(":")
        return getattr(import_module(f"sigdesk.ui.{module}"), name)


def screens_for(roles: tuple[str, ...]) -> list[ScreenEntry]:
    deciders, checkers = ("operator", "supervisor"), ("qa", "supervisor")
    rows = [
        ("review", tr("Review", "the screen"), "signature", "review.view:ReviewView", deciders),
        ("queue", tr("Queue"), "list-ordered", "queue:QueueView", deciders),
        ("inbox", tr("Inbox"), "inbox", "inbox:InboxView", (*deciders, "administrator")),
        ("customers", tr("Customers"), "users", "customers.view:CustomersView", deciders),
        ("history", tr("History"), "history", "history:HistoryView", (*deciders, "qa")),
        ("qa", tr("QA"), "shield-check", "qa.view:QaView", checkers),
        ("study", tr("Study"), "flask-conical", "study.view:StudyView", ("evaluator",)),
        (
            "admin",
            tr("Admin"),
            "settings",
            "admin.view:AdminView",
            ("administrator", "supervisor"),
        ),
    ]
    return [ScreenEntry(*row) for row in rows if set(row[-1]) & set(roles)]
