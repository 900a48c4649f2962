"""Finds each cell of one signature a partner in another."""

from typing import NamedTuple

import torch

from sigdesk.training.verifier.describer import BIAS, CELL, EMBEDDING, INK, PLACE, TRUST, rows_of
from sigdesk.vision.frame import HEIGHT, WIDTH

# What a partner's distance costs, for each squared cell: from a cell's place, and from where it is expected.
_NEARBY, _IN_STEP = 0.01, 0.1


class Partners(NamedTuple):
    """Each cell's partner, with its likeness and its weight, as pair x cell."""

    likeness: torch.Tensor
    weight: torch.Tensor
    partner: torch.Tensor

    def mean(self, values: torch.Tensor) -> torch.Tensor:
        return (values * self.weight).sum(1) / (self.weight.sum(1) + 1e-6)


class _Cells(NamedTuple):
    ink: torch.Tensor
    trust: torch.Tensor
    bias: torch.Tensor
    place: torch.Tensor

    @classmethod
    def of(cls, rows: torch.Tensor) -> "_Cells":
        return cls(rows[..., INK], rows[..., TRUST], rows[..., BIAS], rows[..., PLACE].detach())


def match(ours: torch.Tensor, theirs: torch.Tensor) -> tuple[Partners, Partners]:
    """Finds the partners in both directions. Each side is pair x cell x column."""
    cosines = ours[..., EMBEDDING] @ theirs[..., EMBEDDING].transpose(1, 2)
    here, there = _Cells.of(ours), _Cells.of(theirs)
    return _one_way(here, there, cosines), _one_way(there, here, cosines.transpose(1, 2))


def likeness(forth: Partners, back: Partners) -> torch.Tensor:
    return (forth.mean(forth.likeness) + back.mean(back.likeness)) / 2


def sums_around(
    middles: torch.Tensor, places: torch.Tensor, values: list[torch.Tensor], reach: float
) -> list[torch.Tensor]:
    """At each middle, each of the values summed over the places, weighted by exp(-distance² / reach).

    Places lie on a grid of half cells, so this works along its rows and columns, and not pair by pair.
    """
    lines = [torch.arange(2 * size // CELL, device=places.device) / 2 for size in (WIDTH, HEIGHT)]
    columns, rows = ((places[..., axis, None] == lines[axis]).float() for axis in (0, 1))
    across, down = (((middles[..., axis, None] - lines[axis]).square() / -reach).exp() for axis in (0, 1))
    grids = (columns.transpose(1, 2) @ (rows * value[..., None]) for value in values)
    return [(across @ grid * down).sum(2) for grid in grids]


def _best(values: torch.Tensor) -> torch.Tensor:
    """`argmax` along the last axis. On a CPU, NumPy finds it ten times as fast as torch."""
    if values.is_cuda or torch.jit.is_tracing():
        return values.argmax(2)
    return torch.from_numpy(values.numpy().argmax(2))


def _one_way(ours: _Cells, theirs: _Cells, cosines: torch.Tensor) -> Partners:
    """A cell looks for a partner twice: near its own place, and where its neighbours found theirs."""
    ones, fixed = torch.ones_like(ours.ink), cosines.detach().contiguous()
    targets = torch.cat([2 * theirs.place, -theirs.place.square().sum(2, keepdim=True)], 2).transpose(1, 2)

    def seek(start: torch.Tensor, price: float) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The partners, the moves to them, and the cosine less the price of that move."""
        # The product is minus the squared distance, but for a term that is the same for every partner.
        partner = _best(fixed + (price * torch.cat([start, ones[..., None]], 2)) @ targets)
        move = rows_of(theirs.place, partner) - start
        return partner, move, cosines.gather(2, partner[..., None])[..., 0] - price * move.square().sum(2)

    nearby, move, loose = seek(ours.place, _NEARBY)
    pull = (ours.ink * loose.clamp(min=0.05).square()).detach()
    *moves, pulls = sums_around(
        ours.place, ours.place, [move[..., 0] * pull, move[..., 1] * pull, pull], reach=8
    )
    in_step, _, tight = seek(ours.place + torch.stack(moves, 2) / (pulls[..., None] + 1e-6), _IN_STEP)
    both = loose + theirs.bias.gather(1, nearby) + tight + theirs.bias.gather(1, in_step)
    # A stroke cannot be held against the other signature where a stamp hid that one.
    trust, count = sums_around(ours.place, theirs.place, [theirs.trust, ones], reach=1.5)
    return Partners(both / 2 + ours.bias, ours.ink * ours.trust * (trust + 0.05) / (count + 0.1), in_step)
