"""With the real models."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from sigdesk.cli.main import main
from sigdesk.desk.actions.customers import add_customer
from sigdesk.desk.actions.enrol import check_specimens, enrol_specimens
from sigdesk.desk.actions.install_models import (
    NeedsOverride,
    install_calibration,
    install_models,
    roll_back_models,
)
from sigdesk.desk.actions.qa import record_truth
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.models import COMPARISON
from sigdesk.desk.scoring import is_current
from sigdesk.desk.training_set import training_set
from sigdesk.errors import ModelError
from sigdesk.paths import MODELS
from sigdesk.samples.composite import signed_crop
from sigdesk.samples.handwriting import Hand
from sigdesk.vision.bands import CONDITIONS, Thresholds
from sigdesk.vision.manifest import write_manifest
from tests.desk.bank import decide, enrol, receive, score


@pytest.fixture
def real(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    with Desk(tmp_path / "desk", create=True) as desk:
        yield desk


@pytest.fixture
def folder(tmp_path, verifier):
    """The shipped models, with a verifier that differs by its ONNX doc string."""
    folder = shutil.copytree(MODELS, tmp_path / "adapted")
    with (folder / "verifier.onnx").open("ab") as model:
        model.write(b"\x32\x03new")
    write_manifest(folder, verifier.calibration, verifier.manifest.preprocessing)
    return folder


def write_comparison(folder, desk, worse):
    hashes = json.loads((folder / "manifest.json").read_text())["sha256"]
    models = {
        "current_models": desk.verifier.versions,
        "new_models": {role: one[:12] for role, one in hashes.items()},
    }
    (folder / COMPARISON).write_text(
        json.dumps(models | {"current_eer": 0.05, "new_eer": 0.08, "worse": worse})
    )


def test_installed_models_score_from_then_on_and_old_decisions_keep_theirs(real, folder):
    rng, hand = np.random.default_rng(1), Hand("Harbour Mills", 1)
    *specimens, crop = (signed_crop(hand.sign(rng), rng) for _ in range(4))
    customer, order = add_customer(real, "Harbour Mills", "1"), receive(real)
    enrol_specimens(real, customer.id, "Director", check_specimens(real, specimens))
    before, shipped = score(real, order, customer, crop), real.verifier.versions
    decision = decide(real, customer, order=order, signatures=(before,))
    write_comparison(folder, real, worse=False)
    install_models(real, folder)
    shutil.rmtree(folder)
    with Desk(real.location) as workstation:
        after = score(workstation, order, customer, crop)
    assert after.models["verifier"] != shipped["verifier"] and after.score == pytest.approx(
        before.score, abs=1e-3
    )
    assert real.history.get(decision.id).models == shipped and not is_current(real, [before], customer.id)
    roll_back_models(real)
    assert real.verifier.versions == shipped
    logged = real.store.column("SELECT action FROM log WHERE action LIKE 'models%' ORDER BY seq")
    assert logged == ["models.install", "models.rollback"]


def test_worse_untested_or_altered_models_are_held_back(real, folder, capsys):
    with pytest.raises(NeedsOverride, match="not been compared"):
        install_models(real, folder)
    write_comparison(folder, real, worse=True)
    install = ["models", "install", str(folder), "--desk", real.location]
    assert main(install) == 1
    assert "8.00% against 5.00%" in capsys.readouterr().err
    assert main([*install, "--override", "Better on faxes"]) == main(["models", "list", *install[-2:]]) == 0
    assert "adapted  (override: Better on faxes)" in capsys.readouterr().out
    (folder / "cleaner.onnx").write_bytes(b"altered")
    with pytest.raises(ModelError, match="altered"):
        install_models(real, folder, "Anyway")


def test_a_calibration_is_used_and_rolled_back(real):
    shipped = real.verifier.calibration
    own = replace(shipped, thresholds=dict.fromkeys(CONDITIONS, Thresholds(0.1, 0.2)), own_data=True)
    install_calibration(real, own)
    assert real.verifier.calibration == own
    roll_back_models(real)
    assert real.verifier.calibration == shipped
    with pytest.raises(DeskError, match="nothing to roll back"):
        roll_back_models(real)


def test_the_training_set_believes_the_truth_over_the_decision(desk, customer):
    enrol(desk, 50, "Quay Works", "999")
    decide(desk, customer)
    decide(desk, customer, "reject")
    for truth in ("forged", "other"):
        record_truth(desk, decide(desk, customer).order_id, truth, "fraud-case")
    kinds = sorted(one.kind for one in training_set(desk, customers=1, each=5))
    assert kinds == ["forged", "genuine", "specimen", "specimen", "specimen"]
