"""The verifier's examples: each signature scanned and stamped in several ways, then cleaned and framed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from sigdesk.samples.scanning import press, stamp_colour
from sigdesk.training import clutter
from sigdesk.training.cleaner.networks import Cleaner
from sigdesk.training.loop import DEVICE, in_worker, mixed_precision, spare_cores
from sigdesk.training.material import Material
from sigdesk.training.scenes import ORDER, SPECIMEN, make_scene
from sigdesk.vision.frame import HEIGHT, WIDTH, evened, frame
from sigdesk.vision.image import Image, to_rgb
from sigdesk.vision.ink import Patch, lay_out

_CHUNK = 64 if DEVICE.type == "cuda" else 2


@dataclass(frozen=True)
class Signer:
    """Rows of the pool: one line for each signature, one column for each way it was scanned."""

    source: str
    genuine: np.ndarray
    forged: np.ndarray


@dataclass(frozen=True)
class Pool:
    frames: torch.Tensor
    signers: list[Signer]


def specimen_ways(ways: int) -> int:
    """How many of the first columns were scanned as a specimen is: unstamped, and mostly in colour."""
    return max(ways // 3, 1)


@dataclass(frozen=True)
class _Job:
    image: np.ndarray
    found: bool  # a real crop, and not ink
    specimen: bool


class _Patches(Dataset):
    def __init__(self, jobs: Sequence[_Job], material: Material, seed: int) -> None:
        self._jobs, self._material, self._seed = jobs, material, seed

    def __len__(self) -> int:
        return len(self._jobs)

    def __getitem__(self, row: int) -> tuple[int, Patch]:
        job, rng = self._jobs[row], np.random.default_rng([self._seed, row])
        if job.found:
            return row, lay_out(job.image if job.specimen else self._overprinted(job.image, rng))
        return row, lay_out(
            make_scene(job.image, self._material, SPECIMEN if job.specimen else ORDER, rng).crop()
        )

    def _overprinted(self, crop: Image, rng: np.random.Generator) -> Image:
        crop = to_rgb(crop).copy()
        if rng.random() < 0.3:
            press(crop, clutter.stamp(self._material, crop.shape, rng), 0, 0, stamp_colour(rng))
        else:
            press(crop, clutter.typed(self._material, crop.shape, rng), 0, 0, (0, 0, 0))
        return crop


def _plan(material: Material, ways: int) -> tuple[list[_Job], list[Signer]]:
    jobs: list[_Job] = []

    def rows(inks: list[np.ndarray], crops: list[Image], count: int, specimens: int = 0) -> np.ndarray:
        first = len(jobs)
        for place, image in enumerate(inks + crops):
            for way in range(count):
                as_specimen = way < specimen_ways(count) if count > 1 else place < specimens
                jobs.append(_Job(image, found=place >= len(inks), specimen=as_specimen))
        return np.arange(first, len(jobs)).reshape(-1, count)

    signers = []
    for writer in material.writers + material.generated:
        if len(writer.genuine + writer.crops) > 1:
            count = 1 if writer.source == "generated" else ways
            genuine = rows(writer.genuine, writer.crops, count, specimens=3)
            signers.append(Signer(writer.source, genuine, rows(writer.forged, [], count)))
    return jobs, signers


def build_pool(material: Material, cleaner: Cleaner, ways: int, seed: int = 0) -> Pool:
    """Scans each real signature in `ways` ways, and each generated one, which are plentiful, in one."""
    jobs, signers = _plan(material, ways)
    frames = torch.empty(len(jobs), 2, HEIGHT, WIDTH, dtype=torch.uint8, device=DEVICE)
    with ThreadPoolExecutor(max(spare_cores() // 3, 1)) as threads, torch.no_grad(), mixed_precision():
        for places, patches in _by_shape(_Patches(jobs, material, seed)):
            maps = cleaner(torch.from_numpy(np.stack([patch.darkness for patch in patches])).to(DEVICE))[0]
            framed = list(threads.map(_even_frame, patches, maps.contiguous().cpu().numpy()))
            frames[places] = torch.from_numpy(np.stack(framed)).to(DEVICE)
    return Pool(frames, signers)


def _even_frame(patch: Patch, maps: np.ndarray) -> np.ndarray:
    return evened(frame(patch, maps).layers)


def _by_shape(patches: _Patches) -> Iterator[tuple[list[int], list[Patch]]]:
    loader = DataLoader(patches, _CHUNK, num_workers=spare_cores(), collate_fn=list, worker_init_fn=in_worker)
    waiting: dict[tuple[int, ...], dict[int, Patch]] = defaultdict(dict)
    for chunk in tqdm(loader, desc="scanning and cleaning", delay=2, mininterval=2):
        for row, patch in chunk:
            alike = waiting[patch.darkness.shape]
            alike[row] = patch
            if len(alike) == _CHUNK:
                yield list(alike), list(alike.values())
                alike.clear()
    yield from ((list(alike), list(alike.values())) for alike in waiting.values() if alike)
