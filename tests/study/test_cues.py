"""Sources in which something other than the handwriting marks the forgeries."""

import numpy as np
import pytest

from sigdesk.study.create import create_study
from sigdesk.study.raters import open_booklet
from sigdesk.study.report import study_report
from sigdesk.study.settings import StudyError
from sigdesk.study.storage import study_names
from sigdesk.vision.image import decode_png
from tests.study.material import FORTY, drawn_source


def test_fair_images_are_left_as_they_are(local, tmp_path):
    study = create_study(local, "fair", drawn_source(tmp_path), FORTY)
    assert {(cue.original, cue.shown, cue.levelled) for cue in study.cues} == {(None, None, False)}
    assert {pair.levelled_questioned_image for pair in study.pairs} == {None}


@pytest.mark.parametrize(
    ("cue", "forgeries", "measure"),
    [
        ("paper", {"paper": (250, 250, 250)}, np.median),
        ("paper", {"paper": (245, 235, 225)}, lambda image: np.median(image[..., 0])),
        ("ink", {"ink": (120, 120, 120)}, np.min),
        ("ink", {"ink": (0, 0, 120)}, np.ndim),
        ("size", {"width": 240}, lambda image: image.shape[1]),
    ],
)
def test_what_gives_the_answer_away_is_levelled(local, tmp_path, cue, forgeries, measure):
    study = create_study(local, "marked", drawn_source(tmp_path, **forgeries), FORTY)
    found = next(each for each in study.cues if each.name == cue)
    assert (found.original, found.shown, found.levelled) == (1, None, True)
    for rater in study.raters:
        trials = open_booklet(local, rater.code).trials
        shown = [decode_png(image) for trial in trials for image in (trial.specimen, trial.questioned)]
        assert len(set(map(measure, shown))) == 1
        assert all(image.min() < 128 for image in shown)
    # The originals stay, for the models and so that an erasure finds them.
    originals = {file.read_bytes() for file in tmp_path.glob("*.png")}
    assert {local.store.blob(pair.questioned_image) for pair in study.pairs} <= originals


def test_a_channel_that_gives_the_answer_away_is_refused_or_reported(local, tmp_path):
    faxed = drawn_source(tmp_path, channel="fax")
    with pytest.raises(StudyError, match=r"could get 100% right .* The channel"):
        create_study(local, "faxed", faxed, FORTY)
    assert study_names(local) == []
    report = study_report(create_study(local, "faxed", faxed, FORTY, allow_cues=True))
    assert "Not fully blind: raters could get 100% right from this alone: The channel." in report.warnings
