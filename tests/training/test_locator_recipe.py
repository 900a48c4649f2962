import numpy as np
import pytest

torch = pytest.importorskip("torch")

from sigdesk.training.export import load_weights  # noqa: E402
from sigdesk.training.locator import recipe, scenes  # noqa: E402
from sigdesk.training.locator.network import NO_TURN, Locator  # noqa: E402
from sigdesk.training.locator.stock import TrainingPage  # noqa: E402
from sigdesk.training.loop import Schedule  # noqa: E402
from sigdesk.vision.image import resize  # noqa: E402
from sigdesk.vision.runtime import Model  # noqa: E402


def test_a_scenes_box_follows_its_signature(monkeypatch):
    image = np.full((1536, 1200, 3), 255, np.uint8)
    image[1000:1100:4, 400:720] = image[1001:1100:4, 400:720] = 0
    page, stock = (
        TrainingPage(image, [np.array([400, 1000, 720, 1100.0])], strokes=255 - image[..., 0]),
        recipe.load_stock(None, 1),
    )
    stock.fax_headers = [np.zeros((9, 9), np.uint8)]
    monkeypatch.setattr(scenes, "_capture", lambda scene, side, _: resize(scene, side, side))
    monkeypatch.setattr(scenes, "ink_on", lambda scene: 255 - scene)
    rng, turns = np.random.default_rng(0), set()
    for scene, boxes, turn, strokes in (
        scenes.make_scene(page, stock, 384, not n % 4, rng) for n in range(120)
    ):
        if boxes[0, 4] == 1:
            rows, columns = np.nonzero(scene[..., 0] > 50)
            edges = [columns.min(), rows.min(), columns.max(), rows.max()]
            assert boxes[0, :4] == pytest.approx(edges, abs=18)
            assert np.abs(resize(scene[..., 0], 192, 192) / 255 - strokes / 255).mean() < 0.03
            assert turn == NO_TURN or (np.ptp(rows) > np.ptp(columns)) == turn % 2
            turns.add(turn)
    assert turns == {NO_TURN, 0, 1, 2, 3}


def test_it_learns_and_its_onnx_file_agrees(tmp_path, monkeypatch):
    monkeypatch.setattr(recipe, "_BATCHES", [(4, 192, 0.4)])
    history = recipe.train(None, tmp_path, Schedule(40))
    totals = [losses["confidence"] + losses["box"] + losses["turn"] for losses in history]
    assert np.mean(totals[-7:]) < np.mean(totals[:7])

    stock, rng = recipe.load_stock(None, 1), np.random.default_rng(1)
    scene = scenes.make_scene(scenes.filled_page(stock, rng), stock, 512, False, rng)
    network, ink = Locator().eval(), torch.from_numpy(scene.ink).permute(2, 0, 1)[None] / 255
    load_weights(network, tmp_path / "locator.onnx")
    outputs = Model("locator", (tmp_path / "locator.onnx").read_bytes(), gpu=False).run(ink=ink.numpy())
    # The file runs in eight bits, so it agrees closely and not exactly.
    for ours, theirs in zip(network(ink), outputs, strict=True):
        assert np.abs(ours.detach().numpy() - theirs).mean() < 0.03 * np.abs(theirs).mean()
