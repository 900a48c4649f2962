"""A page with a box on it, which the mouse or the arrow keys draw, move and resize."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.widgets.image_view import ARROWS, PAN_STEP, ImageView
from sigdesk.vision.box import Box

GRIP = 7  # a press this many screen pixels from an edge drags it
MIN_DRAG = 4  # screen pixels; a shorter drag is a click
KEY_STEPS = 165  # presses of an arrow that move a box across the page
HIGHLIGHT = QColor(255, 214, 0, 30)
KEY_PAUSE_MS = 150
READING_ZOOM = 2.2
# The edges that a drag moves: left, top, right, bottom.
Edges = tuple[bool, bool, bool, bool]
WHOLE: Edges = (True, True, True, True)
CORNER: Edges = (False, False, True, True)
CURSORS = {
    WHOLE: Qt.CursorShape.SizeAllCursor,
    CORNER: Qt.CursorShape.SizeFDiagCursor,
    (True, True, False, False): Qt.CursorShape.SizeFDiagCursor,
    (True, False, False, True): Qt.CursorShape.SizeBDiagCursor,
    (False, True, True, False): Qt.CursorShape.SizeBDiagCursor,
    (True, False, False, False): Qt.CursorShape.SizeHorCursor,
    (False, False, True, False): Qt.CursorShape.SizeHorCursor,
    (False, True, False, False): Qt.CursorShape.SizeVerCursor,
    (False, False, False, True): Qt.CursorShape.SizeVerCursor,
}


class PageView(ImageView):
    """The left button works on the box and the others pan. With `editable` off, every button pans."""

    box_moving = Signal()  # the box has changed, but has not come to rest
    box_set = Signal(object)  # the Box, once it has come to rest

    margin = 10
    backdrop = "sunken"

    def __init__(self, name: str, editable: bool = True) -> None:
        super().__init__(name)
        self.editable = editable
        self.box: Box | None = None
        self.is_new_box = False  # it was drawn afresh, not made from the one before
        self._is_placing = False
        self._candidates: Sequence[Box] = ()
        self._kept: Sequence[tuple[Box, str]] = ()
        self.outlines: Sequence[Box] = ()
        self._drag: tuple[QPointF, QRectF, Edges] | None = None
        self._dragged = False
        self._key_pause = QTimer(self, singleShot=True, interval=KEY_PAUSE_MS)
        self._key_pause.timeout.connect(self._set_box)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def set_boxes(
        self, box: Box | None, candidates: Sequence[Box] = (), kept: Sequence[tuple[Box, str]] = ()
    ) -> None:
        """Sets the current box, the candidates that a click would choose, and kept boxes with captions."""
        self.box, self._drag, self.is_new_box, self._is_placing = box, None, False, False
        self._key_pause.stop()
        self._candidates, self._kept = candidates, kept
        self.update()

    def set_outlines(self, outlines: Sequence[Box]) -> None:
        """Outlines the parts of the page that facts were read from."""
        if outlines != self.outlines:
            self.outlines = outlines
            self.update()

    def look_at(self, box: Box | None) -> None:
        """Enlarges a part of the page until it can be read. With None, fits the page again."""
        if box is None:
            self.viewpoint.look()
        else:
            self._centre_on(box, min(READING_ZOOM, 0.9 * self.width() / (self.fit() * max(box.width, 1))))

    def on_screen(self, box: Box) -> QRectF:
        scale = self.viewpoint.scale()
        area = QRectF(box.x * scale, box.y * scale, box.width * scale, box.height * scale)
        return area.translated(self.image_rect().topLeft())

    def start_box(self) -> None:
        """Puts a box in the middle of the view, for the arrow keys to place. It is set only by Enter."""
        if self.image is not None:
            self.is_new_box = self._is_placing = True
            self._key_pause.stop()
            area = QRectF(QPointF(), self.extent() / 4)
            area.setHeight(area.width() / 2.5)
            area.moveCenter(self._on_page(QRectF(self.rect()).center()))
            self._reshape(area, WHOLE, QPointF())
            self.setFocus()

    def zoom_by(self, factor: float) -> None:
        """Zooms on the box, if there is one."""
        if self.box is None:
            self.viewpoint.zoom_by(factor)
        else:
            self._centre_on(self.box, self.viewpoint.zoom * factor)

    def _centre_on(self, box: Box, zoom: float) -> None:
        self.viewpoint.look(zoom, _rect(box).center() - QRectF(QPointF(), self.extent()).center())

    def paint_over(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(theme.on_paper("good"), 1))
        for box in self.outlines:
            painter.drawRoundedRect(self.on_screen(box).adjusted(-2, -1, 2, 1), 2, 2)
        painter.setPen(QPen(theme.on_paper("muted"), 1, Qt.PenStyle.DashLine))
        for box in self._candidates:
            if not any(box.overlap(taken) > 0.5 for taken in (self.box, *dict(self._kept)) if taken):
                painter.drawRect(self.on_screen(box))
        for box, caption in self._kept:
            area = self.on_screen(box)
            painter.setPen(QPen(theme.on_paper("muted"), 1.5))
            painter.drawRect(area)
            if caption:
                tag = QRectF(area.left() - 0.75, area.top() - 16, 16, 16)
                painter.fillRect(tag, theme.on_paper("muted"))
                painter.setPen(theme.on_paper("surface"))
                painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, caption)
        if self.box is not None:
            area = self.on_screen(self.box)
            painter.fillRect(area, HIGHLIGHT)
            for name, width in (("surface", 4), ("accent", 1.5)):  # white around it, to stand out on a stamp
                painter.setPen(QPen(theme.on_paper(name), width))
                painter.drawRect(area)
            painter.setBrush(theme.on_paper("accent" if self.hasFocus() else "surface"))
            for corner in (area.topLeft(), area.topRight(), area.bottomLeft(), area.bottomRight()):
                if self.editable:
                    painter.drawEllipse(corner, 3, 3)
        if self._is_placing:
            self._paint_hint(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.editable or self.image is None or event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
            return
        start, edges = self._on_page(event.position()), self._edges_at(event.position())
        held = _rect(self.box) if edges and self.box else QRectF(start, start)
        self._drag, self._dragged = (start, held, edges or CORNER), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self._drag is not None:
            start, held, edges = self._drag
            shift = self._on_page(event.position()) - start
            self._dragged |= shift.manhattanLength() * self.viewpoint.scale() >= MIN_DRAG
            if self._dragged:
                self.is_new_box = held.isNull() or self._is_placing
                self._reshape(held, edges, shift)
        elif self.editable and self.image is not None:
            edges_here = self._edges_at(event.position())
            self.setCursor(CURSORS[edges_here] if edges_here else Qt.CursorShape.CrossCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        drag, self._drag = self._drag, None
        if drag is None:
            return
        if not self._dragged:
            clicked = next((box for box in self._candidates if _rect(box).contains(drag[0])), None)
            if clicked is None or self._edges_at(event.position()):
                return
            self.box = clicked
            self.update()
        self._set_box()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        arrow = ARROWS.get(Qt.Key(event.key()))
        if self._is_placing and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._set_box()
        elif arrow is None or self.image is None:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier or not (self.editable and self.box):
            self.viewpoint.pan_by(QPointF(*arrow) * PAN_STEP)
        else:
            edges = CORNER if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else WHOLE
            step = round(self.extent().width() / KEY_STEPS) * (2 if event.isAutoRepeat() else 1)
            self._reshape(_rect(self.box), edges, QPointF(*arrow) * max(step, 1))
            if not QRectF(self.rect()).contains(self.on_screen(self.box)):
                self.zoom_by(1)
            if not self._is_placing:
                self._key_pause.start()

    def _set_box(self) -> None:
        if self._is_placing:
            self._is_placing = False
            self.update()
        self.box_set.emit(self.box)

    def _paint_hint(self, painter: QPainter) -> None:
        words = tr("Arrows move the box, Shift+Arrows resize it, and Enter sets it.")
        style = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap
        area = painter.boundingRect(self.rect().adjusted(24, 24, -24, 0), style, words)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.on_paper("accent"))
        painter.drawRoundedRect(area.adjusted(-12, -7, 12, 7), 6, 6)
        painter.setPen(theme.on_paper("surface"))
        painter.drawText(area, style, words)

    def _on_page(self, point: QPointF) -> QPointF:
        return (point - self.image_rect().topLeft()) / self.viewpoint.scale()

    def _edges_at(self, point: QPointF) -> Edges | None:
        if self.box is None:
            return None
        area = self.on_screen(self.box)
        if not area.adjusted(-GRIP, -GRIP, GRIP, GRIP).contains(point):
            return None
        left, top = point.x() < area.left() + GRIP, point.y() < area.top() + GRIP
        right, bottom = point.x() > area.right() - GRIP, point.y() > area.bottom() - GRIP
        edges = (left and not right, top and not bottom, right, bottom)
        return edges if any(edges) else WHOLE

    def _reshape(self, held: QRectF, edges: Edges, shift: QPointF) -> None:
        """Moves some edges of `held` and takes the result, kept on the page, as the box."""
        width, height = int(self.extent().width()), int(self.extent().height())
        across, down = shift.x(), shift.y()
        if edges == WHOLE:
            across = min(max(across, -held.left()), width - held.right())
            down = min(max(down, -held.top()), height - held.bottom())
        area = held.adjusted(across * edges[0], down * edges[1], across * edges[2], down * edges[3])
        area = area.normalized()
        x, y = min(max(round(area.left()), 0), width - 1), min(max(round(area.top()), 0), height - 1)
        right, bottom = min(round(area.right()), width), min(round(area.bottom()), height)
        self.box = Box(x, y, max(right - x, 1), max(bottom - y, 1))
        self.box_moving.emit()
        self.update()


def _rect(box: Box) -> QRectF:
    return QRectF(box.x, box.y, box.width, box.height)
