"""Which orders this window holds: the one in hand, and the next, loaded ahead.

Claims are all made on the desk's thread, so they happen in the order in which they were asked for.
"""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

from sigdesk.desk.actions.claim import claim_next, claim_order, release_claims, renew_claims, resume_order
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.queue import OPEN, QueueFilter
from sigdesk.desk.rules.orders import Order
from sigdesk.ui.review.case import Case, explain, load_case
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.comparison import likeliest
from sigdesk.ui.work import USER_ERRORS, Pending, Tasks

RENEW_MS = 15_000


class Lineup(QObject):
    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._tasks = Tasks(
            self, lambda error: None
        )  # what fails ahead is tried again, and reported, in its turn
        self.wanted: QueueFilter = OPEN
        self._next: Pending[Case] | None = None
        self._renewal = QTimer(self, interval=RENEW_MS)
        self._renewal.timeout.connect(lambda: session.desk(lambda desk: renew_claims(desk)))
        self._renewal.start()

    async def next(self) -> Case | None:
        if loading := self._next:
            self._next = None
            try:
                return await loading
            except USER_ERRORS:
                pass
        wanted = self.wanted

        def claim(desk: Desk) -> Order | None:
            release_claims(desk)
            return claim_next(desk, wanted)

        return await self._load(claim)

    async def chosen(self, order_id: str) -> Case | None:
        def claim(desk: Desk) -> Order:
            if claim_order(desk, order_id).state == "parked":
                resume_order(desk, order_id)
            _release_all_but(desk, order_id)
            return desk.orders.get(order_id)

        return await self._load(claim)

    async def to_correct(self, order_id: str, in_hand: Case | None) -> Case:
        """The order in hand stays claimed, and comes back next."""
        case = await self._session.opening(lambda desk, renderer: load_case(desk, renderer, order_id, True))
        if in_hand and in_hand.correcting:
            return case
        kept = in_hand if in_hand and in_hand.order.id != order_id else None
        self.forget_next()
        self._next = Pending.done(kept) if kept else None
        self._session.desk(lambda desk: _release_all_but(desk, kept.order.id if kept else ""))
        return case

    def look_ahead(self) -> None:
        if self._next is None and not self._tasks.is_running("ahead"):
            self._tasks.start(self._look_ahead(self.wanted), "ahead")

    def forget_next(self) -> None:
        self._tasks.cancel("ahead")
        self._next = None

    async def _look_ahead(self, wanted: QueueFilter) -> None:
        if order := await self._session.desk(lambda desk: claim_next(desk, wanted)):
            renderer = self._session.renderer
            self._next = self._session.ahead(lambda desk: load_case(desk, renderer, order.id))
            case = await self._next
            if case.marks and (signature := case.marks[0].signature):
                mark, place = case.marks[0], likeliest(signature.specimen_scores)
                await self._session.ahead(lambda desk: explain(desk, case, mark, place))

    async def _load(self, claim: Callable[[Desk], Order | None]) -> Case | None:
        self.forget_next()
        if order := await self._session.desk(claim):
            return await self._session.opening(lambda desk, renderer: load_case(desk, renderer, order.id))
        return None


def _release_all_but(desk: Desk, order_id: str) -> None:
    for held in renew_claims(desk) - {order_id}:
        release_claims(desk, held)
