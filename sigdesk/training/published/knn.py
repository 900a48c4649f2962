"""Singh and Sun's nearest neighbours, among the squared differences of the training pairs."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from sigdesk.training.loop import DEVICE
from sigdesk.training.published.pairs import (
    Pairs,
    Splits,
    accuracy,
    export_and_score,
    judge,
    squared_difference,
)

KS = (1, 3, 5, 7, 9, 15, 25)
_BATCH = 1024  # pairs; each batch works out the known pairs' differences again


class Neighbours(nn.Module):
    """Nearest neighbours. It keeps the images, since all their differences would not fit in a file."""

    images: torch.Tensor
    places: torch.Tensor
    same: torch.Tensor

    def __init__(self, known: Pairs) -> None:
        super().__init__()
        self.register_buffer("images", known.images.flatten(1))
        self.register_buffer("places", known.places)
        self.register_buffer("same", known.same.float())
        self.k = min(max(KS), len(known.same))

    def votes(self, first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
        """Whether each of the k nearest is a genuine pair, nearest first."""
        asked = squared_difference(first, second).flatten(1)
        distances = []
        for places in self.places.split(_BATCH):
            known = squared_difference(self.images[places[:, 0]], self.images[places[:, 1]])
            # The asked pair's own length is the same for all, and is left out.
            distances.append(known.square().sum(1) - 2 * asked @ known.T)
        return self.same[torch.cat(distances, 1).topk(self.k, largest=False).indices]

    def forward(self, first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
        return self.votes(first, second).mean(1)


def train_knn(splits: Splits, folder: Path) -> tuple[nn.Module, dict[str, Any]]:
    """Writes knn.onnx, with k chosen on the val writers."""
    network = Neighbours(splits.train).to(DEVICE)
    batches = map(splits.val.sides, torch.arange(len(splits.val.same)).split(_BATCH))
    votes = torch.cat([network.votes(first.to(DEVICE), second.to(DEVICE)).cpu() for first, second in batches])
    sweep = {k: accuracy(splits.val, votes[:, :k].mean(1) >= 0.5) for k in KS if k <= network.k}
    network.k = max(sweep, key=sweep.__getitem__)
    scores = export_and_score(network, splits.test, folder / "knn.onnx", _BATCH)
    tried = [{"k": k, "val_accuracy": share} for k, share in sweep.items()]
    return network, {**judge(splits.test, scores, 0.5, folder), "chosen": {"k": network.k}, "tried": tried}
