"""Trains the verifier on the cleaner's output, through the matching itself: the hand, then the name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch

from sigdesk.training.cleaner.networks import Cleaner
from sigdesk.training.export import load_weights
from sigdesk.training.loop import DEVICE, Losses, Schedule, descend, fit, mixed_precision
from sigdesk.training.material import Material
from sigdesk.training.resnet import RESNET18
from sigdesk.training.verifier.describer import Describer, export_describer
from sigdesk.training.verifier.episodes import as_new_writers, draw_rows, worn
from sigdesk.training.verifier.hand import hand_cells
from sigdesk.training.verifier.losses import hand_losses, name_losses
from sigdesk.training.verifier.pool import Pool, build_pool

_ON_GPU = DEVICE.type == "cuda"
Loss = Callable[[torch.Tensor, torch.Tensor], dict[str, torch.Tensor]]  # of frames, and which are forged


@dataclass(frozen=True)
class Hyperparameters:
    rate: float = 6e-4
    episodes: int = 16 if _ON_GPU else 3  # in a batch
    ways: int = 6 if _ON_GPU else 2  # in which each real signature is scanned
    imagenet: str | None = RESNET18  # None starts from chance


def train_verifier(
    material: Material,
    folder: Path,
    schedule: Schedule,
    start: Path | None = None,
    settings: Hyperparameters | None = None,
) -> list[Losses]:
    """Writes verifier.onnx beside `folder`'s cleaner, going on from `start`'s."""
    settings = settings or Hyperparameters()
    torch.manual_seed(schedule.seed)
    cleaner, describer = Cleaner(), Describer()
    load_weights(cleaner, folder / "cleaner.onnx")
    if start:
        load_weights(describer, start / "verifier.onnx")
    elif settings.imagenet:
        describer.load_imagenet(settings.imagenet)
    for network in cleaner, describer:  # as for inference: ImageNet's batch statistics stay
        network.eval().to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    pool = build_pool(material, cleaner, settings.ways, schedule.seed)
    trainer, half = _Trainer(describer, pool, settings, fresh=not start), schedule.part(0.5)
    history = trainer.hand(half) + trainer.name(half)
    export_describer(describer, pool.frames, folder)
    return history


@dataclass(frozen=True)
class _Trainer:
    describer: Describer
    pool: Pool
    settings: Hyperparameters
    fresh: bool

    def hand(self, schedule: Schedule) -> list[Losses]:
        describer = self.describer
        if self.fresh:
            self._whiten(describer.hand.whiten, describer.hand_features)

        def loss(layers: torch.Tensor, _forged: torch.Tensor) -> dict[str, torch.Tensor]:
            return hand_losses(hand_cells(describer, layers))

        trained = describer.resnet, describer.hand_stage, describer.hand
        return self._fit("hand", trained, loss, schedule, generated=0.1, unforged=0.45)

    def name(self, schedule: Schedule) -> list[Losses]:
        """Trains the name. It must overlook what gives a forger away, so the shared stages stay fixed."""
        describer = self.describer
        if self.fresh:
            describer.name_stage.load_state_dict(describer.hand_stage.state_dict(), strict=False)
            self._whiten(describer.name.whiten, describer.name_features)

        def loss(layers: torch.Tensor, forged: torch.Tensor) -> dict[str, torch.Tensor]:
            layers = worn(layers)
            with mixed_precision():
                with torch.no_grad():
                    shared = describer.shared(layers)
                cells = describer.name(describer.name_features(shared), layers)
            return name_losses(cells, forged)

        trained = describer.name_stage, describer.name
        return self._fit("name", trained, loss, schedule, generated=0.15, unforged=1)

    def _whiten(self, whiten: Callable[..., None], features: Callable[..., torch.Tensor]) -> None:
        layers = self.pool.frames[:: len(self.pool.frames) // 256 + 1] / 255
        with torch.no_grad():
            whiten(torch.cat([features(self.describer.shared(part)) for part in layers.split(32)]), layers)

    def _fit(
        self,
        name: str,
        trained: Iterable[torch.nn.Module],
        loss: Loss,
        schedule: Schedule,
        generated: float,
        unforged: float,
    ) -> list[Losses]:
        networks = torch.nn.ModuleList(trained)
        optimiser = torch.optim.AdamW(networks.parameters(), self.settings.rate, fused=True)

        def step(batch: tuple[np.ndarray, np.ndarray]) -> dict[str, torch.Tensor]:
            rows, forged = (torch.from_numpy(part).to(DEVICE, non_blocking=True) for part in batch)
            losses = loss(as_new_writers(self.pool.frames[rows] / 255, forged), forged)
            descend(optimiser, torch.stack(list(losses.values())).sum(), clip=5)
            return losses

        batches = partial(draw_rows, self.pool.signers, self.settings.episodes, generated, unforged)
        return fit(name, {"networks": networks, "optimiser": optimiser}, batches, step, schedule)
