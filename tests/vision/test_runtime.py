import shutil

import numpy as np
import pytest

from sigdesk import ModelError, Verifier
from sigdesk.paths import MODELS
from sigdesk.samples.composite import signed_crop
from sigdesk.vision import runtime
from tests.vision.test_verifier import HAND, signed


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("verifier.onnx", lambda path: path.unlink(), "verifier.onnx is missing"),
        (
            "cleaner.onnx",
            lambda path: path.write_bytes(path.read_bytes() + b" "),
            "cleaner.onnx was altered",
        ),
        ("manifest.json", lambda path: path.unlink(), "cannot be read"),
        ("manifest.json", lambda path: path.write_text("[]"), "is damaged"),
        ("manifest.json", lambda path: path.write_text('{"format": 99}'), "newer sigdesk"),
        ("manifest.json", lambda path: path.write_text('{"format": 1}'), "0.1.0.*models rollback"),
    ],
)
def test_a_damaged_model_folder_is_refused_by_name(tmp_path, file, damage, message):
    damage(shutil.copytree(MODELS, tmp_path / "models") / file)
    with pytest.raises(ModelError, match=message):
        Verifier(tmp_path / "models")


class _FailingGpu:
    """A session that claims CUDA, and fails at its second run."""

    def __init__(self, session):
        self._session, self._runs = session, 0
        self.get_inputs = session.get_inputs

    def get_providers(self):
        return ["CUDAExecutionProvider"]

    def run(self, *arguments):
        self._runs += 1
        if self._runs > 1:
            raise RuntimeError("out of memory\nat some address")
        return self._session.run(*arguments)


def test_a_gpu_that_fails_in_mid_run_hands_over_to_the_cpu(monkeypatch):
    opened = runtime.Model._open

    def open_session(model, providers):
        session = opened(model, ["CPUExecutionProvider"])
        return _FailingGpu(session) if len(providers) > 1 else session

    monkeypatch.setattr(runtime.Model, "_open", open_session)
    monkeypatch.setattr(runtime, "cuda_obstacle", lambda: None)
    monkeypatch.setattr(runtime, "_load_cuda_libraries", lambda: None)
    verifier = Verifier()
    first = verifier.describe(signed(0))
    assert [role for role, device in verifier.devices().items() if device.name == "CUDA"] == ["verifier"]
    assert np.array_equal(verifier.describe(signed(0)).cells, first.cells)
    assert verifier.devices()["verifier"] == runtime.Device(
        "CPU", "the GPU failed while running: out of memory"
    )


def test_an_unused_gpu_is_explained(monkeypatch):
    monkeypatch.setattr(runtime, "cuda_obstacle", lambda: "the driver is too old")
    assert Verifier().devices()["verifier"] == runtime.Device("CPU", "the driver is too old")


def test_missing_cuda_libraries_are_not_printed(monkeypatch, capsys):
    monkeypatch.setattr(runtime.onnxruntime, "preload_dlls", lambda: print("Failed to load libcublas"))
    runtime._load_cuda_libraries.__wrapped__()
    assert capsys.readouterr().out == ""


@pytest.mark.filterwarnings("ignore:Duplicate provider")
def test_scores_agree_when_the_networks_run_in_floating_point_as_on_a_gpu(verifier, monkeypatch):
    rng = np.random.default_rng(0)
    crops = [signed(seed) for seed in range(5)] + [signed_crop(HAND.forge(rng), rng) for _ in range(3)]

    def scores(verifier):
        described = verifier.describe_many(crops)
        return np.array([verifier.compare(features, described[:3]).score for features in described[3:]])

    in_eight_bits = scores(verifier)
    monkeypatch.setattr(runtime, "cuda_obstacle", lambda: None)
    monkeypatch.setattr(runtime, "_load_cuda_libraries", lambda: None)
    monkeypatch.setattr(runtime, "_CUDA", "CPUExecutionProvider")
    monkeypatch.setattr(runtime, "_CUDA_OPTIONS", {})
    # The arithmetic differs, so no gap at all would mean that it was not tried.
    assert 0 < np.abs(scores(Verifier()) - in_eight_bits).max() < 0.01
