"""A model folder that a bank made with commit a751781 scores as it did."""

import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from sigdesk import Verifier
from sigdesk.evaluation.alterations import pasted
from sigdesk.paths import MODELS
from sigdesk.vision.bands import Calibration, Thresholds
from sigdesk.vision.manifest import ROLES
from tests.vision.test_verifier import STRANGER, signed

STORED = Path(__file__).with_name("format-2")


@pytest.fixture(scope="module")
def old_folder(tmp_path_factory):
    """That commit's own models, which are too large to keep twice."""
    folder = shutil.copytree(STORED, tmp_path_factory.mktemp("old") / "models")
    for role in ROLES:
        command = ["git", "show", f"a751781:models/{role}.onnx"]
        shown = shutil.which("git") and subprocess.run(command, capture_output=True, cwd=STORED, check=False)
        if not shown or shown.returncode:
            pytest.skip("the repository's history is not here")
        (folder / f"{role}.onnx").write_bytes(shown.stdout)
    return folder


def test_its_scores_and_bands_are_those_of_that_commit(old_folder):
    verifier = Verifier(old_folder)
    specimens = verifier.describe_many([signed(seed) for seed in range(3)])
    results = [
        verifier.compare(signed(5), specimens),
        verifier.compare(signed(6, channel="fax", stamped=True), specimens[:1]),
        verifier.compare(signed(0, STRANGER), specimens),
    ]
    assert [result.score for result in results] == pytest.approx([0.95266, 0.95393, 0.08924], abs=2e-3)
    assert [result.band for result in results] == ["match", "match", "mismatch"]


def test_its_comparer_takes_history_only_to_tell_a_copy(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "models")
    manifest = json.loads((folder / "manifest.json").read_text())
    for role in ("locator", "cleaner", "verifier"):
        file = Path(shutil.copy(MODELS / f"{role}.onnx", folder))
        manifest["sha256"][role] = hashlib.sha256(file.read_bytes()).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))
    verifier = Verifier(folder)
    questioned, specimen, *history = verifier.describe_many([signed(seed) for seed in range(5)])
    alone, helped = (verifier.compare(questioned, [specimen], history=past) for past in ([], history))
    assert (helped.score, helped.band, helped.history_scores) == (alone.score, alone.band, (None,) * 3)
    copy = pasted(signed(3), "grey", False, np.random.default_rng(4))
    assert verifier.compare(copy, [specimen], history=history).reasons == ("copy",)
    assert verifier.same_name(questioned, [specimen]) is None


def test_the_bands_that_a_desk_stored_still_load():
    stored = json.loads((STORED / "manifest.json").read_text())["calibration"] | {"own_data": True}
    calibration = Calibration.from_json(stored)
    for condition, thresholds in stored["thresholds"].items():
        assert calibration.thresholds_for(condition, simple=True) == Thresholds(**thresholds)
    assert (calibration.tested, calibration.counts) == (stored["tested"], {})
    assert calibration.calibrated_here("several/stamped/fax")
