"""Finds the signatures on a page, and which way up the page is, with one small network.

The network looks at the whole page once it is straightened, and then more closely at each likely place.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sigdesk.vision.box import Box
from sigdesk.vision.image import Image, to_grey
from sigdesk.vision.ink import is_faxed
from sigdesk.vision.joining import with_words_joined
from sigdesk.vision.looking import (
    STRIDE,
    Look,
    distinct,
    enlargement,
    look_at_page,
    look_closer,
    sees_colour,
)
from sigdesk.vision.pens import each_pen_alone
from sigdesk.vision.runtime import Model
from sigdesk.vision.straightening import Correction, box_on_original, find_correction, straightened

# Confidences, chosen on val pages and generated pages.
SIGNED = 0.5  # a page is signed if its best box reaches this
_LIKELY = 0.45  # further boxes on a signed page count from this
_DOUBTFUL = 0.2  # weaker ones are only candidates, down to this
_GLIMPSED = 0.15  # worth a closer look
_TURNED = 0.5  # the first look must be this sure of a turn,
_UPRIGHT = 0.7  # and a look at the turned page this sure that it is now upright

_CLOSER_LOOKS = 4
_WORTH_A_LOOK = 1.25  # enlargement
_CLOSER_SHARE = 0.5  # of a box's confidence, which comes from the closer look
_OUT_OF_PLACE = 0.7  # what is left of the confidence in a box where signatures seldom are
# Confidences run low on forms that the network never saw, and are raised to one of these powers. A fax's are
# not, since its notes and blots would then pass for signatures.
_AT_THE_FOOT, _ELSEWHERE = 0.68, 0.87
_A_PARAGRAPH = 0.02  # ink, as a share of the page


@dataclass(frozen=True)
class Survey:
    boxes: list[Box]  # best first, on the page as it was given; none if it is unsigned
    turn: int  # quarter turns clockwise that make the corrected page upright
    correction: Correction | None
    upright: Image  # the page, corrected and turned
    candidates: list[Box]  # best first, on `upright`: those boxes, and then doubtful ones


def survey(model: Model, page: Image) -> Survey:
    if min(page.shape[:2]) < 2 * STRIDE:
        return Survey([], 0, None, page, [])
    correction = find_correction(page)
    upright, turn, look = _turn_upright(model, straightened(page, correction, 0))
    if sees_colour(model):
        candidates, weakest = _candidates(model, upright, look), _LIKELY
    else:
        candidates, weakest = _candidates_at_a_glance(upright, look), _DOUBTFUL
    signed = candidates and candidates[0].confidence >= SIGNED
    found = [box for box in candidates if signed and box.confidence >= weakest]
    boxes = [box_on_original(box, page.shape, correction, turn) for box in found]
    return Survey(boxes, turn, correction, upright, candidates)


def _turn_upright(model: Model, page: Image) -> tuple[Image, int, Look]:
    """The upright page, its quarter turns, and the look at it."""
    look = look_at_page(model, page)
    turn = int(look.turns.argmax())
    if turn and look.turns[turn] >= _TURNED:
        turned = straightened(page, None, turn)
        if (again := look_at_page(model, turned)).turns[0] >= _UPRIGHT:
            return turned, turn, again
    return page, 0, look


def _candidates(model: Model, page: Image, look: Look) -> list[Box]:
    """The possible signatures, best first, after a closer look at the likeliest."""
    ink = to_grey(look.ink) > 100
    scale = len(ink) / len(page)
    glimpsed = look.boxes(_GLIMPSED)
    weighed = partial(_weighed_by_place, ink=ink, scale=scale, faxed=is_faxed(page[::4, ::4].copy()))
    # The closer looks go to the boxes that have the best chance where they stand.
    chances = np.array([box.confidence for box in weighed(glimpsed)])
    boxes = []
    for rank, box in enumerate(glimpsed[place] for place in np.argsort(-chances)):
        if rank < _CLOSER_LOOKS and (neighbours := _parted_by_pen(model, page, box, scale)):
            boxes += neighbours
        elif rank < _CLOSER_LOOKS and enlargement(box, scale) >= _WORTH_A_LOOK:
            boxes += _reconsidered(box, look_closer(model, page, box, scale))
        else:
            boxes.append(box)
    likely = [box for box in distinct(weighed(boxes)) if box.confidence >= _DOUBTFUL]
    return with_words_joined(likely, page, SIGNED)


def _parted_by_pen(model: Model, page: Image, box: Box, scale: float) -> list[Box]:
    """Two boxes if the box holds two signatures side by side in different colours, and otherwise none."""
    parts = []
    for alone in each_pen_alone(page, box) if box.confidence >= SIGNED else ():
        if part := _signature_in(model, alone, box, scale):
            # It may run on beyond the box, so the next look is centred on it.
            centred = replace(box, x=max(int(part.middle[0] - box.width / 2), 0))
            parts.append(_signature_in(model, alone, centred, scale) or part)
    apart = len(parts) == 2 and max(part.width for part in parts) < 0.75 * Box.around(parts).width
    return parts if apart else []


def _signature_in(model: Model, page: Image, box: Box, scale: float) -> Box | None:
    seen = with_words_joined(look_closer(model, page, box, scale).boxes(SIGNED), page, SIGNED)
    return max((other for other in seen if other.overlap(box)), key=box.overlap, default=None)


def _reconsidered(box: Box, closer: Look) -> list[Box]:
    """The boxes that the closer look finds in place of this one, with the two confidences averaged."""
    seen = [other for other in closer.boxes(_GLIMPSED) if other.overlap(box) > 0.2]
    return [
        replace(other, confidence=(1 - _CLOSER_SHARE) * box.confidence + _CLOSER_SHARE * other.confidence)
        for other in seen or [replace(box, confidence=0)]
    ]


def _weighed_by_place(boxes: list[Box], ink: np.ndarray, scale: float, faxed: bool) -> list[Box]:
    """Lowers the confidence of boxes in unlikely places, since the network does not know where it looks.

    A signature comes at the end of what is written. Handwriting at the head of the page, or with much print
    between it and a signature further down, is nearly always a note or a field's entry.
    """
    others = ink.copy()
    for box in boxes:
        left, top, right, bottom = (round(edge * scale) for edge in (box.x, box.y, box.right, box.bottom))
        others[top:bottom, left:right] = False
    above = np.r_[0, others.sum(axis=1).cumsum()] / others.size
    lowest = max((box.y for box in boxes if box.confidence >= SIGNED), default=0)
    weighed = []
    for box in boxes:
        between = above[int(lowest * scale)] - above[int(box.bottom * scale)]
        down = box.middle[1] * scale / len(ink)
        out_of_place = 1 if down < 0.2 else np.clip(between / _A_PARAGRAPH, 0, 1)
        power = 1 if faxed else _AT_THE_FOOT if down > 0.8 else _ELSEWHERE
        confidence = box.confidence**power * _OUT_OF_PLACE**out_of_place
        weighed.append(replace(box, confidence=float(confidence)))
    return weighed


def _candidates_at_a_glance(page: Image, look: Look) -> list[Box]:
    """The candidates of a format 2 locator. It takes no closer look, so it doubts boxes in the margins."""
    across, down = ((look.corners[:, :2] + look.corners[:, 2:]) / 2 / page.shape[1::-1]).T
    likely = np.where((down < 0.2) | (np.abs(across - 0.5) > 0.4), _OUT_OF_PLACE, 1)
    return replace(look, confidences=look.confidences * likely).boxes(_DOUBTFUL)
