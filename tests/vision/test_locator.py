import cv2
import numpy as np
import pytest

from sigdesk.evaluation.locating import evaluate_locator
from sigdesk.samples.handwriting import Hand
from sigdesk.samples.layouts import LAYOUTS
from sigdesk.samples.pages import make_declaration, make_order
from sigdesk.samples.people import make_customer, make_payment
from sigdesk.samples.photos import photographed
from sigdesk.samples.scanning import press
from sigdesk.vision.box import Box
from sigdesk.vision.image import resize
from sigdesk.vision.joining import with_words_joined


def order(seed, **options):
    rng = np.random.default_rng(seed)
    return make_order(make_payment(rng, make_customer(rng)), rng, **options)


@pytest.mark.parametrize("channel", ["colour", "grey", "fax"])
def test_the_first_box_is_the_signature_under_a_stamp(verifier, channel):
    for seed, layout in enumerate(LAYOUTS):
        page = order(seed, layout=layout, channel=channel, stamped=True)
        assert verifier.locate(page.image)[0].overlap(page.boxes[0]) > 0.5


def test_a_stamp_alone_is_no_signature(verifier):
    for seed, layout in enumerate(LAYOUTS):
        assert verifier.locate(order(seed, layout=layout, signatures=[], stamped=True).image) == []


@pytest.mark.parametrize("seed", range(3))
def test_a_declaration_has_three_specimens(verifier, seed):
    rng = np.random.default_rng(seed)
    page = make_declaration(make_customer(rng), rng)
    found = verifier.locate(page.image)
    assert len(found) == 3
    assert all(max(map(true.overlap, found)) > 0.7 for true in page.boxes)
    assert [box.confidence for box in found] == sorted((box.confidence for box in found), reverse=True)


@pytest.mark.parametrize("scale", [0.5, 2])
def test_boxes_are_in_the_pixels_of_the_page(verifier, scale):
    page = order(5, layout="form")
    height, width = (int(side * scale) for side in page.image.shape[:2])
    (true,) = page.boxes
    scaled = Box(*(int(side * scale) for side in (true.x, true.y, true.width, true.height)))
    assert verifier.locate(resize(page.image, width, height))[0].overlap(scaled) > 0.7


@pytest.mark.parametrize("turns", range(4))
def test_the_turn_makes_a_fax_upright(verifier, turns):
    for layout in ("letter", "slip"):
        turned = np.ascontiguousarray(np.rot90(order(6, layout=layout, channel="fax").image, turns))
        assert verifier.survey(turned).turn == turns


@pytest.mark.parametrize(
    "shape", [(1, 1), (0, 5), (3, 4000), (16, 20000), (2200, 1700), (640, 690, 3), (1401, 1399)]
)
@pytest.mark.parametrize("shade", [0, 128, 255])
def test_an_empty_page_has_no_box_and_is_not_turned(verifier, shape, shade):
    survey = verifier.survey(np.full(shape, shade, np.uint8))
    assert (survey.boxes, survey.turn) == ([], 0)


def test_handwritten_entries_are_seldom_boxed_and_never_first(verifier):
    further = 0
    for seed in range(6):
        page = order(seed, layout="form", by_hand=True, stamped=True)
        first, *others = verifier.locate(page.image)
        assert first.overlap(page.boxes[0]) > 0.5
        further += len(others)
    assert further <= 3


def test_words_are_joined_only_if_close_together_on_one_line():
    page, name = np.full((2339, 1654), 255, np.uint8), Box(200, 1200, 160, 130, 0.7)
    assert with_words_joined([name, Box(400, 1180, 200, 160, 0.8)], page, 0.5) == [
        Box(200, 1180, 400, 160, 0.8)
    ]
    below, apart, whole = (
        Box(400, 1300, 200, 160, 0.8),
        Box(470, 1180, 200, 160, 0.8),
        Box(380, 1180, 400, 160, 0.8),
    )
    for other in below, apart, whole:
        assert with_words_joined([name, other], page, 0.5) == [other, name]


@pytest.mark.parametrize(("degrees", "turns"), [(15, 0), (-8, 1), (4, 2)])
def test_a_photos_box_is_in_the_photos_pixels(verifier, degrees, turns):
    photo = photographed(order(4, layout="form"), np.random.default_rng(turns), degrees)
    (true,) = photo.boxes
    marked = np.zeros(photo.image.shape[:2], np.uint8)
    marked[true.y : true.bottom, true.x : true.right] = 1
    image, marked = (np.ascontiguousarray(np.rot90(picture, turns)) for picture in (photo.image, marked))
    assert verifier.locate(image)[0].overlap(Box(*cv2.boundingRect(marked))) > 0.6


def test_most_touching_signatures_in_two_pens_get_two_boxes(verifier):
    blank, parted = order(1, layout="slip", signatures=[]).image, 0
    for seed in range(5):
        rng, image, x, boxes = np.random.default_rng(seed), blank.copy(), 500, []
        for name, colour in (("Ruth Okafor", (20, 20, 25)), ("Piet Lammers", (25, 45, 160))):
            ink = Hand(name, seed).sign(rng, 360)
            press(image, ink, x, 900 - len(ink) // 2, colour)
            boxes.append(Box(x, 900 - len(ink) // 2, ink.shape[1], len(ink)))
            x += ink.shape[1] - 35
        found = verifier.locate(image)
        parted += all(max(map(true.overlap, found)) > 0.5 for true in boxes)
    assert parted >= 4


def test_squared_paper_is_left_upright(verifier):
    page = order(2, layout="letter")
    page.image[::39] //= 2
    page.image[:, ::39] //= 2
    survey = verifier.survey(page.image)
    assert survey.turn == 0
    assert survey.boxes[0].overlap(page.boxes[0]) > 0.5


def test_it_finds_the_signatures_on_real_letters(verifier, public_data):
    figures = evaluate_locator(verifier, public_data / "tobacco", "val")
    assert figures.first_box_right >= 0.95 * figures.signed_pages
    assert figures.unsigned_with_box <= 0.05 * figures.unsigned_pages


def test_a_signature_at_the_head_of_a_page_is_found(verifier):
    page = order(7, layout="letter", channel="digital")
    (true,) = page.boxes
    moved = np.roll(page.image, 150 - true.y, axis=0)
    assert verifier.locate(moved)[0].overlap(Box(true.x, 150, true.width, true.height)) > 0.7
