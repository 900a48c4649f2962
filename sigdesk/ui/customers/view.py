"""The customers screen: a search, and the chosen customer's specimens."""

from collections.abc import Callable

from sigdesk.desk.actions.customers import add_account, rename_customer, set_mandate
from sigdesk.desk.actions.enrol import revoke_specimens
from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.customers import Customer, Specimen
from sigdesk.desk.rules.mandates import Mandate
from sigdesk.intake.values import parse_account, typed
from sigdesk.language import tr
from sigdesk.ui.customers.enrol_dialog import EnrolDialog
from sigdesk.ui.customers.gallery import Gallery, Picture
from sigdesk.ui.screen import Screen
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.customer_picker import CustomerSearch
from sigdesk.ui.widgets.dialogs import ask_text, choose_files, confirm
from sigdesk.ui.widgets.labels import Label, Line
from sigdesk.ui.widgets.layouts import STRETCH, column, holder, row
from sigdesk.ui.words import joined, signing_rules, time_text
from sigdesk.vision.image import Image

STATES = ("active", "waiting", "expired", "revoked", "declined")  # in the order shown


class CustomersView(Screen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._specimens: list[Specimen] = []
        self.search = CustomerSearch(session)
        start = self.tasks.starter
        self.commands.add([
            Action("search", tr("Search"), "Ctrl+F", self.search.setFocus),
            Action("new", tr("New customer…"), "Ctrl+N", start(self._enrol, True), "user-plus"),
            Action("import", tr("Import a list…"), "Ctrl+I", start(self._import), "upload"),
        ])  # fmt: skip
        self.commands.add([
            Action("enrol", tr("Add specimens…"), "Ctrl+E", start(self._enrol, False), "plus"),
            Action("revoke", tr("Revoke the specimen…"), "Del", start(self._revoke), "trash-2"),
            Action("rule", tr("Change who must sign…"), "Ctrl+J", start(self._change_rule), "users"),
            Action("rename", tr("Rename…"), "F2", start(self._rename)),
            Action("account", tr("Add an account…"), "Ctrl+U", start(self._add_account)),
        ])  # fmt: skip
        self.name, self.accounts, self.rule = Line("", "title"), Line("", "muted"), Label("", "badge")
        self.gallery = Gallery(tr("Specimens"), "")
        button = self.commands.button
        names = column(row(self.name, self.rule, STRETCH), self.accounts, spacing=2)
        heading = row(names, button("account"), button("rename"), grow=names)
        actions = row(button("enrol"), button("revoke"), STRETCH, button("rule"))
        detail = holder(column(heading, self.gallery, actions))
        self.search.setFixedWidth(420)
        body = row(self.search, detail, spacing=16)
        self.set_body(tr("Customers"), [button("import"), button("new", "accent")], body, grow=body)
        self.search.table.moved.connect(lambda customer: self.tasks.start(self._show(customer), "show"))
        self.search.table.chosen.connect(lambda: self.gallery.setFocus())
        self.gallery.currentRowChanged.connect(self._enable)

    @property
    def customer(self) -> Customer:
        return self.search.table.current()

    def activate(self, subject: object = None) -> None:
        self.search.setFocus()
        self.search.refresh()

    async def _show(self, customer: Customer | None) -> None:
        self._specimens = []
        self.gallery.empty = ""
        self.gallery.show_pictures([])
        self._enable()
        self.name.setText(customer.name if customer else "")
        self.accounts.setText(customer.account if customer else "")
        self.rule.show_text("")
        if customer is None:
            return

        def load(desk: Desk) -> tuple[list[str], dict[str, str], list[Specimen], list[Image]]:
            names = {one.id: one.name for one in desk.customers.signatories(customer.id)}
            specimens = sorted(
                desk.specimens.of(customer.id), key=lambda one: (STATES.index(one.state), one.signatory_id)
            )
            return (
                desk.customers.accounts(customer.id),
                names,
                specimens,
                [desk.image(one.image) for one in specimens],
            )

        accounts, names, self._specimens, images = await self.session.desk(load)
        self.accounts.setText(joined(*accounts))
        self._mandate = (await self.session.desk(lambda desk: desk.mandates.in_force(customer.id)))[0].mandate
        self.rule.show_text(self._mandate.in_words())
        self.gallery.empty = tr("No specimens yet, so this customer's orders cannot be scored.")
        self.gallery.show_pictures(
            [
                self._picture(one, names[one.signatory_id], image)
                for one, image in zip(self._specimens, images, strict=True)
            ]
        )

    def _picture(self, specimen: Specimen, signatory: str, image: Image) -> Picture:
        until = specimen.expires_at and tr("until {}").format(time_text(specimen.expires_at)[:10])
        state, tone = {
            "active": (until or tr("since {}").format(time_text(specimen.enrolled_at)[:10]), "text"),
            "waiting": (tr("awaits a second person"), "warn"),
            "expired": (tr("expired"), "bad"),
            "revoked": (tr("revoked"), "bad"),
            "declined": (tr("declined"), "bad"),
        }[specimen.state]
        version = tr("Version {}").format(specimen.version)
        return Picture(image, f"{signatory}\n{joined(version, state)}", tone)

    def _chosen_specimen(self) -> Specimen | None:
        place = self.gallery.currentRow()
        return self._specimens[place] if 0 <= place < len(self._specimens) else None

    def _enable(self) -> None:
        specimen = self._chosen_specimen()
        self.commands.enable(self.customer is not None, "enrol", "rule", "rename", "account")
        self.commands.enable(specimen is not None and specimen.state == "active", "revoke")

    async def _enrol(self, new: bool) -> None:
        dialog = EnrolDialog(self, self.session, None if new else self.customer)
        if await dialog.ask() and dialog.customer:
            if new:
                self.search.field.setText(dialog.customer.account)
            self.search.refresh()

    async def _import(self) -> None:
        from sigdesk.ui.customers.import_dialog import ImportDialog

        kinds = tr("Lists of customers (*.csv *.xlsx *.tsv *.txt)")
        for path in await choose_files(self, tr("Import a list of customers"), kinds, several=False):
            await ImportDialog(self, self.session, path).ask()
            self.search.refresh()

    async def _revoke(self) -> None:
        customer, specimen = self.customer, self._chosen_specimen()
        text = tr("No order of {} will be compared with it again. Past decisions keep it.").format(
            customer.name
        )
        if specimen and await confirm(self, tr("Revoke this specimen?"), text, tr("Revoke"), "bad"):
            await self._change(lambda desk: revoke_specimens(desk, customer.id, [specimen.id]))

    async def _change_rule(self) -> None:
        customer = self.customer
        needed = 2 if self._mandate == Mandate.of_any(1) else 1
        text = tr("The orders of {} will then need: {}.").format(customer.name, signing_rules()[needed])
        if await confirm(self, tr("Change who must sign?"), text, tr("Change")):
            await self._change(lambda desk: set_mandate(desk, customer.id, Mandate.of_any(needed)))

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
            account = typed("account", written, parse_account)
            await self.session.desk(lambda desk: add_account(desk, customer.id, account))
            self.search.refresh()

    async def _change(self, change: Callable[[Desk], bool]) -> None:
        done = await self.session.desk(change)
        self.session.say(tr("Changed.") if done else tr("The change waits for a second person."))
        self.search.refresh()
