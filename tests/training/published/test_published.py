import json
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

torch = pytest.importorskip("torch")

from sigdesk.cli.main import main  # noqa: E402
from sigdesk.evaluation.labels import read_index, read_labels  # noqa: E402
from sigdesk.samples.composite import signed_crop  # noqa: E402
from sigdesk.training.loop import Schedule  # noqa: E402
from sigdesk.training.material import Writer, as_float, generated_material  # noqa: E402
from sigdesk.training.published import classifiers, cyclegan, siamese  # noqa: E402
from sigdesk.training.published.backbones import ResNet50, Vgg16  # noqa: E402
from sigdesk.training.published.difference import train_difference_cnn  # noqa: E402
from sigdesk.training.published.knn import train_knn  # noqa: E402
from sigdesk.training.published.pairs import load_splits  # noqa: E402
from sigdesk.vision.ink import lay_out  # noqa: E402
from sigdesk.vision.runtime import Model  # noqa: E402
from sigdesk.vision.verifier import Verifier  # noqa: E402
from tests.evaluation.generated import write_signatures  # noqa: E402


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    splits = ["train"] * 3 + ["val"] * 5 + ["test"]
    return write_signatures(tmp_path_factory.mktemp("data") / "signatures", splits, 4, 2)


@pytest.fixture(scope="module")
def leaky(index):
    return load_splits(read_index(index), (32, 64), "tight")


@pytest.fixture(scope="module")
def material():
    made = generated_material(2)
    made.writers += made.generated
    return made


def assert_agrees(network, path, tolerance=0.01, **inputs):
    with torch.no_grad():
        ours = network(*inputs.values())
    ours = (ours[0] if isinstance(ours, tuple) else ours).float().numpy()
    arrays = {name: tensor.contiguous().numpy() for name, tensor in inputs.items()}
    theirs = Model(path.stem, path.read_bytes(), gpu=False).run(**arrays)[0]
    assert np.ptp(ours) > 0
    np.testing.assert_allclose(theirs, ours, atol=tolerance * np.abs(ours).max())


def assert_learns(history, loss):
    losses = [stretch[loss] for stretch in history]
    assert np.mean(losses[-3:]) < 0.95 * np.mean(losses[:3])


def test_pairs_are_the_papers_and_keep_writers_apart(leaky):
    assert (int(leaky.test.same.sum()), len(leaky.test.same)) == (4 * 3, 4 * 3 + 4 * 2)
    writers = [{one.writer for one in part.signatures} for part in (leaky.train, leaky.val, leaky.test)]
    assert len(set.union(*writers)) == sum(map(len, writers))


def test_knn_finds_the_shade_leak_and_the_preprocessing_takes_it_out(leaky, index, tmp_path):
    network, figures = train_knn(leaky, tmp_path)
    first, second = leaky.test.sides(torch.arange(20))
    assert_agrees(network, tmp_path / "knn.onnx", first=first, second=second)
    assert sum(figures["confusion"].values()) == len(read_labels(tmp_path / "test-pairs.csv").pairs) == 20
    assert figures["by_writer"] == {"made-8": figures["confusion"]}
    assert figures["chosen"]["k"] == max(figures["tried"], key=lambda one: one["val_accuracy"])["k"]
    assert figures["accuracy"] > 0.7
    even = load_splits(read_index(index), (32, 64), "ink")
    assert set(even.test.images.flatten(1).median(1).values.tolist()) == {255}


def test_difference_cnn(leaky, tmp_path):
    network, figures = train_difference_cnn(leaky, tmp_path, Schedule(20, anneal=False))
    assert_learns(figures["history"], "pair")
    first, second = leaky.test.sides(torch.arange(20))
    assert_agrees(network, tmp_path / "difference-cnn.onnx", first=first, second=second)


def test_siamese_learns_with_every_layer_free(leaky, tmp_path, monkeypatch):
    monkeypatch.setattr(siamese, "RATES", (1e-4,))
    monkeypatch.setattr(siamese, "SIZES", (128,))
    monkeypatch.setattr(siamese, "BATCH", 8)
    network, figures = siamese.train_siamese(leaky, tmp_path, Schedule(10, anneal=False))
    assert_learns(figures["history"], "contrastive")
    assert_agrees(
        network, tmp_path / "verifier.onnx", image=leaky.test.images[..., None].expand(-1, -1, -1, 3)
    )


def test_a_recipe_with_features_gives_a_folder_that_verifies(index, tmp_path, capsys):
    words = f"train siamese --reduced --steps 2 --imagenet none --set made --out {tmp_path / 'out'} --data"
    assert main([*words.split(), str(index.parents[1])]) == 0
    assert "Confusion matrix" in capsys.readouterr().out
    assert len(json.loads((tmp_path / "out" / "results.json").read_text())["tried"]) == 27
    verifier, crops = Verifier(tmp_path / "out"), [one.read() for one in read_index(index)[:2]]
    assert "5 validation writers" in verifier.calibration.source
    assert verifier.compare(crops[0], crops[:1]).score >= verifier.compare(crops[0], crops[1:]).score


@pytest.mark.parametrize(("kind", "invert"), [(Vgg16, True), (ResNet50, False)])
def test_classifiers(kind, invert, material, tmp_path, monkeypatch):
    monkeypatch.setattr(kind, "RATE", 0.01)
    # With no ImageNet weights and ten steps, only writers who differ at a glance can be told apart.
    on_black = Writer("found", crops=material.writers[1].genuine)
    material = replace(material, writers=[material.writers[0], on_black])
    size, schedule = classifiers.Size((32, 32), examples=8, frozen=True), Schedule(10, anneal=False)
    network, history = classifiers.train_classifier(kind, material, tmp_path, schedule, size, invert=invert)
    assert_learns(history, "writer")
    assert_agrees(
        network, tmp_path / "verifier.onnx", image=torch.randint(255, (2, 32, 32, 3), dtype=torch.uint8)
    )
    assert PIL.Image.open(tmp_path / "response-maps.png").width == 6 * 256


def test_resnet_has_the_papers_25088_features():
    with torch.device("meta"):
        assert ResNet50(2, (224, 224), False)(torch.zeros(1, 224, 224, 3)).shape == (1, 25_088)


def test_cyclegan(material, tmp_path):
    rng = np.random.default_rng(0)
    inks, stamp = [as_float(ink) for ink in material.writers[0].genuine], as_float(material.stamps[0])
    stamped, clean = ([signed_crop(ink, rng, stamp=mark) for ink in inks] for mark in (stamp, None))
    size = cyclegan.Size(width=8, blocks=1, shrink=2, patch=(64, 128))
    network, history = cyclegan.train_cyclegan(stamped, clean, tmp_path, Schedule(30, anneal=False), size)
    assert_learns(history, "cycle")
    sheets = torch.from_numpy(lay_out(stamped[0]).darkness[None])
    assert_agrees(network, tmp_path / "cleaner.onnx", 0.03, darkness=sheets)


def test_cyclegan_survives_a_patch_of_blank_paper(tmp_path):
    blank, size = [np.full((100, 300), 255, np.uint8)], cyclegan.Size(4, 4, 2, (64, 64))
    network, _ = cyclegan.train_cyclegan(blank, blank, tmp_path, Schedule(1), size)
    assert all(weights.isfinite().all() for weights in network.parameters())
