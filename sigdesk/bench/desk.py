"""What an operator and QA ask of a desk, from Python, on a new one and on one with a long history."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import chain
from statistics import median

from sigdesk.bench.harness import Figure, latency, time_each, timed
from sigdesk.bench.inputs import Inputs, sample_order
from sigdesk.demo.cast import SOLE
from sigdesk.desk import scoring
from sigdesk.desk.actions.claim import claim_order
from sigdesk.desk.actions.decide import decide
from sigdesk.desk.actions.qa import draw_sample
from sigdesk.desk.actions.receive import receive_file
from sigdesk.desk.actions.straight_through import preview_policy
from sigdesk.desk.cases import load_case
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.files import Source
from sigdesk.desk.records.history import Decision, HistoryFilter
from sigdesk.desk.rules.decisions import Draft
from sigdesk.desk.rules.obstacles import obstacles
from sigdesk.desk.rules.straight_through import Policy
from sigdesk.reports.alerts import watch
from sigdesk.reports.days import close_day
from sigdesk.reports.desk_sample import desk_sample
from sigdesk.reports.log import LogFilter, log_page
from sigdesk.reports.operators import by_operator
from sigdesk.reports.replay import replay
from sigdesk.reports.story import story_of
from sigdesk.reports.trends import days_of
from sigdesk.reports.validation import validate_sample


def measure(inputs: Inputs) -> Iterator[Figure]:
    for large in False, True:
        with Desk(inputs.desk(large)) as desk:
            deciding, asking = _deciding(desk, inputs.size(30, 2)), _asking(desk, inputs.size(3, 1))
            for figure in chain(deciding, searching(desk, inputs), asking):
                yield replace(figure, name=f"{figure.name}, {inputs.desk_name(large)}")


def _deciding(desk: Desk, count: int) -> Iterator[Figure]:
    page, customer = sample_order(0), desk.customers.by_accounts([SOLE[0].account])[SOLE[0].account]
    desk.verifier.warm_up()
    scored, saving = [], []
    for number in range(count):
        (order_id,) = receive_file(desk, Source(f"{number}.pdf"), b"%d" % number, 1).order_ids
        box = replace(page.boxes[0], x=page.boxes[0].x - number)  # a crop that the desk has not stored yet
        score = partial(scoring.score, desk, box.cut(page.image), customer.id, box=box, order_id=order_id)
        scored.append(timed(score))
        claim_order(desk, order_id)
        case = replace(load_case(desk, desk.orders.get(order_id), customer.id), signatures=(score(),))
        waived = frozenset(obstacle.code for obstacle in obstacles(case))  # these repeat one signature
        draft = Draft(order_id, "accept", "accept-other", "", customer.id, case.signatures, waived=waived)
        saving.append(timed(partial(decide, desk, draft)))
    yield latency("Score a box, with the search for reuse", scored)
    yield latency("Save a decision", saving, percentile=95)
    names = [customer.name for customer in SOLE]
    typed = [
        *(name[:3] for name in names),
        *(name[2:7] for name in names),
        *(customer.account[4:] for customer in SOLE),
    ]
    yield latency("Find a customer", time_each(desk.customers.search, typed), percentile=95)


def searching(desk: Desk, inputs: Inputs) -> Iterator[Figure]:
    """Times the usual searches of the history, and then the slowest of the hardest kinds."""

    def times(wanted: HistoryFilter, after: Decision | None = None) -> list[float]:
        return [timed(lambda: desk.history.search(wanted, after=after)) for _ in range(inputs.size(3, 1))]

    last = _last_simulated(desk)
    amount = f"{Decimal(last.amount):,}"
    yield latency("List the newest decisions", times(HistoryFilter()))
    yield latency("List the overrides", times(HistoryFilter(disagrees=True)))
    usual = {
        "a name": SOLE[0].name,
        "an amount": amount,
        "a signatory": desk.customers.signatories(last.customer_id or "")[0].name,
        "a file": last.file_name.lower(),
        "what none has": "no such payee",
    }
    for what, text in usual.items():
        yield latency(f"Search decisions for {what}", times(HistoryFilter(text=text)))
    (deep,) = desk.history.select("WHERE d.id = (SELECT id FROM decisions ORDER BY at LIMIT 1 OFFSET 9)", [])
    texts = "no such payee", "e", "zq", "called", amount, last.reference[:2], last.payee_account[4:8]
    filters = (
        HistoryFilter(),
        HistoryFilter(decision="reject", band="match"),
        HistoryFilter(operator="no one"),
    )
    hard = [times(replace(wanted, text=text)) for wanted in filters for text in texts]
    hard += [times(HistoryFilter(text=text), deep) for text in texts]
    slowest = latency("The slowest search", list(map(median, hard)), 150, percentile=100)
    yield replace(slowest, method=f"of {len(hard)}: short, common and absent texts, filters, deep pages")


def _last_simulated(desk: Desk) -> Decision:
    return desk.history.search(HistoryFilter(operator="demo-operator-1"), limit=1)[0]


def _asking(desk: Desk, repeats: int) -> Iterator[Figure]:
    last = _last_simulated(desk)
    newest = datetime.fromisoformat(last.at)
    month = HistoryFilter(since=newest - timedelta(30))
    questions: dict[str, Callable[[], object]] = {
        "Tell an order's story": lambda: story_of(desk, desk.history.order_named(last.reference)),
        "List the log's newest entries": lambda: log_page(desk, LogFilter(person=desk.login)),
        "Watch for drift": lambda: watch(desk, newest.astimezone().date()),
        "Count a month by operator": lambda: by_operator(desk, month),
        "Validate on a month": lambda: validate_sample(desk, desk_sample(desk, month.since, None)),
        "Try bands on a month": lambda: replay(desk, desk.verifier.calibration),
        "Chart a month": lambda: days_of(desk, month),
        "Chart all time": lambda: days_of(desk),
        "Draw a sample from a month": lambda: draw_sample(desk, 20, month),
        "Close a day": lambda: close_day(desk, newest.astimezone().date()),
        "Preview straight-through": lambda: preview_policy(desk, Policy(Decimal(5000), "EUR")),
    }
    for name, ask in questions.items():
        yield latency(name, [timed(ask) for _ in range(repeats)])
