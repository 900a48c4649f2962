"""An order's whole story: its arrival and facts on the left, and all that happened to it on the right."""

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
from sigdesk.ui.widgets.layouts import STRETCH, card, column, evenly, holder, row
from sigdesk.ui.words import joined, time_text

_LABEL_WIDTH = 130


def show_story_from(table: DecisionTable, session: Session) -> None:
    """Of the chosen decision's order. An order with no decision is found by the search's whole text."""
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
        sides = evenly(self._about, self._events)
        self.set_body(sides, grow=sides)
        self._events.setFocus()
        self.tasks.start(self._load(order))

    async def _load(self, order: str) -> None:
        self.story = story = await self._session.search(
            lambda desk: story_of(desk, desk.history.order_named(order))
        )
        self.heading.setText(joined(self.windowTitle(), story.title))
        about = [_card(tr("The order"), "", story.summary)]
        about += [_card(tr("Facts and their sources"), "", story.facts)] if story.facts else []
        self._about.setWidget(holder(column(*about, STRETCH)))
        self._events.setWidget(holder(column(*map(_event_card, story.events), STRETCH)))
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


def _event_card(event: Event) -> QFrame:
    return _card(event.what, joined(event.who, time_text(event.at)), event.details)


def _card(title: str, caption: str, details: Iterable[Detail]) -> QFrame:
    heading = Label(title, "heading", wrap=True)
    return card(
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
        value.setMinimumWidth(1)  # or a hash, which cannot wrap, would widen the whole column
        value.setToolTip(plain_tip(text))
        grid.addWidget(Label(name, "muted"), line, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(value, line, 1)
    return grid
