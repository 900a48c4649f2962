"""The CycleGAN's losses, by which the cleaner learns from real crops that have no clean twin.

What the cleaner lifts from a real crop is stamped onto a clean one, in another shade, and must come off
again. So a stamp that it can part from the pen only by its colour is learned by its shape, for the fax too.
"""

import torch
from torch import nn
from torch.nn import functional

from sigdesk.training.cleaner.losses import Batch, share_loss
from sigdesk.training.cleaner.networks import Cleaner, Stamper, as_darkness, discriminator
from sigdesk.training.loop import DEVICE, descend, mixed_precision

WEIGHTS = {"cycle": 1.0, "adversarial": 0.02}  # against the paired loss
_GRAIN = 0.12  # darkness under which there is only paper


class CycleGan(nn.Module):
    """The CycleGAN without its cleaner: the generator that stamps, and the two discriminators."""

    def __init__(self) -> None:
        super().__init__()
        self.stamper = Stamper()
        self.discriminators = nn.ModuleDict({"clean": discriminator(), "stamped": discriminator()})
        self.to(DEVICE)
        self.discriminators_optimiser = torch.optim.Adam(self.discriminators.parameters(), 2e-4, (0.5, 0.99))

    def losses(self, cleaner: Cleaner, batch: Batch) -> Batch:
        """The generators' losses. The discriminators take their step first."""
        real = {key: as_darkness(batch[key].to(DEVICE, non_blocking=True)) for key in self.discriminators}
        with mixed_precision():
            kept = real["stamped"] * cleaner.logits(real["stamped"])[0][:, :1].sigmoid()
            removed = (real["stamped"] - kept).detach()
            layer = self.stamper(real["clean"], _shaded_like(removed, real["clean"]))
            made = {"clean": kept, "stamped": _overlaid(real["clean"], layer)}
            judging = self._judged(real, 1) + self._judged({key: x.detach() for key, x in made.items()}, 0)
        descend(self.discriminators_optimiser, judging)
        # Each cycle trains only its second generator. Otherwise both would learn to do nothing.
        restamped, kept = made["stamped"].detach(), kept.detach()
        layers = torch.cat([part.detach().amax(1, keepdim=True) for part in (real["clean"], layer)], 1)
        with mixed_precision():
            cleaned_again = share_loss(cleaner.logits(restamped)[0], restamped, layers * (layers > _GRAIN))
            stamped_again = functional.l1_loss(_overlaid(kept, self.stamper(kept, removed)), real["stamped"])
            adversarial = self._judged(made, 1)
        cycle = cleaned_again + 10 * stamped_again
        return {"cycle": cycle, "adversarial": adversarial, "discriminators": judging.detach()}

    def _judged(self, images: Batch, as_real: float) -> torch.Tensor:
        errors = [
            (self.discriminators[key](x).float() - as_real).square().mean() for key, x in images.items()
        ]
        return torch.stack(errors).sum()


def _overlaid(below: torch.Tensor, above: torch.Tensor) -> torch.Tensor:
    return 1 - (1 - below) * (1 - above)


def _shaded_like(removed: torch.Tensor, clean: torch.Tensor) -> torch.Tensor:
    """Lighter or darker, and without colour where the clean crop has none."""
    coloured = (clean.amax(1) > clean.amin(1)).flatten(1).any(1).view(-1, 1, 1, 1)
    shade = 0.7 + 1.3 * torch.rand_like(removed[:, :1, :1, :1])
    ink = torch.where(coloured, removed, removed.amax(1, keepdim=True))
    return ((ink - _GRAIN) * shade).clamp(0, 0.92)
