"""The demo's study: short, on generated signatures, with both arms, and ready to rate."""

from sigdesk.desk.desk import Desk
from sigdesk.study.create import create_study
from sigdesk.study.records import Study
from sigdesk.study.settings import StudySettings
from sigdesk.study.sources import generated


def create_demo_study(desk: Desk) -> Study:
    settings = StudySettings(pairs=24, forged=33, subsets=2, assisted_per_pair=1, practice=2, checks=2)
    return create_study(desk, "demo", generated(12, seed=0), settings)
