"""Episodes: one writer's three specimens, three genuine signatures and three forgeries.

The verifier is short of writers, not of steps, so each episode turns its writer into a new one.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from sigdesk.training.verifier.pool import Pool, Signer, specimen_ways
from sigdesk.vision.frame import HEIGHT, WIDTH

SIZE = 9


def draw_rows(pool: Pool, count: int, generated_share: float, seed: int) -> Iterator[np.ndarray]:
    """Rows of the pool, `count` x SIZE. The episodes of one batch are of different writers, if there are enough."""
    rng = np.random.default_rng(seed)
    sizes = Counter(signer.source for signer in pool.signers)
    made_up = np.array([signer.source == "generated" for signer in pool.signers])
    # A small set counts for more than its size, and a writer who was forged for more than one who was not.
    chances = np.array(
        [sizes[signer.source] ** -0.5 * (1 if len(signer.forged) else 0.45) for signer in pool.signers]
    )
    for part, share in ((made_up, generated_share), (~made_up, 1 - generated_share)):
        chances[part] *= (share + 1e-6) / (chances[part].sum() + 1e-12)
    while True:
        chosen = rng.choice(len(chances), count, replace=count > len(chances), p=chances / chances.sum())
        yield np.stack(
            [
                _episode(pool.signers[place], pool.signers[chosen[turn - 1]], rng)
                for turn, place in enumerate(chosen)
            ]
        )


def _episode(signer: Signer, stranger: Signer, rng: np.random.Generator) -> np.ndarray:
    ways = signer.genuine.shape[1]
    order = rng.permutation(len(signer.genuine)) if ways > 1 else np.arange(len(signer.genuine))
    held = min(3, len(order) - 1)
    specimens = signer.genuine[np.resize(order[:held], 3), rng.integers(specimen_ways(ways), size=3)]
    questioned = [signer.genuine[np.resize(order[held:], 3)]]
    false = signer.forged if len(signer.forged) else stranger.genuine
    questioned.append(false[np.resize(rng.permutation(len(false)), 3)])
    picks = [
        rows[
            np.arange(3), rng.integers(min(specimen_ways(rows.shape[1]), rows.shape[1] - 1), rows.shape[1], 3)
        ]
        for rows in questioned
    ]
    return np.concatenate([specimens, *picks])


def as_new_writers(
    frames: torch.Tensor, proportions: torch.Tensor, warp: float, splice: float, flip: float, jitter: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """Mirrors, bends and splices each episode as a whole, and shakes each signature a little on its own."""
    count, device = len(frames), frames.device

    def chance(share: float) -> torch.Tensor:
        return torch.rand(count, 1, 1, 1, 1, device=device) < share

    def field(many: int, rows: int, columns: int) -> torch.Tensor:
        knots = torch.randn(many, 2, rows, columns, device=device) * torch.tensor(
            [2 / WIDTH, 2 / HEIGHT], device=device
        ).view(2, 1, 1)
        return functional.interpolate(knots, (HEIGHT // 8, WIDTH // 8), mode="bicubic", align_corners=True)

    seam = (0.35 + 0.3 * torch.rand(count, 1, 1, 1, 1, device=device)) * WIDTH
    spliced = chance(splice)
    frames = torch.where(
        spliced & (torch.arange(WIDTH, device=device) > seam), frames.roll(count // 2, 0), frames
    )
    proportions = torch.where(
        spliced[..., 0, 0], (proportions + proportions.roll(count // 2, 0)) / 2, proportions
    )
    mirror = 1 - 2 * torch.cat([chance(flip), chance(flip * 0.7)], 2).float()
    moves = (field(count, 3, 6) * 7 * warp)[:, None] * chance(0.7)
    moves = moves + ((field(count * SIZE, 2, 2) * 3 + field(count * SIZE, 4, 8)) * jitter).unflatten(
        0, (count, SIZE)
    )
    moves = functional.interpolate(moves.flatten(0, 1), (HEIGHT, WIDTH), mode="bilinear")
    still = functional.affine_grid(
        torch.eye(2, 3, device=device)[None], [1, 1, HEIGHT, WIDTH], align_corners=False
    )
    grid = (still + moves.permute(0, 2, 3, 1)) * mirror.view(count, 1, 1, 2).repeat_interleave(SIZE, 0)
    bent = functional.grid_sample(frames.flatten(0, 1).float(), grid, align_corners=False)
    return bent, proportions.flatten(0, 1)
