from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from sigdesk.evaluation.calibration import UNCALIBRATED, FitOptions, fit_thresholds, left_out_by_set, propose
from sigdesk.evaluation.labels import LabelledSignature, Trial
from sigdesk.evaluation.limits import LIMITS
from sigdesk.evaluation.rates import EvaluationError
from sigdesk.evaluation.trials import Scored
from sigdesk.evaluation.validation import validation_figures
from sigdesk.vision.bands import CONDITIONS, Thresholds
from sigdesk.vision.verifier import Result

CONDITION = "several/stamped/fax"
MEANS = {"genuine": 2.5, "forged": -2.5, "other": -5}
CURRENT = replace(UNCALIBRATED, thresholds=dict.fromkeys(CONDITIONS, Thresholds(0.2, 0.8)))


def draw(rng, truth, writers, each):
    """Writers differ from each other as much as one writer's signatures do."""
    return expit(MEANS[truth] + rng.normal(0, 1, (writers, 1)) + rng.normal(0, 1, (writers, each)))


def scored(rng, writers, truths=tuple(MEANS), each=10, **result):
    def one(truth, writer, number, score):
        signature = LabelledSignature(
            Path(f"{truth}-{writer}-{number}"), str(writer), dataset="ab"[writer % 2]
        )
        band = CURRENT.thresholds[CONDITION].band(score)
        return Scored(
            Trial((signature,), signature, truth), Result(score, band, condition=CONDITION, **result)
        )

    return [
        one(truth, writer, number, score)
        for truth in truths
        for writer, scores in enumerate(draw(rng, truth, writers, each))
        for number, score in enumerate(scores)
    ]


def test_the_limits_hold_on_new_writers_and_most_genuine_signatures_match():
    rng = np.random.default_rng(0)
    new = {truth: draw(rng, truth, 4000, 5) for truth in MEANS}
    fitted = [fit_thresholds(scored(rng, 20), CURRENT)[CONDITION] for _ in range(12)]
    for truth in ("forged", "other"):
        assert sum(np.mean(new[truth] >= one.match) <= LIMITS[truth] for one in fitted) >= 9
    assert sum(np.mean(new["genuine"] < one.mismatch) <= LIMITS["genuine"] for one in fitted) >= 9
    assert np.mean([new["genuine"] >= one.match for one in fitted]) > 0.75


def test_a_writer_who_was_forged_more_often_does_not_count_for_more():
    once = scored(np.random.default_rng(0), 20, ["forged"])
    easiest = max(once, key=lambda one: one.result.score).trial.questioned.writer
    again = [one for one in once if one.trial.questioned.writer == easiest] * 9
    before, after = (fit_thresholds(part, UNCALIBRATED) for part in (once, once + again))
    assert after[CONDITION].match == pytest.approx(before[CONDITION].match, abs=0.01)


def test_without_forgeries_match_never_gets_laxer():
    fitted = fit_thresholds(scored(np.random.default_rng(0), 20, ("genuine", "other")), CURRENT)[CONDITION]
    assert fitted.match == 0.8
    assert fitted.mismatch != 0.2


@pytest.mark.parametrize("writers", [0, 4])
def test_too_few_writers_move_nothing(writers):
    assert fit_thresholds(scored(np.random.default_rng(0), writers, ["other"]), CURRENT) == CURRENT.thresholds


def test_conditions_that_were_not_seen_keep_their_thresholds():
    fitted = fit_thresholds(scored(np.random.default_rng(0), 10), CURRENT)
    assert [name for name in CONDITIONS if fitted[name] != CURRENT.thresholds[name]] == [CONDITION]


def test_pooled_conditions_share_their_thresholds():
    fitted = fit_thresholds(scored(np.random.default_rng(0), 20), CURRENT, FitOptions(pooled=True))
    assert fitted["several/unstamped/scan"] == fitted[CONDITION] != fitted["one/stamped/fax"]


def test_the_worst_set_can_raise_match():
    comparisons = scored(np.random.default_rng(0), 40, ["forged"])
    trial = comparisons[0].trial
    apart = replace(trial, questioned=replace(trial.questioned, dataset="c"))
    comparisons.append(Scored(apart, Result(0.95, "match", condition=CONDITION)))
    usual, guarded = (fit_thresholds(comparisons, CURRENT, FitOptions(worst_set=one)) for one in (None, 0.04))
    assert usual[CONDITION].match < 0.95 < guarded[CONDITION].match


def test_uncalibrated_models_are_always_unsure():
    assert {one.band(score) for one in UNCALIBRATED.thresholds.values() for score in (0, 1)} == {"unsure"}


def test_a_few_forgeries_can_raise_match_but_not_lower_it():
    rng = np.random.default_rng(0)
    few = scored(rng, 6, ["genuine"]) + scored(rng, 6, ["forged"], each=6)
    proposal = propose({"several": few}, CURRENT, "here")
    assert proposal.accepted().thresholds[CONDITION].match >= 0.8
    assert 'With so few skilled forgeries (36), the threshold of "match" can only rise' in proposal.notes[0]
    good = replace(few[-1], result=replace(few[-1].result, score=0.9))
    assert fit_thresholds([*few[:60], good], CURRENT)[CONDITION].match > 0.9
    assert fit_thresholds(scored(rng, 60), CURRENT)[CONDITION].match < 0.8
    assert fit_thresholds(scored(rng, 60), CURRENT, FitOptions(biased=True))[CONDITION].match >= 0.8


@pytest.mark.parametrize("writers", [6, 20])
def test_swapped_labels_are_refused(writers):
    other_way = {"genuine": "forged", "forged": "genuine"}
    honest = scored(np.random.default_rng(0), writers, list(other_way))
    swapped = [replace(one, trial=replace(one.trial, truth=other_way[one.trial.truth])) for one in honest]
    with pytest.raises(EvaluationError, match="labels are not swapped"):
        propose({"several": swapped}, CURRENT, "here").accepted()


def test_bands_that_break_a_limit_on_writers_left_out_are_refused():
    rng = np.random.default_rng(0)
    forgeries = scored(rng, 4, ["forged"])
    perfect = [replace(one, result=replace(one.result, score=0.99)) for one in forgeries[:10]]
    proposal = propose({"several": scored(rng, 8, ["genuine"]) + perfect + forgeries[10:]}, CURRENT, "here")
    assert proposal.refusals == [
        "25.0% of the skilled forgeries (40 in all) would be a match, where the limit is 2.0%"
    ]


def test_a_stricter_limit_raises_match_and_is_recorded():
    comparisons = {"several": scored(np.random.default_rng(0), 20)}
    usual, strict = (
        propose(comparisons, CURRENT, "", FitOptions(LIMITS | {"forged": limit})) for limit in (0.05, 0.005)
    )
    assert strict.calibration.thresholds[CONDITION].match > usual.calibration.thresholds[CONDITION].match
    assert strict.calibration.limits["forged"] == 0.005


def test_each_condition_says_what_was_calibrated_here():
    comparisons = {"several": scored(np.random.default_rng(0), 8, ["genuine", "other"])}
    calibration = propose(comparisons, CURRENT, "here", own_data=True).accepted()
    assert [name for name in CONDITIONS if calibration.calibrated_here(name, "mismatch")] == [CONDITION]
    assert not calibration.calibrated_here(CONDITION, "match")
    assert calibration.counts == {"several": {"genuine": 80, "other": 80}}


def test_forgeries_of_simple_signatures_count_against_their_own_higher_threshold():
    simple = scored(np.random.default_rng(0), 20, ["forged"], simple=True)
    plain, cautious = (fit_thresholds(simple, replace(CURRENT, caution=one))[CONDITION] for one in (1, 1.4))
    assert cautious.match < plain.match


def test_a_set_that_is_left_out_cannot_move_its_own_thresholds():
    comparisons = scored(np.random.default_rng(0), 40)
    easy = [
        replace(one, result=replace(one.result, score=0.999)) if one.trial.questioned.dataset == "a" else one
        for one in comparisons
    ]
    shares = left_out_by_set({"several": easy}, CURRENT, FitOptions())
    assert [shares[name]["several"]["forged"]["match"] for name in "ab"] == [1, 0]


def test_a_validation_says_what_is_kept_broken_and_too_thin():
    rng = np.random.default_rng(0)
    comparisons = scored(rng, 100, ["genuine"]) + scored(rng, 10, ["other"])
    comparisons += [
        replace(one, result=replace(one.result, band="match")) for one in scored(rng, 6, ["forged"])
    ]
    figures = validation_figures({"several": comparisons})
    groups = figures["groups"]["several"]
    verdicts = {truth: one["verdict"] for truth, one in groups["all"].items()}
    assert verdicts == {"genuine": "kept", "forged": "broken", "other": "too few"}
    assert (groups["set a"]["forged"]["errors"]["count"], groups["set a"]["forged"]["verdict"]) == (
        30,
        "too few",
    )
    assert "too few other people to show the limit of 0.1% at all" in figures["thin"][-1]
