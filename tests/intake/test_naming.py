"""Mending the locator's boxes along the pen's ink, with the shipped models."""

import numpy as np
import pytest

from sigdesk.intake.signatures import SignatureFinder
from sigdesk.intake.upright import UprightPage
from sigdesk.samples.composite import signed_crop
from sigdesk.samples.handwriting import Hand
from sigdesk.samples.scanning import press
from sigdesk.samples.stamps import make_stamp
from sigdesk.vision.box import Box

HANDS = Hand("Ada Quill", 3), Hand("Bertram Oakes", 8)


@pytest.fixture(scope="module")
def specimens(verifier):
    rng = np.random.default_rng(0)
    return [verifier.describe_many([signed_crop(hand.sign(rng), rng) for _ in range(3)]) for hand in HANDS]


@pytest.fixture(scope="module")
def joint_order():
    """A page with two signatures under one stamp, and their boxes."""
    rng, page, boxes = np.random.default_rng(1), np.full((2339, 1654, 3), 255, np.uint8), []
    for hand in HANDS:
        ink, left = hand.sign(rng), boxes[-1].right + 40 if boxes else 200
        press(page, ink, left, 1800 - len(ink) // 2, (30, 40, 140))
        boxes.append(Box(left, 1800 - len(ink) // 2, ink.shape[1], len(ink)))
    stamp = make_stamp(rng)
    press(page, stamp, boxes[1].x - stamp.shape[1] // 2, 1800 - len(stamp) // 2, (150, 60, 160))
    return page, boxes


def chosen(verifier, page, boxes, specimens):
    finder = SignatureFinder()
    finder.add(UprightPage(0, 0, page, boxes))
    signatures = finder.choose(verifier, specimens).signatures
    assert all(np.array_equal(found.crop, found.box.cut(page)) for found in signatures)
    return sorted((found.box for found in signatures), key=lambda box: box.x)


@pytest.mark.parametrize("fault", ["merged", "cut", "overlapping"])
def test_both_signatures_are_boxed_whole_and_alone(verifier, specimens, joint_order, fault):
    page, (left, right) = joint_order
    given = {
        "merged": [Box.around([left, right])],
        "cut": [Box.between(left.middle[0], left.y, left.right, left.bottom), right],
        "overlapping": [Box.between(left.x, left.y, right.middle[0], left.bottom), right],
    }[fault]
    found = chosen(verifier, page, given, [*specimens[0], *specimens[1]])
    assert [box.overlap(true) > 0.65 for box, true in zip(found, (left, right), strict=True)] == [True, True]


def test_a_strangers_box_stays_as_it_is(verifier, specimens, joint_order):
    page, (left, right) = joint_order
    assert chosen(verifier, page, [left, right], specimens[0])[1] == right


@pytest.mark.parametrize("seed", range(8))
def test_any_box_on_any_page_can_be_searched_around(verifier, specimens, joint_order, seed):
    rng = np.random.default_rng(seed)
    height, width = (int(side) for side in 2 ** rng.uniform(1, 10, 2))
    page = joint_order[0][1700:, 300:][:height, :width, seed % 2 and slice(None)]
    box = Box(0, int(rng.integers(len(page))), int(rng.integers(1, width + 1)), 1)
    assert chosen(verifier, page, [box], specimens[0])
