"""Eighteen simulated raters of known accuracy rate a study in the real window, and the report finds it."""

import os
import random
from collections import defaultdict
from statistics import fmean

import pytest

from sigdesk.study.create import create_study
from sigdesk.study.report import study_report
from sigdesk.study.settings import StudySettings
from sigdesk.study.sources import from_file
from sigdesk.study.storage import load_study
from sigdesk.study.tables import in_one_line
from sigdesk.ui.study.launch import desk_window
from tests.study.material import entry
from tests.ui.study.simulated import truth_of

ACCURACIES = [0.80 + 0.01 * rater for rater in range(18)]


def run_study(desk, sit_at, index, settings):
    study = create_study(desk, "simulated", from_file(index), settings)
    seat, truth, rng = sit_at(desk_window(desk)), truth_of(index), random.Random(0)
    sittings = [
        seat.rate(r.code, truth, known, rng) for r, known in zip(study.raters, ACCURACIES, strict=True)
    ]
    by_pair = defaultdict(list)
    for sitting in sittings:
        for pair, right in sitting.items():
            by_pair[pair].append(right)
    assert [len(rights) for rights in by_pair.values()] == [3] * settings.pairs

    report = study_report(load_study(desk, "simulated"))
    assert all("may not have looked" in warning for warning in report.warnings)  # they answer at once
    for rater, sitting in enumerate(sittings, 1):
        assert entry(report, "Each person", f"Rater {rater}", "Right").value == pytest.approx(
            fmean(sitting.values())
        )
    majority, individuals = (found for _, found in report.headline[:2])
    assert majority.value == pytest.approx(fmean(sum(rights) >= 2 for rights in by_pair.values()))
    assert individuals.value == pytest.approx(fmean(map(fmean, by_pair.values())))
    assert individuals.low < fmean(ACCURACIES) < individuals.high
    assert desk.verify().problem is None
    return report


def test_a_short_study(desk, sit_at, index, scripted, hasty):
    run_study(desk, sit_at, index, StudySettings(pairs=48, forged=50, practice=0))


@pytest.mark.skipif(
    not os.environ.get("SIGDESK_FULL_STUDY"), reason="takes minutes: set SIGDESK_FULL_STUDY=1"
)
def test_the_papers_study_on_the_public_orders(desk, sit_at, public_data, hasty):
    report = run_study(desk, sit_at, public_data / "orders" / "index.csv", StudySettings())
    print(f"\nSimulated at {fmean(ACCURACIES):.1%}")
    for name, found in report.headline:
        print(f"{name}: {in_one_line(found)}")
