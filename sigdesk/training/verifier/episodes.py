"""Episodes: one writer's three specimens, three genuine signatures and three false ones.

The verifier is short of writers, not of steps, so each episode turns its writer into a new one.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch.nn import functional

from sigdesk.training.verifier.pool import Signer, specimen_ways
from sigdesk.vision.frame import HEIGHT, WIDTH

SIZE = 9
_SPLICED = 0.4  # the share of episodes whose right half is another writer's
_BEND = 8  # pixels


def draw_rows(
    signers: Sequence[Signer], count: int, generated_share: float, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows of the pool, `count` x SIZE, and which of these episodes have real forgeries."""
    rng = np.random.default_rng(seed)
    sizes = Counter(signer.source for signer in signers)
    made_up = np.array([signer.source == "generated" for signer in signers])
    forged = np.array([len(signer.forged) > 0 for signer in signers])
    # A small set counts for more than its size, and a writer who was forged for more than one who was not.
    chances = np.array([sizes[signer.source] ** -0.5 for signer in signers]) * np.where(forged, 1, 0.45)
    for part, share in ((made_up, generated_share), (~made_up, 1 - generated_share)):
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

    # Scanned in one way only, a writer's first three signatures are the ones scanned as specimens.
    genuine = rng.permutation(signer.genuine) if signer.genuine.shape[1] > 1 else signer.genuine
    held = min(3, len(genuine) - 1)
    false = rng.permutation(signer.forged if len(signer.forged) else stranger.genuine)
    return np.concatenate([three(genuine[:held], True), three(genuine[held:], False), three(false, False)])


def _field(count: int, rows: int, columns: int, device: torch.device) -> torch.Tensor:
    """Smooth random moves of about a pixel, in grid_sample's units, at an eighth of the frame's size."""
    knots = torch.randn(count, 2, rows, columns, device=device) * 2 / HEIGHT
    knots[:, 0] *= HEIGHT / WIDTH
    return functional.interpolate(knots, (HEIGHT // 8, WIDTH // 8), mode="bicubic", align_corners=True)


def as_new_writers(
    frames: torch.Tensor, proportions: torch.Tensor, forged: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """Mirrors, bends and splices each episode as a whole, and shakes each signature a little on its own."""
    count, device = len(frames), frames.device
    splicing, seam, bending, across, down = torch.rand(5, count, 1, 1, 1, 1, device=device)
    spliced = (splicing < _SPLICED) & (forged == forged.roll(count // 2)).view_as(splicing)
    beyond = torch.arange(WIDTH, device=device) > (0.35 + 0.3 * seam) * WIDTH
    frames = torch.where(spliced & beyond, frames.roll(count // 2, 0), frames)
    blended = (proportions + proportions.roll(count // 2, 0)) / 2
    proportions = torch.where(spliced[..., 0, 0], blended, proportions)
    shakes = 3 * _field(count * SIZE, 2, 2, device) + _field(count * SIZE, 4, 8, device)
    moves = _BEND * (bending < 0.7) * _field(count, 3, 6, device)[:, None] + shakes.unflatten(
        0, (count, SIZE)
    )
    moves = functional.interpolate(moves.flatten(0, 1), (HEIGHT, WIDTH), mode="bilinear")
    still = functional.affine_grid(torch.eye(2, 3, device=device)[None], [1, 1, HEIGHT, WIDTH], False)
    mirror = 1 - 2 * torch.cat([across < 0.5, down < 0.35], 2).view(count, 1, 1, 2).repeat_interleave(SIZE, 0)
    grid = (still + moves.permute(0, 2, 3, 1)) * mirror
    bent = functional.grid_sample(frames.flatten(0, 1).float(), grid, align_corners=False)
    return bent.contiguous(memory_format=torch.channels_last), proportions.flatten(0, 1)
