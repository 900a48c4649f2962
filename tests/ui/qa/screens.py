"""Driving the QA and admin screens from the keyboard, on a desk with a scripted verifier."""

import itertools

import numpy as np
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from sigdesk.vision.image import encode_png
from tests.desk import bank

PATIENCE_MS = 60_000
_widths = itertools.count(40)


def decide(desk, customer, decision="accept", **more):
    page = encode_png(np.full((60, next(_widths)), 255, np.uint8))
    return bank.decide(desk, customer, decision, order=bank.receive(desk, data=page), **more)


class Hands:
    def __init__(self, qtbot):
        self.qtbot = qtbot

    def show(self, screen):
        self.qtbot.addWidget(screen)
        screen.resize(1280, 680)
        screen.show()
        self.raise_window(screen)
        screen.activate()
        return screen

    def raise_window(self, window):
        window.activateWindow()
        self.until(window.isActiveWindow)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def press(self, keys):
        window = QApplication.activeWindow()
        QTest.keySequence(window.focusWidget() or window, QKeySequence(keys))

    def dialog(self, kind):
        """Waits for the dialog in front to be of this kind."""
        self.until(lambda: type(QApplication.activeModalWidget()) is kind)
        self.raise_window(dialog := QApplication.activeModalWidget())
        return dialog

    def choose_path(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
