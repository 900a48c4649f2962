"""Joins the words of one signature, which the locator may box one by one."""

from dataclasses import replace

from sigdesk.vision.box import Box
from sigdesk.vision.image import Image
from sigdesk.vision.pens import each_pen_alone

_WIDEST = 0.29  # of the page's short side, or some 6 cm; two people's signatures take more room
_GAP, _LEVEL = 0.5, 0.7  # as shares of the higher box's height, and of the lower one's


def with_words_joined(boxes: list[Box], page: Image, weakest: float) -> list[Box]:
    """The boxes, best first. Those of at least `weakest` are joined if close, level and in one pen."""
    joined: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.confidence):
        for place, better in enumerate(joined):
            if box.confidence >= weakest and _are_one(better, box, page):
                joined[place] = replace(Box.around([better, box]), confidence=better.confidence)
                break
        else:
            joined.append(box)
    return joined


def _are_one(one: Box, other: Box, page: Image) -> bool:
    whole, (lower, higher) = Box.around([one, other]), sorted((one.height, other.height))
    return (
        whole.width <= _WIDEST * min(page.shape[:2])
        and whole.width - one.width - other.width <= _GAP * higher
        and lower + higher - whole.height >= _LEVEL * lower
        and not each_pen_alone(page, whole)
    )
