"""Stocks a desk with prepared orders, for the suites that drive the window."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from sigdesk.bench.inputs import Inputs
from sigdesk.demo.cast import SOLE
from sigdesk.demo.past import accepted_orders
from sigdesk.desk.actions.claim import park_order
from sigdesk.desk.actions.generate import fill
from sigdesk.desk.actions.prepare import save_preparation
from sigdesk.desk.actions.receive import receive_file
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.files import Source
from sigdesk.desk.records.queue import QueueFilter
from sigdesk.desk.rules.findings import Preparation
from sigdesk.desk.rules.orders import Order
from sigdesk.documents.renderer import Renderer
from sigdesk.intake.inbox import Inbox
from sigdesk.intake.preparing import prepare
from sigdesk.vision.verifier import HISTORY


@dataclass(frozen=True)
class DeskContents:
    large: bool  # the large desk, or a new one
    orders: int  # open and prepared
    pages: int  # different pages among those orders
    arrivals: int  # files that the desk has not seen


def stock_desk(inputs: Inputs, stock: DeskContents) -> tuple[Path, list[Path]]:
    """Returns the desk's path and the arrivals. The payer of the first order has a full history."""
    path, files = inputs.desk(stock.large), inputs.order_files(stock.pages + stock.arrivals)
    with Desk(path) as desk:
        _add_history(desk)
        stock_orders(desk, files[: stock.pages], stock.orders)
    return path, files[stock.pages :]


def stock_orders(desk: Desk, files: Sequence[Path], count: int) -> None:
    """Leaves only `count` orders open, all prepared: one for each file, and then the same pages again."""
    _put_demo_orders_aside(desk)
    prepared = []
    with Renderer() as renderer:
        for file_report in Inbox(desk, renderer).add_all(files):
            order = desk.orders.get(file_report.order_ids[0])
            with renderer.open(file_report.path) as document:
                preparation = prepare(desk, order, document)
            save_preparation(desk, order, preparation)
            prepared.append((order, preparation))
    for number, (order, preparation) in enumerate(islice(cycle(prepared), count - len(files))):
        _repeat(desk, order, preparation, f"R-{number}")


def _add_history(desk: Desk) -> None:
    latest = desk.store.time() - timedelta(desk.settings.get("history_days"))
    times = [latest - timedelta(minutes=minutes) for minutes in range(HISTORY, 0, -1)]
    fill(desk, accepted_orders(desk, SOLE[0], times, np.random.default_rng(13)))


def _put_demo_orders_aside(desk: Desk) -> None:
    """Each gets an empty preparation, so that the window's worker has nothing to do."""
    for order in desk.queue.list(QueueFilter(("open", "referred"))):
        save_preparation(desk, order, Preparation())
        if order.state == "open":
            park_order(desk, order.id)


def _repeat(desk: Desk, order: Order, preparation: Preparation, reference: str) -> None:
    """Adds the order's page as a new file, with the same preparation, and not flagged as a copy."""
    content = desk.files.content(order.file_id)
    data = content.data + f"% {reference}\n".encode()
    source = Source(f"{reference}-{content.name}", len(data))
    (order_id,) = receive_file(desk, source, data, 1, replace(order.details, reference=reference)).order_ids
    signatures = tuple(replace(signature, searched=None) for signature in preparation.signatures)
    save_preparation(
        desk, desk.orders.get(order_id), replace(preparation, signatures=signatures, fingerprint=None)
    )
