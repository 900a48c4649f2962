"""The queue: every order that still needs someone, with filters and counts."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from PySide6.QtWidgets import QTabBar

from sigdesk.desk.actions.claim import park_order, resume_order
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.queue import QueueFilter
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.states import FOR_SUPERVISORS, MOVES, WAITING
from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.parking import ask_parking_reason
from sigdesk.ui.screen import Screen
from sigdesk.ui.session import Session
from sigdesk.ui.story import StoryDialog
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.customer_picker import CustomerFilter
from sigdesk.ui.widgets.inputs import band_filter, choice
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, row
from sigdesk.ui.widgets.table import Column, TableView, muted, time_column
from sigdesk.ui.words import amount_text, band_name, channel_name, joined, reason_name, state_name

PAGE = 200
REASON_COLUMN = 5
MINOR_COLUMNS = (6, 7, 8)  # hidden while the reasons need their room


class QueueView(Screen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.states = QTabBar(drawBase=False, expanding=False)
        self.states.setAccessibleName(tr("Which orders"))
        for state in WAITING:
            self.states.addTab(state_name(state))
        self.band = band_filter()
        channels = {channel: channel_name(channel) for channel in ("colour", "grey", "fax")}
        self.channel = choice(tr("Channel"), {None: tr("Any channel")} | channels)
        self.customer = CustomerFilter(session)
        self.total = Label("", "muted")
        self._reasons: dict[str, str] = {}  # why each order was parked or passed on, by its id
        self.table = TableView(tr("Orders"), self._columns(), tr("No orders here."))
        start = self.tasks.starter
        self.commands.add([
            Action("review", tr("Review"), "", self._review, "play"),
            Action("park", tr("Park…"), "P", start(self._park), "pause"),
            Action("resume", tr("Resume"), "U", start(self._resume), "undo-2"),
            Action("story", tr("The order's story"), "Ctrl+Y", self._show_story),
        ])  # fmt: skip
        self.commands.add([
            Action("state", tr("Next kind of order"), "Ctrl+Tab", self._next_state),
            Action("band", tr("Filter by band…"), "B", self.band.showPopup),
            Action("channel", tr("Filter by channel…"), "H", self.channel.showPopup),
            Action("customer", tr("Filter by customer…"), "C", self.customer.click),
        ])  # fmt: skip
        self.commands.hints.append((tr("Review the chosen order"), [tr("Enter")]))
        tools = [
            self.commands.button("park"),
            self.commands.button("resume"),
            self.commands.button("review", "accent"),
        ]
        filters = row(self.states, STRETCH, self.total, self.band, self.channel, self.customer)
        self.set_body(tr("Queue"), [*tools], filters, self.table)
        for changed in (
            self.states.currentChanged,
            self.band.currentIndexChanged,
            self.channel.currentIndexChanged,
        ):
            changed.connect(lambda: self._load(PAGE))
        self.customer.changed.connect(lambda: self._load(PAGE))
        for filter in (self.band, self.channel):
            filter.activated.connect(lambda: self.table.setFocus())
        self.table.chosen.connect(self.commands["review"].trigger)
        self.table.moved.connect(self._enable)
        self.table.near_end.connect(lambda: self._load(len(self.table.rows) + PAGE))
        session.changed.connect(self._follow)

    def _columns(self) -> list[Column]:
        def due_tone(order: Order) -> str | None:
            return "bad" if order.details.due and order.details.due < datetime.now(UTC) else None

        def customer(order: Order) -> str:
            return order.customer_name or (tr("To be chosen") if order.prepared else tr("Being prepared…"))

        def band(order: Order) -> str:
            unsigned = order.prepared and order.customer_id and not order.band
            return tr("Unsigned") if unsigned else band_name(order.band)

        return [
            time_column(tr("Due"), lambda order: order.details.due, due_tone),
            Column(tr("Order"), lambda order: order.title, 150),
            Column(tr("Customer"), customer, 0, lambda order: None if order.customer_id else "muted"),
            Column(
                tr("Amount"),
                lambda order: amount_text(order.details.amount, order.details.currency),
                140,
                numeric=True,
            ),
            Column(tr("Band"), band, 100, lambda order: theme.TONES.get(order.band)),
            Column(tr("Reason"), lambda order: self._reasons.get(order.id), 0),
            Column(tr("Channel"), lambda order: channel_name(order.channel), 76, muted),
            Column(tr("Pages"), lambda order: len(order.pages), 60, muted, numeric=True),
            Column(tr("Sender"), lambda order: order.details.sender, 0, muted),
            time_column(tr("Received"), lambda order: order.received_at),
            Column(tr("Held by"), lambda order: order.claimed_by, 90, muted),
        ]

    @property
    def wanted(self) -> QueueFilter:
        state = WAITING[self.states.currentIndex()]
        return QueueFilter((state,), self.band.currentData(), self.channel.currentData(), self.customer.id)

    def activate(self, subject: object = None) -> None:
        self.table.setFocus()
        self._show_counts()
        self._load()

    def _follow(self) -> None:
        if self.isVisible():
            self._show_counts()
            self._load()

    def _load(self, count: int = 0) -> None:
        async def load(wanted: QueueFilter, limit: int) -> None:
            orders, total, reasons = await self.session.desk(lambda desk: _listed(desk, wanted, limit))
            self.total.setText(
                tr("With these filters: {:,}").format(total) if wanted != QueueFilter(wanted.states) else ""
            )
            if (orders, reasons) != (self.table.rows, self._reasons) or not orders:
                self._reasons = reasons
                self._make_room(any(reasons.values()))
                self.table.set_rows(orders, lambda order: order.id)

        self.tasks.start(load(self.wanted, count or max(len(self.table.rows), PAGE)), "load")
        self.session.recount()

    def _make_room(self, for_reasons: bool) -> None:
        self.table.setColumnHidden(REASON_COLUMN, not for_reasons)
        for column in MINOR_COLUMNS:
            self.table.setColumnHidden(column, for_reasons)

    def _show_counts(self) -> None:
        for index, state in enumerate(WAITING):
            self.states.setTabText(index, f"{state_name(state)}\u2002{self.session.counts.of(state):,}")

    def _next_state(self) -> None:
        self.states.setCurrentIndex((self.states.currentIndex() + 1) % len(WAITING))

    def _enable(self, order: Order | None) -> None:
        state = order.state if order else None
        mine = state not in FOR_SUPERVISORS or self.session.may(Permission.SUPERVISE)
        self.commands.enable(order is not None and mine, "review")
        self.commands.enable(state in MOVES["park"][0], "park")
        self.commands.enable(state in MOVES["resume"][0], "resume")

    def _review(self) -> None:
        """Opens the chosen order. The orders after it come from the same filters."""
        if order := self.table.current():
            wanted = replace(self.wanted, states=("open",)) if order.state == "parked" else self.wanted
            self.wants_screen.emit("review", (wanted, order.id))

    def _show_story(self) -> None:
        if order := self.table.current():
            StoryDialog(self, self.session, order.id).ask()

    async def _park(self) -> None:
        if (order := self.table.current()) and (reason := await ask_parking_reason(self)) is not None:
            await self.session.desk(lambda desk: park_order(desk, order.id, reason))
            self._load()

    async def _resume(self) -> None:
        if order := self.table.current():
            await self.session.desk(lambda desk: resume_order(desk, order.id))
            self._load()


def _listed(desk: Desk, wanted: QueueFilter, limit: int) -> tuple[list[Order], int, dict[str, str]]:
    """Reads the orders, how many pass the filter in all, and why each was parked or passed on."""
    orders, count = desk.store.together(
        lambda: desk.queue.list(wanted, limit), lambda: desk.queue.count(wanted)
    )
    reasons = desk.store.together(*(partial(_reason, desk, order) for order in orders))
    return orders, count, {order.id: reason for order, reason in zip(orders, reasons, strict=True)}


def _reason(desk: Desk, order: Order) -> str:
    if order.state == "parked":
        return desk.decisions.parking_note(order.id)
    if order.last_decision_id is None:
        return ""
    decision = desk.history.get(order.last_decision_id)
    return joined(reason_name(decision.reason), decision.note)
