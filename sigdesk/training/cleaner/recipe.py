"""Trains the cleaner: a warm start on composites, then a CycleGAN that also learns from real crops."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from torch.nn import functional

from sigdesk.training.cleaner.batches import batches, with_unpaired
from sigdesk.training.cleaner.networks import Cleaner, Stamper, as_darkness, discriminator
from sigdesk.training.export import export, load_weights
from sigdesk.training.loop import DEVICE, Losses, Schedule, descend, fit, mixed_precision, stream
from sigdesk.training.material import Material
from sigdesk.vision.cleaning import Marks, lift
from sigdesk.vision.ink import SHAPES, extract_ink, lay_out

Batch = dict[str, torch.Tensor]
BATCH = 64 if DEVICE.type == "cuda" else 4
_CYCLE = 10  # against the adversarial loss, as in CycleGAN
_UNPAIRED = 0.02  # all of CycleGAN's losses, against the paired one


def train_cleaner(
    material: Material,
    folder: Path,
    schedule: Schedule,
    start: Path | None = None,
    warm_share: float = 0.94,
    paired: bool = True,
    rate: float = 2e-3,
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
        history += _warm_start(cleaner.train(), material, schedule.part(warm_share), rate)
    if warm_share < 1:
        trained = bool(start or warm_share)
        history += _cycle_gan(cleaner.train(not trained), material, schedule.part(1 - warm_share), paired)
    sheets = torch.zeros(1, *SHAPES[0], 3, dtype=torch.uint8)
    export(
        cleaner, {"darkness": sheets}, ["maps", "signed"], folder / "cleaner.onnx", {"darkness": (0, 1, 2)}
    )
    return history


def _paired_loss(cleaner: Cleaner, batch: Batch) -> torch.Tensor:
    sheets, layers, signed = (
        batch[key].to(DEVICE, non_blocking=True) for key in ("sheets", "layers", "signed")
    )
    darkness = as_darkness(sheets)
    with mixed_precision():
        shares, signed_logit = cleaner.logits(darkness)
    layers = layers / 255
    together = 1 - (1 - layers[:, :1]) * (1 - layers[:, 1:])
    # Paper beside a stroke counts with the stroke, so that enlarging the map never eats into its edge.
    beside = 0.03 * (functional.max_pool2d(layers, 5, 1, 2) > 0.15)
    wanted = ((layers + beside) / (together + 0.03)).clamp(max=1)
    inked = 0.02 + darkness.amax(1, keepdim=True)
    weight = torch.cat([inked, 0.3 * inked], 1)
    pixels = functional.binary_cross_entropy_with_logits(shares, wanted, weight) * 12
    return pixels + 0.05 * functional.binary_cross_entropy_with_logits(signed_logit, signed)


def _warm_start(cleaner: Cleaner, material: Material, schedule: Schedule, rate: float) -> list[Losses]:
    optimiser = torch.optim.AdamW(cleaner.parameters(), rate, (0.9, 0.99), weight_decay=0.03)

    def step(batch: Batch) -> Batch:
        loss = _paired_loss(cleaner, batch)
        descend(optimiser, loss)
        return {"paired": loss}

    def source(seed: int) -> Iterable[Batch]:
        return _echoed(stream(partial(batches, material, BATCH), seed))

    return fit("cleaner-warm-start", {"cleaner": cleaner, "optimiser": optimiser}, source, step, schedule)


def _echoed(fresh: Iterable[Batch]) -> Iterator[Batch]:
    """A card learns faster than the cores compose, so each batch comes twice more, later and mirrored."""
    waiting: dict[int, deque[Batch]] = {1: deque(), 2: deque()}
    for batch in fresh:
        yield batch
        batch = {key: tensor.to(DEVICE, non_blocking=True) for key, tensor in batch.items()}
        for axis, queue in waiting.items():
            queue.append(
                {**batch, "sheets": batch["sheets"].flip(axis), "layers": batch["layers"].flip(axis + 1)}
            )
            if len(queue) > 20 * axis:
                yield queue.popleft()


def _with_found_pens(material: Material, cleaner: Cleaner) -> Material:
    """Adds the pen ink that the cleaner finds in real crops, so that it meets their pens under new stamps."""
    writers = []
    for writer in material.writers:
        found = []
        for crop in writer.crops:
            sheet = lay_out(crop)
            with torch.no_grad():
                maps, signed = cleaner(torch.from_numpy(sheet.darkness)[None].to(DEVICE))
            if signed.item() > 0.9:
                found.append(extract_ink(lift(crop, sheet, Marks(maps[0].cpu().numpy(), 1))))
        writers.append(replace(writer, genuine=writer.genuine + found))
    return replace(material, writers=writers)


def _cycle_gan(cleaner: Cleaner, material: Material, schedule: Schedule, paired: bool) -> list[Losses]:
    stamper = Stamper().to(DEVICE)
    judges = torch.nn.ModuleDict({"clean": discriminator(), "stamped": discriminator()}).to(DEVICE)
    groups: list[dict] = [
        {"params": cleaner.parameters(), "lr": 2e-4 if cleaner.training else 5e-5},
        {"params": stamper.parameters()},
    ]
    generators = torch.optim.Adam(groups, 4e-4, (0.8, 0.99))
    discriminators = torch.optim.Adam(judges.parameters(), 2e-4, (0.5, 0.99))

    def clean(darkness: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """What is kept, and what is removed."""
        keep = cleaner.logits(darkness)[0][:, :1].sigmoid()
        return darkness * keep, darkness * (1 - keep)

    def judged(images: Batch, as_real: float) -> torch.Tensor:
        return torch.stack(
            [(judges[key](x).float() - as_real).square().mean() for key, x in images.items()]
        ).sum()

    def step(batch: Batch) -> Batch:
        real = {key: as_darkness(batch[key].to(DEVICE, non_blocking=True)) for key in judges}
        with mixed_precision():
            kept, removed = clean(real["stamped"])
            made = {"clean": kept, "stamped": stamper(real["clean"], removed.detach())}
            # The second way round also takes the clean crops as they are: CycleGAN's identity loss.
            back = clean(torch.cat([made["stamped"], real["clean"]]))[0]
            cycle = functional.l1_loss(stamper(kept, removed), real["stamped"])
            cycle = cycle + 2 * functional.l1_loss(back, real["clean"].repeat(2, 1, 1, 1))
            losses = {"adversarial": judged(made, 1), "cycle": cycle}
        # Ink covers a tenth of a crop, so the same weight on ink takes ten times CycleGAN's.
        total = (losses["adversarial"] / 10 + _CYCLE * cycle) * _UNPAIRED
        if paired:
            losses["paired"] = _paired_loss(cleaner, batch)
            total = total + losses["paired"]
        descend(generators, total)
        with mixed_precision():
            losses["discriminators"] = judged(real, 1) + judged(
                {key: x.detach() for key, x in made.items()}, 0
            )
        descend(discriminators, losses["discriminators"])
        return losses

    networks = {"cleaner": cleaner, "stamper": stamper, "judges": judges}
    source = partial(stream, partial(with_unpaired, material, BATCH))
    return fit(
        "cleaner",
        {**networks, "generators": generators, "discriminators": discriminators},
        source,
        step,
        schedule,
    )
