"""Shows captioned signatures in rows. The keyboard can choose among them."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from sigdesk.ui import theme
from sigdesk.ui.widgets.image_view import to_qimage
from sigdesk.ui.widgets.labels import paint_placeholder
from sigdesk.vision.image import Image

PICTURE = QSize(240, 96)  # at its smallest
IN_A_ROW = 3


@dataclass(frozen=True)
class Picture:
    image: Image
    caption: str
    tone: str = "text"


class Gallery(QListWidget):
    def __init__(self, name: str, empty: str) -> None:
        super().__init__()
        self.empty = empty
        self._pictures: Sequence[Picture] = ()
        self.setAccessibleName(name)
        self.setObjectName("gallery")
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setIconSize(PICTURE)
        self.setSpacing(4)

    def show_pictures(self, pictures: Sequence[Picture], current: int = 0) -> None:
        self._pictures = pictures
        self.clear()
        for picture in pictures:
            icon = QIcon(drawn := self._on_paper(picture.image))
            icon.addPixmap(drawn, QIcon.Mode.Selected)
            item = QListWidgetItem(icon, picture.caption, self)
            item.setForeground(theme.colour(picture.tone))
            item.setSizeHint(
                self.iconSize()
                + QSize(12, 14 + self.fontMetrics().height() * len(picture.caption.splitlines()))
            )
        self.setCurrentRow(current)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self.count():
            self.show_pictures(self._pictures, self.currentRow())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        room = self.width() // IN_A_ROW - 34  # less the frames and a scroll bar
        size = PICTURE * min(max(room / PICTURE.width(), 1), 2.5)
        if size != self.iconSize():
            self.setIconSize(size)
            self.show_pictures(self._pictures, self.currentRow())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            paint_placeholder(self.viewport(), self.empty)

    def _on_paper(self, image: Image) -> QPixmap:
        ratio = self.devicePixelRatioF()
        paper = QPixmap(self.iconSize() * ratio)
        paper.fill(theme.colour("paper"))
        fitted = to_qimage(theme.dimmed(image)).scaled(
            paper.size(), Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        with QPainter(paper) as painter:
            painter.drawImage(paper.rect().center() - fitted.rect().center(), fitted)
        paper.setDevicePixelRatio(ratio)
        return paper
