"""The customers screen: a search, and who may sign for the chosen customer."""

from sigdesk.desk.actions.customers import add_account, rename_customer
from sigdesk.desk.errors import NotFound
from sigdesk.desk.rules.customers import Customer
from sigdesk.desk.rules.signatories import found_by
from sigdesk.intake.enrolment.terms_text import phones_text
from sigdesk.intake.values import parse_account, typed
from sigdesk.language import tr
from sigdesk.ui.customers.card_viewer import show_cards
from sigdesk.ui.customers.change_dialog import make_change
from sigdesk.ui.customers.enrol_dialog import EnrolDialog
from sigdesk.ui.customers.mandate_dialog import MandateDialog
from sigdesk.ui.customers.profile import Profile
from sigdesk.ui.customers.signatory_dialogs import PhonesDialog
from sigdesk.ui.customers.signatures_panel import SignaturesPanel
from sigdesk.ui.files import choose_documents
from sigdesk.ui.screen import Screen
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.customer_picker import CustomerSearch
from sigdesk.ui.widgets.dialogs import ask_text, choose_files
from sigdesk.ui.widgets.labels import ElidedLabel
from sigdesk.ui.widgets.layouts import Part, as_widget, column, row
from sigdesk.ui.words import joined, sentence

_FOR_A_CUSTOMER = ("enrol", "card", "mandate", "phones", "rename", "account")


class CustomersView(Screen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._profile: Profile | None = None
        self.search = CustomerSearch(session)
        start, button = self.tasks.starter, self.commands.button
        self.commands.add([
            Action("search", tr("Search"), "Ctrl+F", self.search.setFocus),
            Action("new", tr("New customer…"), "Ctrl+N", start(self._enrol, True), "user-plus"),
            Action("new-card", tr("New from a card…"), "Ctrl+Shift+N", start(self._enrol_card, True)),
            Action("import", tr("Import a list…"), "Ctrl+I", start(self._import), "upload"),
        ])  # fmt: skip
        self.commands.add([
            Action("mandate", tr("Mandate…"), "Ctrl+J", start(self._change_mandate)),
            Action("phones", tr("Phones…"), "Ctrl+P", start(self._change_phones)),
            Action("enrol", tr("Add specimens…"), "Ctrl+E", start(self._enrol, False), "plus"),
            Action("card", tr("Enrol a card…"), "Ctrl+K", start(self._enrol_card, False)),
            Action("cards", tr("See the card"), "F3", start(self._show_cards)),
            Action("rename", tr("Rename…"), "F2", start(self._rename)),
            Action("account", tr("Add an account…"), "Ctrl+U", start(self._add_account)),
        ])  # fmt: skip
        self.name, self.accounts, self.found = (
            ElidedLabel("", "title"),
            ElidedLabel("", "muted"),
            ElidedLabel(tone="accent"),
        )
        self.mandate, self.phones, self.remark = ElidedLabel(), ElidedLabel(), ElidedLabel(tone="warn")
        self.panel = SignaturesPanel(session, self.commands)
        names = column(self.name, self.accounts, spacing=2)
        change_mandate, change_phones = button("mandate"), button("phones")
        change_phones.setMinimumWidth(change_mandate.sizeHint().width())
        detail = column(
            row(names, button("account"), button("rename"), grow=names),
            row(change_mandate, self.mandate, grow=self.mandate),
            row(change_phones, self.phones, grow=self.phones),
            self.remark,
            self.panel,
            grow=self.panel,
        )
        finder = as_widget(column(self.search, self.found))
        finder.setFixedWidth(360)
        body = row(finder, as_widget(detail), spacing=16)
        tools: list[Part] = [button("import"), button("new-card"), button("new", "accent")]
        self.set_body(tr("Customers"), tools, body, grow=body)
        self.search.table.moved.connect(lambda customer: self.tasks.start(self._show(customer), "show"))
        self.search.table.chosen.connect(lambda: self.panel.setFocus())
        self.panel.changed.connect(self.search.refresh)
        session.changed.connect(lambda: self.tasks.start(self._follow(), "follow"))

    @property
    def customer(self) -> Customer:
        return self.search.table.current()

    def activate(self, subject: object = None) -> None:
        self.search.setFocus()
        self.search.refresh()

    async def _show(self, customer: Customer | None) -> None:
        if not (customer and self._profile and self._profile.payer.customer.id == customer.id):
            self._show_profile(None)  # so that no key acts on the previous customer
        self.name.setText(customer.name if customer else "")
        if customer:
            self._show_profile(await self.session.desk(lambda desk: Profile.load(desk, customer.id)))

    async def _follow(self) -> None:
        """Shows any change that someone else makes or approves while the customer is on the screen."""
        if (shown := self._profile) and self.isVisible():
            try:
                profile = await self.session.desk(lambda desk: Profile.load(desk, shown.payer.customer.id))
            except NotFound:  # erased
                profile = None
            if self._profile is shown and profile != shown:
                self.search.refresh()

    def _show_profile(self, profile: Profile | None) -> None:
        self._profile, payer = profile, profile and profile.payer
        self.commands.enable(profile is not None, *_FOR_A_CUSTOMER)
        self.commands.enable(bool(profile and profile.cards), "cards")
        found = found_by(self.search.field.text(), payer.customer, payer.signatories) if payer else []
        names = ", ".join(signatory.name for signatory in found)
        self.found.show_text(names and tr("Found through a signatory: {}").format(names), "accent")
        self.panel.show_profile(profile, found)
        self.accounts.setText(joined(*payer.accounts) if payer else "")
        self.phones.setText((phones_text(payer.phones, "  ·  ") or tr("None on file")) if payer else "")
        self.mandate.setText(_mandates_text(profile) if profile else "")
        self.remark.show_text(_remark(profile) if profile else "", "warn")

    async def _enrol(self, new: bool) -> None:
        chosen = None if new else self.panel.table.current()
        dialog = EnrolDialog(self, self.session, None if new else self.customer, chosen)
        if await dialog.ask():
            self._show_enrolled(dialog.customer if new else None)

    async def _enrol_card(self, new: bool) -> None:
        from sigdesk.ui.customers.card_dialog import CardDialog

        customer = None if new else self.customer
        for path in await choose_documents(self, tr("Open a signature card"), several=False):
            dialog = CardDialog(self, self.session, customer, path)
            if await dialog.ask():
                self._show_enrolled(dialog.customer if new else None)

    def _show_enrolled(self, new: Customer | None) -> None:
        if new:
            self.search.field.setText(new.account)
        self.search.refresh()

    async def _import(self) -> None:
        from sigdesk.ui.customers.import_dialog import ImportDialog

        kinds = tr("Lists of customers (*.csv *.xlsx *.tsv *.txt)")
        for path in await choose_files(self, tr("Import a list of customers"), kinds, several=False):
            await ImportDialog(self, self.session, path).ask()
            self.search.refresh()

    async def _show_cards(self) -> None:
        await show_cards(self, self.session, self.customer.id)

    async def _change_mandate(self) -> None:
        if self._profile and await MandateDialog(self, self.session, self._profile).ask():
            self.search.refresh()

    async def _change_phones(self) -> None:
        if self._profile and await PhonesDialog(self, self.session, self._profile.payer).ask():
            self.search.refresh()

    async def _rename(self) -> None:
        customer = self.customer
        text = tr("The new name of {}:").format(customer.name)
        if name := await ask_text(self, tr("Rename"), text, tr("Rename"), typed=customer.name):
            await self.session.desk(lambda desk: rename_customer(desk, customer.id, name))
            self.search.refresh()

    async def _add_account(self) -> None:
        customer = self.customer
        text = tr("A further account number or IBAN of {}:").format(customer.name)
        if written := await ask_text(self, tr("Add an account"), text, tr("Add")):
            account = typed(tr("Account"), written, parse_account)
            words = tr("The account is added.")
            await make_change(self.session, lambda desk: add_account(desk, customer.id, account), words)
            self.search.refresh()


def _mandates_text(profile: Profile) -> str:
    own, *others = profile.payer.mandates
    apart = (tr("The account {} has its own mandate").format(version.account) for version in others)
    return joined(sentence(own.mandate.in_full()), *apart)


def _remark(profile: Profile) -> str:
    if profile.waiting:
        return tr("Waits for a second person: {}").format(
            "; ".join(request.summary for request in profile.waiting)
        )
    misfits = (version.mandate.misfit(profile.classes) for version in profile.payer.mandates)
    return next(filter(None, misfits), "") if profile.payer.signatories else ""
