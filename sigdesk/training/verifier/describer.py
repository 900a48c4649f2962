"""The verifier's network: a row of numbers for each inked cell of a frame."""

import torch
from torch import nn
from torch.nn import functional

from sigdesk.training.resnet import Block, ResNet18
from sigdesk.vision.frame import HEIGHT, WIDTH

CELLS = 160  # the most inked, of 9 x 22
# A row's columns. The hand tells a forger from the writer; the name only tells one signer from another.
HAND, NAME = slice(0, 128), slice(128, 192)
INK, TRUST, PLACE = 192, 193, slice(194, 196)
_STRIDE, _FEATURES = 16, 128 + 256
_SHARING = 0.5


def rows_of(table: torch.Tensor, chosen: torch.Tensor) -> torch.Tensor:
    return table.gather(1, chosen[..., None].expand(-1, -1, table.shape[2]))


class Describer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.resnet = ResNet18(stages=3, channels=2)
        self.hand = nn.Conv2d(_FEATURES, HAND.stop, 1)
        self.trust = nn.Conv2d(_FEATURES, 1, 1)
        self.name = nn.Conv2d(_FEATURES, 128, 1)
        self.name_context = nn.Sequential(Block(128, 128), nn.Conv2d(128, NAME.stop - NAME.start, 1))
        nn.init.normal_(self.trust.weight, std=1e-3)

    def grid(self, layers: torch.Tensor) -> torch.Tensor:
        _, fine, coarse = self.resnet(layers)
        return torch.cat([functional.avg_pool2d(fine, 2), coarse], 1)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        layers = frames.float() / 255
        features = self.grid(layers)
        ink, cover = functional.avg_pool2d(layers, _STRIDE).split(1, 1)
        # The name must overlook what tells a forger, so the layers that both share get half its gradient.
        shared = torch.lerp(features.detach(), features, _SHARING) if features.requires_grad else features
        name = self.name(shared)
        name = name[:, : NAME.stop - NAME.start] + self.name_context(name)
        down, across = (torch.arange(size // _STRIDE, device=frames.device) for size in (HEIGHT, WIDTH))
        columns = [functional.normalize(part.float(), dim=1) for part in (self.hand(features), name)]
        columns += [(ink + 1e-6).sqrt(), self.trust(features).float().sigmoid()]
        columns += [across.float().expand_as(ink), down.float()[:, None].expand_as(ink)]
        # A covered cell is kept too: it tells the comparer where a stroke may be hidden.
        inked = (ink + 0.15 * cover).flatten(1).topk(CELLS)[1]
        return rows_of(torch.cat(columns, 1).flatten(2).transpose(1, 2), inked)

    @torch.no_grad()
    def whiten(self, frames: torch.Tensor) -> None:
        """Starts the projections as a softened whitening of the inked cells of these frames."""
        layers = frames.float() / 255
        features = torch.cat([self.grid(part).permute(0, 2, 3, 1).flatten(0, 2) for part in layers.split(32)])
        weights = functional.avg_pool2d(layers[:, 0], _STRIDE).flatten() + 1e-6
        mean = (weights @ features / weights.sum()).cpu()
        spreads, axes = torch.linalg.eigh(torch.cov(features.T, aweights=weights).cpu())
        leading = (axes / (spreads + 0.3 * spreads.mean()).sqrt()).T.flip(0)[: HAND.stop]
        leading /= leading.norm(dim=1).mean()
        for projection in (self.hand, self.name):
            projection.load_state_dict({"weight": leading[..., None, None], "bias": -leading @ mean})
