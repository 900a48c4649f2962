"""What the verifier and the comparer learn from a batch of episodes."""

import math

import torch
from torch.nn import functional

from sigdesk.training.verifier.comparer import HAND_LIKENESS, NAME_LIKENESS, Comparer, measure
from sigdesk.training.verifier.episodes import SIZE

_TEMPERATURE = 0.03
_STRANGERS = 3  # signatures borrowed from other episodes
_GENUINE, _FORGED, _STRANGE = slice(0, 3), slice(3, 6), slice(6, None)


def _contrast(higher: torch.Tensor, lower: torch.Tensor) -> torch.Tensor:
    """InfoNCE: each of the higher logits against all the lower ones along the last axis."""
    return functional.softplus(lower.logsumexp(-1, keepdim=True) - higher).mean()


def _measures(cells: torch.Tensor, proportions: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Episode x questioned x specimen x measure, and each episode's mean among its specimens."""
    rows = torch.arange(len(cells), device=cells.device).view(-1, SIZE)
    strangers = [rows.roll(-1 - turn % (len(rows) - 1), 0)[:, 3 + turn, None] for turn in range(_STRANGERS)]
    specimens, questioned = rows[:, :3], torch.cat([rows[:, 3:], *strangers], 1)
    first = torch.cat([questioned.repeat_interleave(3, 1), specimens], 1)
    second = torch.cat([specimens.repeat(1, questioned.shape[1]), specimens.roll(1, 1)], 1)
    measures = measure(cells, proportions, first.flatten(), second.flatten()).unflatten(0, first.shape)
    return measures[:, :-3].unflatten(1, (-1, 3)), measures[:, -3:].mean(1, keepdim=True)


def _odds_loss(odds: torch.Tensor) -> torch.Tensor:
    return functional.softplus(-odds[:, _GENUINE]).mean() + functional.softplus(odds[:, _FORGED]).mean()


def episode_losses(
    comparer: Comparer, cells: torch.Tensor, proportions: torch.Tensor, forged: torch.Tensor
) -> dict[str, torch.Tensor]:
    """`forged` marks the episodes whose false signatures are forgeries, and not other people's own."""
    against, among = _measures(cells, proportions)
    hand = against[..., HAND_LIKENESS].transpose(1, 2) / _TEMPERATURE
    losses = {"writer": _contrast(hand[..., _GENUINE], hand[..., 3:])}
    # One threshold must serve all writers, once the specimens' own likeness is allowed for.
    allowed = hand.mean(1) - 0.5 * among[..., HAND_LIKENESS] / _TEMPERATURE
    losses["global"] = _contrast(
        allowed[:, _GENUINE].flatten(), allowed[:, 3:].flatten() - math.log(len(hand))
    )
    # To the name, a forgery is a welcome example of the same name written differently, as years later.
    name = against[..., NAME_LIKENESS] / _TEMPERATURE
    same = torch.cat(
        [name[:, _GENUINE], torch.where(forged[:, None, None], name[:, _FORGED], name[:, _GENUINE])]
    )
    losses["name"] = _contrast(same.flatten(), name[:, _STRANGE].flatten()) / 2
    # The comparer only weighs what is measured: letting it shape the features would overfit both.
    against, among = against.detach(), among.detach()
    losses["odds"] = _odds_loss(comparer.odds(against.mean(2), among)) + _odds_loss(comparer.odds(against))
    return losses
