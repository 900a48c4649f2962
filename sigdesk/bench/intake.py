"""Opening files, taking them in and preparing them, from Python."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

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
from sigdesk.intake.preparing import Preparer
from sigdesk.intake.watching import FolderWatcher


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
        renderer.start()
        inbox = Inbox(desk, renderer)
        yield rate("Add order files", len(files), timed(lambda: list(inbox.add_all(files))))
        watcher = FolderWatcher(inbox, files[0].parent)
        polls = [timed(lambda: list(watcher.poll())) for _ in range(5)]
        yield latency(f"Poll a folder of {len(files)} known files", polls)

    pages = order_files([inputs.pages]) if inputs.pages else files
    for ocr, count, target in (False, inputs.size(60, 2), 5), (True, inputs.size(20, 1), 1):
        yield _prepare(inputs, pages[:: max(len(pages) // count, 1) | 1][:count], ocr, target)


def _first_page(path: Path) -> None:
    with open_document(path) as document:
        document.page(0)


def _prepare(inputs: Inputs, files: list[Path], ocr: bool, target: float) -> Figure:
    """As the background worker does it, on one thread. Each order has a listed payer, so each is scored."""
    with Desk(inputs.desk(large=False), threads=1) as desk, Renderer() as renderer:
        preparer = Preparer(desk, renderer, ocr)
        for waiting in desk.queue.list()[2:]:  # two of the demo's own orders warm the models up
            decide(desk, Draft(claim_order(desk, waiting.id).id, "reject", "reject-other"))
        list(iter(preparer.prepare_next, None))
        order_ids = [one for added in Inbox(desk, renderer).add_all(files) for one in added.order_ids]
        for order, payer in zip(map(desk.orders.get, order_ids), cycle(SOLE)):
            set_listed(desk, order.id, Details(account=order.details.account or payer.account))
        pages = sum(len(desk.orders.get(one).pages) for one in order_ids)
        seconds = timed(lambda: list(iter(preparer.prepare_next, None)))
    source = "the given" if inputs.pages else "generated"
    return rate(
        f"Prepare {source} pages {'with' if ocr else 'without'} OCR, on one core", pages, seconds, target
    )
