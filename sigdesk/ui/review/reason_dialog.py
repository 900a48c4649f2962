"""Asks for the reason of a decision, and a note."""

from PySide6.QtWidgets import QWidget

from sigdesk.desk.rules.decisions import MAX_NOTE
from sigdesk.desk.rules.reasons import Verdict, reasons_for
from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.digit_list import DigitList
from sigdesk.ui.widgets.inputs import field
from sigdesk.ui.widgets.labels import Label, Notice


class ReasonDialog(Dialog):
    """A digit or the arrows choose the reason, other typing goes to the note, and Enter confirms."""

    def __init__(self, parent: QWidget, decision: Verdict, likely: str, warning: str) -> None:
        title, verb = {
            "accept": (tr("Accept this order"), tr("Accept")),
            "reject": (tr("Reject this order"), tr("Reject")),
            "refer": (tr("Refer this order"), tr("Refer")),
        }[decision]
        super().__init__(parent, title, verb, theme.TONES[decision])
        self.note = field(tr("Note"), tr("Note (optional)"))
        self.note.setMaxLength(MAX_NOTE)
        labels = {reason.code: reason.label for reason in reasons_for(decision)}
        self.reasons = DigitList(tr("Reason"), labels, likely, self.note)
        self.reasons.itemDoubleClicked.connect(self.submit)
        self.warning = Notice()
        hint = Label(tr("A digit chooses the reason. Type for a note. Enter confirms."), "caption")
        self.set_body(self.warning, self.reasons, self.note, hint)
        self.warning.show_text(warning)
        self.reasons.setFocus()

    @property
    def reason(self) -> str:
        return self.reasons.code
