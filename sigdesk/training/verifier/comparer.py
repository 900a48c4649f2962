"""The comparer: weighs what matching two signatures shows into a score."""

import torch
from torch import nn
from torch.nn import functional

from sigdesk.training.verifier.describer import HAND, INK, NAME
from sigdesk.training.verifier.matching import likeness, match

# Logistic regressions of genuine against forged on `measure`, each ending in its constant. They were fitted
# to writers kept out of training: on its own writers the hand is too sure, and makes light of the specimens.
_ALONE = (20, 15.5, -18, -3)
_AGAINST, _AMONG = (51, 1.5, -5, 2.6), (-40.5, 7.5, 0, 0)
# Chosen on val writers. The spread only lays the logits out on the scale.
_NAME_SLOPE, _NAME_MIDDLE, _HAND_FLOOR, _SPREAD = 30, 0.5, -3, 3


def measure(ours: torch.Tensor, theirs: torch.Tensor) -> torch.Tensor:
    """Of two hands: their likeness, the share of partners that chose each other, and the trusted share."""
    forth, back = match(ours, theirs)
    own_place = torch.arange(ours.shape[1], device=ours.device)
    mutual = [
        one.mean((other.partner.gather(1, one.partner) == own_place).float())
        for one, other in ((forth, back), (back, forth))
    ]
    trusted = (forth.weight + back.weight).sum(1) / (ours[..., INK] + theirs[..., INK]).sum(1)
    return torch.stack([likeness(forth, back), (mutual[0] + mutual[1]) / 2, trusted], 1) - 0.5


def _odds(measures: torch.Tensor, weights: tuple[float, ...]) -> torch.Tensor:
    return (measures * measures.new_tensor(weights[:-1])).sum(-1) + weights[-1]


def _score(odds: torch.Tensor, name: torch.Tensor) -> torch.Tensor:
    """From 0 to 1. Below a forgery's odds the hand says little, so there the name does the ranking."""
    named = functional.logsigmoid(_NAME_SLOPE * (name - _NAME_MIDDLE))
    return ((functional.softplus(odds - _HAND_FLOOR) + _HAND_FLOOR + named) / _SPREAD).sigmoid()


class Comparer(nn.Module):
    """Asks two questions: is it the specimens' name, and if so, is it their hand?"""

    def forward(self, cells: torch.Tensor, pairs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Row 0 is the questioned signature, and its pairs come first.

        Returns its score, and that against each specimen alone.
        """
        hands, names = cells[:, HAND].float(), cells[:, NAME].float()
        measures, count = measure(hands[pairs[:, 0]], hands[pairs[:, 1]]), cells.shape[0] - 1
        against, among = measures[:count], measures[count:]
        name = likeness(*match(names[pairs[:count, 0]], names[1:]))
        alone = _odds(against, _ALONE)
        together = _odds(against, _AGAINST).mean() + _odds(among, _AMONG).mean()
        odds = torch.where(pairs[-1, 0] > 0, together, alone[0])
        return _score(odds, name.mean()), _score(alone, name)
