"""Shows the e-mail that brought an order, as plain text."""

from PySide6.QtWidgets import QWidget

from sigdesk.documents import Mail
from sigdesk.language import tr
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.inputs import form, text_view
from sigdesk.ui.widgets.labels import ElidedLabel, Label
from sigdesk.ui.words import time_text

SHOWN_TEXT = 50_000  # characters; laying out more would hold up the window


class MailDialog(Dialog):
    def __init__(self, parent: QWidget, mail: Mail) -> None:
        super().__init__(parent, tr("The e-mail"))
        headers = {tr("From"): mail.sender, tr("Sent"): time_text(mail.sent), tr("Subject"): mail.subject}
        rest = tr("The text is too long to show whole. The original file has the rest.")
        body = mail.body if len(mail.body) <= SHOWN_TEXT else f"{mail.body[:SHOWN_TEXT]}\n\n[{rest}]"
        self.text = text_view(tr("The e-mail"), body)
        warning = tr("The sender wrote all this, and anyone can send an e-mail in any name.")
        self.set_body(
            form({name: ElidedLabel(value) for name, value in headers.items()}),
            self.text,
            Label(warning, "caption"),
            grow=self.text,
        )
        self.resize(720, 520)
        self.text.setFocus()
