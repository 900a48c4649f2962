"""Driving the QA and admin screens from the keyboard, on a desk with a scripted verifier."""

import itertools

import numpy as np

from sigdesk.vision.image import encode_png
from tests.desk import bank
from tests.ui.driver import Driver

_widths = itertools.count(40)


def decide(desk, customer, decision="accept", **more):
    page = encode_png(np.full((60, next(_widths)), 255, np.uint8))
    return bank.decide(desk, customer, decision, order=bank.receive(desk, data=page), **more)


class Hands(Driver):
    """Works one screen on its own, without the main window."""

    def show(self, screen):
        self.window = screen
        self.qtbot.addWidget(screen)
        screen.resize(1280, 680)
        screen.show()
        screen.activate()
        return screen

    def expect(self, kind):
        self.until(lambda: type(self.dialog) is kind)
        return self.dialog
