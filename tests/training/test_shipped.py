"""The cleaner's and the verifier's recipes learn, and their ONNX files compute what torch does."""

import copy
import itertools
import shutil
from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from sigdesk import Verifier  # noqa: E402
from sigdesk.cli.main import main  # noqa: E402
from sigdesk.documents import read_image  # noqa: E402
from sigdesk.paths import MODELS  # noqa: E402
from sigdesk.training.cleaner import recipe as cleaner_recipe  # noqa: E402
from sigdesk.training.cleaner.batches import with_unpaired  # noqa: E402
from sigdesk.training.cleaner.networks import Cleaner  # noqa: E402
from sigdesk.training.export import load_weights  # noqa: E402
from sigdesk.training.loop import Schedule  # noqa: E402
from sigdesk.training.material import generated_material  # noqa: E402
from sigdesk.training.verifier import hand  # noqa: E402
from sigdesk.training.verifier import recipe as verifier_recipe  # noqa: E402
from sigdesk.training.verifier.comparer import Comparer, export_comparer  # noqa: E402
from sigdesk.training.verifier.describer import EMBEDDING, Describer, at_cells  # noqa: E402
from sigdesk.training.verifier.matching import sums_around  # noqa: E402
from sigdesk.training.verifier.name import distil_name  # noqa: E402
from sigdesk.vision.features import HAND, NAME  # noqa: E402
from sigdesk.vision.frame import HEIGHT, WIDTH  # noqa: E402
from sigdesk.vision.runtime import Model  # noqa: E402
from sigdesk.vision.weighing import Weights  # noqa: E402
from tests.evaluation.generated import write_signatures  # noqa: E402


@pytest.fixture(scope="module")
def material():
    return generated_material(2)


def test_sums_around_are_those_of_every_pair():
    torch.manual_seed(0)
    places = torch.stack([torch.randint(44, (2, 50)), torch.randint(18, (2, 50))], 2) / 2
    middles, values = torch.rand(2, 7, 2) * 9, torch.rand(2, 50)
    plain = (torch.cdist(middles, places).square() / -8).exp() @ values[..., None]
    torch.testing.assert_close(
        sums_around(middles, places, [values], 8)[0], plain[..., 0], atol=1e-4, rtol=1e-4
    )


def test_wear_keeps_a_frames_shape_and_most_of_its_ink():
    layers = torch.zeros(8, 2, HEIGHT, WIDTH)
    layers[:, 0, 60:66, 80:270] = 1
    torch.manual_seed(0)
    ink = verifier_recipe.worn(layers)[:, 0].sum((1, 2)) / layers[0].sum()
    assert 0.5 < ink.min() < ink.max() < 2


def both_ways(network, path, **inputs):
    load_weights(network, path)
    with torch.no_grad():
        ours = network.eval()(*map(torch.from_numpy, inputs.values()))
    return ours, Model(path.stem, path.read_bytes(), gpu=False).run(**inputs)


def test_the_cleaner(material, tmp_path, monkeypatch):
    whole = next(with_unpaired(material, 2, np.random.default_rng(0)))
    batch = {key: torch.from_numpy(value) for key, value in whole.items()}
    batch.update({key: batch[key][:, 32:96, 96:224] for key in ("patches", "clean", "stamped")})
    batch["layers"] = batch["layers"][:, :, 32:96, 96:224]
    monkeypatch.setattr(cleaner_recipe, "stream", lambda *_: itertools.repeat(batch))
    torch.manual_seed(0)
    history = cleaner_recipe.train_cleaner(material, tmp_path, Schedule(12), warm_share=0.75)
    assert history[8]["paired"] < 0.8 * history[0]["paired"]
    assert np.isfinite([history[-1][loss] for loss in ("adversarial", "cycle", "discriminators")]).all()
    (maps, signed), ran = both_ways(Cleaner(), tmp_path / "cleaner.onnx", darkness=whole["patches"])
    assert np.abs(maps.int().numpy() - ran[0]).mean() < 3  # of 255, since the file runs in eight bits
    np.testing.assert_allclose(signed, ran[1], atol=0.03)


def test_the_verifier(material, tmp_path, monkeypatch):
    shutil.copy(MODELS / "cleaner.onnx", tmp_path)
    # One narrow batch throughout, so that a few steps show learning.
    as_new_writers, batches = verifier_recipe.as_new_writers, []

    def the_first(*episodes):
        batches.append(as_new_writers(*episodes)[..., :240])
        return batches[0]

    monkeypatch.setattr(verifier_recipe, "as_new_writers", the_first)
    monkeypatch.setattr(verifier_recipe, "worn", lambda layers: layers)
    monkeypatch.setattr(hand, "_DROPPED", 0)
    settings = verifier_recipe.Hyperparameters(rate=3e-5, episodes=2, imagenet=None)
    history = verifier_recipe.train_verifier(material, tmp_path, Schedule(4), settings=settings)
    assert history[1]["whole"] < history[0]["whole"]
    assert history[3]["name"] < history[2]["name"]
    frames = batches[0][:4].mul(255).byte().contiguous().numpy()
    frames = np.pad(frames, ((0, 0), (0, 0), (0, 0), (0, WIDTH - frames.shape[3])))
    cells, (ran,) = both_ways(Describer(), tmp_path / "verifier.onnx", image=frames)
    # Cells of equal ink may come in any order, so only the most inked are compared.
    assert np.median((cells[:, :20, EMBEDDING].numpy() * ran[:, :20, EMBEDDING]).sum(2)) > 0.95
    export_comparer(tmp_path / "comparer.onnx", Weights((), (), (), ()))
    for rows in HAND, NAME:
        pair = {"ours": ran[:1, rows].astype(np.float16), "theirs": ran[1:2, rows].astype(np.float16)}
        ours, (theirs,) = both_ways(Comparer(), tmp_path / "comparer.onnx", **pair)
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_the_hand_learns_and_the_name_is_then_restored(material, monkeypatch):
    describer = Describer().eval()
    load_weights(describer, MODELS / "verifier.onnx")
    earlier = copy.deepcopy(describer)
    cleaner = Model("cleaner", (MODELS / "cleaner.onnx").read_bytes(), gpu=False)
    pool = hand.forged_pool(replace(material, writers=material.generated[:1]), cleaner, 0)
    with torch.no_grad():
        shared = describer.shared(pool.frames[:1] / 255)
        chosen = describer.hand.choose(pool.frames[:1] / 255)[0]
        everywhere = at_cells(describer.hand_features(shared), chosen)
        torch.testing.assert_close(
            hand.hand_features_at(describer, shared, chosen), everywhere, atol=1e-4, rtol=0
        )
    monkeypatch.setattr(hand, "_DROPPED", 0)
    monkeypatch.setattr(hand, "as_new_writers", lambda episodes, _: episodes.flatten(0, 1))
    history = hand.fit_hand(describer, pool, Schedule(3))
    assert history[-1]["whole"] < history[0]["whole"]

    @torch.no_grad()
    def likeness_to_the_earlier_name():
        now, before = (network(pool.frames[:3])[:, NAME, EMBEDDING] for network in (describer, earlier))
        return (now * before).sum(2).mean()

    with torch.no_grad():
        describer.resnet.layer2[1].conv2.weight *= 0.3  # Three steps move it too little.
    moved = likeness_to_the_earlier_name()
    distil_name(describer, earlier, pool.frames, pool.frames[:0], Schedule(6))
    assert likeness_to_the_earlier_name() > moved


def test_the_comparers_weights_and_bands_are_fitted_to_orders(tmp_path, capsys):
    orders = write_signatures(tmp_path / "orders", ["val"] * 5, 7, 2)
    assert main(["train", "comparer", "--orders", str(orders), "--out", str(tmp_path / "new")]) == 0
    assert "fitted without it" in capsys.readouterr().out
    fitted, shipped = Verifier(tmp_path / "new"), Verifier()
    assert fitted.weigher.weights != shipped.weigher.weights
    forged, genuine, *specimens = (read_image(orders.with_name(f"0-{n}.jpg")) for n in (8, 6, 0, 1, 2))
    assert fitted.compare(genuine, specimens).score > 0.5 > fitted.compare(forged, specimens).score
