"""The comparer: matches two signatures cell by cell. Its file also holds the weights that make a score."""

import json
from dataclasses import asdict
from pathlib import Path

import torch
from torch import nn

from sigdesk.training.export import export
from sigdesk.training.verifier.describer import PLACE
from sigdesk.training.verifier.matching import likeness, match
from sigdesk.vision.features import HAND
from sigdesk.vision.weighing import WEIGHTS_KEY, Weights


class Comparer(nn.Module):
    def forward(self, ours: torch.Tensor, theirs: torch.Tensor) -> torch.Tensor:
        """For pairs of hands or of names: their likeness, and the share of cells that chose each other."""
        forth, back = match(ours.float(), theirs.float())
        own_place = torch.arange(ours.shape[1], device=ours.device)
        mutual = [
            side.mean((other.partner.gather(1, side.partner) == own_place).float())
            for side, other in ((forth, back), (back, forth))
        ]
        return torch.stack([likeness(forth, back), (mutual[0] + mutual[1]) / 2], 1)


def export_comparer(path: Path, weights: Weights) -> None:
    inputs = {side: torch.zeros(1, HAND.stop, PLACE.stop, dtype=torch.half) for side in ("ours", "theirs")}
    metadata = {WEIGHTS_KEY: json.dumps(asdict(weights))}
    export(Comparer(), inputs, ["measures"], path, dict.fromkeys(inputs, (1,)), metadata)
