"""Episodes: one writer's three specimens, three genuine signatures and three false ones.

There are few writers to train on, so each episode is distorted to look like a new writer's.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch.nn import functional

from sigdesk.training.verifier.pool import Signer, specimen_ways
from sigdesk.vision.frame import HEIGHT, WIDTH

SIZE = 9
SPECIMENS, GENUINE, FALSE = slice(0, 3), slice(3, 6), slice(6, 9)
_SPLICED = 0.4  # the share of episodes whose right half is another writer's
_BEND = 8  # pixels


def draw_rows(
    signers: Sequence[Signer], count: int, generated: float, unforged: float, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of `count` episodes: their rows in the pool, and which of them have real forgeries.

    `generated` is the share of generated writers, and `unforged` the weight of a writer whom nobody forged.
    """
    rng = np.random.default_rng(seed)
    sizes = Counter(signer.source for signer in signers)
    made_up = np.array([signer.source == "generated" for signer in signers])
    forged = np.array([len(signer.forged) > 0 for signer in signers])
    # A small set counts for more than its size.
    chances = np.array([sizes[signer.source] ** -0.5 for signer in signers]) * np.where(forged, 1, unforged)
    for part, share in ((made_up, generated), (~made_up, 1 - generated)):
        chances[part] *= (share + 1e-6) / (chances[part].sum() + 1e-12)
    while True:
        chosen = rng.choice(len(signers), min(count, len(signers)), replace=False, p=chances / chances.sum())
        pairs = zip(chosen, np.roll(chosen, 1), strict=True)
        yield np.stack([_episode(signers[own], signers[other], rng) for own, other in pairs]), forged[chosen]


def _episode(signer: Signer, stranger: Signer, rng: np.random.Generator) -> np.ndarray:
    def three(rows: np.ndarray, as_specimens: bool) -> np.ndarray:
        ways = rows.shape[1]
        low, high = (0, specimen_ways(ways)) if as_specimens else (min(specimen_ways(ways), ways - 1), ways)
        return rows[np.arange(3) % len(rows), rng.integers(low, high, 3)]

    # A generated writer's first three signatures are the ones scanned as specimens.
    genuine = signer.genuine if signer.source == "generated" else rng.permutation(signer.genuine)
    held = min(3, len(genuine) - 1)
    false = rng.permutation(signer.forged if len(signer.forged) else stranger.genuine)
    return np.concatenate([three(genuine[:held], True), three(genuine[held:], False), three(false, False)])


def episode_pairs(episodes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """In each episode, every questioned signature with every specimen, and then the specimens in a ring."""
    specimens, questioned = episodes[:, SPECIMENS], episodes[:, SPECIMENS.stop :]
    ours = torch.cat([questioned.repeat_interleave(3, 1), specimens], 1)
    theirs = torch.cat([*[specimens] * questioned.shape[1], specimens.roll(1, 1)], 1)
    return ours.flatten(0, 1), theirs.flatten(0, 1)


def _field(count: int, rows: int, columns: int, device: torch.device) -> torch.Tensor:
    """Smooth random moves of about a pixel, in grid_sample's units, at an eighth of the frame's size."""
    knots = torch.randn(count, 2, rows, columns, device=device) * 2 / HEIGHT
    knots[:, 0] *= HEIGHT / WIDTH
    return functional.interpolate(knots, (HEIGHT // 8, WIDTH // 8), mode="bicubic", align_corners=True)


def _moved(layers: torch.Tensor, maps: torch.Tensor, moves: torch.Tensor) -> torch.Tensor:
    grid = functional.affine_grid(maps, [len(maps), 1, HEIGHT, WIDTH], align_corners=False)
    moves = functional.interpolate(moves, (HEIGHT, WIDTH), mode="bilinear").permute(0, 2, 3, 1)
    moved = functional.grid_sample(layers, grid + moves, align_corners=False)
    return moved.contiguous(memory_format=torch.channels_last)


def _affine(count: int, spreads: list[list[float]], device: torch.device) -> torch.Tensor:
    """Random maps near the identity, of which three in ten are the identity."""
    changes = torch.randn(count, 2, 3, device=device) * torch.tensor(spreads).to(device, non_blocking=True)
    changed = torch.rand(count, 1, 1, device=device) < 0.7
    return torch.eye(2, 3, device=device) + changes.clamp(-0.45, 0.45) * changed


def as_new_writers(episodes: torch.Tensor, forged: torch.Tensor) -> torch.Tensor:
    """Splices, mirrors, stretches and bends each episode as a whole, and shakes each signature a little."""
    count, device = len(episodes), episodes.device
    splicing, seam, bending, across, down = torch.rand(5, count, 1, 1, 1, 1, device=device)
    spliced = (splicing < _SPLICED) & (forged == forged.roll(count // 2)).view_as(splicing)
    beyond = torch.arange(WIDTH, device=device) > (0.35 + 0.3 * seam) * WIDTH
    episodes = torch.where(spliced & beyond, episodes.roll(count // 2, 0), episodes)
    mirror = 1 - 2 * torch.cat([across < 0.5, down < 0.35], 1).view(count, 2, 1)
    maps = mirror * _affine(count, [[0.18, 0.14, 0], [0.28, 0.18, 0]], device)
    bends = _BEND * (bending[:, 0] < 0.7) * _field(count, 3, 6, device)
    shakes = 3 * _field(count * SIZE, 2, 2, device) + _field(count * SIZE, 4, 8, device)
    maps, bends = maps.repeat_interleave(SIZE, 0), bends.repeat_interleave(SIZE, 0)
    return _moved(episodes.flatten(0, 1), maps, bends + shakes)


def worn(layers: torch.Tensor) -> torch.Tensor:
    """Ages each signature as years and photocopiers do: it is shifted, bent, swollen or thinned."""
    count, device = len(layers), layers.device
    maps = _affine(count, [[0.05, 0.04, 0.04], [0.08, 0.07, 0.07]], device)
    ink, cover = _moved(layers, maps, 3 * _field(count, 3, 6, device)).split(1, 1)
    copied, threshold = torch.rand(2, count, 1, 1, 1, device=device)
    spread = functional.avg_pool2d(functional.avg_pool2d(ink, 3, 1, 1), 3, 1, 1)
    toner = 1 + 0.25 * functional.interpolate(
        torch.randn_like(ink[..., ::4, ::4]), (HEIGHT, WIDTH), mode="bilinear"
    )
    ink = torch.where(copied < 0.35, (6 * (spread * toner - 0.1 - 0.4 * threshold) + 0.5).clamp(0, 1), ink)
    return torch.cat([ink, cover], 1).contiguous(memory_format=torch.channels_last)
