"""Shows a plot of sigdesk.reports. A worker thread draws it, in the widget's size and theme."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from PySide6.QtCore import QEvent, QSize, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from sigdesk.reports.plots import LIGHT, Plot, Theme, to_pixels
from sigdesk.ui import theme
from sigdesk.ui.widgets.image_view import to_qimage
from sigdesk.ui.widgets.labels import paint_placeholder
from sigdesk.ui.work import Pending, Tasks

_PAINTER = ThreadPoolExecutor(1, "charts")
_MARGIN = 10
_RESIZE_PAUSE_MS = 50


def _plot_theme() -> Theme:
    """The plots' colours on the window's background. They suit the light and the dark theme alike."""
    greys = {"background": "surface", "text": "text", "muted": "muted", "grid": "line"}
    return replace(LIGHT, **{part: theme.colour(name).name() for part, name in greys.items()})


class Chart(QFrame):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setProperty("role", "frame")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.picture: QImage | None = None
        self._plot: Plot | None = None
        self._placeholder = ""
        self._tasks = Tasks(self, lambda error: self.set_plot(None, str(error)))
        self._pause = QTimer(self, singleShot=True, interval=_RESIZE_PAUSE_MS)
        self._pause.timeout.connect(self._redraw)

    def set_plot(self, plot: Plot | None, placeholder: str = "") -> None:
        self._plot, self._placeholder = plot, placeholder
        self._redraw()

    def minimumSizeHint(self) -> QSize:
        return QSize(280, 190)

    def _redraw(self) -> None:
        if self.isVisible():
            self._tasks.start(self._draw(), "draw")

    async def _draw(self) -> None:
        if self._plot is None:
            self.picture = None
        else:
            size = self.size().expandedTo(self.minimumSizeHint()) - QSize(2 * _MARGIN, 2 * _MARGIN)
            shape = (size.width(), size.height(), self.devicePixelRatioF())
            self.picture = to_qimage(
                await Pending(_PAINTER.submit(to_pixels, self._plot, _plot_theme(), *shape))
            )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.picture is None:
            paint_placeholder(self, self._placeholder)
        else:
            with QPainter(self) as painter:
                painter.drawImage(self.rect().adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN), self.picture)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._pause.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._pause.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._pause.start()
