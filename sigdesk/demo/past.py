"""Simulates past decisions. A few orders are drawn and really scored, and a long past repeats them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

import numpy as np

from sigdesk.demo.cast import SOLE
from sigdesk.demo.orders import Scenario, Signer, as_file, draw_order, listed_details
from sigdesk.desk.actions.generate import PastDecision, PastOrder
from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.decisions import Draft
from sigdesk.desk.rules.facts import Details
from sigdesk.desk.rules.reasons import Verdict
from sigdesk.desk.rules.signature import Signature
from sigdesk.desk.scoring import score
from sigdesk.samples.pages import Channel
from sigdesk.samples.people import SampleCustomer, pick
from sigdesk.store.values import new_id

_IMPOSTORS: dict[int, Signer] = {1: "other", 3: "forged"}  # by index in each run of _FEWEST_DRAWN
_CHANNELS: tuple[Channel, ...] = ("colour", "fax", "grey")
_FEWEST_DRAWN, _MOST_DRAWN = 11, 66
_DECISIONS_A_DAY = 3000
_CALLED_BACK = 0.3  # the share of other orders whose truth becomes known
_OPERATORS = tuple(f"demo-operator-{number}" for number in range(1, 5))
_SUPERVISOR = "demo-supervisor"
OLD_CUSTOMER = SOLE[3]  # has orders that are old enough to give past signatures
_OLD_DAYS = (110, 90, 70, 50)  # before the rest of the past
_FEWEST_FOR_A_STORY = 20  # decisions; a shorter past has no old orders, and no call-back that is due

Step = tuple[Verdict, str, str]  # with its reason code and note
_ACCEPT: Step = ("accept", "signature-matches", "")
_REJECT: Step = ("reject", "signature-differs", "")
_REFER: Step = ("refer", "signature-doubtful", "")
_CALL_BACK: Step = ("refer", "call-back", "A large amount for this customer.")
_CONFIRMED: Step = ("accept", "customer-confirmed", "Called back on the number on file.")
_DENIED: Step = ("reject", "signature-differs", "The customer knows nothing of this order.")
_UNDATED: Step = ("reject", "wrong-date", "")
_SLIP: Step = ("accept", "signature-matches", "Pressed the wrong key before.")


@dataclass(frozen=True)
class _Drawn:
    scenario: Scenario
    suffix: str
    document: bytes
    details: Details
    signature: Signature


def _usual_scenario(index: int, rng: np.random.Generator) -> Scenario:
    payer, signer = SOLE[index % len(SOLE)], _IMPOSTORS.get(index % _FEWEST_DRAWN, "genuine")
    stamped = payer.company and rng.random() < 0.6
    payee: Literal["the supplier", "new"] = "the supplier" if signer == "genuine" else "new"
    return Scenario(payer, _CHANNELS[index % len(_CHANNELS)], signer, stamped, payee=payee)


def _draw(desk: Desk, scenario: Scenario, day: datetime, rng: np.random.Generator) -> _Drawn:
    payment, page = draw_order(scenario, day.date(), rng)
    customer, box = desk.customers.by_account(scenario.payer.account), page.boxes[0]
    signature = score(desk, box.cut(page.image), customer.id if customer else None, box=box)
    return _Drawn(scenario, *as_file("", scenario.channel, [page]), listed_details(payment), signature)


def _steps(drawn: _Drawn, number: int, chance: float) -> tuple[Step, ...]:
    """Chooses an order's decisions. Operators mostly know the truth, refer some doubts, and can slip."""
    doubtful = drawn.signature.band != "match"
    if drawn.scenario.signer != "genuine":
        return (_REFER, _DENIED) if number % 4 == 3 else (_ACCEPT,) if chance > 0.9 else (_REJECT,)
    if chance < (0.15 if doubtful else 0.01):
        return _REFER, _CONFIRMED
    if chance > 0.95:
        return (_UNDATED,) if chance > 0.98 else (_REJECT, _SLIP) if chance > 0.965 else (_REJECT,)
    return (_ACCEPT,)


def accepted_orders(
    desk: Desk, customer: SampleCustomer, times: Iterable[datetime], rng: np.random.Generator
) -> list[PastOrder]:
    """A genuine order, signed afresh and accepted, for each time. Old ones give past signatures."""
    scenario = Scenario(customer, "colour", payee="the supplier")
    return [_decided(_draw(desk, scenario, at, rng), [_ACCEPT], at, rng) for at in times]


def past_orders(desk: Desk, decisions: int) -> Iterator[PastOrder]:
    """Yields orders with exactly that many decisions, oldest first, in office hours up to yesterday.

    A desk's first past begins with a few old orders, and ends with one that waits for a call-back.
    """
    now, first = desk.store.time(), desk.store.head().seq
    rng = np.random.default_rng([4, first])
    morning = now.replace(hour=8, minute=0, second=0, microsecond=0)
    days = min(max(decisions // _DECISIONS_A_DAY, 14), 365)
    old, waiting = [], []
    if decisions >= _FEWEST_FOR_A_STORY and not desk.history.count():
        old = accepted_orders(desk, OLD_CUSTOMER, (morning - timedelta(days + ago) for ago in _OLD_DAYS), rng)
        scenario = Scenario(SOLE[6], "colour", layout="form", amount=180_000, payee="the supplier")
        at = morning - timedelta(hours=14, minutes=50)
        waiting = [_decided(_draw(desk, scenario, at, rng), [_CALL_BACK], at, rng)]
    decisions, start = decisions - len(old) - len(waiting), morning - timedelta(days)
    count = min(max(decisions // 500, _FEWEST_DRAWN), _MOST_DRAWN, decisions)
    drawn_orders = [_draw(desk, _usual_scenario(index, rng), start, rng) for index in range(count)]
    yield from old
    decided = number = 0
    while decided < decisions:
        drawn = drawn_orders[number % count]
        day, share = divmod((decided + rng.random()) * days / decisions, 1)
        steps = _steps(drawn, number, rng.random())
        steps = steps[decided - decisions :]  # at the end, no referral is left half way
        at = start + timedelta(days=day, hours=9 * share)
        called_back = steps[-1] in (_CONFIRMED, _DENIED) or rng.random() < _CALLED_BACK
        yield _decided(
            drawn, steps, at, rng, f"/{first + number}", drawn.scenario.signer if called_back else None
        )
        decided, number = decided + len(steps), number + 1
    yield from waiting


def _decided(
    drawn: _Drawn,
    steps: Sequence[Step],
    at: datetime,
    rng: np.random.Generator,
    serial: str = "",
    truth: str | None = None,
) -> PastOrder:
    """Makes a past order of a drawn one. `serial` tells the references of its repeats apart."""
    order_id, signature = new_id(), drawn.signature
    history: list[PastDecision] = []
    for step in steps:
        before = history[-1] if history else None
        referred = before and before.draft.decision == "refer"
        is_plain = step == _ACCEPT and signature.band in ("match", "unsure")
        draft = Draft(
            order_id,
            *step,
            signature.customer_id,
            (signature,),
            seconds=round(rng.lognormal(1 if signature.band == "match" else 2, 0.45), 1),
            keys=1 if is_plain else 3,  # or else the decision's key, the reason's, and Enter
            corrects=before.draft.id if before and not referred else None,
        )
        operator = _SUPERVISOR if referred else before.operator if before else pick(rng, _OPERATORS)
        history.append(PastDecision(draft, operator, at + timedelta(seconds=40 * len(history))))
    details = replace(drawn.details, reference=drawn.details.reference + serial)
    return PastOrder(
        file_name=details.reference.replace("/", "-") + drawn.suffix,
        document=drawn.document,
        details=details,
        channel=drawn.scenario.channel,
        received=at - timedelta(minutes=12),
        decisions=tuple(history),
        truth=truth,
    )
