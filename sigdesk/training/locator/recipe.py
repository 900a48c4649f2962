"""Trains the locator and writes it as ONNX."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch

from sigdesk.samples.fonts import FONT_FILES
from sigdesk.training.export import export, load_weights
from sigdesk.training.locator.network import Locator, Tracer, losses
from sigdesk.training.locator.scenes import filled_pages, make_scene
from sigdesk.training.locator.stock import Stock, add_real_data, make_stock
from sigdesk.training.loop import DEVICE, Losses, Schedule, descend, fit, mixed_precision, stream
from sigdesk.training.material import as_float, generated_material, load_material
from sigdesk.training.muon import Muon
from sigdesk.vision.page_ink import LONG_SIDE, SHORT_SIDE

STEPS = 30_000
_SAMPLES = 24
_PAGES = 400  # generated; a short run makes fewer
# Scenes in a batch, their side, and the share for the second look. Small scenes are cheaper, and large ones
# are more like a whole page.
_CPU_BATCHES = ((12, 256, 0.6), (6, 384, 0.2), (8, 320, 0.4), (12, 256, 0.5), (4, 512, 0.1))
_BATCHES = ((32, 576, 0.35),) if DEVICE.type == "cuda" else _CPU_BATCHES


def _batches(stock: Stock, rng: np.random.Generator) -> Iterator[list[np.ndarray]]:
    pages = filled_pages(stock, rng)
    for count, side, close in cycle(_BATCHES):
        scenes = [make_scene(page, stock, side, rng.random() < close, rng) for page in islice(pages, count)]
        yield [np.stack(column) for column in zip(*scenes, strict=True)]


def train_locator(stock: Stock, out: Path, schedule: Schedule, start: Path | None = None) -> list[Losses]:
    """Writes `out`/locator.onnx, going on from `start`'s if given."""
    torch.manual_seed(schedule.seed)
    network = Locator().to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if start:
        load_weights(network, start / "locator.onnx", optional=["colour.weight"])  # Format 2 has none.
    tracer = Tracer().to(DEVICE)
    optimiser = Muon([*network.parameters(), *tracer.parameters()], 1e-3 if start else 2.5e-3, decay=0.05)

    def step(batch: list[torch.Tensor]) -> dict[str, torch.Tensor]:
        ink, boxes, turns, strokes = (part.to(DEVICE, non_blocking=True) for part in batch)
        with mixed_precision():
            confidences, corners, votes, features = network.logits(ink.permute(0, 3, 1, 2) / 255)
            tracing = tracer(features, strokes)
        parts = {**losses(confidences, corners, votes, boxes, turns), "strokes": tracing}
        descend(optimiser, torch.stack(list(parts.values())).sum())
        return parts

    batches = partial(stream, partial(_batches, stock))
    history = fit(
        "locator", {"network": network, "tracer": tracer, "optimiser": optimiser}, batches, step, schedule
    )
    export_locator(network, stock, out)
    return history


def export_locator(network: Locator, stock: Stock, out: Path) -> None:
    rng = np.random.default_rng(0)
    pages = islice(filled_pages(stock, rng), _SAMPLES)
    scenes = [make_scene(page, stock, 512, rng.random() < 0.3, rng) for page in pages]
    samples = [{"ink": as_float(scene.ink.transpose(2, 0, 1)[None])} for scene in scenes]
    canvas, outputs = {"ink": torch.zeros(1, 3, LONG_SIDE, SHORT_SIDE)}, ["confidences", "corners", "turns"]
    export(network, canvas, outputs, out / "locator.onnx", {"ink": (2, 3)}, samples=samples)


def load_stock(data: Path | None, count: int, split: str = "train") -> Stock:
    """The stock of a data folder's split and `count` generated pages. Without a folder, all is generated."""
    writers = count // 2 + 1
    if not data:
        return make_stock(generated_material(writers), count)
    material = load_material(data, split, writers, without=["tobacco"], each=4)
    stock = make_stock(material, count, [*FONT_FILES, *sorted(data.glob("fonts/*.[ot]tf"))])
    add_real_data(stock, data, split)
    return stock


def train(data: Path | None, out: Path, schedule: Schedule, start: Path | None = None) -> list[Losses]:
    return train_locator(load_stock(data, min(schedule.steps, _PAGES)), out, schedule, start)
