"""Shows an order's story: its arrival and facts on the left, and all that happened to it on the right."""

from collections.abc import Iterable
from pathlib import PurePath

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QScrollArea, QWidget

from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import tr
from sigdesk.reports.story import Detail, Event, Story, export_original, story_of
from sigdesk.ui.large_dialog import LargeDialog
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.decision_table import DecisionTable
from sigdesk.ui.widgets.dialogs import choose_target
from sigdesk.ui.widgets.labels import Label, plain_tip
from sigdesk.ui.widgets.layouts import STRETCH, as_widget, column, equal_row, framed, row
from sigdesk.ui.words import joined, time_text

_LABEL_WIDTH = 130


def show_story_from(table: DecisionTable, session: Session) -> None:
    """Shows the story of the chosen decision's order or, if none is listed, of the order searched for."""
    if order := table.current().order_id if table.current() else table.wanted().text:
        StoryDialog(table, session, order).ask()


class StoryDialog(LargeDialog):
    def __init__(self, parent: QWidget, session: Session, order: str) -> None:
        """`order` is an order's id, reference or file name."""
        super().__init__(parent, tr("The order's story"))
        self._session = session
        self.story: Story | None = None
        save = self.tasks.starter(self._save_original)
        self.commands.add([Action("original", tr("Save the original file…"), "Ctrl+S", save, "download")])
        self.commands.enable(False, "original")
        self.buttons.insertWidget(0, self.commands.button("original"))
        self._about, self._events = _scroller(tr("The order")), _scroller(tr("What happened"))
        sides = equal_row(self._about, self._events)
        self.set_body(sides, grow=sides)
        self._events.setFocus()
        self.tasks.start(self._load(order))

    async def _load(self, order: str) -> None:
        self.story = story = await self._session.search(
            lambda desk: story_of(desk, desk.history.order_named(order))
        )
        self.heading.setText(joined(self.windowTitle(), story.title))
        about = [_section(tr("The order"), "", story.summary)]
        about += [_section(tr("Facts and their sources"), "", story.facts)] if story.facts else []
        self._about.setWidget(as_widget(column(*about, STRETCH)))
        self._events.setWidget(as_widget(column(*map(_event_section, story.events), STRETCH)))
        self.commands.enable(bool(story.file_name) and self._session.may(Permission.EXPORT), "original")

    async def _save_original(self) -> None:
        if (story := self.story) is None:
            return
        kinds = f"*{PurePath(story.file_name).suffix}"
        if path := await choose_target(self, tr("Save the original file…"), story.file_name, kinds):
            await self._session.background(lambda desk: export_original(desk, story.order_id, path))
            self.notice.show_text(tr("Saved {}").format(path), "good")
            await self._load(story.order_id)


def _scroller(name: str) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setAccessibleName(name)
    area.setFrameShape(QFrame.Shape.NoFrame)
    return area


def _event_section(event: Event) -> QFrame:
    return _section(event.what, joined(event.who, time_text(event.at)), event.details)


def _section(title: str, caption: str, details: Iterable[Detail]) -> QFrame:
    heading = Label(title, "heading", wrap=True)
    return framed(
        column(row(heading, Label(caption, "muted"), grow=heading), _grid(details), spacing=6, margin=12)
    )


def _grid(details: Iterable[Detail]) -> QLayout:
    grid = QGridLayout()
    grid.setVerticalSpacing(3)
    grid.setColumnMinimumWidth(0, _LABEL_WIDTH)
    grid.setColumnStretch(1, 1)
    for line, (name, text) in enumerate(details):
        value = Label(text, wrap=True)
        value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        value.setMinimumWidth(1)  # a hash cannot wrap, and must not widen the column
        value.setToolTip(plain_tip(text))
        grid.addWidget(Label(name, "muted"), line, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(value, line, 1)
    return grid
