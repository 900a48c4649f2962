"""Enrols every signatory on a signature card in one pass, for a new customer or a known one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QCheckBox, QScrollArea, QWidget

from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.customers import Customer
from sigdesk.desk.rules.permissions import Permission
from sigdesk.intake.enrolment.cards import CardEntry, check_card, enrol_card, read_card
from sigdesk.intake.reading.ocr import Ocr
from sigdesk.language import ngettext, tr
from sigdesk.ui import theme
from sigdesk.ui.customers.new_customer import NewCustomer
from sigdesk.ui.customers.opening import FileNotice, open_document_file
from sigdesk.ui.large_dialog import LargeDialog
from sigdesk.ui.open_file import OpenFile
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.ui.widgets.image_view import to_qimage
from sigdesk.ui.widgets.inputs import field, form
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, as_widget, column, row
from sigdesk.ui.words import sentence

_THUMBNAIL = QSize(96, 40)


class CardRowEditor(QWidget):
    """One row of the card. The operator can untick the whole row, or any of its signatures."""

    changed = Signal()

    def __init__(self, number: int, entry: CardEntry) -> None:
        super().__init__()
        self._entry = entry
        self.wanted = QCheckBox(str(number))
        self.wanted.setAccessibleName(tr("Enrol row {}").format(number))
        self.name = field(tr("Name in row {}").format(number), tr("Name"))
        self.name.setText(entry.name)
        self.signing_class = field(tr("Class in row {}").format(number), tr("Class"))
        self.signing_class.setText(entry.signing_class)
        self.signing_class.setFixedWidth(56)
        self.name.setFixedWidth(170)
        self.ticks = []
        for index, found in enumerate(entry.signatures, 1):
            tick = QCheckBox()
            tick.setAccessibleName(tr("Signature {} in row {}").format(index, number))
            tick.setIcon(QPixmap.fromImage(to_qimage(theme.dimmed(found.crop))))
            tick.setIconSize(_THUMBNAIL)
            tick.setFixedWidth(_THUMBNAIL.width() + 28)
            tick.setChecked(True)
            self.ticks.append(tick)
        self.warning = Label(wrap=True)
        self.warning.hide()
        details = as_widget(row(self.name, self.signing_class, *self.ticks, STRETCH, spacing=6))
        self.setLayout(column(row(self.wanted, details, grow=details), self.warning, spacing=0))
        self.wanted.setChecked(entry.wanted)
        details.setEnabled(entry.wanted)
        self.wanted.toggled.connect(details.setEnabled)
        for edited in self.name.textChanged, *(tick.toggled for tick in (self.wanted, *self.ticks)):
            edited.connect(lambda _: self.changed.emit())

    def entry(self) -> CardEntry:
        ticked = zip(self._entry.signatures, self.ticks, strict=True)
        kept = [found for found, tick in ticked if tick.isChecked()]
        typed = {"name": self.name.text(), "signing_class": self.signing_class.text().strip()}
        return replace(self._entry, signatures=kept, wanted=self.wanted.isChecked(), **typed)


class CardDialog(LargeDialog):
    """Enrols a card. Once it is confirmed, `customer` is the customer who was enrolled."""

    def __init__(self, parent: QWidget, session: Session, customer: Customer | None, path: Path) -> None:
        title = (
            tr("Enrol a card for {}").format(customer.name)
            if customer
            else tr("Enrol a customer from a card")
        )
        super().__init__(parent, title, tr("Enrol"))
        self._session, self.customer = session, customer
        self._file, self._warned = (path.name, b""), False
        self.new = None if customer else NewCustomer()
        self.rows: list[CardRowEditor] = []
        self.pane = DocumentPane(session, self.commands, editable=False)
        self.pane.page_shown.connect(self._draw_boxes)
        self.hint = Label(tr("Reading the card…"), "muted", wrap=True)
        self._list = column(spacing=4)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setAccessibleName(tr("Signatories"))
        scroll.setWidget(inner := as_widget(column(self._list, STRETCH)))
        for clear_part in inner, scroll.viewport():
            clear_part.setAutoFillBackground(False)
        side = as_widget(
            column(form(self.new.captioned() if self.new else {}), self.hint, scroll, grow=scroll)
        )
        side.setFixedWidth(700)
        body = row(self.pane, side, grow=self.pane, spacing=14)
        self.file_notice = FileNotice(session)
        self.set_body(body, self.file_notice, grow=body)
        self.confirm_button.setEnabled(False)
        if self.new:
            self.new.mandate.clear()  # a card states the mandate, so the default must not slip through
            self.new.name.setFocus()
        self.tasks.start(self._read(path))

    def submit(self) -> None:
        if not self.tasks.is_running("enrol"):
            self.tasks.start(self._enrol(), "enrol")

    async def _read(self, path: Path) -> None:
        if not (opened := await open_document_file(self, self._session, path)):
            self.reject()
            return
        document, password = opened
        self.pane.set_file(file := OpenFile(document))
        data = await self._session.pages(lambda _: path.read_bytes())
        if password:  # the desk keeps no password, so it keeps an unlocked copy
            data = await self._session.pages(lambda renderer: renderer.unlocked(data, password) or data)
        self._file = path.name, data
        await self.file_notice.check(document)
        try:
            entries = await self._session.models(lambda verifier: read_card(verifier, document, Ocr()))
        finally:
            self.hint.setText("")
        for found in (entry.signatures[0] for entry in entries):
            file.turns[found.page] = found.turn
            file.corrections |= {found.page: found.correction.to_json()} if found.correction else {}
        self._show_rows(entries)
        self.pane.show_page(entries[0].signatures[0].page)

    def _show_rows(self, entries: Sequence[CardEntry]) -> None:
        self.rows = [CardRowEditor(number, entry) for number, entry in enumerate(entries, 1)]
        for editor in self.rows:
            self._list.addWidget(editor)
            editor.changed.connect(self._forget_warnings)
        self.hint.setText(
            tr("Check each name and class against the card. Untick what is not to be enrolled.")
        )
        self.confirm_button.setEnabled(True)
        if not self.new:
            self.rows[0].name.setFocus()

    def _draw_boxes(self) -> None:
        rows = [editor.entry() for editor in self.rows]
        here = [
            (found.box, str(number))
            for number, entry in enumerate(rows, 1)
            for found in entry.signatures
            if entry.wanted and found.page == self.pane.page
        ]
        self.pane.view.set_boxes(None, [box for box, _ in here], here)

    def _forget_warnings(self) -> None:
        self._warned = False
        self.notice.show_text("")
        self.confirm_button.setText(tr("Enrol"))
        self._draw_boxes()

    async def _enrol(self) -> None:
        known, file, entries = self.customer, self._file, [editor.entry() for editor in self.rows]
        add = self.new.adder() if self.new else None
        checked = await self._session.scoring(
            lambda desk: check_card(desk, entries, known.id if known else None)
        )
        if not self.isVisible():
            return
        for index, editor in enumerate(self.rows):
            warnings = checked[index].warnings() if index in checked else []
            editor.warning.show_text(" ".join(map(sentence, warnings)), "warn")
        if not self._warned and any(specimens.warnings() for specimens in checked.values()):
            self._warned = True
            self.notice.show_text(tr("Some rows have a warning. Look at them before you enrol."))
            self.confirm_button.setText(tr("Enrol anyway"))
            return

        def save(desk: Desk) -> tuple[Customer, bool]:
            with desk.write(Permission.ENROL):
                customer = add(desk) if add else known
                assert customer
                return customer, enrol_card(desk, customer.id, entries, checked, file)

        self.customer, done = await self._session.desk(save)
        enrolled = ngettext("Enrolled {} signatory.", "Enrolled {} signatories.", len(checked)).format(
            len(checked)
        )
        self._session.say(enrolled if done else tr("The change waits for a second person."))
        self.accept()
