"""Works the real window as a person would: with keys, the mouse and its dialogs."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from sigdesk.ui import work

PATIENCE_MS = 90_000
LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    @property
    def screen(self):
        return self.window.screens[self.window.current]

    @property
    def review(self):
        return self.window.screens["review"]

    @property
    def state(self):
        return self.review.state

    @property
    def dialog(self):
        return QApplication.activeModalWidget()

    @property
    def banner(self):
        return self.window.banner.text()

    @property
    def status(self):
        return self.window.status.message.text()

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        """Until the window waits for nothing but the user, and has painted."""
        for _ in range(2):
            self.qtbot.wait(1)
            self.until(lambda: work.is_idle(but_for_dialogs=True))
        if (review := getattr(self.window, "screens", {}).get("review")) and review.pane.isVisible():
            self.until(lambda: review.deciding.guard.is_drawn and work.is_idle(but_for_dialogs=True))

    def front(self):
        front = self.dialog or self.window
        if QApplication.activeWindow() is not front:
            front.activateWindow()
            self.until(lambda: QApplication.activeWindow() is front)
        return front

    def tap(self, keys):
        """One key, with no wait after it."""
        combination = QKeySequence(keys)[0]
        QTest.keyClick(self.front().windowHandle(), combination.key(), combination.keyboardModifiers())

    def press(self, *keys):
        for key in keys:
            self.tap(key)
            self.settle()

    def accept(self):
        """Confirms, if the models have a doubt about the order."""
        self.press("A")
        if self.dialog:
            self.press("Return")

    def quit(self):
        """Waits for the window's last writes too, so that the test may then close the desk."""
        self.tap("Ctrl+Q")
        assert not self.window.isVisible()
        self.window.session.close()

    def notice_changes(self):
        """As the window's next look at the desk would."""
        self.settle()
        self.window.session.recount()
        self.settle()

    def type(self, text):
        for letter in text:
            QTest.keyClick(self.front().windowHandle(), letter)

    def choose(self, *paths):
        """Answers the file dialog that is open."""
        self.until(lambda: isinstance(self.dialog, QFileDialog))
        names = " ".join(f'"{path}"' for path in paths) if len(paths) > 1 else str(paths[0])
        self.dialog.findChild(QLineEdit, "fileNameEdit").setText(names)
        self.dialog.accept()
        self.settle()

    def drag(self, view, start, end, release=True):
        """Between two points of the page."""
        corner, scale = view.image_rect().topLeft(), view.viewpoint.scale()
        start, end = (
            QPoint(round(corner.x() + x * scale), round(corner.y() + y * scale)) for x, y in (start, end)
        )
        QTest.mousePress(view, LEFT, pos=start)
        QTest.mouseMove(view, end)
        if release:
            QTest.mouseRelease(view, LEFT, pos=end)

    def draw(self, view, box):
        self.drag(view, (box.x, box.y), (box.x + box.width, box.y + box.height))
        self.settle()

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(
                QPointF(300, 300), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
            )
            QApplication.sendEvent(self.dialog or self.window, event)
        self.settle()
