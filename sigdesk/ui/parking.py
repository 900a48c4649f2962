"""Asks why an order is parked, on the review screen and in the queue alike."""

from PySide6.QtWidgets import QWidget

from sigdesk.language import tr
from sigdesk.ui.widgets.dialogs import ask_text
from sigdesk.ui.work import Pending


def ask_parking_reason(parent: QWidget) -> Pending[str | None]:
    """Returns the reason, which may be empty, or None if the operator cancels."""
    question = tr("What is it waiting for? The queue shows your answer, if you give one.")
    return ask_text(parent, tr("Park this order"), question, tr("Park"))
