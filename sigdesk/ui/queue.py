"""The queue: every order that still needs someone, with filters and counts."""

from dataclasses import replace
from datetime import UTC, datetime

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QTabBar

from sigdesk.desk.actions.claim import park_order, resume_order
from sigdesk.desk.records.queue import QueueFilter
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.states import FOR_SUPERVISORS, State
from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.screen import Screen
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.customer_picker import CustomerFilter
from sigdesk.ui.widgets.inputs import band_filter, choice
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, row
from sigdesk.ui.widgets.table import Column, Table, muted, time_column
from sigdesk.ui.words import amount_text, band_name, channel_name, state_name

STATES: tuple[State, ...] = ("open", "parked", "referred", "awaiting")
PAGE = 200
REFRESH_MS = 3000


class QueueView(Screen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.states = QTabBar(drawBase=False, expanding=False)
        self.states.setAccessibleName(tr("Which orders"))
        for state in STATES:
            self.states.addTab(state_name(state))
        self.band = band_filter()
        channels = {one: channel_name(one) for one in ("colour", "grey", "fax")}
        self.channel = choice(tr("Channel"), {None: tr("Any channel")} | channels)
        self.customer = CustomerFilter(session)
        self.total = Label("", "muted")
        self.table = Table(tr("Orders"), self._columns(), tr("No orders here."))
        start = self.tasks.starter
        self.commands.add([
            Action("review", tr("Review"), "", self._review, "play"),
            Action("park", tr("Park"), "P", start(self._move, True), "pause"),
            Action("resume", tr("Resume"), "U", start(self._move, False), "undo-2"),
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
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(lambda: self._load() if self.isVisible() else None)
        self._timer.start()
        session.counts_changed.connect(self._show_counts)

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
            Column(tr("Order"), lambda order: order.details.reference or order.file_name, 150),
            Column(tr("Customer"), customer, 0, lambda order: None if order.customer_id else "muted"),
            Column(
                tr("Amount"),
                lambda o: amount_text(o.details.amount, o.details.currency),
                140,
                numeric=True,
            ),
            Column(tr("Band"), band, 100, lambda order: theme.TONES.get(order.band)),
            Column(tr("Channel"), lambda order: channel_name(order.channel), 76, muted),
            Column(tr("Pages"), lambda order: len(order.pages), 60, muted, numeric=True),
            Column(tr("Sender"), lambda order: order.details.sender, 0, muted),
            time_column(tr("Received"), lambda order: order.received_at),
            Column(tr("Held by"), lambda order: order.claimed_by, 90, muted),
        ]

    @property
    def wanted(self) -> QueueFilter:
        state = STATES[self.states.currentIndex()]
        return QueueFilter((state,), self.band.currentData(), self.channel.currentData(), self.customer.id)

    def activate(self, subject: object = None) -> None:
        self.table.setFocus()
        self._show_counts()
        self._load()

    def _load(self, count: int = 0) -> None:
        async def load(wanted: QueueFilter, limit: int) -> None:
            orders, total = await self.session.desk(
                lambda desk: (desk.queue.list(wanted, limit), desk.queue.count(wanted))
            )
            self.total.setText(
                tr("{:,} pass these filters").format(total) if wanted != QueueFilter(wanted.states) else ""
            )
            if orders != self.table.rows or not orders:
                self.table.set_rows(orders, lambda order: order.id)

        self.tasks.start(load(self.wanted, count or max(len(self.table.rows), PAGE)), "load")
        self.session.recount()

    def _show_counts(self) -> None:
        for place, state in enumerate(STATES):
            self.states.setTabText(place, f"{state_name(state)}\u2002{self.session.counts.of(state):,}")

    def _next_state(self) -> None:
        self.states.setCurrentIndex((self.states.currentIndex() + 1) % len(STATES))

    def _enable(self, order: Order | None) -> None:
        state = order.state if order else None
        mine = state not in FOR_SUPERVISORS or self.session.may(Permission.SUPERVISE)
        self.commands.enable(order is not None and mine, "review")
        self.commands.enable(state == "open", "park")
        self.commands.enable(state == "parked", "resume")

    def _review(self) -> None:
        """The orders that follow it come from the same filters."""
        if order := self.table.current():
            wanted = replace(self.wanted, states=("open",)) if order.state == "parked" else self.wanted
            self.wants_screen.emit("review", (wanted, order.id))

    async def _move(self, park: bool) -> None:
        if order := self.table.current():
            await self.session.desk(lambda desk: (park_order if park else resume_order)(desk, order.id))
            self._load()
