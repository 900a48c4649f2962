import shutil

import numpy as np
import pytest

from sigdesk import ModelError, Verifier
from sigdesk.paths import MODELS
from sigdesk.vision import runtime

CROP = np.random.default_rng(0).integers(0, 255, (60, 200), np.uint8)


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("verifier.onnx", lambda path: path.unlink(), "verifier model is missing"),
        (
            "cleaner.onnx",
            lambda path: path.write_bytes(path.read_bytes() + b" "),
            "cleaner model was altered",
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


class _FailingCard:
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


def test_a_card_that_fails_in_mid_run_hands_over_to_the_cpu(monkeypatch):
    opened = runtime.Model._open

    def open_session(model, providers):
        session = opened(model, ["CPUExecutionProvider"])
        return _FailingCard(session) if len(providers) > 1 else session

    monkeypatch.setattr(runtime.Model, "_open", open_session)
    monkeypatch.setattr(runtime, "cuda_obstacle", lambda: None)
    monkeypatch.setattr(runtime, "_load_cuda_libraries", lambda: None)
    verifier = Verifier()
    first = verifier.clean(CROP)
    assert verifier.devices()["cleaner"].name == "CUDA"
    assert np.array_equal(verifier.clean(CROP), first)
    assert verifier.devices()["cleaner"] == runtime.Device(
        "CPU", "the GPU failed while running: out of memory"
    )


def test_an_unused_card_is_explained(monkeypatch):
    monkeypatch.setattr(runtime, "cuda_obstacle", lambda: "the driver is too old")
    assert set(Verifier().devices().values()) == {runtime.Device("CPU", "the driver is too old")}


def test_missing_cuda_libraries_are_not_printed(monkeypatch, capsys):
    monkeypatch.setattr(runtime.onnxruntime, "preload_dlls", lambda: print("Failed to load libcublas"))
    runtime._load_cuda_libraries.__wrapped__()
    assert capsys.readouterr().out == ""
