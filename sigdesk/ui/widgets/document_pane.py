"""A file's pages: thumbnails beside one large page, with the keys to leaf, zoom and turn."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPixmap, QResizeEvent
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem, QWidget

from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.open_file import OpenFile
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.image_view import ZOOM_STEP, to_qimage
from sigdesk.ui.widgets.labels import ElidedLabel
from sigdesk.ui.widgets.layouts import column, framed, row
from sigdesk.ui.widgets.page_view import PageView
from sigdesk.ui.words import joined, sentence
from sigdesk.ui.work import USER_ERRORS, Tasks

THUMBNAIL = QSize(56, 72)


class Thumbnails(QListWidget):
    """Small pictures of the pages. Only those in sight are drawn, so a long file opens quickly."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("thumbnails")
        self.setAccessibleName(tr("Pages"))
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setFlow(QListView.Flow.TopToBottom)
        self.setWrapping(False)
        self.setUniformItemSizes(True)
        self.setIconSize(THUMBNAIL)
        self.setSpacing(4)
        self.setFixedWidth(THUMBNAIL.width() + 30)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._session = session
        self._tasks = Tasks(self, lambda error: None)  # the large page reports what is wrong with a file
        self._file: OpenFile | None = None
        self._drawn: set[int] = set()
        self.verticalScrollBar().valueChanged.connect(lambda: self._fill())

    def set_file(self, file: OpenFile | None) -> None:
        self._file, self._drawn = file, set()
        self.clear()
        pages = file.pages if file and len(file.pages) > 1 else range(0)
        blank = QPixmap(THUMBNAIL)
        blank.fill(theme.colour("hover"))
        icon = QIcon(blank)
        for page in pages:
            item = QListWidgetItem(icon, str(page + 1), self)
            item.setSizeHint(THUMBNAIL + QSize(14, 26))
        self.setVisible(bool(pages))
        self._fill()

    def mark(self, page: int, words: str, tone: str = "muted") -> None:
        if self._file and (item := self.item(page - self._file.pages.start)):
            item.setText(f"{page + 1} {words}".strip())
            item.setForeground(theme.colour(tone))

    def redraw(self, page: int) -> None:
        self._drawn.discard(page)
        self._fill()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fill()

    def _fill(self) -> None:
        self._tasks.start(self._draw_in_sight(), "draw")

    async def _draw_in_sight(self) -> None:
        if (file := self._file) is None or not self.count():
            return
        top, second = (self.visualItemRect(self.item(index)).top() for index in (0, 1))
        first = max(-top // max(second - top, 1), 0)
        for page in file.pages[first : first + self.height() // THUMBNAIL.height() + 2]:
            if page not in self._drawn:
                image = await self._session.ahead(lambda _, page=page: file.thumbnail(page))  # type: ignore[misc]
                self._drawn.add(page)
                icon = QIcon(picture := QPixmap.fromImage(to_qimage(theme.dimmed(image))))
                icon.addPixmap(picture, QIcon.Mode.Selected)
                self.item(page - file.pages.start).setIcon(icon)


class DocumentPane(QWidget):
    page_shown = Signal()  # the page `self.page` is on the screen
    page_turned = Signal(int)  # its height before the turn

    def __init__(self, session: Session, commands: Actions, editable: bool = True) -> None:
        """Adds its keys to `commands`."""
        super().__init__()
        self._session = session
        self._tasks = Tasks(self, session.report)
        self.file: OpenFile | None = None
        self.page = 0
        self.view = view = PageView(tr("The page"), editable)
        self.thumbnails = Thumbnails(session)
        self.thumbnails.pressed.connect(
            lambda index: self.file and self.show_page(self.file.pages[index.row()])
        )
        self.caption = ElidedLabel("", "caption")
        leaf, zoom = self.leaf, view.zoom_by
        rows = [
            Action("page-up", tr("Previous page"), "PgUp", lambda: leaf(-1), "chevron-up", True),
            Action("page-down", tr("Next page"), "PgDown", lambda: leaf(1), "chevron-down", True),
            Action("zoom-out", tr("Zoom out"), "-", lambda: zoom(1 / ZOOM_STEP), "zoom-out", True),
            Action("zoom-in", tr("Zoom in"), "+ =", lambda: zoom(ZOOM_STEP), "zoom-in", True),
            Action("fit", tr("Fit the page"), "0", view.viewpoint.look, "scan"),
            Action("original", tr("Show the original page"), "Shift+T", self._show_original, "crooked-page"),
        ]
        if editable:
            rows.append(Action("turn", tr("Turn the page"), "T", self.turn, "rotate-cw"))
            commands.hints += [
                (tr("Move the box"), [tr("Arrows")]),
                (tr("Resize the box"), [tr("Shift+Arrows")]),
                (tr("Pan the page"), [tr("Ctrl+Arrows")]),
            ]
        commands.add(rows)
        self._commands = commands
        tools = (commands.tool(action.id) for action in rows)
        self.tools = row(self.caption, *tools, grow=self.caption, spacing=1)
        self.tools.setContentsMargins(9, 3, 5, 3)
        self.setLayout(
            column(framed(column(row(self.thumbnails, view, spacing=0), self.tools, spacing=0, margin=1)))
        )
        self.setFocusProxy(view)
        self.set_file(None)

    def set_file(self, file: OpenFile | None, page: int | None = None, placeholder: str = "") -> None:
        self._tasks.cancel("page")
        self.file = file
        self.thumbnails.set_file(file)
        self._commands.enable(file is not None and len(file.pages) > 1, "page-up", "page-down")
        if file is None:
            self._commands.enable(False, "original")
            self.view.set_image(None, placeholder)
            self.view.set_boxes(None)
            self.caption.setText("")
        else:
            self.show_page(file.pages.start if page is None else page)

    def show_page(self, page: int) -> None:
        if self.file is not None:
            self.page = page
            self._tasks.start(self._draw(self.file, page), "page")

    def leaf(self, step: int) -> None:
        if self.file is not None and self.page + step in self.file.pages:
            self.show_page(self.page + step)

    def turn(self) -> None:
        if self.file is not None and self.view.image is not None:
            height = len(self.view.image)
            self.file.turns[self.page] = (self.file.turn(self.page) + 1) % 4
            self.page_turned.emit(height)
            self.thumbnails.redraw(self.page)
            self.show_page(self.page)

    def _show_original(self) -> None:
        """Shows the page unstraightened, since straightening can cut away more than the background."""
        if (file := self.file) is None:
            return
        page, view = self.page, PageView(tr("The original page"), editable=False)
        dialog = Dialog(self.window(), tr("The page as it arrived"))
        dialog.set_body(view, grow=view)
        dialog.resize(self.window().size() * 0.9)
        dialog.ask()

        async def draw() -> None:
            view.set_image(await self._session.pages(lambda _: file.document.page(page)))

        dialog.tasks.start(draw())

    async def _draw(self, file: OpenFile, page: int) -> None:
        self.thumbnails.setCurrentRow(page - file.pages.start)
        count = len(file.document)
        number = tr("page {} of {}").format(page + 1, count) if count > 1 else ""
        straightened = tr("straightened") if page in file.corrections else ""
        self.caption.setText(joined(number, straightened, file.document.name))
        self._commands.enable(bool(straightened), "original")
        self.view.set_boxes(None)
        image = file.ready(page)
        if image is None:
            self.view.set_image(None)
            try:
                image = await self._session.pages(lambda _: file.page(page))
            except USER_ERRORS as error:
                self.view.set_image(None, sentence(error))
                return
        self.view.set_image(image)
        self.view.viewpoint.look()
        self.page_shown.emit()
