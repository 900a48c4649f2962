"""Trains only the last stage of the verifier's hand, which a CPU can do in under an hour.

The stages before it stay as they are, so they run once for each signature, and the name is untouched.
"""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from sigdesk.training.export import export, load_weights
from sigdesk.training.loop import Losses, Schedule, descend, fit
from sigdesk.training.material import Material
from sigdesk.training.resnet import Block
from sigdesk.training.scenes import ORDER, make_scene
from sigdesk.training.verifier.describer import Describer, at_cells
from sigdesk.training.verifier.episodes import SIZE, draw_rows
from sigdesk.training.verifier.losses import hand_losses
from sigdesk.training.verifier.pool import Signer
from sigdesk.vision.cleaning import mark
from sigdesk.vision.frame import HEIGHT, WIDTH, evened, frame
from sigdesk.vision.ink import lay_out
from sigdesk.vision.runtime import Model

_RATE, _EPISODES = 4e-4, 4
_DROPPED = 0.2  # of the features, the same ones throughout an episode
# Only a cluttered crop needs the cleaner, which takes longer than all the rest.
_SELDOM_CLUTTERED = replace(ORDER, stamp=0.14, form=0.015, channels=(0.35, 0.3, 0.35))


@dataclass(frozen=True)
class Stock:
    """Each signature, scanned in one way."""

    frames: torch.Tensor
    shared: torch.Tensor  # what the fixed stages make of each frame
    signers: list[Signer]


def train_hand(material: Material, folder: Path, schedule: Schedule, start: Path) -> list[Losses]:
    """Writes verifier.onnx beside `folder`'s cleaner, going on from the verifier in `start`."""
    describer = Describer()
    load_weights(describer, start / "verifier.onnx")
    describer.eval().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    cleaner = Model("cleaner", (folder / "cleaner.onnx").read_bytes(), threads=torch.get_num_threads())
    stock = build_stock(material, cleaner, describer, schedule.seed)
    history = fit_hand(describer, stock, schedule)
    export(describer, {"image": stock.frames[:3]}, ["cells"], folder / "verifier.onnx")
    return history


@torch.no_grad()
def build_stock(material: Material, cleaner: Model, describer: Describer, seed: int) -> Stock:
    inks: list[np.ndarray] = []

    def rows(signatures: list[np.ndarray]) -> np.ndarray:
        inks.extend(signatures)
        return np.arange(len(inks) - len(signatures), len(inks))[:, None]

    forged = [writer for writer in material.writers if writer.forged and len(writer.genuine) > 3]
    signers = [Signer(writer.source, rows(writer.genuine), rows(writer.forged)) for writer in forged]
    frames = torch.empty(len(inks), 2, HEIGHT, WIDTH, dtype=torch.uint8)
    shared = torch.empty(len(inks), HEIGHT // 8, WIDTH // 8, 128, dtype=torch.half).permute(0, 3, 1, 2)
    for row, ink in enumerate(tqdm(inks, desc="scanning and describing", delay=2, mininterval=2)):
        scene = make_scene(ink, material, _SELDOM_CLUTTERED, np.random.default_rng([seed, row]))
        sheet = lay_out(scene.crop())
        maps = mark(cleaner, [sheet])[0].maps if scene.clutter else None
        frames[row] = torch.from_numpy(evened(frame(sheet, maps).layers))
        shared[row] = describer.shared(frames[row : row + 1] / 255)[0]
    return Stock(frames, shared, signers)


def fit_hand(describer: Describer, stock: Stock, schedule: Schedule) -> list[Losses]:
    networks = torch.nn.ModuleList([describer.hand_stage, describer.hand])
    optimiser = torch.optim.AdamW(networks.parameters(), _RATE, fused=True)

    def step(batch: tuple[np.ndarray, np.ndarray]) -> dict[str, torch.Tensor]:
        rows = torch.from_numpy(batch[0]).flatten()
        chosen, ink, places = describer.hand.choose(stock.frames[rows] / 255)
        features = hand_features_at(describer, stock.shared[rows].float(), chosen)
        kept = functional.dropout(torch.ones_like(features[::SIZE, :1]), _DROPPED).repeat_interleave(SIZE, 0)
        losses = hand_losses(describer.hand.rows(features * kept, ink, places))
        descend(optimiser, torch.stack(list(losses.values())).sum(), clip=5)
        return losses

    batches = partial(draw_rows, stock.signers, _EPISODES, 0, 1)
    return fit("hand", {"networks": networks, "optimiser": optimiser}, batches, step, schedule)


def hand_features_at(describer: Describer, shared: torch.Tensor, chosen: torch.Tensor) -> torch.Tensor:
    """`Describer.hand_features` at the chosen cells alone, which saves most of its dearest convolution."""
    block, columns = cast(Block, describer.hand_stage[0]), shared.shape[3]

    reach = block.conv2.dilation[0]
    hidden = functional.pad(block.bn1(block.conv1(shared)).relu(), [reach] * 4)
    corners, offsets = chosen // columns * hidden.shape[3] + chosen % columns, torch.arange(3) * reach
    taps = corners[..., None, None] + offsets[:, None] * hidden.shape[3] + offsets
    patches = at_cells(hidden, taps.flatten(1)).view(*chosen.shape, -1)
    convolved = patches @ block.conv2.weight.permute(0, 2, 3, 1).flatten(1).T

    def as_image(cells: torch.Tensor) -> torch.Tensor:
        return cells[:, :, None].permute(0, 3, 1, 2)

    staged = (block.bn2(as_image(convolved)) + block.downsample(as_image(at_cells(shared, chosen)))).relu()
    pooled = at_cells(functional.avg_pool2d(shared, 3, 1, 1), chosen)
    return torch.cat([pooled, staged[..., 0].transpose(1, 2)], 2)
