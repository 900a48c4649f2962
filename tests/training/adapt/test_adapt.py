import json
import shutil
from collections import Counter
from itertools import cycle
from pathlib import Path

import pytest

from sigdesk.desk.actions.install_models import install_models

pytest.importorskip("torch")

from sigdesk.cli.main import main
from sigdesk.desk.desk import Desk
from sigdesk.evaluation.labels import Labels, read_index
from sigdesk.evaluation.trials import Trials
from sigdesk.paths import MODELS
from sigdesk.training.adapt import signatures
from sigdesk.training.adapt.comparison import compare_models
from sigdesk.vision.manifest import Manifest, write_manifest
from sigdesk.vision.verifier import Verifier
from tests.evaluation.generated import write_signatures
from tests.training.adapt.desks import fill_desk


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    return read_index(write_signatures(tmp_path_factory.mktemp("data") / "plain", [""] * 15, 3, 1))


def test_customers_split_three_to_one_to_one_and_always_alike():
    splits = [signatures.split_of(str(number)) for number in range(2000)]
    assert Counter(splits) == pytest.approx({"train": 1200, "val": 400, "test": 400}, abs=60)
    assert splits == [signatures.split_of(str(number)) for number in range(2000)]


def test_a_desks_models_are_adapted_judged_and_installed(labelled, tmp_path, monkeypatch, capsys):
    out, location = tmp_path / "new", str(tmp_path / "desk")
    with Desk(location, create=True) as desk:
        fill_desk(desk, labelled)
        customers = sorted(one.id for one in desk.customers.search("made"))
        current = desk.verifier.versions
    monkeypatch.setattr(signatures, "split_of", dict(zip(customers, cycle(("train", "val", "test")))).get)
    assert main(["train", "adapt", "--desk", location, "--out", str(out), "--steps", "1"]) == 0
    assert "On 5 signatories kept out" in capsys.readouterr().out

    comparison, new = json.loads((out / "comparison.json").read_text()), Verifier(out)
    assert (comparison["current_models"], comparison["new_models"]) == (current, new.versions)
    changed = [current[role] != new.versions[role] for role in ("locator", "cleaner", "verifier")]
    assert changed == [False, True, True]
    assert comparison["against"]["other"]["new_eer"] <= 0.2, "it starts from the shipped weights"
    assert new.calibration.own_data
    assert {file.suffix for file in out.rglob("*")} == {".onnx", ".json"}
    with Desk(location) as desk:
        install_models(desk, out, override="only a test" * comparison["worse"])
        assert desk.verifier.versions == new.versions


def test_a_small_desk_is_told_what_it_lacks(tmp_path, capsys):
    Desk(tmp_path / "desk", create=True).close()
    assert main(["train", "adapt", "--desk", str(tmp_path / "desk"), "--out", str(tmp_path / "new")]) == 1
    assert "too few signatories" in capsys.readouterr().err


def test_models_of_another_design_are_refused_before_any_training(tmp_path, capsys):
    other = shutil.copytree(MODELS, tmp_path / "other")
    write_manifest(other, Manifest.load(other).calibration, "crop")
    with Desk(tmp_path / "desk", create=True) as desk:
        install_models(desk, other, override="only a test")
    assert main(["train", "adapt", "--desk", str(tmp_path / "desk"), "--out", str(tmp_path / "new")]) == 1
    assert "sigdesk models rollback" in capsys.readouterr().err


def test_models_that_err_more_are_called_worse(labelled, verifier, monkeypatch):
    blind, trials = Verifier(), Trials(Labels(Path(), labelled[:12], []))
    unreadable = verifier.compare(labelled[0].read(), [])
    monkeypatch.setattr(blind, "compare", lambda *_: unreadable)
    comparison = compare_models(trials, verifier, blind)
    assert comparison["worse"]
    assert comparison["current_eer"] < comparison["new_eer"] == 0.5
    assert not compare_models(trials, blind, verifier)["worse"]
