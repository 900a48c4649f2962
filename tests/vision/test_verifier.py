import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest

from sigdesk import ModelError
from sigdesk.evaluation.alterations import ALTERATIONS, pasted
from sigdesk.evaluation.cleaning import measure_cleaning
from sigdesk.samples.composite import blank_paper, signed_crop
from sigdesk.samples.handwriting import Hand
from sigdesk.samples.scanning import CHANNELS, press, scan
from sigdesk.samples.stamps import make_stamp
from sigdesk.vision.features import Features
from sigdesk.vision.image import resize

HAND, STRANGER = Hand("Anna Bergmann", 1), Hand("Tomas Keller", 2)


def signed(seed, hand=HAND, channel="colour", stamped=False):
    rng = np.random.default_rng(seed)
    stamp = make_stamp(np.random.default_rng(seed), "Keller & Sons Ltd") if stamped else None
    return signed_crop(hand.sign(rng), rng, channel, stamp)


@pytest.fixture(scope="module")
def specimens(verifier):
    return verifier.describe_many([signed(seed) for seed in range(3)])


def test_genuine_outranks_forged_which_outranks_a_stranger(verifier, specimens):
    rng = np.random.default_rng(10)
    inks = ([write(rng) for _ in range(3)] for write in (HAND.sign, HAND.forge, STRANGER.sign))
    genuine, forged, strange = (
        [verifier.compare(signed_crop(ink, rng), specimens) for ink in row] for row in inks
    )
    assert min(result.score for result in genuine) > max(result.score for result in forged)
    assert np.mean([result.score for result in forged]) > max(result.score for result in strange)
    assert "match" in {result.band for result in genuine}
    assert {result.band for result in strange} == {"mismatch"}
    assert not any(result.reasons for result in genuine)


def test_crops_features_and_stored_features_score_alike(verifier, specimens):
    crop = signed(5, channel="fax", stamped=True)
    cleaned, features = verifier.examine(crop)
    stored = [Features.from_bytes(one.to_bytes()) for one in (features, *specimens)]
    result = verifier.compare(crop, [signed(seed) for seed in range(3)])
    assert result == verifier.compare(features, specimens) == verifier.compare(stored[0], stored[1:])
    assert result.condition == "several/stamped/fax"
    assert np.array_equal(cleaned, verifier.clean(crop))


def test_a_small_blurred_signature_is_not_taken_for_a_stamp(verifier):
    inks = (Hand("Ida Moe", seed).sign(np.random.default_rng(seed)) for seed in range(12))
    small = (cv2.GaussianBlur(resize(ink, 90, 45), (0, 0), 1.2) for ink in inks)
    described = verifier.describe_many([(255 - 220 * ink / ink.max()).astype(np.uint8) for ink in small])
    assert sum(not features.problem for features in described) >= 10


@pytest.mark.parametrize("channel", CHANNELS)
def test_the_cleaner_takes_the_stamp_and_keeps_the_pen(verifier, channel):
    stamped = signed(7, channel=channel, stamped=True)
    kept, gone, added = measure_cleaning(signed(7, channel=channel), stamped, verifier.clean(stamped))
    assert (kept > 0.9, gone > 0.9, added) == (True, True, 0)


def test_any_image_is_cleaned_without_gaining_ink_and_never_matches(verifier, specimens):
    rng = np.random.default_rng(0)
    for _ in range(12):
        height, width = np.exp(rng.uniform(0, 7, 2)).astype(int)
        image = rng.integers(rng.integers(255), 256, (height, width, 3)[: rng.integers(2, 4)], np.uint8)
        cleaned, features = verifier.examine(image[::-1])
        assert cleaned.shape == image.shape
        assert (cleaned >= image[::-1]).all()
        assert verifier.compare(features, specimens).band in ("unscorable", "mismatch")


def _no_signatures():
    rng = np.random.default_rng(0)
    white = np.full((160, 440), 255, np.uint8)
    yield "blank", white
    yield "black", white * 0
    yield "empty", white[:0]
    yield "a few pixels", resize(signed(0), 12, 6)
    yield "ruled line", cv2.line(white.copy(), (0, 100), (440, 104), 0, 2)
    yield "slanting line", cv2.line(white.copy(), (20, 140), (420, 20), 0, 3)
    yield "smudge", cv2.blur(cv2.ellipse(white.copy(), ((220, 80), (180, 60), 10), 60, -1), (15, 15))
    yield "specks", cv2.erode(np.where(rng.random(white.shape) < 6e-4, 0, white), np.ones((3, 3)))
    yield "print", cv2.putText(white.copy(), "Authorised signature", (10, 90), 0, 1.2, 0, 2)
    for channel in CHANNELS:
        stamp = np.pad(make_stamp(rng), 20)
        paper = blank_paper(stamp.shape, rng)
        press(paper, stamp, 0, 0, (40, 60, 170))
        yield f"stamp alone, {channel}", scan(paper, channel, rng)


@pytest.mark.parametrize("crop", [pytest.param(crop, id=name) for name, crop in _no_signatures()])
def test_what_is_no_signature_is_unscorable_on_either_side(verifier, specimens, crop):
    features = verifier.describe(crop)
    for result in (verifier.compare(features, specimens), verifier.compare(specimens[0], [features])):
        assert (result.score, result.band, len(result.reasons)) == (None, "unscorable", 1)


def test_unusable_and_repeated_specimens_do_not_count(verifier, specimens):
    questioned, blank = verifier.describe(signed(5)), np.full((99, 299), 255, np.uint8)
    alone = verifier.compare(questioned, specimens[:1])
    padded = verifier.compare(questioned, [specimens[0], blank, specimens[0]])
    assert (padded.score, padded.condition) == (alone.score, alone.condition)
    assert padded.specimen_scores == (*alone.specimen_scores, None, *alone.specimen_scores)
    assert verifier.compare(questioned, []).reasons == ("no-specimen",)


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_specimen_that_was_scanned_twice_counts_once(verifier, specimens, channel):
    questioned, again = (
        verifier.describe(signed(5)),
        pasted(signed(0), channel, False, np.random.default_rng(1)),
    )
    once, twice = (verifier.compare(questioned, given) for given in (specimens[:2], [*specimens[:2], again]))
    assert (twice.score, twice.specimen_scores) == (
        once.score,
        (*once.specimen_scores, once.specimen_scores[0]),
    )


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_pasted_specimen_keeps_its_score_and_is_no_match(verifier, specimens, channel):
    result = verifier.compare(pasted(signed(1), channel, False, np.random.default_rng(4)), specimens)
    assert (result.band, result.reasons) == ("unsure", ("copy",))
    assert result.specimen_scores[1] > result.thresholds.match


def test_a_signature_mostly_under_a_stamp_is_unsure(verifier, specimens):
    crop = signed(5)
    bars = np.zeros(crop.shape[:2], np.float32)
    bars[np.arange(len(bars)) % 36 < 24] = 1
    press(crop, bars, 0, 0, (35, 35, 42))
    result = verifier.compare(scan(crop, "fax", np.random.default_rng(0)), specimens)
    assert (result.band, result.reasons) == ("unsure", ("buried",))


def test_a_loose_box_and_another_resolution_hardly_move_the_score(verifier, specimens):
    crop = signed(5)
    loose = cv2.copyMakeBorder(crop, 150, 40, 60, 300, cv2.BORDER_CONSTANT, value=crop[0, 0].tolist())
    sized = [resize(crop, int(crop.shape[1] * scale), int(crop.shape[0] * scale)) for scale in (0.75, 3)]
    scores = [verifier.compare(image, specimens).score for image in (crop, loose, *sized)]
    assert np.ptp(scores) < 0.05


def test_the_specimen_of_someone_else_is_the_odd_one(verifier, specimens):
    assert verifier.odd_specimens(specimens) == []
    assert verifier.odd_specimens([specimens[0], verifier.describe(signed(0, STRANGER)), specimens[1]]) == [1]


def test_the_heat_map_glows_for_a_stranger_and_not_for_a_copy(verifier):
    crop = signed(0)
    same, other = (verifier.explain(crop, specimen) for specimen in (crop, signed(0, STRANGER)))
    assert same.overlay.shape == same.heat.shape == same.removed.shape == crop.shape
    glow = [np.mean(one.heat[..., 0] > one.heat[..., 2] + 30.0) for one in (same, other)]
    assert glow[0] < 0.001 < 0.05 < glow[1]
    assert verifier.explain(crop, np.full_like(crop, 255)) is None


def test_a_signature_that_anyone_could_copy_needs_more(verifier, specimens):
    letter = Hand("C", 1)
    simple = verifier.describe_many([signed(0, letter)])
    assert (verifier.is_simple(simple), verifier.is_simple(specimens)) == (True, False)
    result = verifier.compare(signed(1, letter), simple)
    assert result.simple
    assert result.thresholds.match > verifier.calibration.thresholds[result.condition].match


def test_the_name_is_the_same_in_a_forgery_and_not_in_a_stranger(verifier, specimens):
    rng = np.random.default_rng(0)
    assert verifier.same_name(signed_crop(HAND.forge(rng), rng), specimens) > 0.5
    assert verifier.same_name(signed(0, STRANGER), specimens) < 0.5
    assert verifier.same_name(np.full((99, 299), 255, np.uint8), specimens) == 0


def test_light_ink_on_a_dark_ground_is_read_as_a_positive(verifier, specimens):
    crop = signed(5)
    assert verifier.compare(255 - crop, specimens) == verifier.compare(crop, specimens)


@pytest.mark.parametrize("name", ["table rules", "squared paper", "guilloche", "dithered shading", "pencil"])
def test_a_match_survives_a_poor_ground(verifier, specimens, name):
    assert verifier.compare(ALTERATIONS[name](signed(5)), specimens).band == "match"


def test_a_picture_too_faint_or_too_coarse_to_judge_is_unsure(verifier, specimens):
    crop = signed(5, channel="grey")
    faint = (255 - (255 - crop) * 0.27).astype(np.uint8)
    for poor in faint, resize(crop, crop.shape[1] // 6, crop.shape[0] // 6):
        result = verifier.compare(poor, specimens)
        assert (result.band, result.reasons) == ("unsure", ("poor",))


def test_a_callers_mistakes_are_named(verifier, specimens):
    with pytest.raises(TypeError, match="uint8"):
        verifier.describe(np.zeros((50, 90)))
    with pytest.raises(ModelError, match="other models"):
        verifier.compare(replace(specimens[0], version="earlier"), specimens)


def test_scoring_needs_neither_qt_nor_torch():
    program = "import sys, sigdesk; sigdesk.Verifier().warm_up(); "
    program += "sys.exit('torch' in sys.modules or 'PySide6' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
