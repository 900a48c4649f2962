"""Restores the verifier's name after the stages beneath it have changed, by distillation.

The earlier network gives the answer for every cell, so this needs far fewer steps than learning it anew.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch

from sigdesk.training.loop import DEVICE, Losses, Schedule, descend, fit, mixed_precision
from sigdesk.training.muon import Muon
from sigdesk.training.verifier.describer import EMBEDDING, INK, TRUST, Describer
from sigdesk.training.verifier.episodes import worn

_RATE, _BATCH = 1e-3, 12
_REAL_CROPS = 3  # in a batch, since print and photocopiers leave marks that no composite has


def distil_name(
    describer: Describer, teacher: Describer, frames: torch.Tensor, crops: torch.Tensor, schedule: Schedule
) -> list[Losses]:
    """Teaches `describer` the name of `teacher`, on the frames of composites and those of real crops."""
    networks = torch.nn.ModuleList([describer.name_stage, describer.name])
    optimiser = Muon(networks.parameters(), _RATE, decay=0.02)

    def step(batch: torch.Tensor) -> dict[str, torch.Tensor]:
        layers = worn(batch.to(DEVICE) / 255)
        with mixed_precision():
            with torch.no_grad():
                wanted = teacher.name(teacher.name_features(teacher.shared(layers)), layers)
                shared = describer.shared(layers)
            cells = describer.name(describer.name_features(shared), layers)
        weight = wanted[..., INK] / wanted[..., INK].mean()
        losses = {
            "embedding": (weight * (1 - (cells * wanted)[..., EMBEDDING].sum(2))).mean(),
            "trust": (weight * (cells - wanted)[..., TRUST].square()).mean(),
        }
        descend(optimiser, torch.stack(list(losses.values())).sum())
        return losses

    batches = partial(_batches, frames, crops if len(crops) else frames)
    return fit("name", {"networks": networks, "optimiser": optimiser}, batches, step, schedule)


def _batches(frames: torch.Tensor, crops: torch.Tensor, seed: int) -> Iterator[torch.Tensor]:
    rng = np.random.default_rng(seed)
    while True:
        parts = (frames, _BATCH - _REAL_CROPS), (crops, _REAL_CROPS)
        yield torch.cat([source[rng.integers(len(source), size=count)] for source, count in parts])
