"""Enrols a signatory's specimens, for a new customer or a known one."""

from datetime import date, datetime, time
from typing import cast

from PySide6.QtCore import QDate
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from sigdesk.desk.actions.customers import add_customer
from sigdesk.desk.actions.enrol import Checked, check_specimens, enrol_specimens
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.customers import Customer
from sigdesk.desk.rules.mandates import Mandate
from sigdesk.desk.rules.permissions import Permission
from sigdesk.intake.values import parse_account, typed
from sigdesk.language import tr
from sigdesk.ui.customers.specimen_picker import SpecimenPicker
from sigdesk.ui.files import dropped_files
from sigdesk.ui.large_dialog import LargeDialog
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.inputs import choice, day_field, field, form, set_options
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, column, holder, row
from sigdesk.ui.words import signing_rules
from sigdesk.ui.work import Pending


class EnrolDialog(LargeDialog):
    """Once it is confirmed, `customer` is the one enrolled."""

    def __init__(self, parent: QWidget, session: Session, customer: Customer | None) -> None:
        title = tr("Enrol specimens for {}").format(customer.name) if customer else tr("Enrol a customer")
        super().__init__(parent, title, tr("Enrol"))
        self._session, self.customer = session, customer
        self._warned = False
        self.picker = SpecimenPicker(self, session, self.commands, self.tasks)
        self.picker.changed.connect(self._forget_warning)
        for place, id in enumerate(("declaration", "images")):
            self.buttons.insertWidget(place, self.commands.button(id))
        for id in ("box", "remove"):
            self.picker.pane.tools.addWidget(self.commands.tool(id))
        side = holder(column(self._build_form(), self.picker.gallery))
        side.setFixedWidth(548)
        body = row(self.picker.pane, side, grow=self.picker.pane, spacing=14)
        self.set_body(body, grow=body)
        self.setAcceptDrops(True)
        (self.signatory if customer else self.name).setFocus()
        if customer:
            self.tasks.start(self._list_signatories(customer))

    def _build_form(self) -> QFormLayout:
        self.name, self.account = field(""), field("")
        self.iban = field("", tr("Optional"))
        self.rule = choice("", signing_rules())
        self.signatory = choice("", {})
        self.signatory.setEditable(True)
        self.signatory.setCompleter(None)  # type: ignore[arg-type]
        self.signatory.lineEdit().setPlaceholderText(tr("The customer, if left empty"))  # type: ignore[union-attr]
        self.expires = QCheckBox(tr("They expire on"))
        self.expiry = day_field(tr("Expiry date"), QDate.currentDate().addYears(5))
        self.expiry.setEnabled(False)
        self.expires.toggled.connect(self.expiry.setEnabled)
        self.replace = QCheckBox(tr("Revoke this signatory's other specimens"))
        new = {
            tr("Customer"): self.name,
            tr("Account"): self.account,
            tr("IBAN"): self.iban,
            tr("Orders need"): self.rule,
        }
        layout = form({} if self.customer else new)
        layout.addRow(Label(tr("Signatory"), "muted"), self.signatory)
        self.signatory.setAccessibleName(tr("Signatory"))
        layout.addRow(Label(tr("Specimens"), "muted"), row(self.expires, self.expiry, STRETCH))
        if self.customer:
            layout.addRow(Label(), self.replace)
        return layout

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_files(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = dropped_files(event)
        self.tasks.start(
            self.picker.open_declaration(paths[0]) if len(paths) == 1 else self.picker.add_images(paths)
        )

    def submit(self) -> None:
        if not self.tasks.is_running("enrol"):
            self.tasks.start(self._enrol(), "enrol")

    async def _list_signatories(self, customer: Customer) -> None:
        known = await self._session.desk(lambda desk: desk.customers.signatories(customer.id))
        if not self.signatory.currentText():
            set_options(self.signatory, {one.id: one.name for one in known})

    def _forget_warning(self) -> None:
        self._warned = False
        self.notice.show_text("")
        self.confirm_button.setText(tr("Enrol"))

    async def _enrol(self) -> None:
        crops, customer = [crop.image for crop in self.picker.crops], self.customer
        if not crops:
            raise DeskError(tr("There are no specimens yet: open a declaration, or add image files."))
        signatory = self.signatory.currentText().strip() or (customer.name if customer else self.name.text())
        keeps_others = customer is not None and not self.replace.isChecked()

        def check(desk: Desk) -> Checked:
            known = (
                desk.customers.find_signatory(customer.id, signatory) if customer and keeps_others else None
            )
            return check_specimens(desk, crops, beside=known.id if known else None)

        checked = await self._session.scoring(check)
        if not self.isVisible():
            return
        if checked.odd and not self._warned:
            self.picker.mark_odd(checked.odd)
            self._warned = True
            self.notice.show_text(
                tr("The specimens disagree with each other. Check that one person signed them all.")
            )
            self.confirm_button.setText(tr("Enrol anyway"))
            return
        self.customer, waiting = await self._save(signatory, checked)
        words = tr("The specimens of {} wait for a second person.") if waiting else tr("Enrolled {}.")
        self._session.say(words.format(signatory))
        self.accept()

    def _save(self, signatory: str, checked: Checked) -> Pending[tuple[Customer, bool]]:
        known, name, needed = self.customer, self.name.text(), self.rule.currentData()
        written = [text for text in (self.account.text(), self.iban.text()) if text.strip()]
        account, *others = [typed("account", text, parse_account) for text in written] or [""]
        day = cast(date, self.expiry.date().toPython())
        expires = datetime.combine(day, time.max).astimezone() if self.expires.isChecked() else None
        replace = self.replace.isChecked()

        def save(desk: Desk) -> tuple[Customer, bool]:
            with desk.write(Permission.ENROL):
                customer = known or add_customer(
                    desk, name, account, other_accounts=others, mandate=Mandate.of_any(needed)
                )
                enrolment = enrol_specimens(
                    desk, customer.id, signatory, checked, expires=expires, replace=replace
                )
            return customer, enrolment.waiting

        return self._session.desk(save)
