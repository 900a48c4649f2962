"""Trains the verifier and the comparer on the cleaner's output, through the matching score itself."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch

from sigdesk.training.cleaner.networks import Cleaner
from sigdesk.training.export import export, load_weights
from sigdesk.training.loop import DEVICE, Losses, Schedule, descend, fit, mixed_precision
from sigdesk.training.material import Material
from sigdesk.training.resnet import RESNET18
from sigdesk.training.verifier.comparer import Comparer
from sigdesk.training.verifier.describer import Describer
from sigdesk.training.verifier.episodes import as_new_writers, draw_rows
from sigdesk.training.verifier.losses import episode_losses
from sigdesk.training.verifier.pool import Pool, build_pool

_ON_GPU = DEVICE.type == "cuda"


@dataclass(frozen=True)
class Settings:
    rate: float = 6e-4
    episodes: int = 28 if _ON_GPU else 3  # in a batch
    ways: int = 6 if _ON_GPU else 2  # in which each real signature is scanned
    generated_share: float = 0.15  # of the episodes
    imagenet: str | None = RESNET18  # None starts from chance


def train_verifier(
    material: Material,
    folder: Path,
    schedule: Schedule,
    start: Path | None = None,
    settings: Settings | None = None,
) -> list[Losses]:
    """Writes verifier.onnx and comparer.onnx beside `folder`'s cleaner, going on from `start`'s."""
    settings = settings or Settings()
    pool = build_pool(material, _load_cleaner(folder), settings.ways, schedule.seed)
    return _learn(pool, folder, schedule, start, settings)


def _load_cleaner(folder: Path) -> Cleaner:
    cleaner = Cleaner()
    load_weights(cleaner, folder / "cleaner.onnx")
    return cleaner.eval().to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]


def _learn(
    pool: Pool, folder: Path, schedule: Schedule, start: Path | None, settings: Settings
) -> list[Losses]:
    torch.manual_seed(schedule.seed)
    describer, comparer = Describer(), Comparer()
    networks = torch.nn.ModuleList([describer, comparer]).eval()  # ImageNet's batch statistics stay
    networks.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if start:
        load_weights(describer, start / "verifier.onnx")
        load_weights(comparer, start / "comparer.onnx")
    else:
        if settings.imagenet:
            describer.resnet.load_imagenet(settings.imagenet)
        describer.whiten(pool.frames[:: len(pool.frames) // 500 + 1])
    groups: list[dict] = [
        {"params": describer.parameters()},
        {"params": comparer.parameters(), "lr": 8 * settings.rate},
    ]
    optimiser = torch.optim.AdamW(groups, settings.rate)

    def step(batch: tuple[np.ndarray, np.ndarray]) -> dict[str, torch.Tensor]:
        rows, forged = (torch.from_numpy(part).to(DEVICE, non_blocking=True) for part in batch)
        frames, proportions = as_new_writers(pool.frames[rows], pool.proportions[rows], forged)
        with mixed_precision():
            cells = describer(frames)
        losses = episode_losses(comparer, cells, proportions, forged)
        descend(optimiser, torch.stack(list(losses.values())).sum(), clip=5)
        return losses

    batches = partial(draw_rows, pool.signers, settings.episodes, settings.generated_share)
    history = fit("verifier", {"networks": networks, "optimiser": optimiser}, batches, step, schedule)
    with torch.no_grad():
        export(describer, {"image": pool.frames[:3]}, ["cells"], folder / "verifier.onnx")
        inputs = {"cells": describer(pool.frames[:3]).half(), "proportions": pool.proportions[:3]}
        inputs["pairs"] = torch.tensor([[0, 1], [0, 2], [1, 2]])
        export(comparer, inputs, ["score", "scores"], folder / "comparer.onnx")
    return history
