"""Batches of examples that are all in memory."""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from sigdesk.training.loop import DEVICE


def shuffled(count: int, size: int, seed: int) -> Iterator[torch.Tensor]:
    """The indexes of `size` examples at a time, epoch after epoch."""
    rng = np.random.default_rng(seed)
    while True:
        yield from torch.from_numpy(rng.permutation(count)).tensor_split(max(round(count / size), 1))


@torch.no_grad()
def run_all(network: Callable[[torch.Tensor], torch.Tensor], inputs: torch.Tensor) -> torch.Tensor:
    """Runs frozen layers on all the examples once, so that they need not run in every epoch."""
    return torch.cat([network(batch.to(DEVICE)).cpu() for batch in inputs.split(32)])
