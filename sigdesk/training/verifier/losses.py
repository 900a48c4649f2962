"""What the hand and the name learn from a batch of episodes."""

import math

import torch
from torch.nn import functional

from sigdesk.training.verifier.describer import BIAS, INK, PLACE, rows_of
from sigdesk.training.verifier.episodes import FALSE, GENUINE, SIZE, SPECIMENS, episode_pairs
from sigdesk.training.verifier.matching import Partners, likeness, match, sums_around

_WHOLE, _PART = 0.03, 0.05  # temperatures
_PARTS, _PART_REACH = 12, 18  # of each episode, and in squared cells
_STRANGERS = 8  # other episodes that a name is told from


def _contrast(higher: torch.Tensor, lower: torch.Tensor) -> torch.Tensor:
    """InfoNCE: each of the higher logits against all the lower ones along the last axis."""
    return functional.softplus(lower.logsumexp(-1, keepdim=True) - higher)


def _ranking(logits: torch.Tensor) -> torch.Tensor:
    """Genuine must score above false for each writer, and at one threshold for all.

    `logits` is episode x pair x view.
    """
    against = logits[:, :-3].unflatten(1, (-1, 3)).permute(0, 3, 2, 1)
    allowed = against.mean(2) - 0.5 * logits[:, -3:].mean(1)[..., None]
    everyone = allowed[..., 3:].flatten() - math.log(allowed[..., 0].numel())
    return _contrast(against[..., :3], against[..., 3:]).mean() + _contrast(allowed[..., :3], everyone).mean()


def hand_losses(cells: torch.Tensor) -> dict[str, torch.Tensor]:
    """The hand's losses, on whole signatures and on parts, since a whole one is soon learned by heart."""
    episodes = cells.unflatten(0, (-1, SIZE))
    ours, theirs = episode_pairs(episodes)
    forth, back = match(ours, theirs)
    first = episodes[:, 0].detach()
    middles = rows_of(first[..., PLACE], torch.multinomial(first[..., INK], _PARTS))
    middles = middles.repeat_interleave(len(ours) // len(episodes), 0)

    def around_middles(side: torch.Tensor, found: Partners) -> torch.Tensor:
        values = [found.likeness * found.weight, found.weight]
        return torch.stack(sums_around(middles, side[..., PLACE].detach(), values, _PART_REACH))

    sums = around_middles(ours, forth) + around_middles(theirs, back)
    parts = sums[0] / (sums[1] + 1e-4)
    return {
        "whole": _ranking(likeness(forth, back).view(len(episodes), -1, 1) / _WHOLE),
        "parts": _ranking(parts.view(len(episodes), -1, _PARTS) / _PART),
        "centred": 10 * cells[..., BIAS].mean().square(),  # or the comparer's constants would not hold
    }


def name_losses(cells: torch.Tensor, forged: torch.Tensor) -> dict[str, torch.Tensor]:
    """The name's loss. A forgery counts as the same name written differently, as it would be years later."""
    episodes = cells.unflatten(0, (-1, SIZE))
    false = torch.where(forged[:, None, None, None], episodes[:, FALSE], episodes[:, GENUINE].roll(1, 1))
    turns = range(1, min(_STRANGERS + 1, len(episodes)))
    questioned = [episodes[:, GENUINE], false, *(episodes[:, GENUINE].roll(turn, 0) for turn in turns)]
    specimens = episodes[:, SPECIMENS].flatten(0, 1).repeat(len(questioned), 1, 1)
    logits = (
        likeness(*match(torch.cat(questioned).flatten(0, 1), specimens)).view(len(questioned), -1) / _WHOLE
    )
    return {"name": _contrast(logits[:2].flatten(), logits[2:].flatten()).mean()}
