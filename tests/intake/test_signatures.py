"""The choice among an order's boxes, on pages whose boxes are given."""

import numpy as np
import pytest

from sigdesk.intake.declarations import signature_rows
from sigdesk.intake.signatures import SignatureFinder
from sigdesk.intake.upright import UprightPage
from sigdesk.vision.box import Box

SIGNATORY, STRANGER = 10, 20  # the shade that a box is filled with


class Names:
    """Knows a name by its shade, and has no score to give."""

    def same_name(self, crop, specimens):
        return float(crop[0, 0] in specimens)

    def boxes_like(self, area, near, specimens):
        return []


def page(index, *marks, lines=10):
    image = np.full((1400, 1000), 255, np.uint8)
    for line in range(lines):
        image[100 + 20 * line : 106 + 20 * line, 100:900] = 0
    for box, shade in marks:
        image[box.y : box.bottom, box.x : box.right] = shade
    boxes = sorted((box for box, _ in marks), key=lambda box: -box.confidence)
    sure = [box for box in boxes if box.confidence >= 0.5]
    return UprightPage(index, 0, image, sure, None, boxes[len(sure) :])


def choose(*pages, specimens=()):
    finder = SignatureFinder()
    for upright in pages:
        finder.add(upright)
    return finder.choose(Names(), specimens)


def places(choice):
    return [(found.page, found.box.x) for found in choice.signatures]


def signature(x, confidence=0.8):
    return Box(x, 900, 280, 100, confidence)


INITIALS = Box(860, 1280, 80, 50, 0.95)


@pytest.mark.parametrize("pages", [2, 40])
def test_an_initialled_list_opens_on_its_last_pages_signatures(pages):
    initialled = [page(index, (INITIALS, SIGNATORY)) for index in range(pages - 1)]
    last = page(
        pages - 1, (signature(100), SIGNATORY), (signature(500, 0.7), SIGNATORY), (INITIALS, SIGNATORY)
    )
    choice = choose(*initialled, last)
    assert places(choice) == [(pages - 1, 100), (pages - 1, 500)]
    assert choice.signed_pages == [pages - 1]
    assert choice.candidates[-1].box == INITIALS


def test_a_small_signature_is_no_initial_on_an_order_of_one_page():
    assert places(choose(page(0, (signature(100), SIGNATORY), (INITIALS, SIGNATORY)))) == [(0, 860), (0, 100)]


@pytest.mark.parametrize("specimens", [(), (SIGNATORY,)])
def test_a_cover_sheets_signature_is_offered_and_not_scored(specimens):
    cover, order = page(0, (signature(100, 0.9), STRANGER), lines=3), page(1, (signature(500), SIGNATORY))
    choice = choose(cover, order, specimens=specimens)
    assert (places(choice), choice.cover, choice.signed_pages) == ([(1, 500)], 0, [0, 1])
    assert [candidate.page for candidate in choice.candidates] == [1, 0]


def test_a_genuine_cover_does_not_hide_a_strangers_signature_on_the_order():
    cover, order = page(0, (signature(100), SIGNATORY), lines=3), page(1, (signature(500), STRANGER))
    assert (1, 500) in places(choose(cover, order, specimens=[SIGNATORY]))


def test_the_name_finds_a_doubtful_joint_signature_and_drops_a_stray_box():
    order = page(
        0,
        (signature(50, 0.85), SIGNATORY),
        (signature(390, 0.3), SIGNATORY),
        (signature(700, 0.55), STRANGER),
    )
    assert places(choose(order)) == [(0, 50), (0, 700)]
    assert places(choose(order, specimens=[SIGNATORY])) == [(0, 50), (0, 390)]


def test_a_strangers_clear_signature_is_still_scored():
    beside = page(0, (signature(100), SIGNATORY), (signature(500, 0.85), STRANGER))
    assert places(choose(beside, specimens=[SIGNATORY])) == [(0, 100), (0, 500)]
    assert places(choose(page(0, (signature(500), STRANGER)), specimens=[SIGNATORY])) == [(0, 500)]


def test_two_lines_are_joined_only_if_together_they_are_more_like_the_name():
    class WholeNames(Names):
        def __init__(self, height):
            self.same_name = lambda crop, _: 0.99 if len(crop) == height else 0.6

    finder = SignatureFinder()
    finder.add(page(0, (signature(100), SIGNATORY), (Box(140, 1010, 280, 100, 0.3), SIGNATORY)))
    assert [found.box.height for found in finder.choose(WholeNames(210), [SIGNATORY]).signatures] == [210]
    assert [found.box.height for found in finder.choose(WholeNames(100), [SIGNATORY]).signatures] == [
        100,
        100,
    ]


def test_an_unsigned_order_has_no_choice():
    choice = choose(page(0, (signature(100, 0.25), STRANGER)), specimens=[SIGNATORY])
    assert (choice.signatures, choice.candidates, choice.signed_pages) == ([], [], [])


@pytest.mark.parametrize("seed", range(5))
def test_a_cards_signatures_are_grouped_by_row(seed):
    rng = np.random.default_rng(seed)
    boxes = [
        Box(200 + 260 * column, 400 + 150 * row + int(rng.integers(-15, 16)), 220, int(rng.integers(80, 120)))
        for row in range(6)
        for column in range(3)
    ]
    rows = signature_rows(page(0, *((boxes[place], SIGNATORY) for place in rng.permutation(18))))
    assert [[found.box for found in row.signatures] for row in rows] == [
        boxes[n : n + 3] for n in range(0, 18, 3)
    ]
