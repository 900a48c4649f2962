"""The comparer: matches two signatures cell by cell, and weighs what it measures into a score."""

import torch
from torch import nn

from sigdesk.training.verifier.describer import FLUENCY, HAND, INK, NAME, PLACE, TRUST, rows_of

MEASURES = 13
HAND_LIKENESS, NAME_LIKENESS = 0, 1  # the first two measures
# What a partner's distance costs, for each squared cell.
_NEARBY, _IN_STEP, _ANYWHERE = 0.01, 0.1, 0.006


def _apart(here: torch.Tensor, there: torch.Tensor) -> torch.Tensor:
    """Squared distances between two lists of places, as one product."""
    ours, theirs = (places.square().sum(2, keepdim=True) for places in (here, there))
    left = torch.cat([-2 * here, ours, torch.ones_like(ours)], 2)
    return left @ torch.cat([there, torch.ones_like(theirs), theirs], 2).transpose(1, 2)


def _one_way(
    ours: torch.Tensor, theirs: torch.Tensor, hands: torch.Tensor, names: torch.Tensor, apart: torch.Tensor
) -> torch.Tensor:
    """How well each of our cells finds a partner: near its own place, and where its neighbours found theirs."""
    ink, here, there = ours[..., INK], ours[..., PLACE].detach(), theirs[..., PLACE].detach()
    with torch.no_grad():
        named = (names - _ANYWHERE * apart).argmax(2)
        strength, nearby = (hands - _NEARBY * apart).max(2)
        pull = (ink * strength.clamp(min=0.05).square())[..., None]
        sums = (_apart(here, here) / -8).exp() @ torch.cat([(rows_of(there, nearby) - here) * pull, pull], 2)
        flow = sums[..., :2] / (sums[..., 2:] + 1e-6)
        in_step = (hands - _IN_STEP * _apart(here + flow, there)).argmax(2)
        around = (apart / -1.5).exp()

    def likeness(
        cosines: torch.Tensor, partner: torch.Tensor, start: torch.Tensor, price: float
    ) -> torch.Tensor:
        return cosines.gather(2, partner[..., None])[..., 0] - price * (
            rows_of(there, partner) - start
        ).square().sum(2)

    # A stroke cannot be held against the other signature where a stamp hid that one.
    their_trust = (around @ theirs[..., TRUST, None] + 0.05)[..., 0] / (around.sum(2) + 0.1)
    weight = ink * ours[..., TRUST] * their_trust
    total = weight.sum(1, keepdim=True) + 1e-6
    loose, tight = likeness(hands, nearby, here, _NEARBY), likeness(hands, in_step, here + flow, _IN_STEP)
    bent = flow.square().sum(2).clamp(max=6).sqrt() / 4
    by_cell = torch.stack(
        [(loose + tight) / 2, likeness(names, named, here, _ANYWHERE), loose - tight, bent], 2
    )
    return torch.cat(
        [(weight[:, None] @ by_cell)[:, 0] / total, total / (ink.sum(1, keepdim=True) + 1e-6)], 1
    )


def fluency(cells: torch.Tensor) -> torch.Tensor:
    """Higher for a line written at speed than for one drawn from a model."""
    return (cells[..., FLUENCY] * cells[..., INK]).sum(-1) / (cells[..., INK].sum(-1) + 1e-6)


def measure(
    cells: torch.Tensor, proportions: torch.Tensor, first: torch.Tensor, second: torch.Tensor
) -> torch.Tensor:
    """MEASURES for each pair of rows. Only the last depends on which of the two comes first."""
    ours, theirs = cells[first], cells[second]
    tables = [ours[..., part] @ theirs[..., part].transpose(1, 2) for part in (HAND, NAME)]
    tables.append(_apart(ours[..., PLACE].detach(), theirs[..., PLACE].detach()))
    forth = _one_way(ours, theirs, *tables)
    back = _one_way(theirs, ours, *(table.transpose(1, 2) for table in tables))
    hand, name, slack, bent, trusted = ((forth + back) / 2).unbind(1)
    aspect, slope, _ = (proportions[first] - proportions[second]).abs().unbind(1)
    covered = torch.maximum(proportions[first], proportions[second])[:, 2]
    lopsided = (forth - back)[:, HAND_LIKENESS].abs()
    extent = (ours[..., INK].clamp(max=0.2) + theirs[..., INK].clamp(max=0.2)).mean(1)
    columns = [
        hand - 0.5,
        name - 0.5,
        slack,
        bent,
        trusted,
        covered,
        covered * hand,
        trusted * hand,
        lopsided,
    ]
    columns += [aspect.clamp(max=0.6), slope.clamp(max=0.4), extent]
    return torch.stack([*columns, ((fluency(ours) - fluency(theirs)) / 6).tanh() / 2], 1)


class Comparer(nn.Module):
    """Weighs a signature's measures against the specimens' own, into the odds that it is genuine."""

    def __init__(self) -> None:
        super().__init__()
        self.direct = nn.Linear(2 * MEASURES + 1, 1)
        self.bend = nn.Sequential(nn.Linear(2 * MEASURES + 1, 16), nn.Tanh(), nn.Linear(16, 1))
        with torch.no_grad():
            self.direct.weight.mul_(0.01)
            self.direct.weight[0, [HAND_LIKENESS, NAME_LIKENESS, MEASURES]] = torch.tensor([5.0, 1.0, -2.5])

    def odds(
        self, against: torch.Tensor, best: torch.Tensor, among: torch.Tensor, several: torch.Tensor
    ) -> torch.Tensor:
        """Logits, from the mean measures against the specimens, the best likeness, and their own mean measures."""
        inputs = torch.cat(
            [against * 5, among[..., :-1] * 5 * several, (best - against[..., :1]) * 5, several], -1
        )
        return (self.direct(inputs) + self.bend(inputs))[..., 0]

    def alone(self, measures: torch.Tensor) -> torch.Tensor:
        """Logits against one specimen."""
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
        return (overall / 6).sigmoid(), (self.alone(measures) / 6).sigmoid(), measures[:, HAND_LIKENESS] + 0.5
