"""Trains the verifier through the matching score itself, on the cleaner's output, and the comparer with it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from sigdesk.training.cleaner.networks import Cleaner
from sigdesk.training.export import export, load_weights
from sigdesk.training.loop import DEVICE, Losses, Schedule, descend, fit, mixed_precision
from sigdesk.training.material import Material
from sigdesk.training.resnet import RESNET18
from sigdesk.training.verifier.episodes import SIZE, as_new_writers, draw_rows
from sigdesk.training.verifier.networks import Comparer, Describer, measure
from sigdesk.training.verifier.pool import Pool, build_pool

ON_GPU = DEVICE.type == "cuda"


@dataclass(frozen=True)
class Settings:
    rate: float = 2e-4
    episodes: int = 28 if ON_GPU else 3
    ways: int = 9 if ON_GPU else 2
    generated_share: float = 0.25
    imagenet: str | None = RESNET18  # None starts from chance
    stride: int = 16
    cells: int = 160
    warp: float = 1
    splice: float = 0.25
    flip: float = 0.5
    jitter: float = 1
    temperature: float = 0.03
    through_head: float = 0
    live_norm: bool = False
    decay: float = 0.01


def train_verifier(
    material: Material,
    folder: Path,
    schedule: Schedule,
    start: Path | None = None,
    settings: Settings | None = None,
) -> list[Losses]:
    """Writes verifier.onnx and comparer.onnx beside `folder`'s cleaner, going on from those in `start` if given."""
    settings = settings or Settings()
    pool = build_pool(material, load_cleaner(folder), settings.ways, schedule.seed)
    describer, comparer, history = learn(pool, schedule, start, settings)
    export_verifier(describer, comparer, folder)
    return history


def load_cleaner(folder: Path) -> Cleaner:
    cleaner = Cleaner()
    load_weights(cleaner, folder / "cleaner.onnx")
    return cleaner.eval().to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]


def export_verifier(describer: Describer, comparer: Comparer, folder: Path) -> None:
    from sigdesk.vision.frame import HEIGHT, WIDTH

    frames = torch.randint(0, 255, (3, 2, HEIGHT, WIDTH), dtype=torch.uint8)
    export(describer, {"image": frames}, ["cells"], folder / "verifier.onnx")
    cells = describer(frames.to(next(describer.parameters()).device)).detach().half()
    inputs = {
        "cells": cells,
        "proportions": torch.zeros(3, 3),
        "pairs": torch.tensor([[0, 1], [0, 2], [1, 2]]),
    }
    export(comparer, inputs, ["score", "scores", "likeness"], folder / "comparer.onnx")


def episode_measures(cells: torch.Tensor, proportions: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Each episode's questioned signatures, and one of the next episode's, against its specimens; and those among themselves."""
    rows = torch.arange(len(cells), device=cells.device).view(-1, SIZE)
    specimens, questioned = (
        rows[:, :3],
        torch.cat([rows[:, 3:], rows.roll(-1, 0)[:, 3:4], rows.roll(-2, 0)[:, 4:5]], 1),
    )
    first = torch.cat([questioned.repeat_interleave(3, 1), specimens], 1)
    second = torch.cat([specimens.repeat(1, questioned.shape[1]), specimens.roll(1, 1)], 1)
    measures = measure(cells, proportions, first.flatten(), second.flatten()).unflatten(0, first.shape)
    return measures[:, :-3].unflatten(1, (-1, 3)), measures[:, -3:]


def _contrast(genuine: torch.Tensor, false: torch.Tensor) -> torch.Tensor:
    """InfoNCE: each genuine logit against all the false ones along the last axis."""
    return functional.softplus(false.logsumexp(-1, keepdim=True) - genuine).mean()


def _odds_loss(odds: torch.Tensor) -> torch.Tensor:
    return (functional.softplus(-odds[:, :3]).mean() + functional.softplus(odds[:, 3:]).mean()) / 2


def learn(
    pool: Pool, schedule: Schedule, start: Path | None, settings: Settings
) -> tuple[Describer, Comparer, list[Losses]]:
    torch.manual_seed(schedule.seed)
    describer, comparer = Describer(settings.stride, settings.cells), Comparer()
    networks = torch.nn.ModuleList(
        [describer, comparer]
    ).eval()  # live batch statistics collapse the features
    if start:
        load_weights(describer, start / "verifier.onnx")
        load_weights(comparer, start / "comparer.onnx")
    elif settings.imagenet:
        describer.resnet.load_imagenet(settings.imagenet)
    networks.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if not start:
        if settings.live_norm:
            networks.train()
        describer.whiten(pool.frames[:: len(pool.frames) // 500 + 1])
    groups = [{"params": describer.parameters()}, {"params": comparer.parameters(), "lr": 4e-3}]
    optimiser = torch.optim.AdamW(groups, settings.rate, weight_decay=settings.decay)

    def step(rows: np.ndarray) -> dict[str, torch.Tensor]:
        chosen = torch.from_numpy(rows).to(DEVICE, non_blocking=True)
        frames, proportions = as_new_writers(
            pool.frames[chosen],
            pool.proportions[chosen],
            settings.warp,
            settings.splice,
            settings.flip,
            settings.jitter,
        )
        with mixed_precision():
            cells = describer(frames.contiguous(memory_format=torch.channels_last))
        against, among = episode_measures(cells, proportions)
        likeness = against[..., 0] / settings.temperature
        by_specimen = likeness.transpose(1, 2)
        losses = {"writer": _contrast(by_specimen[..., :3], by_specimen[..., 3:])}
        # One threshold must serve all writers, once the specimens' own likeness is allowed for.
        allowed = likeness.mean(2) - 0.5 * among[..., 0].mean(1, keepdim=True) / settings.temperature
        losses["global"] = _contrast(allowed[:, :3].flatten(), allowed[:, 3:].flatten() - np.log(len(rows)))
        against, among = (
            part * settings.through_head + part.detach() * (1 - settings.through_head)
            for part in (against, among)
        )
        mean, own = against.mean(2), among.mean(1, keepdim=True).expand(-1, against.shape[1], -1)
        several = comparer.odds(mean, against[..., :1].amax(2), own, torch.ones_like(mean[..., :1]))
        losses["odds"] = _odds_loss(several) + _odds_loss(comparer.alone(against))
        descend(optimiser, torch.stack(list(losses.values())).sum(), clip=5)
        return losses

    def batches(seed: int):
        return draw_rows(pool, settings.episodes, settings.generated_share, seed)

    history = fit("verifier", {"networks": networks, "optimiser": optimiser}, batches, step, schedule)
    return describer.eval(), comparer, history
