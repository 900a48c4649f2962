"""Runs each suite in a process of its own, so that none inherits another's memory or warm caches."""

import multiprocessing
import os
import platform
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import psutil

from sigdesk import __version__
from sigdesk.bench.harness import Figure
from sigdesk.bench.inputs import Inputs


def machine() -> str:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory, busy = psutil.virtual_memory().total / 1e9, psutil.cpu_percent(0.5)
    return (
        f"sigdesk {__version__}, Python {platform.python_version()}, {platform.system()} on "
        f"{platform.machine()}, {cores} cores ({busy:.0f}% busy), {memory:.0f} GB"
    )


def run_suite(name: str, inputs: Inputs, show: Callable[[Figure], object]) -> list[Figure]:
    """Runs a suite. `show` gets each figure as it is taken, in the suite's process."""
    with (
        tempfile.TemporaryDirectory(dir=inputs.scratch_folder) as scratch,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
    ):
        return process.submit(_measure, name, replace(inputs, scratch_folder=Path(scratch)), show).result()


def _measure(name: str, inputs: Inputs, show: Callable[[Figure], object]) -> list[Figure]:
    figures = []
    for figure in import_module(f"sigdesk.bench.{name}").measure(inputs):
        show(figure)
        figures.append(figure)
    return figures
