"""The verifier's network: a row of numbers for each inked cell of a frame."""

import torch
from torch import nn
from torch.nn import functional

from sigdesk.training.resnet import ResNet18
from sigdesk.vision.frame import HEIGHT, WIDTH

CELLS = 160  # the most inked, of 9 x 22
# A row's columns. The hand tells a forger from the writer; the name only tells other people's signatures apart.
HAND, NAME = slice(0, 96), slice(96, 160)
INK, TRUST, FLUENCY, PLACE = 160, 161, 162, slice(163, 165)
_STRIDE, _FEATURES = 16, 128 + 256


def rows_of(table: torch.Tensor, chosen: torch.Tensor) -> torch.Tensor:
    return table.gather(1, chosen[..., None].expand(-1, -1, table.shape[2]))


class Describer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.resnet = ResNet18(stages=3, channels=2)
        self.project = nn.Conv2d(_FEATURES, NAME.stop, 1)
        self.judge = nn.Conv2d(_FEATURES, 2, 1)
        nn.init.normal_(self.judge.weight, std=1e-3)

    def grid(self, layers: torch.Tensor) -> torch.Tensor:
        _, fine, coarse = self.resnet(layers)
        return torch.cat([functional.avg_pool2d(fine, 2), coarse], 1)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        layers = frames.float() / 255
        features = self.grid(layers)
        ink, cover = functional.avg_pool2d(layers, _STRIDE).split(1, 1)
        projected = self.project(features).float()
        trust, fluency = self.judge(features).float().split(1, 1)
        down, across = (
            torch.arange(size // _STRIDE, device=frames.device).float() for size in (HEIGHT, WIDTH)
        )
        columns = [functional.normalize(projected[:, part], dim=1) for part in (HAND, NAME)]
        columns += [(ink + 1e-6).sqrt(), trust.sigmoid(), fluency, across + 0 * ink, down[:, None] + 0 * ink]
        # A covered cell is kept too: it tells the comparer where a stroke may be hidden.
        inked = (ink + 0.15 * cover).flatten(1).topk(CELLS)[1]
        return rows_of(torch.cat(columns, 1).flatten(2).transpose(1, 2), inked)

    @torch.no_grad()
    def whiten(self, frames: torch.Tensor) -> None:
        """Starts the projection as a softened whitening of the inked cells of these frames."""
        layers = frames.float() / 255
        features = torch.cat([self.grid(part).permute(0, 2, 3, 1).flatten(0, 2) for part in layers.split(32)])
        weights = functional.avg_pool2d(layers[:, 0], _STRIDE).flatten() + 1e-6
        mean = (weights @ features / weights.sum()).cpu()
        spreads, axes = torch.linalg.eigh(torch.cov(features.T, aweights=weights).cpu())
        leading = (axes / (spreads + 0.3 * spreads.mean()).sqrt()).T.flip(0)
        projection = torch.cat([leading[: part.stop - part.start] for part in (HAND, NAME)])
        projection /= projection.norm(dim=1).mean()
        self.project.load_state_dict({"weight": projection[..., None, None], "bias": -projection @ mean})
