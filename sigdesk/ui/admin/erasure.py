"""Legal holds, retention, and the erasure of a customer."""

from collections.abc import Callable
from functools import partial

from sigdesk.desk.actions.erase import (
    count_expired,
    erase_customer,
    erase_expired,
    lift_hold,
    out_of_reach,
    place_hold,
)
from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.customers import Customer
from sigdesk.desk.rules.names import account_key
from sigdesk.errors import SigdeskError
from sigdesk.intake.preparing import once_prepared
from sigdesk.language import ngettext, tr
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.customer_picker import CustomerPicker
from sigdesk.ui.widgets.dialogs import ask_text, confirm
from sigdesk.ui.widgets.inputs import button
from sigdesk.ui.widgets.labels import Label, section
from sigdesk.ui.widgets.layouts import STRETCH, column, row
from sigdesk.ui.widgets.progress import Progress
from sigdesk.ui.widgets.table import Column, TableView, time_column
from sigdesk.ui.words import sentence


class ErasureTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._expired = 0
        columns = [
            Column(tr("Customer"), lambda hold: hold.customer_name),
            Column(tr("Why"), lambda hold: hold.note),
            Column(tr("By"), lambda hold: hold.placed_by, 110),
            time_column(tr("Since"), lambda hold: hold.placed_at),
        ]
        self.holds = TableView(tr("Legal holds"), columns, tr("No customer is under a legal hold."))
        self.place = button(tr("&Place a hold…"), self.tasks.starter(self._place), icon="plus")
        self.lift = button(tr("&Lift…"), self.tasks.starter(self._lift))
        self.holds.moved.connect(lambda hold: self.lift.setEnabled(hold is not None))
        text = tr("While a customer is under a hold, their records neither expire nor can be erased.")
        tools = row(self.place, self.lift, STRETCH)
        holds = section(tr("Legal holds"), text, self.holds, tools, grow=self.holds)

        self.retention = Label(wrap=True)
        self.expire = button(tr("Erase expired &orders…"), self.tasks.starter(self._expire), "bad", "trash-2")
        self.expire.setEnabled(False)
        text = tr("The period is one of the settings. Expired orders are erased only when you ask.")
        retention = section(tr("Retention"), text, self.retention, row(self.expire, STRETCH))
        self.erase = button(tr("&Erase a customer…"), self.tasks.starter(self._erase), "bad", "trash-2")
        self.progress = Progress(tr("Progress of the erasure"), self.tasks)
        text = tr(
            "Removes a customer's orders, images, features, names and notes, from studies too. Their "
            "decisions stay without these, and the log still verifies. Backups and exports do not change."
        )
        erasure = section(tr("Erasure"), text, row(self.erase, STRETCH))
        for narrow in retention, erasure:
            narrow.setFixedWidth(420)
        sides = row(
            holds, column(retention, erasure, self.progress, STRETCH, spacing=10), grow=holds, spacing=10
        )
        self.set_body(sides, grow=sides)
        self.setFocusProxy(self.holds)

    async def load(self) -> None:
        self.holds.set_rows(await self.session.desk(lambda desk: desk.holds.all()))
        days = await self.session.desk(lambda desk: desk.settings.get("retention_days"))
        self._expired = await self.session.background(count_expired)
        kept = ngettext("Orders are kept for {:,} day.", "Orders are kept for {:,} days.", days).format(days)
        expired = tr("Expired now: {:,}.").format(self._expired)
        self.retention.setText(f"{kept} {expired}" if days else tr("Nothing expires on this desk."))
        self.expire.setEnabled(self._expired > 0)

    async def _choose_customer(self) -> Customer | None:
        picker = CustomerPicker(self, self.session)
        await picker.ask()
        return picker.customer

    async def _place(self) -> None:
        if customer := await self._choose_customer():
            question = tr("Why is {} put under a hold? Name the legal case.").format(customer.name)
            note = await ask_text(self, tr("Place a legal hold"), question, tr("Place the hold"))
            if note is not None:
                await self.change(lambda desk: place_hold(desk, customer.id, note))

    async def _lift(self) -> None:
        hold = self.holds.current()
        text = tr("The records of {} can then expire and be erased.").format(hold.customer_name)
        if await confirm(self, tr("Lift the legal hold?"), text, tr("Lift")):
            await self.change(lambda desk: lift_hold(desk, hold.customer_id))

    async def _expire(self) -> None:
        text = ngettext(
            "This erases {:,} order for good, with its images and notes.",
            "This erases {:,} orders for good, with their images and notes.",
            self._expired,
        ).format(self._expired)
        if await confirm(self, tr("Erase the expired orders?"), text, tr("Erase"), "bad"):
            await self._remove(erase_expired)

    async def _erase(self) -> None:
        if not (customer := await self._choose_customer()):
            return
        left = await self.session.background(lambda desk: out_of_reach(desk, customer.id))
        text = tr("This cannot be undone. To erase {}, type their account number, {}.")
        stays = "\n•  ".join([tr("These are not erased:"), *map(sentence, left)])
        question = f"{stays}\n\n{text.format(customer.name, customer.account)}"
        if (typed := await ask_text(self, tr("Erase the customer?"), question, tr("Erase"), "bad")) is None:
            return
        if account_key(typed) != account_key(customer.account):
            raise SigdeskError(tr("That was not their account number, so nothing was erased."))
        await self._remove(lambda desk: once_prepared(desk, partial(erase_customer, desk, customer.id)))

    async def _remove(self, job: Callable[[Desk], bool]) -> None:
        with self.progress.running():
            done = await self.change(job)
        self.session.say(tr("Erased.") if done else tr("The erasure waits for a second person."))
