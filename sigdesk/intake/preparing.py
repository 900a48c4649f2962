"""Gets an order ready for the operator: pages upright, signatures boxed, the payer found, the score there."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import cv2

from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import NotFound, Unprepared
from sigdesk.desk.orders import Order
from sigdesk.desk.preparations import Preparation
from sigdesk.documents import Document
from sigdesk.documents.renderer import Renderer
from sigdesk.errors import DocumentError, SigdeskError
from sigdesk.intake.background import IDLE_SECONDS
from sigdesk.intake.findings import Candidate, Findings, Suggestion
from sigdesk.intake.reading.ocr import Ocr
from sigdesk.intake.reading.reader import OrderReader
from sigdesk.intake.signatures import Found, UprightPage, upright_page
from sigdesk.language import tr
from sigdesk.vision.image import Image, resize
from sigdesk.vision.ink import is_faxed
from sigdesk.vision.locator import SIGNED

_MOST_SCORED = 4
T = TypeVar("T")


@dataclass
class _Pass:
    """What one pass over the pages gathers. It keeps no page, so a long file takes no more memory."""

    turns: dict[int, int] = field(default_factory=dict)
    candidates: list[Candidate] = field(default_factory=list)
    sure: list[Found] = field(default_factory=list)
    channel: str | None = None
    doubt: str = ""  # why the payer must be asked for
    warnings: list[str] = field(default_factory=list)


def prepare(desk: Desk, order: Order, document: Document, ocr: Ocr | None = None) -> Preparation:
    """Works an order out without saving it. Without `ocr`, a scan's payer comes from its name or list."""
    reader = OrderReader(desk.customers.by_accounts, ocr, order.file_name, order.details.account)
    seen = _Pass()
    chosen = order.customer_id if order.customer_source == "operator" else None
    if document.mail and document.mail.skipped:
        seen.warnings.append(
            tr("Attachments that cannot be shown: {}.").format(", ".join(document.mail.skipped))
        )
    unseen = range(0)
    for index in order.pages:
        try:
            page = upright_page(desk.verifier, document, index)
            _note_page(seen, page)
            reader.read_page(document, page)
        except DocumentError as error:
            seen.warnings.append(str(error))
            seen.doubt = tr("Not every page could be read.")
            unseen = range(index, order.pages.stop)  # any of them may be signed
            break
    payer = reader.result(seen.doubt).payer
    customer_id = chosen or (payer.customer.id if payer.customer else None)
    signatures = tuple(
        desk.scoring.score(
            found.crop,
            customer_id,
            box=found.box,
            page=found.page,
            turn=found.turn,
            order_id=order.id,
            ahead=True,
        )
        for found in seen.sure
    )
    findings = Findings(
        seen.turns,
        tuple(sorted(seen.candidates, key=lambda candidate: -candidate.box.confidence)),
        tuple(
            Suggestion(one.customer.id, one.role, one.source, one.line, one.page)
            for one in payer.suggestions
            if one.customer
        ),
        payer.question,
        " ".join(seen.warnings),
    )
    signed_pages = tuple(sorted({*unseen, *(candidate.page for candidate in seen.candidates)}))
    source = "operator" if chosen else payer.source or ""
    return Preparation(customer_id, source, seen.channel, signed_pages, signatures, findings.to_json())


def _note_page(seen: _Pass, page: UprightPage) -> None:
    if page.turn:
        seen.turns[page.index] = page.turn
    if seen.channel is None or (page.boxes and not seen.candidates):
        seen.channel = _channel(page.image)
    seen.candidates += [Candidate(page.index, page.turn, box) for box in page.boxes]
    seen.sure += [page.cut(box) for box in page.boxes if box.confidence >= SIGNED]
    seen.sure = sorted(seen.sure, key=lambda found: -found.box.confidence)[:_MOST_SCORED]


def _channel(page: Image) -> str:
    if page.ndim == 3:
        small = resize(page[::2, ::2], max(page.shape[1] // 4, 1), max(page.shape[0] // 4, 1))
        red, _, blue = cv2.split(small)
        if cv2.countNonZero(cv2.inRange(cv2.absdiff(red, blue), 30, 255)) > 1e-4 * red.size:
            return "colour"
    return "fax" if is_faxed(page) else "grey"


class Preparer:
    """Prepares a desk's waiting orders, one at a time. Any number of them may share a desk."""

    def __init__(self, desk: Desk, renderer: Renderer, ocr: bool = True) -> None:
        self._desk, self._renderer = desk, renderer
        self._ocr = Ocr() if ocr else None
        self._claimed: str | None = None

    def prepare_next(self, only: str | None = None) -> Order | None:
        """The order that it took, or None if none is waiting."""
        order = self._desk.preparations.claim_next(only)
        if order is None:
            return None
        self._claimed = order.id
        try:
            self._desk.preparations.save(order, self._prepare(order))
            self._claimed = None
        except NotFound:  # erased meanwhile
            pass
        finally:
            self.release()
        return order

    def release(self) -> None:
        """Gives back the order in hand, if any. Any thread may call it."""
        order_id, self._claimed = self._claimed, None
        if order_id:
            self._desk.preparations.release(order_id)

    def _prepare(self, order: Order) -> Preparation:
        content = self._desk.files.content(order.file_id)
        try:
            with self._renderer.open(content.data, content.password, name=content.name) as document:
                return prepare(self._desk, order, document, self._ocr)
        except Exception as error:
            # A strange order goes to the operator as it is; trouble with the desk or models stops the work.
            if isinstance(error, SigdeskError) and not isinstance(error, DocumentError):
                raise
            warning = tr("This order could not be prepared: {}").format(error)
            return Preparation(signed_pages=tuple(order.pages), findings=Findings(warning=warning).to_json())


def once_prepared(desk: Desk, change: Callable[[], T]) -> T:
    """Makes a change that must know whose the waiting orders are, such as an erasure. Prepares them first."""
    with Renderer() as renderer:
        preparer = Preparer(desk, renderer)
        while True:
            try:
                return change()
            except Unprepared as error:
                order_ids = error.order_ids
            if not any(list(map(preparer.prepare_next, order_ids))):
                time.sleep(IDLE_SECONDS)  # another worker has them
