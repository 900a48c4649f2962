"""Singh and Sun's convolutional network, which classifies the squared difference of a pair."""

from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from sigdesk.training.loop import DEVICE, Schedule, descend, fit
from sigdesk.training.published.batching import shuffled
from sigdesk.training.published.pairs import Splits, export_and_score, judge, squared_difference

BATCH = 32


class DifferenceNetwork(nn.Module):
    """The paper's CNN. It gives no widths, so these are those of the network that it compares with."""

    def __init__(self, height: int, width: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs, outputs in pairwise((1, 32, 64, 64)):
            layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.MaxPool2d(2), nn.ReLU()]
        dense = nn.Linear(64 * (height // 8) * (width // 8), 128)
        top = nn.Flatten(), nn.Dropout(0.25), dense, nn.ReLU(), nn.Dropout(0.5), nn.Linear(128, 2)
        self.layers = nn.Sequential(*layers, *top).to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def logits(self, first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
        difference = squared_difference(first, second)[:, None]
        # Thin strokes differ by a few thousandths when squared, too little to start learning from.
        return self.layers(difference * 50)

    def forward(self, first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
        return self.logits(first, second).softmax(1)[:, 1]


def train_difference_cnn(
    splits: Splits, folder: Path, schedule: Schedule
) -> tuple[nn.Module, dict[str, Any]]:
    """Writes difference-cnn.onnx."""
    torch.manual_seed(schedule.seed)
    pairs = splits.train
    network = DifferenceNetwork(*pairs.images.shape[1:]).to(DEVICE)
    optimiser = torch.optim.Adam(network.parameters(), 1e-3, weight_decay=1e-4)

    def step(chosen: torch.Tensor) -> dict[str, torch.Tensor]:
        logits = network.logits(*(side.to(DEVICE) for side in pairs.sides(chosen)))
        loss = functional.cross_entropy(logits, pairs.same[chosen].long().to(DEVICE))
        descend(optimiser, loss, clip=np.inf)
        return {"pair": loss}

    batches = partial(shuffled, len(pairs.same), BATCH)
    history = fit("difference-cnn", {"network": network, "optimiser": optimiser}, batches, step, schedule)
    scores = export_and_score(network.eval(), splits.test, folder / "difference-cnn.onnx")
    return network, {**judge(splits.test, scores, 0.5, folder), "history": history}
