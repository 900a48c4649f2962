"""Reads from the desk for the review screen. These calls block, so they run on worker threads."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from sigdesk.desk.actions.amend import try_box
from sigdesk.desk.cases import load_case
from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.case import Case
from sigdesk.desk.rules.findings import Candidate, Findings
from sigdesk.desk.rules.signature import Signature
from sigdesk.desk.scoring import is_current
from sigdesk.documents.renderer import Renderer
from sigdesk.errors import DocumentError, ModelError
from sigdesk.ui.open_file import OpenFile
from sigdesk.ui.review.state import Review
from sigdesk.ui.review.values import Known, Mark, Reference, ScoredMark, Snapshot

NEAREST_PAST = 3


def open_review(desk: Desk, renderer: Renderer, order_id: str, correcting: bool = False) -> Review:
    """Makes a Review and draws its first page. The window's thread then takes it over."""
    snapshot = read_snapshot(desk, order_id)
    order = snapshot.case.order
    try:
        file = OpenFile.of_file(desk, renderer, order.file_id, order.pages)
        review = Review(snapshot, file, correcting=correcting)
        file.page(review.page)
    except DocumentError as error:
        return Review(snapshot, None, str(error), correcting)
    return review


def read_snapshot(
    desk: Desk, order_id: str, known: Known | None = None, customer_id: str | None = None
) -> Snapshot:
    """Reads the order, and whatever about it is not `known`.

    `customer_id` is for a correction, whose payer the desk learns only with the decision.
    """
    order = desk.orders.get(order_id)
    payer_id, decision_id = customer_id or order.customer_id, order.last_decision_id
    case, earlier, parking_note, in_use = desk.store.together(
        lambda: load_case(desk, order, payer_id),
        lambda: desk.history.get(decision_id) if decision_id else None,
        lambda: desk.decisions.parking_note(order_id),
        lambda: desk.specimens.in_use(payer_id) if payer_id else [],
    )
    is_new = known is None or (order.prepared and order.revision != known.revision)
    preparation = desk.preparations.get(order_id) if is_new else None
    decided = tuple(desk.history.signatures(earlier.id)) if earlier and known is None else ()
    known = known or Known()
    signatures = (*known.signatures, *(decided or (preparation.signatures if preparation else ())))
    stale = _stale(desk, signatures, case.customer_id)
    specimens = tuple(specimen for specimen in in_use if specimen.signatory_id == in_use[0].signatory_id)
    current = [signature for signature in signatures if signature not in stale]
    return Snapshot(
        case,
        earlier,
        parking_note,
        specimens,
        _references(desk, current, known.reference_ids, [specimen.id for specimen in specimens]),
        preparation,
        decided,
        stale,
    )


def score_mark(desk: Desk, case: Case, file: OpenFile, mark: Mark, known: Known, ahead: bool) -> ScoredMark:
    spot = mark.spot
    signature = try_box(
        desk,
        case.order.id,
        spot.box.cut(file.page(spot.page, spot.turn)),
        case.customer_id,
        found=mark.found,
        box=spot.box,
        page=spot.page,
        turn=spot.turn,
        correction=file.corrections.get(spot.page),
        signatory_id=mark.signatory_id,
        ahead=ahead,
    )
    references = _references(desk, [signature], known.reference_ids)
    return ScoredMark(signature, references, tuple(desk.orders.concerns(case.order.id)))


def survey(desk: Desk, file: OpenFile, page: int) -> Findings:
    """Finds which way up a page is, and where it is signed."""
    found = file.survey(desk.verifier, page)
    return Findings(
        {page: found.turn},
        {page: found.correction.to_json()} if found.correction else {},
        tuple(Candidate(page, found.turn, box) for box in found.boxes),
    )


def nearest_past(signature: Signature) -> dict[str, float]:
    """Picks the past signatures that are most like it, and returns their scores by id."""
    scores = sorted(zip(signature.past_scores, signature.past_ids, strict=True), reverse=True)
    return {past_id: score for score, past_id in scores[:NEAREST_PAST]}


def _stale(desk: Desk, signatures: Sequence[Signature], customer_id: str | None) -> tuple[Signature, ...]:
    """Finds the signatures that must be scored again. As a rule there are none, which one check shows."""
    with suppress(ModelError):  # the status bar says so, and the order can still be judged by eye
        if not is_current(desk, signatures, customer_id):
            return tuple(signed for signed in signatures if not is_current(desk, [signed], customer_id))
    return ()


def _references(
    desk: Desk, signatures: Sequence[Signature], known: Collection[str], specimen_ids: Sequence[str] = ()
) -> dict[str, Reference]:
    """Loads the pictures to show beside these signatures, except those that the screen has."""
    specimens = {*specimen_ids, *(id for signature in signatures for id in signature.specimen_ids)}
    new = list(specimens.difference(known))
    references = dict(zip(new, map(Reference, desk.specimens.images(new)), strict=True))
    past_ids = [id for signature in signatures for id in nearest_past(signature) if id not in known]
    for past in desk.past_signatures.get_all(past_ids) if past_ids else ():
        references[past.id] = Reference(desk.image(past.image), past.at)
    return references
