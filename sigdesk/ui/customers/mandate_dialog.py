"""Changes the mandate of a customer or of one account, and lists its earlier versions."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QLayout, QPlainTextEdit, QWidget

from sigdesk.desk.actions.customers import set_mandate
from sigdesk.desk.rules.mandates import ANY_ONE, Mandate
from sigdesk.errors import SigdeskError
from sigdesk.intake.enrolment.mandate_text import mandate_text, typed_mandate
from sigdesk.language import tr
from sigdesk.ui.customers.change_dialog import ChangeDialog, ChangeJob
from sigdesk.ui.customers.new_customer import mandate_hint
from sigdesk.ui.customers.profile import Profile
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.inputs import choice, field, form
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, as_widget, column, row
from sigdesk.ui.widgets.table import Column, TableView, muted, time_column
from sigdesk.ui.words import sentence


class MandateDialog(ChangeDialog):
    def __init__(self, parent: QWidget, session: Session, profile: Profile) -> None:
        payer = profile.payer
        super().__init__(parent, session, tr("The mandate of {}").format(payer.customer.name), tr("Save"))
        self._profile = profile
        self.account = choice(
            tr("Whose mandate"), {"": tr("The customer"), **{key: key for key in payer.accounts}}
        )
        self.own = QCheckBox(tr("This account has a mandate of its own"))
        self.who = field(tr("Who may sign"))
        self.meaning = Label("", "muted", wrap=True)
        self.instructions = QPlainTextEdit(tabChangesFocus=True)
        self.instructions.setPlaceholderText(tr("The operator reads these on every order"))
        self.instructions.setFixedHeight(64)
        self.always_refer = QCheckBox(tr("Always refer"))
        self.facsimiles = QCheckBox(tr("A signature may be a pasted picture (facsimile)"))
        example = Label(mandate_hint(), "caption")
        fields: dict[str, QWidget | QLayout] = {
            tr("Who may sign"): column(self.who, example, spacing=2),
            tr("That means"): self.meaning,
            tr("Instructions"): self.instructions,
            "": row(self.always_refer, self.facsimiles, STRETCH, spacing=18),
        }
        self._fields = as_widget(form(fields))
        self._fields.layout().setContentsMargins(0, 0, 0, 0)  # type: ignore[union-attr]
        columns = [
            Column(tr("Version"), lambda version: version.version, 70, muted, numeric=True),
            Column(tr("Account"), lambda version: version.account, 110),
            Column(tr("Mandate"), lambda version: version.mandate.in_full()),
            time_column(tr("Set"), lambda version: version.set_at),
            Column(tr("By"), lambda version: version.set_by, 90, muted),
            Column(
                "", lambda version: tr("In force") if version in payer.mandates else "", 74, lambda _: "good"
            ),
        ]
        self.versions = TableView(
            tr("Versions"), columns, tr("No mandate has been set, so any one signatory may sign.")
        )
        self.versions.set_rows(profile.versions[::-1])
        self.set_body(row(self.account, self.own, STRETCH), self._fields, self.versions, grow=self.versions)
        self.resize(920, 560)
        self.account.currentIndexChanged.connect(self._show_account)
        self.own.toggled.connect(self._fields.setEnabled)
        self.who.textChanged.connect(self._explain)
        self._show_account()
        self.who.setFocus()
        self.who.selectAll()

    def change(self) -> tuple[ChangeJob, str]:
        customer, account = self._profile.payer.customer, self.account.currentData()
        mandate = self._typed() if self.own.isChecked() else None
        words = tr("The mandate of {} is saved.").format(customer.name)
        return lambda desk: set_mandate(desk, customer.id, mandate, account), words

    def _typed(self) -> Mandate:
        return replace(
            typed_mandate(self.who.text(), None).applied_to(ANY_ONE),
            instructions=self.instructions.toPlainText().strip(),
            always_refer=self.always_refer.isChecked(),
            facsimiles=self.facsimiles.isChecked(),
        )

    def _show_account(self) -> None:
        account = self.account.currentData()
        version = self._profile.payer.mandate_for(account)
        self.own.setVisible(bool(account))
        self.own.setChecked(bool(version.account) or not account)
        self.who.setText(mandate_text(version.mandate))
        self.instructions.setPlainText(version.mandate.instructions)
        self.always_refer.setChecked(version.mandate.always_refer)
        self.facsimiles.setChecked(version.mandate.facsimiles)

    def _explain(self) -> None:
        self.notice.show_text("")
        try:
            mandate = self._typed()
        except SigdeskError as error:
            self.meaning.show_text(sentence(error), "warn")
        else:
            misfit = mandate.misfit(self._profile.classes)
            self.meaning.show_text(f"{sentence(mandate.in_words())} {misfit}", "warn" if misfit else "good")
