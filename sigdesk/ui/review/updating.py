"""Brings a Review up to date: another thread does the work, and the window's own applies the result."""

from collections.abc import Callable

from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import ClaimLost
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.signature import Signature
from sigdesk.language import tr
from sigdesk.store.errors import ConnectionLost
from sigdesk.ui.review.loading import read_snapshot, score_mark
from sigdesk.ui.review.state import Review
from sigdesk.ui.session import Session
from sigdesk.ui.words import sentence, state_name
from sigdesk.ui.work import USER_ERRORS, Pending

Worker = Callable[[Callable[[Desk], object]], Pending]  # one of Session's ways to run a job


class PagesChanged(ClaimLost):
    """The order's file has grown, or the order was split: it has to be opened again."""


async def catch_up(review: Review, worker: Worker, customer_id: str | None = None) -> None:
    """Reads the order again. Raises ClaimLost if it is no longer this operator's to decide."""
    order, known = review.order, review.known
    chosen = customer_id or (review.case.customer_id if review.correcting else None)
    snapshot = await worker(lambda desk: read_snapshot(desk, order.id, known, chosen))
    _check_same(order, snapshot.case.order, snapshot.case.login)
    review.take(snapshot)


async def score_next(session: Session, review: Review, ahead: bool = False) -> None:
    """Scores one mark that has no score, the current one first."""
    mark = next(mark for mark in (review.mark, *review.marks) if mark and mark.needs_score)
    case, file, known = review.case, review.file, review.known
    assert file is not None
    worker = session.ahead if ahead else session.scoring
    try:
        score = await worker(lambda desk: score_mark(desk, case, file, mark, known, ahead))
    except USER_ERRORS as error:
        review.fail_score(mark, sentence(error))
        if isinstance(error, ConnectionLost):
            session.report(error)
    else:
        review.take_score(mark, score)


async def explain(session: Session, review: Review, signature: Signature, specimen_id: str) -> None:
    """Draws how a signature differs from one of its specimens."""
    if not review.has_explanation(signature, specimen_id):
        specimen = review.references[specimen_id].image
        drawn = await session.ahead(lambda desk: desk.verifier.explain(signature.raw, specimen))
        review.keep_explanation(signature, specimen_id, drawn)


def _check_same(before: Order, now: Order, login: str) -> None:
    if now.claimed_by not in (None, login):
        raise ClaimLost(tr("{} has taken over {}.").format(now.claimed_by, now.title))
    if (now.file_id, now.pages) != (before.file_id, before.pages):
        raise PagesChanged(tr("This order's pages have changed, so it was opened again."))
    if (now.state, now.last_decision_id) != (before.state, before.last_decision_id):
        raise ClaimLost(
            tr("{} was changed elsewhere. Its state now: {}.").format(now.title, state_name(now.state))
        )
