"""Makes a desk the demo, or tops a demo up. The work goes in short commits, and can resume after any."""

import multiprocessing
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from sigdesk.demo.cast import CAST, add_cast, add_customers, enrol
from sigdesk.demo.orders import QUEUE, receive_order
from sigdesk.demo.past import OLD_CUSTOMER, past_orders
from sigdesk.desk.actions.administer import change_setting
from sigdesk.desk.actions.generate import PastOrder, fill, score_again, without_second_person
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.intake.workers import give_way

USUAL_DECISIONS = 120


def demo_folder() -> Path:
    return platformdirs.user_data_path("sigdesk", appauthor=False) / "demo"


def start_demo(desk: Desk) -> None:
    """Adds the least that a window needs: the customers, and one prepared order. Refuses a real desk."""
    if not desk.settings.get("demo"):
        with without_second_person(desk):
            change_setting(desk, "name", "Demo")
            add_cast(desk)
            receive_order(desk, 0)


def is_finished(desk: Desk) -> bool:
    """Whether the demo is complete, which the study shows, since it is made last."""
    return bool(desk.store.value("SELECT 1 FROM studies LIMIT 1"))


def fill_demo(
    desk: Desk,
    *,
    decisions: int | None = None,
    customers: int = 0,
    say: Callable[[str], object] = lambda stage: None,
    progress: Callable[[Iterable[PastOrder]], Iterable[PastOrder]] = iter,
) -> None:
    """Leaves the desk with exactly `decisions`, at least `customers`, and orders to decide.

    `say` is told of each stage, and the past's orders go through `progress`.
    """
    start_demo(desk)
    held, finished = desk.history.count(), is_finished(desk)
    if decisions is None:
        decisions = held if finished else max(held, USUAL_DECISIONS)
    if decisions < held:
        raise DeskError(
            f"{desk.name} has {held:,} decisions already, and none can be removed: use a new desk"
        )
    if not finished:
        say("Enrolling customers, and receiving their orders")
        for index in range(desk.store.value("SELECT count(*) FROM files"), len(QUEUE)):
            receive_order(desk, index)
        for customer in CAST:  # an order is skipped for each file that the user added meanwhile
            enrol(desk, customer)
    if customers > desk.customers.count():
        say(f"Adding customers, up to {customers:,}")
        add_customers(desk, customers)
    if decisions > held:
        say(f"Simulating {decisions - held:,} past decisions")
        fill(desk, progress(past_orders(desk, decisions - held)))
        score_again(desk, OLD_CUSTOMER.account)
    if not finished:
        from sigdesk.demo.study import create_demo_study  # slow to load, and made only once

        say("Setting up a study")
        create_demo_study(desk)
    if not desk.queue.count():
        say("Receiving orders")
        seed = desk.store.head().seq  # so that each set differs
        for index in range(len(QUEUE)):
            receive_order(desk, index, seed)


@contextmanager
def filling_behind(location: str) -> Iterator[None]:
    """Runs `fill_demo` in a process of low priority, for as long as the block lasts."""
    process = multiprocessing.get_context("spawn").Process(target=_fill, args=(location,), daemon=True)
    process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()


def _fill(location: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    give_way()
    with Desk(location, threads=1) as desk:
        fill_demo(desk)
