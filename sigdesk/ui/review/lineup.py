"""Claims and loads this window's orders: the current one, and the next one ahead of time.

All claims are made on the desk's thread, so they happen in the order in which they were asked for.
"""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, QTimer

from sigdesk.desk.actions.claim import claim_next, claim_order, release_claims, renew_claims, resume_order
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import ClaimLost, NotAllowed, NotFound
from sigdesk.desk.records.queue import OPEN, QueueFilter
from sigdesk.desk.rules.orders import Order
from sigdesk.ui.review.loading import open_review
from sigdesk.ui.review.state import Review
from sigdesk.ui.review.updating import catch_up, explain, score_next
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.comparison import likeliest
from sigdesk.ui.work import USER_ERRORS, Pending, Tasks

RENEW_MS = 15_000


class Lineup(QObject):
    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        # An order that fails to load ahead is loaded again when its turn comes, and any error is shown then.
        self._tasks = Tasks(self, lambda error: None)
        self.wanted: QueueFilter = OPEN
        self._next: Pending[Review] | None = None
        self._renewal = QTimer(self, interval=RENEW_MS)
        self._renewal.timeout.connect(lambda: session.desk(renew_claims))
        self._renewal.start()

    async def next(self) -> Review | None:
        if loading := self._next:
            with suppress(*USER_ERRORS):
                review = await loading
                self.forget_next()
                review.retry_scores()
                return review
        wanted = self.wanted

        def claim(desk: Desk) -> Order | None:
            release_claims(desk)
            return claim_next(desk, wanted)

        return await self._load(claim)

    async def chosen(self, order_id: str) -> Review | None:
        def claim(desk: Desk) -> Order:
            if claim_order(desk, order_id).state == "parked":
                resume_order(desk, order_id)
            _release_all_but(desk, order_id)
            return desk.orders.get(order_id)

        return await self._load(claim)

    async def to_correct(self, order_id: str, current: Review | None) -> Review:
        """Opens an order to correct its decision. The current order stays claimed, and comes back next."""
        review = await self._session.opening(
            lambda desk, renderer: open_review(desk, renderer, order_id, True)
        )
        if not (current and current.correcting):
            kept = current if current and current.order.id != order_id else None
            self.forget_next()
            self._next = Pending.done(kept) if kept else None
            self._session.desk(lambda desk: _release_all_but(desk, kept.order.id if kept else ""))
        # A correction needs no claim, but typing a fact or calling about a waiting order does.
        with suppress(ClaimLost, NotAllowed):
            await self._session.desk(lambda desk: claim_order(desk, order_id))
        return review

    def look_ahead(self) -> None:
        """Loads and scores the next order, or brings it up to date if it is loaded already."""
        if not self._tasks.is_running("ahead"):
            self._tasks.start(self._look_ahead(self.wanted), "ahead")

    def forget_next(self) -> None:
        self._tasks.cancel("ahead")
        self._next = None

    async def _look_ahead(self, wanted: QueueFilter) -> None:
        session = self._session
        if self._next is None:
            if (order := await session.desk(lambda desk: claim_next(desk, wanted))) is None:
                return
            self._next = session.ahead(lambda desk: open_review(desk, session.renderer, order.id))
            review = await self._next
        else:
            review = await self._next
            try:
                await catch_up(review, session.ahead)
            except (ClaimLost, NotFound):
                self._next = None
                session.desk(lambda desk: release_claims(desk, review.order.id))
                return
        while review.needs_score:
            await score_next(session, review, ahead=True)
        if review.mark and (signature := review.mark.signature) and signature.specimen_ids:
            nearest = signature.specimen_ids[likeliest(signature.specimen_scores)]
            await explain(session, review, signature, nearest)

    async def _load(self, claim: Callable[[Desk], Order | None]) -> Review | None:
        self.forget_next()
        if order := await self._session.desk(claim):
            return await self._session.opening(lambda desk, renderer: open_review(desk, renderer, order.id))
        return None


def _release_all_but(desk: Desk, order_id: str) -> None:
    for held in renew_claims(desk) - {order_id}:
        release_claims(desk, held)
