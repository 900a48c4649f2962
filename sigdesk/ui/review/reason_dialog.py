"""The reason code and the note of a decision."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from sigdesk.desk.rules.decisions import MAX_NOTE
from sigdesk.desk.rules.reasons import Verdict, reasons_for
from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.inputs import field
from sigdesk.ui.widgets.labels import Label, Notice
from sigdesk.ui.words import reason_name

DIGITS = "1234567890"
ROW_HEIGHT = 27


class ReasonDialog(Dialog):
    """A digit or the arrows choose the reason, other typing goes to the note, and Enter confirms."""

    def __init__(self, parent: QWidget, decision: Verdict, likely: str, warning: str) -> None:
        title, verb = {
            "accept": (tr("Accept this order"), tr("Accept")),
            "reject": (tr("Reject this order"), tr("Reject")),
            "refer": (tr("Refer this order"), tr("Refer")),
        }[decision]
        super().__init__(parent, title, verb, theme.TONES[decision])
        self._codes = [reason.code for reason in reasons_for(decision)]
        self.reasons = QListWidget()
        self.reasons.setAccessibleName(tr("Reason"))
        for digit, code in zip(DIGITS.ljust(len(self._codes)), self._codes, strict=False):
            QListWidgetItem(f"{digit}\u2003{reason_name(code)}", self.reasons).setSizeHint(
                QSize(0, ROW_HEIGHT)
            )
        self.reasons.setCurrentRow(self._codes.index(likely) if likely in self._codes else 0)
        self.reasons.setFixedHeight(ROW_HEIGHT * len(self._codes) + 2)
        self.reasons.itemDoubleClicked.connect(self.submit)
        self.note = field(tr("Note"), tr("Note (optional)"))
        self.note.setMaxLength(MAX_NOTE)
        self.warning = Notice()
        hint = Label(tr("A digit chooses the reason. Type for a note. Enter confirms."), "caption")
        self.set_body(self.warning, self.reasons, self.note, hint)
        self.warning.show_text(warning)
        self.reasons.installEventFilter(self)
        self.reasons.setFocus()

    @property
    def reason(self) -> str:
        return self._codes[self.reasons.currentRow()]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        text = event.text()
        if not (text and text.isprintable()) or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            return False
        if text in DIGITS[: len(self._codes)]:
            self.reasons.setCurrentRow(DIGITS.index(text))
        elif not event.isAutoRepeat():  # or the key that opened this would begin the note
            self.note.setFocus()
            self.note.end(False)
            self.note.insert(text)
        return True
