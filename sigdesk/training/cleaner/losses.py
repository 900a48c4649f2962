"""What the cleaner learns from a crop whose pen and other ink are known apart."""

import torch
from torch.nn import functional

from sigdesk.training.cleaner.networks import Cleaner, as_darkness
from sigdesk.training.loop import DEVICE, mixed_precision

Batch = dict[str, torch.Tensor]


def paired_loss(cleaner: Cleaner, batch: Batch) -> torch.Tensor:
    patches, layers, signed = (
        batch[key].to(DEVICE, non_blocking=True) for key in ("patches", "layers", "signed")
    )
    darkness = as_darkness(patches)
    with mixed_precision():
        shares, signed_logit = cleaner.logits(darkness)
    pixels = share_loss(shares, darkness, layers / 255)
    return pixels + 0.05 * functional.binary_cross_entropy_with_logits(signed_logit, signed)


def share_loss(shares: torch.Tensor, darkness: torch.Tensor, layers: torch.Tensor) -> torch.Tensor:
    """The loss of the cleaner's logits, given the true darkness of the pen and of the other ink."""
    together = 1 - (1 - layers[:, :1]) * (1 - layers[:, 1:])
    # Paper beside a stroke counts with the stroke, so that enlarging the map never eats into its edge.
    beside = 0.03 * (functional.max_pool2d(layers, 5, 1, 2) > 0.15)
    wanted = ((layers + beside) / (together + 0.03)).clamp(max=1)
    inked = 0.02 + darkness.amax(1, keepdim=True)
    weight = torch.cat([inked, 0.3 * inked], 1)
    return functional.binary_cross_entropy_with_logits(shares, wanted, weight) * 12
