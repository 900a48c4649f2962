import json

import cv2
import numpy as np
import pytest

from sigdesk.samples.pages import make_order
from sigdesk.samples.people import make_customer, make_payment
from sigdesk.samples.photos import photograph
from sigdesk.samples.scanning import scan
from sigdesk.vision.box import Box
from sigdesk.vision.image import resize, to_grey
from sigdesk.vision.ink import is_faxed
from sigdesk.vision.straightening import Correction, box_on_original, find_correction, straightened


@pytest.fixture(scope="module")
def page():
    rng = np.random.default_rng(3)
    image = make_order(make_payment(rng, make_customer(rng)), rng, layout="form", channel="digital").image
    return resize(image, 827, 1170)


def likeness(one, other):
    """Of where the print lies, to within some 2 mm."""
    small = [resize(to_grey(image), 105, 148)[3:-3, 3:-3].ravel() for image in (one, other)]
    return np.corrcoef(*small)[0, 1]


def turned(page, degrees):
    move = cv2.getRotationMatrix2D((page.shape[1] / 2, page.shape[0] / 2), degrees, 1)
    return cv2.warpAffine(page, move, page.shape[1::-1], borderValue=(255, 255, 255))


@pytest.mark.parametrize("channel", ["colour", "grey", "fax"])
def test_a_scan_needs_no_correction(page, channel):
    assert find_correction(scan(turned(page, 0.6), channel, np.random.default_rng(0))) is None


@pytest.mark.parametrize("seed", range(6))
def test_a_photo_becomes_the_page_again(page, seed):
    photo, _ = photograph(page, np.random.default_rng(seed))
    sheet = straightened(photo, find_correction(photo), 0)
    assert likeness(sheet, page) > 0.6
    assert len(sheet) / sheet.shape[1] == pytest.approx(297 / 210, rel=0.05)
    assert np.percentile(to_grey(sheet), 25) > 230


def test_a_sheet_that_runs_out_of_the_photo_keeps_all_that_shows(page):
    photo, _ = photograph(page, np.random.default_rng(1), degrees=4)
    corners = np.array(find_correction(photo[:1150]).perspective)
    assert corners[2:, 1].min() > 0.99


@pytest.mark.parametrize("degrees", [-30, -3, 2, 10])
def test_a_crooked_fax_is_levelled_and_stays_black_and_white(page, degrees):
    fax = scan(turned(page, degrees), "fax", np.random.default_rng(0))
    correction = find_correction(fax)
    assert correction.skew == pytest.approx(-degrees, abs=0.4)
    assert is_faxed(straightened(fax, correction, 0))


def test_a_signature_alone_on_a_page_is_not_levelled():
    page = np.full((1170, 827), 255, np.uint8)
    cv2.putText(page, "Underlined", (300, 600), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 1.5, 0, 2)
    cv2.line(page, (290, 612), (560, 612), 0, 2)
    assert find_correction(turned(page, 25)) is None


def test_a_negative_is_inverted_but_a_dim_photo_is_not(page):
    assert np.array_equal(straightened(255 - page, find_correction(255 - page), 0), page)
    dark_desk = np.random.default_rng(0).integers(0, 70, (200, 150, 3), np.uint8)
    photo, _ = photograph(page // 2, np.random.default_rng(0), desk=dark_desk)
    assert not find_correction(photo).negative


def test_a_white_panel_on_a_tinted_form_is_not_taken_for_the_sheet(page):
    tinted = (page * 0.75).astype(np.uint8)
    tinted[250:700, 60:770] = page[250:700, 60:770]
    assert (find_correction(tinted) or Correction()).perspective is None


def test_a_dark_band_across_a_photographed_sheet_does_not_cut_off_its_foot(page):
    banded = page.copy()
    banded[900:1000, 30:-30] = 40
    photo, move = photograph(banded, np.random.default_rng(2))
    foot = cv2.perspectiveTransform(np.array([[(827.0, 1170), (0, 1170)]]), move)[0]
    corners = np.array(find_correction(photo).perspective) * photo.shape[1::-1]
    assert np.abs(corners[2:] - foot).max() < 25


@pytest.mark.parametrize("seed", range(12))
def test_a_stored_correction_leads_a_box_back_to_its_mark(seed):
    rng = np.random.default_rng(seed)
    corners = np.array([(0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9)]) + rng.uniform(-0.08, 0.08, (4, 2))
    perspective = tuple(map(tuple, corners.tolist())) if seed % 3 else None
    correction = Correction(perspective=perspective, skew=float(rng.uniform(-20, 20)) * (seed % 2))
    assert Correction.from_json(json.loads(json.dumps(correction.to_json()))) == correction

    page, (x, y) = np.full((400, 300), 255, np.uint8), rng.integers((80, 100), (220, 300)).tolist()
    cv2.circle(page, (x, y), 12, 0, -1)
    box = Box(*cv2.boundingRect((straightened(page, correction, seed % 4) < 128).view(np.uint8)))
    assert box_on_original(box, page.shape, correction, seed % 4).overlap(Box(x - 12, y - 12, 25, 25)) > 0.7
