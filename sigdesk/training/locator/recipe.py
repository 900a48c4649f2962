"""Trains the locator and writes it as ONNX."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch

from sigdesk.evaluation.locating import read_boxed_pages
from sigdesk.training.export import export, load_weights
from sigdesk.training.locator.network import Locator, losses
from sigdesk.training.locator.scenes import make_scene
from sigdesk.training.locator.stock import Stock, make_stock, real_pages
from sigdesk.training.loop import DEVICE, Losses, Schedule, descend, fit, mixed_precision, stream
from sigdesk.training.material import generated_material, load_material
from sigdesk.vision.locator import LONG_SIDE, SHORT_SIDE

STEPS = 30_000
_PAGES = 1200  # generated; a short run makes fewer


def _batches(stock: Stock, size: int, rng: np.random.Generator) -> Iterator[list[np.ndarray]]:
    while True:
        scenes = [make_scene(stock, rng) for _ in range(size)]
        yield [np.stack(column) for column in zip(*scenes, strict=True)]


def train_locator(stock: Stock, out: Path, schedule: Schedule, start: Path | None = None) -> list[Losses]:
    """Writes `out`/locator.onnx, going on from `start`'s if given."""
    torch.manual_seed(schedule.seed)
    network = Locator().to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if start:
        load_weights(network, start / "locator.onnx")
    kernels = [weight for weight in network.parameters() if weight.ndim > 1]
    others = [weight for weight in network.parameters() if weight.ndim == 1]
    groups = [{"params": kernels, "weight_decay": 0.08}, {"params": others, "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, lr=2.5e-3, betas=(0.9, 0.98))
    batches = partial(_batches, stock, 32 if DEVICE.type == "cuda" else 4)

    def step(batch: list[torch.Tensor]) -> dict[str, torch.Tensor]:
        ink, boxes, turns = (part.to(DEVICE, non_blocking=True) for part in batch)
        with mixed_precision():
            confidences, corners, votes = network.logits(ink[:, None] / 255)
        parts = losses(confidences, corners, votes, boxes, turns)
        descend(optimiser, torch.stack(list(parts.values())).sum())
        return parts

    history = fit(
        "locator", {"network": network, "optimiser": optimiser}, partial(stream, batches), step, schedule
    )
    canvas = {"ink": torch.zeros(1, 1, LONG_SIDE, SHORT_SIDE)}
    export(network, canvas, ["confidences", "corners", "turns"], out / "locator.onnx", {"ink": (2, 3)})
    return history


def train(data: Path | None, out: Path, schedule: Schedule, start: Path | None = None) -> list[Losses]:
    """On a data folder's train split and generated pages, or with no folder on generated pages alone."""
    count = min(schedule.steps, _PAGES)
    writers = count // 4 + 1
    material = load_material(data, "train", writers) if data else generated_material(writers)
    boxed = read_boxed_pages(data / "tobacco", "train") if data and (data / "tobacco").is_dir() else {}
    return train_locator(make_stock(material, *real_pages(boxed), count), out, schedule, start)
