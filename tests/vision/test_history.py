"""Past signatures sharpen the score, and never outvote the specimens."""

import numpy as np
import pytest
from scipy.special import logit

from sigdesk.evaluation.alterations import pasted
from sigdesk.samples.composite import signed_crop
from sigdesk.vision.verifier import HISTORY
from sigdesk.vision.weighing import MOST_LIFT, MOST_PAST
from tests.vision.test_verifier import HAND, STRANGER, signed


@pytest.fixture(scope="module")
def genuine(verifier):
    return verifier.describe_many([signed(seed) for seed in range(9)])


def test_past_signatures_make_up_for_a_single_specimen(verifier, genuine):
    questioned, specimen, *past = genuine
    alone, helped = (verifier.compare(questioned, [specimen], history=given) for given in ([], past))
    assert (alone.condition, helped.condition) == ("one/unstamped/scan", "history/unstamped/scan")
    assert helped.score != alone.score
    assert (helped.band, helped.specimen_band) == ("match", alone.band)
    assert helped.specimen_scores == alone.specimen_scores
    assert min(helped.history_scores) > helped.thresholds.mismatch


def test_what_is_unusable_repeated_or_another_persons_is_not_used(verifier, genuine):
    questioned, specimens, past = genuine[0], genuine[1:4], genuine[4:7]
    useless = [np.full((99, 299), 255, np.uint8), signed(0, STRANGER), specimens[0], past[0]]
    plain, padded = (verifier.compare(questioned, specimens, history=one) for one in (past, past + useless))
    assert (padded.score, padded.history_scores[:6]) == (
        plain.score,
        (*plain.history_scores, None, None, None),
    )


def test_one_or_two_past_signatures_change_nothing(verifier, genuine):
    alone, helped = (
        verifier.compare(genuine[0], genuine[1:4], history=past) for past in ([], genuine[4:6] * 4)
    )
    assert (helped.score, helped.condition, set(helped.history_scores)) == (
        alone.score,
        alone.condition,
        {None},
    )


def test_a_history_of_someone_else_does_not_let_them_in(verifier, genuine):
    questioned, *past = (signed(seed, STRANGER) for seed in range(5))
    result = verifier.compare(questioned, genuine[:3], history=past)
    assert (result.band, set(result.history_scores)) == ("mismatch", {None})


def test_a_history_of_forgeries_lifts_the_next_by_a_bounded_step(verifier, genuine):
    rng = np.random.default_rng(0)
    forgeries = verifier.describe_many([signed_crop(HAND.forge(rng), rng) for _ in range(6)])
    for place, forgery in enumerate(forgeries):
        others = forgeries[:place] + forgeries[place + 1 :]
        alone, poisoned = (verifier.compare(forgery, genuine[:3], history=past) for past in ([], others))
        assert logit(poisoned.score) - logit(alone.score) <= MOST_LIFT / 2 + 1e-6
        assert alone.band == "match" or poisoned.band != "match"


def test_only_the_newest_are_looked_at(verifier, genuine):
    newest = (genuine[4:] * HISTORY)[:HISTORY]
    few = verifier.compare(genuine[0], genuine[1:4], history=newest)
    many = verifier.compare(genuine[0], genuine[1:4], history=[*newest, *["would be a TypeError"] * 2000])
    assert (many.score, many.history_scores) == (few.score, (*few.history_scores, *[None] * 2000))


def test_a_pasted_past_signature_is_flagged(verifier, genuine):
    copy = pasted(signed(7), "grey", False, np.random.default_rng(4))
    assert verifier.compare(copy, genuine[:3]).reasons == ()
    result = verifier.compare(copy, genuine[:3], history=genuine[3:])
    assert (result.band, result.specimen_band, result.reasons) == ("unsure", "unsure", ("copy",))


def test_the_newest_eight_count_and_a_copy_of_any_other_is_still_flagged(verifier, genuine):
    crops = [signed(seed) for seed in range(20, 23)]
    past = [*genuine[1:], *verifier.describe_many(crops)]
    result = verifier.compare(pasted(crops[-1], "fax", False, np.random.default_rng(0)), genuine[:1], past)
    assert [score is not None for score in result.history_scores] == [True] * MOST_PAST + [False] * 3
    assert result.reasons == ("copy",)


def test_a_copy_of_an_old_past_signature_is_flagged_if_that_is_given_as_features(verifier, genuine):
    copy = pasted(signed(7), "grey", False, np.random.default_rng(4))
    recent = [verifier.describe(signed(number)) for number in (4, 5, 6)] * 30
    assert verifier.compare(copy, genuine[:3], history=recent).reasons == ()
    old = verifier.describe(signed(7))
    assert verifier.compare(copy, genuine[:3], history=[*recent, old]).reasons == ("copy",)
