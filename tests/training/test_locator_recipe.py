import numpy as np
import pytest

torch = pytest.importorskip("torch")

from sigdesk.training.export import load_weights  # noqa: E402
from sigdesk.training.locator import recipe, scenes  # noqa: E402
from sigdesk.training.locator.network import NO_TURN, Locator  # noqa: E402
from sigdesk.training.locator.stock import Page, Stock  # noqa: E402
from sigdesk.training.loop import Schedule  # noqa: E402
from sigdesk.vision.runtime import Model  # noqa: E402


def test_a_scenes_box_follows_its_signature(monkeypatch):
    ink = np.zeros((768, 600), np.uint8)
    ink[500:550, 200:360] = 255
    page, nothing = (
        Page(ink, np.array([[200, 500, 360, 550.0]]), np.zeros((0, 4))),
        [np.zeros((9, 9), np.uint8)],
    )
    monkeypatch.setattr(scenes, "fill_in", lambda page, *_: (page.ink, list(page.boxes)))
    monkeypatch.setattr(scenes, "_degrade", lambda scene, _: scene)
    stock, rng, turns = Stock([[page]], [], [], [], [], [], nothing), np.random.default_rng(0), set()
    for scene, boxes, turn in (scenes.make_scene(stock, rng) for _ in range(90)):
        if boxes[0, 4] == 1:
            rows, columns = np.nonzero(scene > 128)
            assert boxes[0, :4] == pytest.approx(
                [columns.min(), rows.min(), columns.max(), rows.max()], abs=14
            )
            assert turn == NO_TURN or (np.ptp(rows) > np.ptp(columns)) == turn % 2
            turns.add(turn)
    assert turns == {NO_TURN, 0, 1, 2, 3}


def test_it_learns_and_its_onnx_file_agrees(tmp_path, monkeypatch):
    monkeypatch.setattr(scenes, "SIDE", 192)
    history = recipe.train(None, tmp_path, Schedule(40))
    totals = [losses["confidence"] + losses["box"] + losses["turn"] for losses in history]
    assert np.mean(totals[-7:]) < np.mean(totals[:7])

    network, ink = Locator().eval(), torch.rand(1, 1, 608, 768)
    load_weights(network, tmp_path / "locator.onnx")
    outputs = Model("locator", (tmp_path / "locator.onnx").read_bytes(), gpu=False).run(ink=ink.numpy())
    for ours, theirs in zip(network(ink), outputs, strict=True):
        np.testing.assert_allclose(ours.detach().numpy(), theirs, rtol=1e-3, atol=1e-2)
