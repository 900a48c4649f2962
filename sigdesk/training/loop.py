"""The one training loop: seeded, resumable, with progress, on a GPU if there is one."""

import copy
import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info
from tqdm import tqdm

from sigdesk.heap import keep_freed_memory

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_SAVE_EVERY = 60  # seconds
Losses = dict[str, float]


@dataclass(frozen=True)
class Schedule:
    """Training ends after `steps` or after `seconds`, whichever comes first."""

    steps: int
    seconds: float | None = None
    seed: int = 0
    checkpoints: Path | None = None  # a folder; a run that finds its checkpoint there goes on from it
    anneal: bool = True  # warm the learning rate up, then lower it to nothing

    def part(self, share: float) -> "Schedule":
        seconds = self.seconds and self.seconds * share
        return replace(self, steps=max(round(self.steps * share), 1), seconds=seconds)


@dataclass(frozen=True)
class Validation:
    """Keeps the weights with the lowest `error`, and stops after `patience` checks without a better one."""

    error: Callable[[], float]
    every: int
    patience: int = 5


def spare_cores() -> int:
    """How many processes may prepare data. Without a GPU there are none, since training needs the cores."""
    cores = int(os.environ.get("SIGDESK_WORKERS") or (os.cpu_count() or 1) - 1)
    return cores if DEVICE.type == "cuda" else 0


def mixed_precision() -> torch.autocast:
    """Works in bfloat16 on a GPU, and on the CPUs that have it, where it nearly halves a step's time."""
    native = DEVICE.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=native)


def in_worker(_number: int) -> None:
    cv2.setNumThreads(0)  # every core already has a worker


class _Stream(IterableDataset):
    def __init__(self, make: Callable[[np.random.Generator], Iterable[Any]], seed: int) -> None:
        self._make, self._seed = make, seed

    def __iter__(self) -> Iterator[Any]:
        worker = get_worker_info()
        return iter(self._make(np.random.default_rng([self._seed, worker.id if worker else 0])))


def stream(make: Callable[[np.random.Generator], Iterable[Any]], seed: int) -> Iterable[Any]:
    """Batches from `make`, which runs on each spare core with its own generator, as tensors."""
    pinned = DEVICE.type == "cuda"
    return DataLoader(
        _Stream(make, seed),
        batch_size=None,
        num_workers=spare_cores(),
        pin_memory=pinned,
        worker_init_fn=in_worker,
    )


def descend(optimiser: torch.optim.Optimizer, loss: torch.Tensor, clip: float = 2.0) -> None:
    optimiser.zero_grad()
    loss.backward()
    weights = [weight for group in optimiser.param_groups for weight in group["params"]]
    torch.nn.utils.clip_grad_norm_(weights, clip)
    optimiser.step()


def fit(
    name: str,
    parts: Mapping[str, torch.nn.Module | torch.optim.Optimizer],
    batches: Callable[[int], Iterable[Any]],
    step: Callable[[Any], Mapping[str, torch.Tensor]],
    schedule: Schedule,
    validation: Validation | None = None,
) -> list[Losses]:
    """Calls `step` on what `batches(seed)` yields, and returns its losses, averaged by stretches.

    `parts` are the networks and optimisers to checkpoint.
    """
    path = schedule.checkpoints / f"{name}.pt" if schedule.checkpoints else None
    networks = {key: part for key, part in parts.items() if isinstance(part, torch.nn.Module)}
    optimisers = [part for part in parts.values() if isinstance(part, torch.optim.Optimizer)]
    rates = [[group["lr"] for group in optimiser.param_groups] for optimiser in optimisers]
    run: dict[str, Any] = {
        "step": 0,
        "seconds": 0.0,
        "history": [],
        "best": None,
        "error": math.inf,
        "worse": 0,
    }
    if path and path.exists():
        run = torch.load(path, map_location=DEVICE)
        for key, state in run.pop("parts").items():
            parts[key].load_state_dict(state)

    def progress() -> float:
        if validation and run["worse"] >= validation.patience:
            return 1.0
        return min(max(run["step"] / schedule.steps, run["seconds"] / (schedule.seconds or math.inf)), 1.0)

    def save() -> None:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(".part")
            torch.save({**run, "parts": {key: part.state_dict() for key, part in parts.items()}}, draft)
            draft.replace(path)

    keep_freed_memory()
    torch.manual_seed(schedule.seed + run["step"])
    torch.backends.cudnn.benchmark = True
    recent: list[Mapping[str, torch.Tensor]] = []
    saved = last = time.monotonic()
    bar = tqdm(
        desc=name, total=1000, mininterval=2, bar_format="{l_bar}{bar:16}| {elapsed}<{remaining}{postfix}"
    )
    for batch in batches(schedule.seed + run["step"]) if progress() < 1 else ():
        share = _rate_share(progress(), run["step"]) if schedule.anneal else 1
        for optimiser, full_rates in zip(optimisers, rates, strict=True):
            for group, rate in zip(optimiser.param_groups, full_rates, strict=True):
                group["lr"] = rate * share
        recent.append({key: loss.detach() for key, loss in step(batch).items()})
        now = time.monotonic()
        run["step"], run["seconds"], last = run["step"] + 1, run["seconds"] + now - last, now
        ended = progress() >= 1
        if ended or len(recent) >= min(max(schedule.steps // 20, 1), 100):
            means = {key: torch.stack([losses[key] for losses in recent]).mean().item() for key in recent[0]}
            run["history"].append({"step": run["step"], **means})
            recent.clear()
            bar.set_postfix(run["history"][-1], refresh=False)
            bar.update(int(1000 * progress()) - bar.n)
        if validation and (ended or run["step"] % validation.every == 0):
            error = validation.error()
            run["worse"] += 1
            if error < run["error"]:
                best = {key: copy.deepcopy(network.state_dict()) for key, network in networks.items()}
                run.update(error=error, worse=0, best=best)
        if progress() >= 1:
            break
        if now - saved > _SAVE_EVERY:
            save()
            saved = now
    bar.close()
    save()
    for key, state in (run["best"] or {}).items():
        networks[key].load_state_dict(state)
    return run["history"]


def _rate_share(progress: float, step: int) -> float:
    warm = min(max(progress / 0.03, (step + 1) / 300), 1)
    return warm * (0.01 + 0.99 * (1 + math.cos(math.pi * progress)) / 2)
