"""The comparer: matches two signatures cell by cell, and weighs what it measures into a score."""

import torch
from torch import nn
from torch.nn import functional

from sigdesk.training.verifier.describer import HAND, INK, NAME, PLACE, TRUST, rows_of

MEASURES = 6
HAND_LIKENESS, NAME_LIKENESS = 0, 1  # the first two measures
# What a partner's distance costs, for each squared cell.
_NEARBY, _IN_STEP, _ANYWHERE = 0.01, 0.1, 0.006
# Chosen on val writers. The spread only lays the logits out on the scale.
_NAME_SLOPE, _NAME_MIDDLE, _HAND_FLOOR, _SPREAD = 50, 0.08, -1, 3


def _apart(here: torch.Tensor, there: torch.Tensor) -> torch.Tensor:
    """Squared distances between two lists of places, as one product."""
    ours, theirs = (places.square().sum(2, keepdim=True) for places in (here, there))
    left = torch.cat([-2 * here, ours, torch.ones_like(ours)], 2)
    return left @ torch.cat([there, torch.ones_like(theirs), theirs], 2).transpose(1, 2)


def _one_way(
    ours: torch.Tensor, theirs: torch.Tensor, hands: torch.Tensor, names: torch.Tensor, apart: torch.Tensor
) -> torch.Tensor:
    """How well our cells find partners: near their own place, and where their neighbours found theirs."""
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
    by_cell = torch.stack([(loose + tight) / 2, likeness(names, named, here, _ANYWHERE)], 2)
    return torch.cat(
        [(weight[:, None] @ by_cell)[:, 0] / total, total / (ink.sum(1, keepdim=True) + 1e-6)], 1
    )


def measure(
    cells: torch.Tensor, proportions: torch.Tensor, first: torch.Tensor, second: torch.Tensor
) -> torch.Tensor:
    """MEASURES for each pair of rows. They do not depend on which of the two comes first."""
    ours, theirs = cells[first], cells[second]
    tables = [ours[..., part] @ theirs[..., part].transpose(1, 2) for part in (HAND, NAME)]
    tables.append(_apart(ours[..., PLACE].detach(), theirs[..., PLACE].detach()))
    forth = _one_way(ours, theirs, *tables)
    back = _one_way(theirs, ours, *(table.transpose(1, 2) for table in tables))
    hand, name, trusted = ((forth + back) / 2).unbind(1)
    aspect = (proportions[first] - proportions[second])[:, 0].abs().clamp(max=0.6)
    covered = torch.maximum(proportions[first], proportions[second])[:, 2]
    lopsided = (forth - back)[:, HAND_LIKENESS].abs()
    return torch.stack([hand - 0.5, name - 0.5, trusted, covered, lopsided, aspect], 1)


class Comparer(nn.Module):
    """Asks two questions: is it the specimens' name, and if so, is it their hand?"""

    def __init__(self) -> None:
        super().__init__()
        self.against = nn.Linear(MEASURES, 1)
        self.among = nn.Linear(MEASURES, 1)
        with torch.no_grad():
            for layer, likeness in ((self.against, 5), (self.among, -3)):
                layer.weight.mul_(0.01)[0, HAND_LIKENESS] = likeness

    def odds(
        self, against: torch.Tensor, among: torch.Tensor | None = None, several: torch.Tensor | int = 1
    ) -> torch.Tensor:
        """Logits of genuine against forged, from the mean measures against the specimens and among them."""
        odds = self.against(5 * against)[..., 0]
        return odds if among is None else odds + several * self.among(5 * among)[..., 0]

    @staticmethod
    def score(odds: torch.Tensor, against: torch.Tensor) -> torch.Tensor:
        """From 0 to 1. Below a forgery's odds the hand says little, so there the name does the ranking."""
        named = functional.logsigmoid(_NAME_SLOPE * (against[..., NAME_LIKENESS] - _NAME_MIDDLE))
        return ((functional.softplus(odds - _HAND_FLOOR) + _HAND_FLOOR + named) / _SPREAD).sigmoid()

    def forward(
        self, cells: torch.Tensor, proportions: torch.Tensor, pairs: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Row 0 is the questioned signature. Returns its score, and that of each pair alone."""
        measures = measure(cells.float(), proportions, pairs[:, 0], pairs[:, 1])
        questioned = (pairs[:, :1] == 0).float()
        against, among = (
            (measures * rows).sum(0) / rows.sum().clamp(min=1) for rows in (questioned, 1 - questioned)
        )
        odds = self.odds(against, among, several=1 - questioned.min())
        return self.score(odds, against), self.score(self.odds(measures), measures)
