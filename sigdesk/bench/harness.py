"""Figures, and the ways of taking them. A suite is a module here whose `measure(inputs)` yields figures."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np
import psutil

from sigdesk.errors import SigdeskError

Item = TypeVar("Item")
Unit = Literal["ms", "s", "MB", "a second", "times"]


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: Unit
    target: float | None = None  # a floor for a rate or a ratio, otherwise a ceiling
    method: str = ""  # such as "95th percentile of 200"

    @property
    def met(self) -> bool | None:
        if self.target is None:
            return None
        return self.value >= self.target if self.unit in ("a second", "times") else self.value <= self.target


def timed(action: Callable[[], object]) -> float:
    """Returns the seconds that the action takes on the wall clock."""
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def time_each(action: Callable[[Item], object], items: Iterable[Item]) -> list[float]:
    return [timed(lambda: action(item)) for item in items]  # noqa: B023


def latency(name: str, seconds: Sequence[float], target: float | None = None, percentile: int = 50) -> Figure:
    """Makes a figure of a percentile of the timings, with `target` in milliseconds."""
    statistic = {50: "median", 100: "longest"}.get(percentile, f"{percentile}th percentile")
    method = f"{statistic} of {len(seconds):,}" if len(seconds) > 1 else "one run"
    return Figure(name, float(np.percentile(seconds, percentile)) * 1000, "ms", target, method)


def rate(name: str, count: int, seconds: float, target: float | None = None) -> Figure:
    return Figure(name, count / seconds, "a second", target, f"over {count:,}")


def memory(process: psutil.Process | None = None) -> float:
    """Measures the megabytes of a process and its children: PSS, or USS on systems that have no PSS."""
    process = process or psutil.Process()
    total = 0
    with suppress(psutil.NoSuchProcess):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                usage = member.memory_full_info()
                total += getattr(usage, "pss", usage.uss)
    return total / 1e6


def command_line(*words: object) -> list[str]:
    program = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-m", "sigdesk"]
    return [*program, *map(str, words)]


def run_command(*words: object, watch: Callable[[psutil.Process], Any] | None = None) -> float:
    """Times `sigdesk WORDS` in a new process, which `watch` sees five times a second."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command_line(*words), stdout=output, stderr=output)
        while process.returncode is None:
            if watch:
                watch(psutil.Process(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2 if watch else None)
        seconds = time.perf_counter() - start
        if process.returncode:
            output.seek(0)
            raise SigdeskError(f"sigdesk {words[0]} failed: {output.read().decode(errors='replace')[-500:]}")
    return seconds
