"""Keys as X11 reports them under other layouts: another character, from the same place."""

import sys

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from tests.ui.test_deciding import decided

PLACES = {"2": 3, "6": 7, "R": 19, "A": 30, "J": 36}
OFFSET = 0 if sys.platform == "win32" else 8


def press(driver, index, character, modifiers=Qt.KeyboardModifier.NoModifier):
    code = PLACES[index] + OFFSET
    event = QKeyEvent(QEvent.Type.KeyPress, ord(character.upper()), modifiers, code, 0, 0, character)
    QApplication.sendEvent(driver.front().windowHandle(), event)
    driver.settle()


@pytest.mark.parametrize("letter", ["\u0444", "\u03b1"])
def test_a_russian_or_greek_key_acts_by_its_place(at_desk, letter):
    driver = at_desk("second")
    press(driver, "A", letter)
    assert decided(driver) == [("second", "accept")]


def test_azerty_digits_choose_a_reason_and_latin_letters_keep_their_meaning(at_desk):
    driver = at_desk("second")
    press(driver, "A", "q")
    assert decided(driver) == []
    press(driver, "R", "\u043a")
    press(driver, "6", "-")
    assert (driver.dialog.reason, driver.dialog.note.text()) == ("wrong-date", "")
    press(driver, "A", "\u0444")
    press(driver, "2", "é")
    assert (driver.dialog.reason, driver.dialog.note.text()) == ("wrong-date", "\u0444é")
    driver.press("Esc")
    press(driver, "2", "é", Qt.KeyboardModifier.ControlModifier)
    assert driver.window.current == "queue"
