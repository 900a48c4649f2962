"""Gets an order ready for the operator: straightens its pages, boxes and scores signatures, reads facts."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import cv2

from sigdesk.bugs import report_bug
from sigdesk.desk.actions.prepare import claim_unprepared, release_unprepared, save_preparation
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import NotFound, Unprepared
from sigdesk.desk.rules.findings import Candidate, Findings, Preparation, Suggestion
from sigdesk.desk.rules.orders import WARNINGS, DigitalSignature, Inspection, Order
from sigdesk.desk.scoring import score
from sigdesk.desk.stored_features import features_of
from sigdesk.documents import Document
from sigdesk.documents.renderer import Renderer
from sigdesk.errors import DocumentError, SigdeskError
from sigdesk.intake.reading.ocr import Ocr
from sigdesk.intake.reading.reader import OrderReader, Reading
from sigdesk.intake.signatures import SignatureFinder
from sigdesk.intake.upright import UprightPage, upright_page
from sigdesk.intake.workers import IDLE_SECONDS
from sigdesk.language import ngettext, tr
from sigdesk.store.values import sha256
from sigdesk.vision.box import Box
from sigdesk.vision.image import Image, resize
from sigdesk.vision.ink import is_faxed

_OCR = Ocr()  # All the preparers of a process share its models.
T = TypeVar("T")


@dataclass
class _PageNotes:
    """What one pass over the pages gathers. It keeps no page, so a long file takes no more memory."""

    finder: SignatureFinder = field(default_factory=SignatureFinder)
    turns: dict[int, int] = field(default_factory=dict)
    corrections: dict[int, dict[str, Any]] = field(default_factory=dict)
    fingerprints: dict[int, str] = field(default_factory=dict)  # of the pages with a box
    channel: str | None = None
    warnings: list[tuple[str, str]] = field(default_factory=list)
    pictures: list[tuple[int, Box]] = field(default_factory=list)
    unread: range = range(0)  # the pages from a damaged one on, any of which may be signed

    def add(self, page: UprightPage) -> None:
        self.finder.add(page)
        if page.turn:
            self.turns[page.index] = page.turn
        if page.correction:
            self.corrections[page.index] = page.correction.to_json()
        if self.channel is None or (page.boxes and not self.fingerprints):
            self.channel = _channel(page.image)
        if page.boxes or page.doubtful:
            self.fingerprints[page.index] = sha256(page.image.tobytes())[:32]


def prepare(desk: Desk, order: Order, document: Document, ocr: Ocr | None = None) -> Preparation:
    """Prepares an order without saving it. Without `ocr`, a scan's facts come only from its name or list."""
    notes, reading = _read_pages(desk, order, document, ocr)
    chosen = order.customer_id if order.customer_source == "operator" else None
    customer_id = chosen or (reading.payer.customer.id if reading.payer.customer else None)
    specimens = desk.specimens.in_use(customer_id) if customer_id else []
    choice = notes.finder.choose(desk.verifier, features_of(desk, [specimen.image for specimen in specimens]))
    if splits := _split_pages(order, document, choice.signed_pages):
        return Preparation(splits=splits)
    signatures = tuple(
        score(
            desk,
            found.crop,
            customer_id,
            box=found.box,
            page=found.page,
            turn=found.turn,
            correction=notes.corrections.get(found.page),
            order_id=order.id,
            ahead=True,
        )
        for found in choice.signatures
    )
    findings = Findings(
        notes.turns,
        notes.corrections,
        tuple(Candidate(spot.page, spot.turn, spot.box) for spot in choice.candidates),
        tuple(
            Suggestion(sighting.customer.id, sighting.role, sighting.source, sighting.line, sighting.page)
            for sighting in reading.payer.suggestions
            if sighting.customer
        ),
        reading.payer.question,
    )
    # A signed cover sheet need not be shown, once the payment has been read on another page.
    paying = {fact.page for fact in reading.facts if fact.name == "amount"}
    signed = [page for page in choice.signed_pages if page != choice.cover or page in paying or not paying]
    warnings = [*notes.warnings, *((mark, WARNINGS[mark]) for mark in reading.marks)]
    digital = _digital_signatures(desk, order, document)
    inspection = Inspection(
        tuple(sorted({*notes.unread, *signed})), tuple(warnings), tuple(notes.pictures), digital
    )
    fingerprint = (
        notes.fingerprints[min(found.page for found in choice.signatures)] if choice.signatures else None
    )
    source = "operator" if chosen else reading.payer.source or ""
    return Preparation(
        customer_id, source, notes.channel, signatures, findings, inspection, reading.facts, fingerprint
    )


def _read_pages(desk: Desk, order: Order, document: Document, ocr: Ocr | None) -> tuple[_PageNotes, Reading]:
    reader = OrderReader(desk.customers.by_accounts, ocr, order.file_name, order.details.account)
    notes = _PageNotes(warnings=[("unseen-part", warning) for warning in document.warnings])
    if len(document) > (desk.files.get(order.file_id).page_count or 0):
        words = tr("The file has more attachments than these pages show. Look at the original.")
        notes.warnings.append(("unseen-part", words))
    for index in order.pages:
        try:
            page = upright_page(desk.verifier, document, index)
            notes.add(page)
            reader.read_page(document, page)
            for left, top, right, bottom in (
                document.pasted_pictures(index) if page.boxes or page.doubtful else ()
            ):
                notes.pictures.append((index, Box(*map(round, (left, top, right - left, bottom - top)))))
            notes.warnings += [("damaged", damage) for damage in [document.damage(index)] if damage]
        except DocumentError as error:
            notes.warnings.append(("damaged", str(error)))
            notes.unread = range(index, order.pages.stop)
            break
    return notes, reader.result(tr("Not every page could be read.") if notes.unread else "")


def _digital_signatures(desk: Desk, order: Order, document: Document) -> tuple[DigitalSignature, ...]:
    """Checks the order's digital signatures. Those of an unlocked copy cannot be checked."""
    trusted = [certificate.encode() for certificate in desk.settings.get("trust_list") or ()]
    own = [
        found for found in document.digital_signatures(trusted) if set(found.part.pages) & set(order.pages)
    ]
    is_copy = bool(own) and desk.files.is_locked(order.file_id)
    return tuple(
        DigitalSignature(found.signer, None if is_copy else found.changed, found.trusted) for found in own
    )


def _split_pages(order: Order, document: Document, signed_pages: list[int]) -> tuple[int, ...]:
    """The pages at which further signed attachments begin. An unsigned one stays with the one before."""
    signed = [part for part in document.parts if any(page in part.pages for page in signed_pages)]
    return tuple(part.pages.start for part in signed[1:] if part.pages.start in order.pages)


def _channel(page: Image) -> str:
    if page.ndim == 3:
        half = (page.shape[1] + 1) // 2, (page.shape[0] + 1) // 2
        every_other = cv2.resize(page, half, interpolation=cv2.INTER_NEAREST)
        small = resize(every_other, max(page.shape[1] // 4, 1), max(page.shape[0] // 4, 1))
        red, _, blue = cv2.split(small)
        if cv2.countNonZero(cv2.inRange(cv2.absdiff(red, blue), 30, 255)) > 1e-4 * red.size:
            return "colour"
    return "fax" if is_faxed(page) else "grey"


class Preparer:
    """Prepares a desk's waiting orders, one at a time. Any number of them may share a desk."""

    def __init__(self, desk: Desk, renderer: Renderer, ocr: bool = True) -> None:
        self._desk, self._renderer = desk, renderer
        self._ocr = _OCR if ocr else None
        self._claimed: str | None = None
        self._document: Document | None = None
        self._is_abandoned = False

    def prepare_next(self, only: str | None = None) -> Order | None:
        """Prepares and returns the next waiting order, or the one with the id `only`, if there is any."""
        order = claim_unprepared(self._desk, only)
        if order is None:
            return None
        self._claimed = order.id
        try:
            preparation = self._prepare(order)
            if not self._is_abandoned:
                save_preparation(self._desk, order, preparation)
                self._claimed = None
        except NotFound:  # The order was erased meanwhile.
            pass
        finally:
            self._release()
        return order

    def abandon(self) -> None:
        """Stops for good, and gives the order in hand back to the queue. Any thread may call it."""
        self._is_abandoned = True
        if (document := self._document) is not None:
            document.close()  # This ends the work on a long file at its next page.
        self._release()

    def _release(self) -> None:
        order_id, self._claimed = self._claimed, None
        if order_id:
            release_unprepared(self._desk, order_id)

    def _prepare(self, order: Order) -> Preparation:
        content = self._desk.files.content(order.file_id)
        try:
            with self._renderer.open(content.data, name=content.name) as self._document:
                return prepare(self._desk, order, self._document, self._ocr)
        except Exception as error:
            # A strange order goes to the operator as it is; trouble with the desk or models stops the work.
            if isinstance(error, SigdeskError) and not isinstance(error, DocumentError):
                raise
            cause = error if isinstance(error, DocumentError) else report_bug(error)
            warning = ("unprepared", tr("This order could not be prepared: {}").format(cause))
            return Preparation(inspection=Inspection(tuple(order.pages), (warning,)))
        finally:
            self._document = None


def once_prepared(desk: Desk, change: Callable[[], T]) -> T:
    """Makes a change such as an erasure, after preparing any orders whose customer it must know."""
    with Renderer() as renderer:
        preparer, has_waited = Preparer(desk, renderer), False
        while True:
            try:
                return change()
            except Unprepared as error:
                order_ids = error.order_ids
            if not any(list(map(preparer.prepare_next, order_ids))):
                if not has_waited:
                    seconds = desk.settings.get("lease_seconds") + 60
                    words = ngettext(
                        "Waiting for another worker to prepare orders, for %d second at most.",
                        "Waiting for another worker to prepare orders, for %d seconds at most.",
                        seconds,
                    )
                    logging.getLogger(__name__).warning(words, seconds)
                has_waited = True
                time.sleep(IDLE_SECONDS)
