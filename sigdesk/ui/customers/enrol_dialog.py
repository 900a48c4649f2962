"""Enrols a signatory's specimens, for a new customer or a known one."""

from PySide6.QtCore import QDate
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from sigdesk.desk.actions.enrol import Checked, check_specimens, enrol_signatory
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.customers import Customer, Signatory
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.signatories import end_of
from sigdesk.intake.enrolment.terms_text import parse_class
from sigdesk.intake.values import typed
from sigdesk.language import tr
from sigdesk.ui.customers.new_customer import NewCustomer
from sigdesk.ui.customers.signatory_dialogs import OptionalDay
from sigdesk.ui.customers.specimen_picker import SpecimenPicker
from sigdesk.ui.files import dropped_files
from sigdesk.ui.large_dialog import LargeDialog
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.inputs import choice, field, form, set_options
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import as_widget, column, row
from sigdesk.ui.work import Pending


class EnrolDialog(LargeDialog):
    """Enrols specimens. Once it is confirmed, `customer` is the customer who was enrolled."""

    def __init__(
        self, parent: QWidget, session: Session, customer: Customer | None, chosen: Signatory | None = None
    ) -> None:
        title = tr("Enrol specimens for {}").format(customer.name) if customer else tr("Enrol a customer")
        super().__init__(parent, title, tr("Enrol"))
        self._session, self.customer = session, customer
        self._warned = False
        self.new = None if customer else NewCustomer()
        self.picker = SpecimenPicker(self, session, self.commands, self.tasks)
        self.picker.changed.connect(self._forget_warning)
        for index, id in enumerate(("declaration", "images")):
            self.buttons.insertWidget(index, self.commands.button(id))
        for id in ("box", "remove"):
            self.picker.pane.tools.addWidget(self.commands.tool(id))
        side = as_widget(column(self._build_form(), self.picker.gallery))
        side.setFixedWidth(548)
        body = row(self.picker.pane, side, grow=self.picker.pane, spacing=14)
        self.set_body(body, self.picker.file_notice, grow=body)
        self.setAcceptDrops(True)
        (self.new.name if self.new else self.signatory).setFocus()
        if customer:
            self.tasks.start(self._list_signatories(customer, chosen))

    def _build_form(self) -> QFormLayout:
        layout = form(self.new.captioned() if self.new else {})
        self.signatory = choice(tr("Signatory"), {})
        self.signatory.setEditable(True)
        self.signatory.setCompleter(None)  # type: ignore[arg-type]
        self.signatory.lineEdit().setPlaceholderText(tr("Leave empty if it is the customer"))  # type: ignore[union-attr]
        self.signing_class = field(tr("Class"), tr("Class"))
        self.signing_class.setFixedWidth(80)
        self.expiry = OptionalDay(tr("They expire on"), end_of)
        self.expiry.day.setDate(QDate.currentDate().addYears(5))
        self.replace = QCheckBox(tr("Revoke this signatory's other specimens"))
        layout.addRow(
            Label(tr("Signatory"), "muted"), row(self.signatory, self.signing_class, grow=self.signatory)
        )
        layout.addRow(Label(tr("Specimens"), "muted"), self.expiry)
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

    async def _list_signatories(self, customer: Customer, chosen: Signatory | None) -> None:
        known = await self._session.desk(lambda desk: desk.customers.signatories(customer.id))
        if not self.signatory.currentText():
            set_options(self.signatory, {signatory.id: signatory.name for signatory in known})
            self.signatory.setCurrentIndex(max(self.signatory.findData(chosen and chosen.id), 0))
            self.signatory.lineEdit().selectAll()  # type: ignore[union-attr]

    def _forget_warning(self) -> None:
        self._warned = False
        self.notice.show_text("")
        self.confirm_button.setText(tr("Enrol"))

    async def _enrol(self) -> None:
        crops, customer = [crop.image for crop in self.picker.crops], self.customer
        if not crops:
            raise DeskError(tr("There are no specimens yet: open a declaration, or add image files."))
        holder_name = self.new.name.text() if self.new else customer.name if customer else ""
        signatory = self.signatory.currentText().strip() or holder_name
        keeps_others = customer is not None and not self.replace.isChecked()

        def check(desk: Desk) -> Checked:
            known = (
                desk.customers.find_signatory(customer.id, signatory) if customer and keeps_others else None
            )
            return check_specimens(desk, crops, beside=known.id if known else None)

        checked = await self._session.scoring(check)
        if not self.isVisible():
            return
        if (checked.odd or checked.simple) and not self._warned:
            if checked.odd:
                self.picker.mark_odd(checked.odd)
            self._warned = True
            odd = tr("The specimens disagree with each other. Check that one person signed them all.")
            simple = tr("This signature is so simple that anyone could copy it. Ask for a fuller one.")
            warnings = {odd: checked.odd, simple: checked.simple}
            self.notice.show_text(" ".join(warning for warning, holds in warnings.items() if holds))
            self.confirm_button.setText(tr("Enrol anyway"))
            return
        self.customer, waiting = await self._save(signatory, checked)
        words = tr("The specimens of {} wait for a second person.") if waiting else tr("Enrolled {}.")
        self._session.say(words.format(signatory))
        self.accept()

    def _save(self, signatory: str, checked: Checked) -> Pending[tuple[Customer, bool]]:
        known = self.customer
        find_or_add = self.new.adder() if self.new else lambda _: known
        signing_class = typed(tr("Class"), self.signing_class.text(), parse_class)
        options = {"expires": self.expiry.value(), "replace": self.replace.isChecked()}

        def save(desk: Desk) -> tuple[Customer, bool]:
            with desk.write(Permission.ENROL):
                customer = find_or_add(desk)
                assert customer
                terms = {"signing_class": signing_class} if signing_class else {}
                return customer, enrol_signatory(
                    desk, customer.id, signatory, terms, checked, **options
                ).waiting

        return self._session.desk(save)
