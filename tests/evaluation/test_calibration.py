from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from sigdesk.evaluation.calibration import LIMITS, UNCALIBRATED, fit_thresholds
from sigdesk.evaluation.labels import Signature, Trial
from sigdesk.evaluation.trials import Scored
from sigdesk.vision.bands import CONDITIONS, Thresholds
from sigdesk.vision.verifier import Result

CONDITION = "several/stamped/fax"
MEANS = {"genuine": 2.5, "forged": -2.5, "other": -5}
CURRENT = dict.fromkeys(CONDITIONS, Thresholds(0.2, 0.8))


def draw(rng, truth, writers, each):
    """Writers differ from each other as much as one writer's signatures do."""
    return expit(MEANS[truth] + rng.normal(0, 1, (writers, 1)) + rng.normal(0, 1, (writers, each)))


def scored(rng, writers, truths=tuple(MEANS)):
    def trial(truth, writer):
        signature = Signature(Path(), str(writer))
        return Trial((signature,), signature, truth)

    return [
        Scored(trial(truth, writer), Result(score, "unsure", condition=CONDITION))
        for truth in truths
        for writer, scores in enumerate(draw(rng, truth, writers, 10))
        for score in scores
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
    before, after = (
        fit_thresholds(part, UNCALIBRATED.thresholds | {CONDITION: Thresholds(0, 0)})
        for part in (once, once + again)
    )
    assert after[CONDITION].match == pytest.approx(before[CONDITION].match, abs=0.01)


def test_without_forgeries_match_never_gets_laxer():
    fitted = fit_thresholds(scored(np.random.default_rng(0), 20, ("genuine", "other")), CURRENT)[CONDITION]
    assert fitted.match == 0.8
    assert fitted.mismatch != 0.2


@pytest.mark.parametrize("writers", [0, 4])
def test_too_few_writers_move_nothing(writers):
    assert fit_thresholds(scored(np.random.default_rng(0), writers), CURRENT) == CURRENT


def test_conditions_that_were_not_seen_keep_their_thresholds():
    fitted = fit_thresholds(scored(np.random.default_rng(0), 10), CURRENT)
    assert [name for name in CONDITIONS if fitted[name] != CURRENT[name]] == [CONDITION]


def test_uncalibrated_models_are_always_unsure():
    assert {one.band(score) for one in UNCALIBRATED.thresholds.values() for score in (0, 1)} == {"unsure"}
