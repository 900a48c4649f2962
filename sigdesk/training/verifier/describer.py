"""The verifier's network: a row of numbers for each inked cell of a frame, on a fine and a coarse grid."""

from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

from sigdesk.training.export import export
from sigdesk.training.resnet import Block, ResNet18
from sigdesk.vision.features import HAND, NAME

# The columns of a cell's row: its embedding, its ink, its weight in a comparison, a bias, and its place.
# The bias is added to the cell's likeness, since some strokes are never written twice alike.
EMBEDDING, INK, TRUST, BIAS, PLACE = slice(0, 128), 128, 129, 130, slice(131, 133)
CELL = 16  # pixels: the side of a cell, and the unit of PLACE
_FEATURES = 128 + 256
_SAMPLES = 40


def rows_of(table: torch.Tensor, chosen: torch.Tensor) -> torch.Tensor:
    """Each table's chosen rows. ONNX Runtime copies whole rows far faster than it gathers elements."""
    first = torch.arange(table.shape[0], device=table.device)[:, None] * table.shape[1]
    return functional.embedding(first + chosen, table.flatten(0, 1))


def at_cells(features: torch.Tensor, chosen: torch.Tensor) -> torch.Tensor:
    """The chosen cells' features, as image x cell x channel."""
    return rows_of(features.flatten(2).transpose(1, 2), chosen)


class _Cells(nn.Module):
    """Chooses the most inked cells of a grid, and turns their features into rows."""

    def __init__(self, rows: slice, stride: int, bias_scale: float) -> None:
        super().__init__()
        self._count, self._stride, self._bias_scale = rows.stop - rows.start, stride, bias_scale
        self.look = nn.Linear(_FEATURES, EMBEDDING.stop)
        self.doubts = nn.Linear(_FEATURES, 2)
        nn.init.normal_(self.doubts.weight, std=1e-3)
        nn.init.zeros_(self.doubts.bias)

    def choose(self, layers: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The chosen cells' indexes in the grid, their ink and their places."""
        pooled = functional.avg_pool2d(layers, CELL, self._stride, (CELL - self._stride) // 2)
        ink, cover = pooled.flatten(2).float().unbind(1)
        # A covered cell is kept too: it tells the comparer where a stroke may be hidden.
        chosen = (ink + 0.15 * cover).topk(self._count)[1]
        columns = pooled.shape[3]
        places = torch.stack([chosen % columns, chosen // columns], 2) * (self._stride / CELL)
        return chosen, ink.gather(1, chosen)[..., None], places

    def rows(self, features: torch.Tensor, ink: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        """The rows for the chosen cells' features."""
        embedding = functional.normalize(self.look(features).float(), dim=2)
        trust, bias = self.doubts(features).float().split(1, 2)
        return torch.cat(
            [embedding, (ink + 1e-6).sqrt(), trust.sigmoid(), bias * self._bias_scale, places], 2
        )

    def forward(self, features: torch.Tensor, layers: torch.Tensor) -> torch.Tensor:
        chosen, ink, places = self.choose(layers)
        return self.rows(at_cells(features, chosen), ink, places)

    @torch.no_grad()
    def whiten(self, features: torch.Tensor, layers: torch.Tensor) -> None:
        """Initialises the projection so that it roughly whitens these features."""
        chosen, ink, _ = self.choose(layers)
        features, weights = at_cells(features, chosen).flatten(0, 1), ink.flatten() + 1e-6
        mean = (weights @ features / weights.sum()).cpu()
        spreads, axes = torch.linalg.eigh(torch.cov(features.T, aweights=weights).cpu())
        leading = (axes / (spreads + 0.3 * spreads.mean()).sqrt()).T.flip(0)[EMBEDDING]
        leading /= leading.norm(dim=1).mean()
        self.look.load_state_dict({"weight": leading, "bias": -leading @ mean})


class Describer(nn.Module):
    """ResNet-18's first two stages serve both grids, and each has a third stage of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.resnet = ResNet18(stages=2, channels=2)
        # Two signings' strokes fall between the cells of a coarse grid, which hides what a forger got wrong.
        self.hand_stage = nn.Sequential(Block(128, 256, dilation=2))
        self.name_stage = nn.Sequential(Block(128, 256, 2), Block(256, 256))
        self.hand, self.name = _Cells(HAND, stride=8, bias_scale=0.1), _Cells(NAME, stride=16, bias_scale=0)

    def shared(self, layers: torch.Tensor) -> torch.Tensor:
        return self.resnet(layers)[-1]

    def hand_features(self, shared: torch.Tensor) -> torch.Tensor:
        return torch.cat([functional.avg_pool2d(shared, 3, 1, 1), self.hand_stage(shared)], 1)

    def name_features(self, shared: torch.Tensor) -> torch.Tensor:
        return torch.cat([functional.avg_pool2d(shared, 2), self.name_stage(shared)], 1)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        layers = frames.float() / 255
        shared = self.shared(layers)
        hand, name = self.hand_features(shared), self.name_features(shared)
        return torch.cat([self.hand(hand, layers), self.name(name, layers)], 1)

    def load_imagenet(self, weights: str) -> None:
        whole = ResNet18(stages=3, channels=2)
        whole.load_imagenet(weights)
        self.resnet.load_state_dict(whole.state_dict(), strict=False)
        for stage in self.hand_stage, self.name_stage:
            stage.load_state_dict(whole.get_submodule("layer3").state_dict(), strict=False)


def export_describer(describer: Describer, frames: torch.Tensor, folder: Path) -> None:
    """Writes verifier.onnx. A few of the frames, from all over the pool, set the ranges for eight bits."""
    samples = [{"image": image[None].cpu().numpy()} for image in frames[:: len(frames) // _SAMPLES + 1]]
    export(describer, {"image": frames[:3]}, ["cells"], folder / "verifier.onnx", samples=samples)
