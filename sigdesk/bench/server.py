"""The large desk on PostgreSQL: its searches, and the window's next order across a network."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import replace

from psycopg.conninfo import conninfo_to_dict

from sigdesk.bench.desk import searching
from sigdesk.bench.harness import Figure, latency, timed
from sigdesk.bench.inputs import Inputs
from sigdesk.bench.proxy import LOOPBACK, delaying_proxy
from sigdesk.bench.stock import stock_orders
from sigdesk.bench.window import Operator, drive_offscreen
from sigdesk.desk.actions.back_up import restore
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.settings import Settings
from sigdesk.errors import SigdeskError
from sigdesk.store.store import Store
from sigdesk.ui import app


def measure(inputs: Inputs) -> Iterator[Figure]:
    url, orders = inputs.server, inputs.size(40, 4)
    _fill(inputs)
    address = conninfo_to_dict(url)
    host, port = str(address.get("host", "")), str(address.get("port", 5432))
    if not host or host.startswith("/") or "," in host:
        raise SigdeskError("the server's URL must name one host, since the delay is added over TCP")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        process.submit(_stock, inputs, orders + 1).result()
    with Desk(url) as desk:
        size = f"{desk.history.count():,} decisions on PostgreSQL"
        yield from (replace(figure, name=f"{figure.name}, {size}") for figure in searching(desk, inputs))
    drive_offscreen(inputs)
    with (
        delaying_proxy(host, int(port), inputs.delay_ms / 1000) as near_port,
        Desk(f"{url}{'&' if '?' in url else '?'}hostaddr={LOOPBACK}&port={near_port}") as desk,
    ):
        yield latency("A round trip to the server", [timed(desk.store.time) for _ in range(20)])
        with app.open_window(desk) as window:
            operator = Operator(window)
            waits = [operator.decide() for _ in range(orders)]
    yield latency(f"Decision key to the next order drawn, {size}", waits, 100, percentile=95)
    yield latency(f"Decision key to the next order drawn, {size}", waits)


def _fill(inputs: Inputs) -> None:
    """Copies the large desk into an empty database. The one that an earlier run left is used again."""
    with closing(Store(inputs.server, create=True)) as store:
        if not store.format():
            restore(inputs.desk(large=True), inputs.server)
            store.execute("VACUUM ANALYZE")  # as the server would soon do by itself
        elif not Settings(store).get("demo"):
            raise SigdeskError(f"{store.name} holds a real desk: give the benchmark an empty database")


def _stock(inputs: Inputs, count: int) -> None:
    with Desk(inputs.server) as desk:
        used = desk.store.value(
            "SELECT count(*) FROM files WHERE lower(name) BETWEEN 'order-0' AND 'order-a'"
        )
        stock_orders(desk, inputs.order_files(used + count)[used:], count)
