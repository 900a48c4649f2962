"""Lists a customer's signatories, to pick one to compare with or beside the mandate."""

from PySide6.QtWidgets import QWidget

from sigdesk.desk.rules.case import Case
from sigdesk.desk.rules.customers import Signatory
from sigdesk.language import tr
from sigdesk.ui.review.values import Mark
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.inputs import text_view
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.table import Column, TableView
from sigdesk.ui.words import joined, sentence


def _table(case: Case) -> TableView:
    signed = {signer.id for signer in case.signers()}

    def remark(signatory: Signatory) -> str:
        if signatory.id in case.absent:
            return joined(tr("May not sign now"), signatory.leave_reason)
        return tr("Has signed") if signatory.id in signed else ""

    columns = [
        Column(tr("Signatory"), lambda signatory: signatory.name, 220),
        Column(tr("Class"), lambda signatory: signatory.signing_class, 60),
        Column(tr("Status"), remark, 0, lambda signatory: "bad" if signatory.id in case.absent else "muted"),
    ]
    return TableView(tr("Signatories"), columns, tr("No signatories yet."))


class SignatoryDialog(Dialog):
    """Asks whom to compare with. Read `signatory_id` afterwards: None means the likeliest signatory."""

    def __init__(self, parent: QWidget, case: Case, mark: Mark) -> None:
        super().__init__(parent, tr("Whose signature is this meant to be?"), tr("Compare"))
        self.signatory_id: str | None = None
        self.table = _table(case)
        self.table.chosen.connect(self._take)
        rows = [
            Signatory("", "", tr("Whoever it is most like")),
            *(case.payer.signatories if case.payer else ()),
        ]
        self.table.set_rows(rows)
        self.table.selectRow([row.id for row in rows].index(mark.signatory_id or ""))
        self.set_body(self.table, grow=self.table)
        self.resize(720, 420)
        self.table.setFocus()

    def submit(self) -> None:
        self.table.choose()

    def _take(self, signatory: Signatory) -> None:
        self.signatory_id = signatory.id or None
        self.accept()


class MandateViewer(Dialog):
    def __init__(self, parent: QWidget, case: Case) -> None:
        assert case.payer is not None
        super().__init__(parent, tr("The mandate of {}").format(case.payer.customer.name))
        mandate = case.mandate.mandate
        terms = {
            sentence(mandate.in_words()): True,
            tr("Every order is referred."): mandate.always_refer,
            tr("A signature may be a facsimile."): mandate.facsimiles,
            tr("This account has a mandate of its own."): case.mandate.account,
            mandate.instructions: mandate.instructions,
        }
        self.terms = text_view(tr("Mandate"), "\n\n".join(words for words, holds in terms.items() if holds))
        self.terms.setMaximumHeight(150)
        self.table = _table(case)
        self.table.set_rows(case.payer.signatories)
        self.set_body(
            self.terms, self.table, Label(tr("Shift+M on the order shows the signature card."), "caption")
        )
        self.resize(720, 500)
        self.terms.setFocus()
