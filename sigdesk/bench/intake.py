"""Times opening files, adding them to the queue and preparing them, from Python."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import cv2

from sigdesk.bench.harness import Figure, latency, rate, time_each, timed
from sigdesk.bench.inputs import Inputs
from sigdesk.demo.cast import SOLE
from sigdesk.desk.actions.claim import claim_order
from sigdesk.desk.actions.decide import decide
from sigdesk.desk.actions.receive import set_listed
from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.decisions import Draft
from sigdesk.desk.rules.facts import Details
from sigdesk.documents import open_document
from sigdesk.documents.renderer import Renderer
from sigdesk.intake.inbox import Inbox, order_files
from sigdesk.intake.preparer_pool import PreparerPool
from sigdesk.intake.watching import FolderWatcher

# The name, whether scans are read, the threads, and the target in pages a second.
_WAYS_TO_PREPARE = (
    ("without OCR, on one core", False, 1, 5),
    ("with OCR, on one core", True, 1, 2),
    ("with OCR, on two cores", True, 2, 3.6),
)


def measure(inputs: Inputs) -> Iterator[Figure]:
    files = inputs.order_files(inputs.size(300, 3))
    _first_page(inputs.scan_300)
    for name, path, target in (
        ("a fax", files[1], None),
        ("a 300 dpi colour scan", inputs.scan_300, 250),
        ("a 600 dpi colour scan", inputs.scan_600, None),
        (f"a {inputs.size(500, 5)}-page PDF", inputs.long_pdf, 250),
    ):
        yield latency(
            f"Open {name} to its first page", time_each(_first_page, [path] * inputs.size(7, 1)), target
        )

    with Desk(inputs.desk(large=False)) as desk, Renderer() as renderer:
        renderer.open(files[0]).close()  # The worker's start is not timed.
        inbox = Inbox(desk, renderer)
        yield rate("Add order files", len(files), timed(lambda: list(inbox.add_all(files))))
        watcher = FolderWatcher(inbox, files[0].parent)
        polls = [timed(lambda: list(watcher.poll())) for _ in range(5)]
        yield latency(f"Poll a folder of {len(files)} known files", polls)

    count = inputs.size(40, 1)
    sets = {"generated orders": files[:count]}
    if inputs.pages:
        given = order_files([inputs.pages])
        sets["the given pages"] = given[:: max(len(given) // count, 1) | 1][:count]
    for name, chosen in sets.items():
        for manner, ocr, workers, floor in _WAYS_TO_PREPARE:
            yield rate(f"Prepare {name} {manner}", *_prepare(inputs, chosen, ocr, workers), floor)


def _first_page(path: Path) -> None:
    with open_document(path) as document:
        document.page(0)


def _prepare(inputs: Inputs, files: list[Path], ocr: bool, workers: int) -> tuple[int, float]:
    """The files' pages, and the seconds to prepare them. Each order has a listed payer, so each is scored."""
    cv2.setNumThreads(1)
    with (
        Desk(inputs.desk(large=False), threads=1) as desk,
        Renderer() as renderer,
        PreparerPool(desk, workers, ocr) as pool,
    ):
        for waiting in desk.queue.list()[2:]:  # Two of the demo's own orders warm the models up.
            decide(desk, Draft(claim_order(desk, waiting.id).id, "reject", "reject-other"))
        list(pool.prepare_waiting())
        added = Inbox(desk, renderer).add_all(files)
        orders = [desk.orders.get(order_id) for file_report in added for order_id in file_report.order_ids]
        for order, payer in zip(orders, cycle(SOLE)):
            set_listed(desk, order.id, Details(account=order.details.account or payer.account))
        return sum(len(order.pages) for order in orders), timed(lambda: list(pool.prepare_waiting()))
