"""Trains the cleaner: a warm start on composites, then a CycleGAN that also learns from real crops."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from sigdesk.training.cleaner import cycle
from sigdesk.training.cleaner.batches import batches, with_unpaired
from sigdesk.training.cleaner.losses import Batch, paired_loss
from sigdesk.training.cleaner.networks import Cleaner
from sigdesk.training.export import export, load_weights
from sigdesk.training.loop import DEVICE, Losses, Schedule, descend, fit, stream
from sigdesk.training.material import Material
from sigdesk.training.muon import Muon
from sigdesk.vision.cleaning import Marks, lift
from sigdesk.vision.ink import extract_ink, lay_out

BATCH = 64 if DEVICE.type == "cuda" else 4
_FRESH_RATE, _FURTHER_RATE = 2e-3, 3e-4  # from chance, and from trained weights
_CYCLE_RATE = 8e-5
_SAMPLES = 40


def train_cleaner(
    material: Material,
    folder: Path,
    schedule: Schedule,
    start: Path | None = None,
    warm_share: float = 0.8,
    paired: bool = True,
) -> list[Losses]:
    """Writes `folder`/cleaner.onnx, going on from the models in `start` if given.

    `warm_share=1` is the paired loss alone, and `warm_share=0, paired=False` CycleGAN alone.
    """
    cleaner = Cleaner()
    if start:
        load_weights(cleaner, start / "cleaner.onnx")
    cleaner.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if start:
        material = _with_found_pens(material, cleaner.eval())
    history = []
    if warm_share > 0:
        # Trained weights keep their batch statistics, which a CPU's small batches would spoil.
        rate = _FURTHER_RATE if start else _FRESH_RATE
        history += _warm_start(cleaner.train(not start), material, schedule.part(warm_share), rate)
    if warm_share < 1:
        trained = bool(start or warm_share)
        history += _cycle_gan(cleaner.train(not trained), material, schedule.part(1 - warm_share), paired)
    export_cleaner(cleaner, material, folder)
    return history


def export_cleaner(cleaner: Cleaner, material: Material, folder: Path) -> None:
    scenes = islice(batches(material, 1, np.random.default_rng(0)), _SAMPLES)
    samples = [{"darkness": scene["patches"]} for scene in scenes]
    inputs, axes = {"darkness": torch.from_numpy(samples[0]["darkness"])}, {"darkness": (0, 1, 2)}
    export(cleaner, inputs, ["maps", "signed"], folder / "cleaner.onnx", axes, samples=samples)


def _warm_start(cleaner: Cleaner, material: Material, schedule: Schedule, rate: float) -> list[Losses]:
    optimiser = Muon(cleaner.parameters(), rate, decay=0.03)

    def step(batch: Batch) -> Batch:
        loss = paired_loss(cleaner, batch)
        descend(optimiser, loss)
        return {"paired": loss}

    def source(seed: int) -> Iterable[Batch]:
        fresh = stream(partial(batches, material, BATCH), seed)
        return _echoed(fresh) if DEVICE.type == "cuda" else fresh

    return fit("cleaner-warm-start", {"cleaner": cleaner, "optimiser": optimiser}, source, step, schedule)


def _echoed(fresh: Iterable[Batch]) -> Iterator[Batch]:
    """Repeats each batch twice, later and mirrored, since a GPU learns faster than the cores compose."""
    waiting: dict[int, deque[Batch]] = {1: deque(), 2: deque()}
    for batch in fresh:
        yield batch
        batch = {key: tensor.to(DEVICE, non_blocking=True) for key, tensor in batch.items()}
        for axis, queue in waiting.items():
            queue.append(
                {**batch, "patches": batch["patches"].flip(axis), "layers": batch["layers"].flip(axis + 1)}
            )
            if len(queue) > 20 * axis:
                yield queue.popleft()


def _with_found_pens(material: Material, cleaner: Cleaner) -> Material:
    """Adds the pen ink that the cleaner finds in real crops, so that it meets their pens under new stamps."""
    writers = []
    for writer in material.writers:
        found = []
        # What the cleaner wrongly leaves would be learned as pen, so known pens are preferred.
        for crop in [] if writer.genuine else writer.crops:
            patch = lay_out(crop)
            with torch.no_grad():
                maps, signed = cleaner(torch.from_numpy(patch.darkness)[None].to(DEVICE))
            if signed.item() > 0.9:
                found.append(extract_ink(lift(crop, patch, Marks(maps[0].cpu().numpy(), 1))))
        writers.append(replace(writer, genuine=writer.genuine + found))
    return replace(material, writers=writers)


def _cycle_gan(cleaner: Cleaner, material: Material, schedule: Schedule, paired: bool) -> list[Losses]:
    gan = cycle.CycleGan()
    groups: list[dict] = [
        {"params": cleaner.parameters(), "lr": 2e-4 if cleaner.training else _CYCLE_RATE},
        {"params": gan.stamper.parameters()},
    ]
    generators = torch.optim.Adam(groups, 4e-4, (0.8, 0.99))

    def step(batch: Batch) -> Batch:
        losses = gan.losses(cleaner, batch)
        total = torch.stack([weight * losses[name] for name, weight in cycle.WEIGHTS.items()]).sum()
        if paired:
            losses["paired"] = paired_loss(cleaner, batch)
            total = total + losses["paired"]
        descend(generators, total)
        return losses

    parts: dict[str, torch.nn.Module | torch.optim.Optimizer] = {
        "cleaner": cleaner,
        "gan": gan,
        "generators": generators,
        "discriminators": gan.discriminators_optimiser,
    }
    return fit("cleaner", parts, partial(stream, partial(with_unpaired, material, BATCH)), step, schedule)
