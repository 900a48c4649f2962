"""Makes a desk the demo, or tops a demo up."""

from collections.abc import Callable
from pathlib import Path

import platformdirs
from tqdm import tqdm

from sigdesk.demo.cast import add_customers, enrol_cast
from sigdesk.demo.orders import receive_orders
from sigdesk.demo.past import past_orders
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.generated import begin_demo, fill
from sigdesk.desk.roles import Permission

USUAL_DECISIONS = 120


def demo_folder() -> Path:
    return platformdirs.user_data_path("sigdesk", appauthor=False) / "demo"


def fill_demo(
    desk: Desk,
    *,
    decisions: int | None = None,
    customers: int = 0,
    say: Callable[[str], object] = lambda stage: None,
) -> None:
    """Leaves the desk with exactly `decisions`, at least `customers`, and orders to decide.

    Refuses a desk that holds anything real. `say` is told of each stage.
    """
    held, new = desk.history.count(), not desk.settings.get("demo")
    if new:
        from sigdesk.study.create import demo_study  # slow to load, and a demo is made only once

        with desk.write(Permission.ADMINISTER):  # One commit, so that no half-made demo is ever left.
            begin_demo(desk)
            desk.settings.change("name", "Demo")
            say("Enrolling customers from their declarations")
            desk.settings.change("second_person", False)  # or, on a server, the specimens would wait
            enrol_cast(desk)
            desk.settings.change("second_person", True)
            say("Setting up a study")
            demo_study(desk)
        decisions = USUAL_DECISIONS if decisions is None else decisions
    if decisions is not None and decisions < held:
        raise DeskError(
            f"{desk.name} has {held:,} decisions already, and none can be removed: use a new desk"
        )
    if customers > desk.customers.count():
        say(f"Adding customers, up to {customers:,}")
        add_customers(desk, customers)
    if decisions is not None and decisions > held:
        say(f"Simulating {decisions - held:,} past decisions")
        orders = past_orders(desk, decisions - held)
        fill(desk, tqdm(orders, unit=" orders", delay=5, disable=None))
    if not desk.queue.count():
        say("Receiving orders")
        with desk.write(Permission.RECEIVE):
            receive_orders(desk, 0 if new else desk.store.head().seq)  # Later sets must differ.
