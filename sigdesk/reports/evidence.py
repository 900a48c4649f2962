"""One decision as a PDF evidence sheet: who decided what, on which images, and its place in the log."""

import io
from pathlib import Path
from typing import Any

import cv2

from sigdesk.desk.desk import Desk
from sigdesk.desk.records.history import Decision
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.reasons import REASON_CODES
from sigdesk.desk.rules.signature import Signature
from sigdesk.documents.renderer import Renderer
from sigdesk.errors import DocumentError, SigdeskError
from sigdesk.language import tr
from sigdesk.reports.page import render_page
from sigdesk.reports.story import past_images, story_of
from sigdesk.reports.words import OBSTACLES, score_note
from sigdesk.reports.writers import replacing
from sigdesk.store.values import sha256
from sigdesk.vision.image import Image, resize, to_rgb
from sigdesk.vision.straightening import Correction, straightened

_PAPER, _TEXT_AREA = (0, 0, 595, 842), (36, 30, 559, 812)  # A4, in points
_LONGEST_PAGE_SIDE = 1700
_BOX_COLOUR = (47, 95, 208)


def export_evidence(desk: Desk, decision_id: str, path: Path) -> None:
    desk.require(Permission.EXPORT)
    if path.suffix.lower() != ".pdf":
        raise SigdeskError(tr("an evidence sheet is a PDF: end the name {} with .pdf").format(path.name))
    with desk.store.snapshot():
        facts = _facts(desk, desk.history.get(decision_id))
    with replacing(path) as draft:
        sheet = _lay_out(render_page("evidence.html", **facts))
        draft.write_bytes(sheet)
        desk.log_export("evidence", decision=decision_id, sha256=sha256(sheet))


def export_evidence_from(location: str, decision_id: str, path: Path) -> None:
    """Opens the desk and exports the sheet, for a worker process."""
    with Desk(location) as desk:
        export_evidence(desk, decision_id, path)


def _facts(desk: Desk, decision: Decision) -> dict[str, Any]:
    signatures = desk.history.signatures(decision.id)
    signatories = desk.customers.signatories(decision.customer_id) if decision.customer_id else []
    try:
        pages, why_no_pages = _pages(desk, decision, signatures) if decision.file_name else [], ""
    except DocumentError as error:  # as for a kind of file that an earlier release took
        pages, why_no_pages = [], str(error)
    return {
        "decision": decision,
        "reasons": REASON_CODES,
        "obstacles": OBSTACLES,
        "score_note": score_note,
        "signatures": [
            (signature, desk.specimens.images(signature.specimen_ids), past_images(desk, signature))
            for signature in signatures
        ],
        "signatories": {signatory.id: signatory.name for signatory in signatories},
        "pages": pages,
        "why_no_pages": why_no_pages,
        "story": story_of(desk, decision.order_id),
        "entry": desk.history.entry(decision.id),
        "head": desk.store.head(),
        "desk_name": desk.name,
        "login": desk.login,
    }


def _pages(desk: Desk, decision: Decision, signatures: tuple[Signature, ...]) -> list[tuple[int, Image]]:
    """Draws each signed page as it was turned, with its boxes, or an unsigned order's first page."""
    content = desk.files.content(decision.file_id)
    views = sorted({(signature.page, signature.turn) for signature in signatures}) or [
        (decision.pages.start, 0)
    ]
    corrections = {
        signature.page: Correction.from_json(signature.correction)
        for signature in signatures
        if signature.correction
    }
    pages = []
    with Renderer() as renderer, renderer.open(content.data, name=content.name) as document:
        for number, turn in views:
            page = to_rgb(straightened(document.page(number), corrections.get(number), turn))
            shrink = min(_LONGEST_PAGE_SIDE / max(page.shape), 1)
            page = resize(page, *(max(round(side * shrink), 1) for side in page.shape[1::-1]))
            for box in (
                signature.box
                for signature in signatures
                if (signature.page, signature.turn) == (number, turn)
            ):
                area = [round(length * shrink) for length in (box.x, box.y, box.width, box.height)]
                cv2.rectangle(page, area, _BOX_COLOUR, 3)
            pages.append((number, page))
    return pages


def _lay_out(html: str) -> bytes:
    import pymupdf  # slow to load, and the window's own process never needs it

    pdf = io.BytesIO()
    writer = pymupdf.DocumentWriter(pdf)
    # MuPDF unescapes text twice, so "&amp;#55;" would come out as "7". An empty element prevents that.
    html = html.replace("&amp;", "&amp;<span></span>")
    pymupdf.Story(html).write(writer, lambda *_: (pymupdf.Rect(_PAPER), _TEXT_AREA, None))
    writer.close()
    with pymupdf.open(stream=pdf) as document:
        document.subset_fonts()
        return document.tobytes(garbage=3, deflate=True)
