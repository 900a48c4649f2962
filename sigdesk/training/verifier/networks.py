"""The verifier describes each inked place of a frame; the comparer matches two such descriptions."""

import torch
from torch import nn
from torch.nn import functional

from sigdesk.training.resnet import ResNet18
from sigdesk.vision.frame import HEIGHT, WIDTH

DIMENSIONS = 124  # of a cell's description; its ink, trust, x and y follow
MEASURES = 12
_UNIT = 16  # pixels to one unit of distance


class Describer(nn.Module):
    def __init__(self, stride: int = 16, cells: int = 160) -> None:
        super().__init__()
        self.stride, self.cells = stride, cells
        self.resnet = ResNet18(stages=3, channels=2)
        self.project = nn.Conv2d(384, DIMENSIONS, 1)
        self.trust = nn.Conv2d(384, 1, 1)
        nn.init.zeros_(self.trust.weight)

    def grid(self, layers: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The network's features for each cell, and the ink and cover in it."""
        _, fine, coarse = self.resnet(layers)
        if self.stride == 16:
            return torch.cat([functional.avg_pool2d(fine, 2), coarse], 1), functional.avg_pool2d(layers, 16)
        coarse = functional.interpolate(coarse, scale_factor=2.0, mode="bilinear")
        return torch.cat([fine, coarse], 1), functional.avg_pool2d(layers, 12, 8, 2)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        features, amounts = self.grid(frames.float() / 255)
        down, across = (
            torch.arange(0, size, self.stride, device=frames.device) / _UNIT for size in (HEIGHT, WIDTH)
        )
        places = torch.stack(torch.meshgrid(across, down, indexing="xy"))[None].expand(
            frames.shape[0], -1, -1, -1
        )
        ink, cover = amounts[:, :1].float(), amounts[:, 1:].float()
        parts = [functional.normalize(self.project(features).float(), dim=1), (ink + 1e-6).sqrt()]
        cells = (
            torch.cat([*parts, self.trust(features).float().sigmoid(), places], 1).flatten(2).transpose(1, 2)
        )
        inked = (ink + 0.15 * cover).flatten(1).topk(self.cells)[1]
        return _rows(cells, inked)

    @torch.no_grad()
    def whiten(self, frames: torch.Tensor) -> None:
        """Starts the projection as a softened whitening of the inked cells of these frames."""
        grids = [self.grid(part.float() / 255) for part in frames.split(32)]
        features = torch.cat([grid.permute(0, 2, 3, 1).flatten(0, 2) for grid, _ in grids])
        weights = torch.cat([amounts[:, 0].flatten() for _, amounts in grids]) + 1e-6
        mean = weights @ features / weights.sum()
        spreads, axes = torch.linalg.eigh(torch.cov(features.T, aweights=weights).cpu())
        projection = (axes / (spreads + 0.3 * spreads.mean()).sqrt())[:, -DIMENSIONS:].T.to(mean.device)
        projection = projection / projection.norm(dim=1).mean()
        state = {"weight": projection[..., None, None], "bias": -projection @ mean}
        self.project.load_state_dict(state)


def _rows(table: torch.Tensor, chosen: torch.Tensor) -> torch.Tensor:
    return table.gather(1, chosen[..., None].expand(-1, -1, table.shape[2]))


def _apart(here: torch.Tensor, there: torch.Tensor) -> torch.Tensor:
    """Squared distances between two lists of places."""
    return (
        (here * here).sum(2)[:, :, None] + (there * there).sum(2)[:, None] - 2 * here @ there.transpose(1, 2)
    )


def _one_way(
    ours: torch.Tensor, theirs: torch.Tensor, cosines: torch.Tensor, apart: torch.Tensor
) -> torch.Tensor:
    """How well each of our cells finds a partner: near its own place, and where its neighbours found theirs."""
    ink, trust, here, there = ours[..., -4], ours[..., -3], ours[..., -2:].detach(), theirs[..., -2:].detach()
    with torch.no_grad():
        strength, nearby = (cosines - 0.01 * apart).max(2)
        moves = _rows(there, nearby) - here
        pull = (ink * strength.clamp(min=0.05) ** 2)[..., None]
        sums = (_apart(here, here) / -8).exp() @ torch.cat([moves * pull, pull], 2)
        flow = sums[..., :2] / (sums[..., 2:] + 1e-6)
        in_step = (cosines - 0.1 * _apart(here + flow, there)).argmax(2)
        around = (apart / -1.5).exp()
    # A stroke cannot be held against the other signature where a stamp hid that one.
    their_trust = (around @ theirs[..., -3:-2] + 0.05)[..., 0] / (around.sum(2) + 0.1)
    weight = ink * trust * their_trust
    share = weight / (weight.sum(1, keepdim=True) + 1e-6)
    loose, tight = (
        cosines.gather(2, partner[..., None])[..., 0]
        - price * (_rows(there, partner) - start).square().sum(2)
        for partner, start, price in ((nearby, here, 0.01), (in_step, here + flow, 0.1))
    )
    means = [
        (share * values).sum(1) for values in (loose, tight, flow.square().sum(2).clamp(max=6).sqrt() / 4)
    ]
    return torch.stack([*means, weight.sum(1) / (ink.sum(1) + 1e-6)], 1)


def measure(
    cells: torch.Tensor, proportions: torch.Tensor, first: torch.Tensor, second: torch.Tensor
) -> torch.Tensor:
    """MEASURES for each pair, the likeness first. They do not depend on which of the two comes first."""
    ours, theirs = cells[first], cells[second]
    cosines = ours[..., :-4] @ theirs[..., :-4].transpose(1, 2)
    apart = _apart(ours[..., -2:].detach(), theirs[..., -2:].detach())
    forth = _one_way(ours, theirs, cosines, apart)
    back = _one_way(theirs, ours, cosines.transpose(1, 2), apart.transpose(1, 2))
    both = (forth + back) / 2
    differences = (proportions[first] - proportions[second]).abs()
    covered = torch.maximum(proportions[first], proportions[second])[:, 2]
    columns = [both[:, :2].mean(1), both[:, 0] - both[:, 1], both[:, 2], both[:, 3], covered]
    columns += [
        (forth - back)[:, :2].mean(1).abs(),
        differences[:, 0].clamp(max=0.6),
        differences[:, 1].clamp(max=0.4),
    ]
    inks = [part[..., -4].square().sum(1).log() for part in (ours, theirs)]
    spread = [part[..., -4].sum(1).log() for part in (ours, theirs)]
    columns += [(inks[0] - inks[1]).abs() * 0, (spread[0] + spread[1]) / 8 * 0, covered * columns[0]]
    columns += [columns[0] * both[:, 3]]
    return torch.stack(columns, 1)


class Comparer(nn.Module):
    """Weighs a signature's measures against the specimens' among themselves, into the odds that it is genuine."""

    def __init__(self) -> None:
        super().__init__()
        self.direct = nn.Linear(2 * MEASURES + 2, 1)
        self.bend = nn.Sequential(nn.Linear(2 * MEASURES + 2, 16), nn.Tanh(), nn.Linear(16, 1))
        with torch.no_grad():
            for layer in (self.direct, self.bend[2]):
                layer.weight.zero_(), layer.bias.zero_()
            self.direct.weight[0, 0], self.direct.weight[0, MEASURES] = 6, -3

    def odds(
        self, against: torch.Tensor, best: torch.Tensor, among: torch.Tensor, several: torch.Tensor
    ) -> torch.Tensor:
        """Logits, from the mean measures against the specimens, the best likeness, and their own mean measures."""
        centre = functional.pad(against.new_full((1,), 0.5), (0, MEASURES - 1))
        facts = [
            (against - centre) * 5,
            (among - centre) * 5 * several,
            (best - against[..., :1]) * 5,
            several,
        ]
        inputs = torch.cat(facts, -1)
        return (self.direct(inputs) + self.bend(inputs))[..., 0]

    def alone(self, measures: torch.Tensor) -> torch.Tensor:
        return self.odds(measures, measures[..., :1], measures, torch.zeros_like(measures[..., :1]))

    def forward(
        self, cells: torch.Tensor, proportions: torch.Tensor, pairs: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Row 0 is the questioned signature. Returns its score, and each pair's score and likeness."""
        measures = measure(cells.float(), proportions, pairs[:, 0], pairs[:, 1])
        questioned = (pairs[:, :1] == 0).float()
        against, among = (
            (measures * rows).sum(0) / rows.sum().clamp(min=1) for rows in (questioned, 1 - questioned)
        )
        best = (measures[:, :1] + 9 * (questioned - 1)).amax(0)
        overall = self.odds(against, best, among, (1 - questioned).amax(0))
        return (overall / 4).sigmoid(), (self.alone(measures) / 4).sigmoid(), measures[:, 0]
