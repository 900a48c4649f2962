"""Simulated operators' decisions. A few orders are drawn and really scored; a longer past repeats them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from sigdesk.demo.cast import SOLE
from sigdesk.demo.orders import Case, Signer, as_file, draw_order, listed_details
from sigdesk.desk.actions.generate import PastDecision, PastOrder
from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.decisions import Draft
from sigdesk.desk.rules.facts import Details
from sigdesk.desk.rules.reasons import Verdict
from sigdesk.desk.rules.signature import Signature
from sigdesk.desk.scoring import score
from sigdesk.samples.pages import Channel
from sigdesk.samples.people import pick
from sigdesk.store.values import new_id

_IMPOSTORS: dict[int, Signer] = {1: "other", 3: "forged"}  # by place in each run of _FEWEST_DRAWN
_CHANNELS: tuple[Channel, ...] = ("colour", "fax", "grey")
_FEWEST_DRAWN, _MOST_DRAWN = 11, 66
_DECISIONS_A_DAY = 3000
_CALLED_BACK = 0.3  # the share of other orders whose truth becomes known
_OPERATORS = tuple(f"demo-operator-{number}" for number in range(1, 5))
_SUPERVISOR = "demo-supervisor"

Step = tuple[Verdict, str, str]  # with its reason code and note
_ACCEPT: Step = ("accept", "signature-matches", "")
_REJECT: Step = ("reject", "signature-differs", "")
_REFER: Step = ("refer", "signature-doubtful", "")
_CONFIRMED: Step = ("accept", "customer-confirmed", "Called back on the number on file.")
_DENIED: Step = ("reject", "signature-differs", "The customer knows nothing of this order.")
_UNDATED: Step = ("reject", "wrong-date", "")
_SLIP: Step = ("accept", "signature-matches", "Pressed the wrong key before.")


@dataclass(frozen=True)
class _Drawn:
    case: Case
    suffix: str
    document: bytes
    details: Details
    signature: Signature


def _draw(desk: Desk, place: int, now: datetime, rng: np.random.Generator) -> _Drawn:
    payer = SOLE[place % len(SOLE)]
    stamped = payer.company and rng.random() < 0.6
    signer = _IMPOSTORS.get(place % _FEWEST_DRAWN, "genuine")
    case = Case(payer, _CHANNELS[place % len(_CHANNELS)], signer, stamped)
    payment, page = draw_order(case, now.date(), rng)
    customer, box = desk.customers.by_account(payer.account), page.boxes[0]
    signature = score(desk, box.cut(page.image), customer.id if customer else None, box=box)
    return _Drawn(case, *as_file("", case.channel, [page]), listed_details(payment), signature)


def _steps(drawn: _Drawn, number: int, chance: float) -> tuple[Step, ...]:
    """Operators mostly know the truth, refer what the model doubts, and now and then slip."""
    doubtful = drawn.signature.band != "match"
    if drawn.case.signer != "genuine":
        return (_REFER, _DENIED) if number % 4 == 3 else (_ACCEPT,) if chance > 0.9 else (_REJECT,)
    if chance < (0.15 if doubtful else 0.01):
        return _REFER, _CONFIRMED
    if chance > 0.95:
        return (_UNDATED,) if chance > 0.98 else (_REJECT, _SLIP) if chance > 0.965 else (_REJECT,)
    return (_ACCEPT,)


def past_orders(desk: Desk, decisions: int) -> Iterator[PastOrder]:
    """Oldest first, in office hours up to yesterday, with exactly that many decisions among them."""
    now, first = desk.store.time(), desk.store.head().seq
    rng = np.random.default_rng([4, first])
    days = min(max(decisions // _DECISIONS_A_DAY, 14), 365)
    start = (now - timedelta(days)).replace(hour=8, minute=0, second=0, microsecond=0)
    count = min(max(decisions // 500, _FEWEST_DRAWN), _MOST_DRAWN, decisions)
    drawn_orders = [_draw(desk, place, start, rng) for place in range(count)]
    made = number = 0
    while made < decisions:
        drawn, order_id = drawn_orders[number % count], new_id()
        day, share = divmod((made + rng.random()) * days / decisions, 1)
        at = start + timedelta(days=day, hours=9 * share)
        steps = _steps(drawn, number, rng.random())[: decisions - made]
        history: list[PastDecision] = []
        for verdict, reason, note in steps:
            before = history[-1] if history else None
            referred = before and before.draft.decision == "refer"
            draft = Draft(
                order_id,
                verdict,
                reason,
                note,
                drawn.signature.customer_id,
                (drawn.signature,),
                seconds=round(rng.lognormal(1 if drawn.signature.band == "match" else 2, 0.45), 1),
                corrects=before.draft.id if before and not referred else None,
            )
            operator = _SUPERVISOR if referred else before.operator if before else pick(rng, _OPERATORS)
            history.append(PastDecision(draft, operator, at + timedelta(seconds=40 * len(history))))
        details = replace(drawn.details, reference=f"{drawn.details.reference}/{first + number}")
        called_back = steps[-1] in (_CONFIRMED, _DENIED) or rng.random() < _CALLED_BACK
        yield PastOrder(
            file_name=details.reference.replace("/", "-") + drawn.suffix,
            document=drawn.document,
            details=details,
            channel=drawn.case.channel,
            received=at - timedelta(minutes=12),
            decisions=tuple(history),
            truth=drawn.case.signer if called_back else None,
        )
        made, number = made + len(steps), number + 1
