"""Trains a verifier's hand further against forgers, in a way that a CPU can do in about an hour."""

import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from sigdesk.training.export import load_weights
from sigdesk.training.loop import DEVICE, Losses, Schedule, descend, fit, mixed_precision
from sigdesk.training.material import Material
from sigdesk.training.muon import Muon
from sigdesk.training.resnet import Block
from sigdesk.training.scenes import ORDER, make_scene
from sigdesk.training.verifier.describer import Describer, at_cells, export_describer
from sigdesk.training.verifier.episodes import SIZE, as_new_writers, draw_rows
from sigdesk.training.verifier.losses import hand_losses
from sigdesk.training.verifier.name import distil_name
from sigdesk.training.verifier.pool import Pool, Signer
from sigdesk.vision.cleaning import mark
from sigdesk.vision.frame import HEIGHT, WIDTH, evened, frame
from sigdesk.vision.image import Image
from sigdesk.vision.ink import lay_out
from sigdesk.vision.runtime import Model

_RATE, _EPISODES = 6e-4, 4
_DROPPED = 0.15  # of the features, the same ones throughout an episode
_NAME_SHARE = 0.25  # of the steps
# Only a cluttered crop needs the cleaner, which takes longer than all the rest.
_SELDOM_CLUTTERED = replace(ORDER, stamp=0.25, form=0.03, channels=(0.4, 0.3, 0.3))


def train_hand(material: Material, folder: Path, schedule: Schedule, start: Path) -> list[Losses]:
    """Writes verifier.onnx beside `folder`'s cleaner, going on from the verifier in `start`."""
    describer = Describer()
    load_weights(describer, start / "verifier.onnx")
    describer.eval().to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    earlier = copy.deepcopy(describer)
    cleaner = Model("cleaner", (folder / "cleaner.onnx").read_bytes(), threads=torch.get_num_threads())
    pool = forged_pool(material, cleaner, schedule.seed)
    crops = [_framed(crop, cleaner) for writer in material.writers for crop in writer.crops]
    history = fit_hand(describer, pool, schedule.part(1 - _NAME_SHARE))
    real = torch.from_numpy(np.array(crops))
    history += distil_name(describer, earlier, pool.frames, real, schedule.part(_NAME_SHARE))
    export_describer(describer, pool.frames, folder)
    return history


def forged_pool(material: Material, cleaner: Model, seed: int) -> Pool:
    """The signatures of the writers who were forged, each scanned in one way."""
    inks: list[np.ndarray] = []

    def rows(signatures: list[np.ndarray]) -> np.ndarray:
        inks.extend(signatures)
        return np.arange(len(inks) - len(signatures), len(inks))[:, None]

    forged = [writer for writer in material.writers if writer.forged and len(writer.genuine) > 3]
    signers = [Signer(writer.source, rows(writer.genuine), rows(writer.forged)) for writer in forged]
    frames = torch.empty(len(inks), 2, HEIGHT, WIDTH, dtype=torch.uint8)
    for row, ink in enumerate(tqdm(inks, desc="scanning and cleaning", delay=2, mininterval=2)):
        scene = make_scene(ink, material, _SELDOM_CLUTTERED, np.random.default_rng([seed, row]))
        frames[row] = torch.from_numpy(_framed(scene.crop(), cleaner if scene.clutter else None))
    return Pool(frames, signers)


def _framed(crop: Image, cleaner: Model | None) -> np.ndarray:
    patch = lay_out(crop)
    return evened(frame(patch, mark(cleaner, [patch])[0].maps if cleaner else None).layers)


def fit_hand(describer: Describer, pool: Pool, schedule: Schedule) -> list[Losses]:
    networks = torch.nn.ModuleList([describer.resnet, describer.hand_stage, describer.hand])
    optimiser = Muon(networks.parameters(), _RATE, decay=0.02)

    def step(batch: tuple[np.ndarray, np.ndarray]) -> dict[str, torch.Tensor]:
        rows, forged = map(torch.from_numpy, batch)
        layers = as_new_writers(pool.frames[rows].to(DEVICE) / 255, forged.to(DEVICE))
        losses = hand_losses(hand_cells(describer, layers))
        descend(optimiser, torch.stack(list(losses.values())).sum(), clip=5)
        return losses

    batches = partial(draw_rows, pool.signers, _EPISODES, 0, 1)
    return fit("hand", {"networks": networks, "optimiser": optimiser}, batches, step, schedule)


def hand_cells(describer: Describer, layers: torch.Tensor) -> torch.Tensor:
    """The hand's cells for a batch of episodes, with dropout."""
    chosen, ink, places = describer.hand.choose(layers)
    with mixed_precision():
        features = hand_features_at(describer, describer.shared(layers), chosen)
        kept = functional.dropout(torch.ones_like(features[::SIZE, :1]), _DROPPED)
        return describer.hand.rows(features * kept.repeat_interleave(SIZE, 0), ink, places)


def hand_features_at(describer: Describer, shared: torch.Tensor, chosen: torch.Tensor) -> torch.Tensor:
    """`Describer.hand_features` at the chosen cells alone, which saves most of its dearest convolution."""
    block, columns = cast(Block, describer.hand_stage[0]), shared.shape[3]

    reach = block.conv2.dilation[0]
    hidden = functional.pad(block.bn1(block.conv1(shared)).relu(), [reach] * 4)
    corners = chosen // columns * hidden.shape[3] + chosen % columns
    offsets = torch.arange(3, device=chosen.device) * reach
    taps = corners[..., None, None] + offsets[:, None] * hidden.shape[3] + offsets
    patches = at_cells(hidden, taps.flatten(1)).view(*chosen.shape, -1)
    convolved = patches @ block.conv2.weight.permute(0, 2, 3, 1).flatten(1).T

    def as_image(cells: torch.Tensor) -> torch.Tensor:
        return cells[:, :, None].permute(0, 3, 1, 2)

    staged = (block.bn2(as_image(convolved)) + block.downsample(as_image(at_cells(shared, chosen)))).relu()
    pooled = at_cells(functional.avg_pool2d(shared, 3, 1, 1), chosen)
    return torch.cat([pooled, staged[..., 0].transpose(1, 2)], 2)
