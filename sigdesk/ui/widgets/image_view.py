"""An image with smooth zoom and pan. Views that share a Viewpoint show one scale and move together."""

import math
from functools import partial

import cv2
import numpy as np
from PySide6.QtCore import QEvent, QKeyCombination, QObject, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QShortcut,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from sigdesk.ui import theme
from sigdesk.ui.widgets.labels import paint_placeholder
from sigdesk.vision.image import Image

MAX_ZOOM = 24.0
ZOOM_STEP = 1.25
PAN_STEP = 60  # screen pixels
ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


def to_qimage(image: Image) -> QImage:
    pixels = np.ascontiguousarray(image)
    kind = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGB888
    wrapped = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind)
    return wrapped.convertToFormat(QImage.Format.Format_RGB32)


class Viewpoint(QObject):
    """A zoom (1 fits every view's image) and a pan (in image pixels from the centre)."""

    changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.views: list[ImageView] = []
        self.zoom = 1.0
        self.pan = QPointF()
        self._fit: float | None = None  # kept, since every view asks for it at every paint

    def scale(self) -> float:
        if self._fit is None:
            self._fit = min((view.fit() for view in self.views if view.image is not None), default=1.0)
        return self._fit * self.zoom

    def refit(self) -> None:
        """Call it when a view's image or size has changed."""
        self._fit = None
        self.changed.emit()

    def look(self, zoom: float = 1.0, pan: QPointF | None = None) -> None:
        """Sets the zoom and the pan. With no arguments, it fits the images again."""
        self.zoom = min(max(zoom, 1.0), MAX_ZOOM)
        self.pan = self._within_images(pan) if pan else QPointF()
        self.changed.emit()

    def _within_images(self, pan: QPointF) -> QPointF:
        scale = self.scale()
        spare = [view.extent() - view.room() / scale for view in self.views if view.image is not None]
        across = max([0.0, *(size.width() / 2 for size in spare)])
        down = max([0.0, *(size.height() / 2 for size in spare)])
        return QPointF(min(max(pan.x(), -across), across), min(max(pan.y(), -down), down))

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        """Zooms. The point `anchor`, in screen pixels from a view's centre, stays where it is."""
        factor = min(max(self.zoom * factor, 1.0), MAX_ZOOM) / self.zoom
        shift = (anchor or QPointF()) * ((1 - 1 / factor) / self.scale())
        self.look(self.zoom * factor, self.pan + shift)

    def add_pan_keys(self, owner: QWidget) -> None:
        """Makes Alt and an arrow pan, while `owner` is showing."""
        for key, (across, down) in ARROWS.items():
            pan = partial(self.pan_by, QPointF(across, down) * PAN_STEP)
            QShortcut(QKeyCombination(Qt.KeyboardModifier.AltModifier, key), owner).activated.connect(pan)

    def pan_by(self, screen_pixels: QPointF) -> None:
        self.look(self.zoom, self.pan + screen_pixels / self.scale())


class ImageView(QWidget):
    """The wheel zooms, a drag pans, and a double click fits."""

    margin = 4
    backdrop = "paper"

    def __init__(self, name: str, viewpoint: Viewpoint | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.viewpoint = viewpoint or Viewpoint(self)
        self.viewpoint.views.append(self)
        self.viewpoint.changed.connect(self._follow)
        self.image: Image | None = None
        self.placeholder = ""
        self._unit = 1.0
        self._halvings: dict[int, QImage] = {}
        self._kept_picture = QPixmap()
        self._kept_for: object = None
        self._grip: QPointF | None = None

    def set_image(self, image: Image | None, placeholder: str = "", unit: float = 1.0) -> None:
        """Shows an image, or else the placeholder. `unit` scales one of another resolution than the rest."""
        if image is not self.image or placeholder != self.placeholder:
            self._halvings, self._kept_for = {}, None
            self.update()
        elif unit == self._unit:
            return
        self.image, self.placeholder, self._unit = image, placeholder, unit
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent, image is not None)
        self.viewpoint.refit()

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 56)

    def extent(self) -> QSizeF:
        height, width = (1, 1) if self.image is None else self.image.shape[:2]
        return QSizeF(width, height) * self._unit

    def room(self) -> QSizeF:
        return QSizeF(max(self.width() - 2 * self.margin, 1), max(self.height() - 2 * self.margin, 1))

    def fit(self) -> float:
        extent, room = self.extent(), self.room()
        return min(room.width() / extent.width(), room.height() / extent.height())

    def image_rect(self) -> QRectF:
        """Where the whole image lies, in the widget's pixels."""
        scale = self.viewpoint.scale()
        area = QRectF(QPointF(), self.extent() * scale)
        area.moveCenter(QRectF(self.rect()).center() - self.viewpoint.pan * scale)
        return area

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image is not None:
                painter.drawPixmap(0, 0, self._scaled(self.image))
                self.paint_over(painter)
            elif self.backdrop != "paper":
                painter.fillRect(self.rect(), theme.colour(self.backdrop))
        if self.image is None:
            paint_placeholder(self, self.placeholder)

    def paint_over(self, painter: QPainter) -> None:
        """Draws on top of the image. Subclasses override it."""

    def _placement(self) -> tuple[QRectF, QSize, float]:
        return self.image_rect(), self.size(), self.devicePixelRatioF()

    def _follow(self) -> None:
        if self.image is not None and self._kept_for not in (None, self._placement()):
            self.update()

    def _scaled(self, image: Image) -> QPixmap:
        """Draws the image as it lies in the widget. The result is kept, since boxes change far more often."""
        if self._kept_for != (placement := self._placement()):
            self._kept_for = area, size, ratio = placement
            self._kept_picture = QPixmap((size + QSize(1, 1)) * ratio)
            self._kept_picture.setDevicePixelRatio(ratio)
            self._kept_picture.fill(theme.colour(self.backdrop))
            with QPainter(self._kept_picture) as painter:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(area, self._halved(image, area.width() * ratio))
        return self._kept_picture

    def _halved(self, image: Image, shown_width: float) -> QImage:
        """Halves the image until it is near its shown size, since Qt's smoothing would drop thin strokes."""
        times = int(math.log2(max(image.shape[1] / max(shown_width, 1), 1)))
        if times not in self._halvings:
            for _ in range(times):
                if min(image.shape[:2]) > 1:
                    image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            self._halvings[times] = to_qimage(theme.dimmed(image))
        return self._halvings[times]

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._halvings, self._kept_for = {}, None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.viewpoint.refit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        anchor = event.position() - QRectF(self.rect()).center()
        self.viewpoint.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120), anchor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            self.viewpoint.pan_by(self._grip - event.position())
            self._grip = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.viewpoint.look()
