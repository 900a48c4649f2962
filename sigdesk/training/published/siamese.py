"""Singh and Sun's Siamese network: ResNet embeddings under a contrastive loss, with their grid search."""

import copy
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from sigdesk.training.export import export
from sigdesk.training.loop import DEVICE, Losses, Schedule, descend, fit, mixed_precision
from sigdesk.training.published.batching import run_all, shuffled
from sigdesk.training.published.difference import BATCH
from sigdesk.training.published.pairs import Pairs, Splits, accuracy, judge
from sigdesk.training.resnet import ResNet18
from sigdesk.vision.runtime import Model

RATES, SIZES, THRESHOLDS = (1e-5, 1e-4, 1e-3), (128, 256, 512), (0.4, 0.5, 0.6)


class Trunk(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.resnet = ResNet18(channels=1)

    def forward(self, grey: torch.Tensor) -> torch.Tensor:
        return self.resnet(1 - grey[:, None].float() / 255)[-1].mean((2, 3))


class Embedder(nn.Module):
    """One arm of the Siamese network. It takes RGB, as every vector model does."""

    def __init__(self, layers: nn.Module) -> None:
        super().__init__()
        self.layers = layers

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.layers(images[..., 1])


def _cosines(embeddings: torch.Tensor, pairs: Pairs) -> torch.Tensor:
    first, second = embeddings[pairs.places].unbind(1)
    return functional.cosine_similarity(first, second)


def _learn(
    name: str, network: nn.Module, inputs: torch.Tensor, pairs: Pairs, rate: float, schedule: Schedule
) -> list[Losses]:
    optimiser = torch.optim.Adam(network.parameters(), rate, (0.9, 0.999), weight_decay=1e-5, fused=True)

    def step(chosen: torch.Tensor) -> dict[str, torch.Tensor]:
        both = inputs[pairs.places[chosen].flatten()].to(DEVICE)
        with mixed_precision():
            first, second = network(both).float().unflatten(0, (-1, 2)).unbind(1)
        # Contrastive, on the measure that is thresholded: genuine pairs go to cosine 1, forged ones to 0.
        loss = functional.cosine_embedding_loss(first, second, (pairs.same[chosen] * 2 - 1).to(DEVICE))
        descend(optimiser, loss, clip=np.inf)
        return {"contrastive": loss}

    batches = partial(shuffled, len(pairs.same), BATCH)
    history = fit(name, {"network": network.train(), "optimiser": optimiser}, batches, step, schedule)
    network.eval()
    return history


def train_siamese(
    splits: Splits, folder: Path, schedule: Schedule, frozen: bool = False, imagenet: str | None = None
) -> tuple[nn.Module, dict[str, Any]]:
    """Writes verifier.onnx, the best of the grid on the val writers. `frozen` trains only the last layer."""
    torch.manual_seed(schedule.seed)
    start = Trunk()
    if imagenet:
        start.resnet.load_imagenet(imagenet)
    start.eval().to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    train, val = (
        run_all(start, part.images) if frozen else part.images for part in (splits.train, splits.val)
    )
    tried: list[dict[str, float]] = []
    for rate, size in product(RATES, SIZES):
        torch.manual_seed(schedule.seed)
        layers = nn.Sequential(start if frozen else copy.deepcopy(start), nn.Linear(512, size)).to(DEVICE)
        trained = layers[1] if frozen else layers
        losses = _learn(f"siamese-{rate:g}-{size}", trained, train, splits.train, rate, schedule)
        cosines = _cosines(run_all(trained, val), splits.val)
        for threshold in THRESHOLDS:
            share = accuracy(splits.val, cosines >= threshold)
            tried.append({"rate": rate, "size": size, "threshold": threshold, "val_accuracy": share})
            if all(share > other["val_accuracy"] for other in tried[:-1]):
                chosen, network, history = tried[-1], Embedder(layers), losses
    images = splits.test.images[..., None].expand(-1, -1, -1, 3)
    path = folder / "verifier.onnx"
    export(network, {"image": images[:1]}, ["cells"], path)
    model = Model("verifier", path.read_bytes())
    embeddings = np.concatenate(
        [model.run(image=batch.contiguous().numpy())[0] for batch in images.split(16)]
    )
    scores = _cosines(torch.from_numpy(embeddings), splits.test).numpy()
    figures = judge(splits.test, scores, chosen["threshold"], folder)
    return network, {**figures, "chosen": chosen, "tried": tried, "history": history}
