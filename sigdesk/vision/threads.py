"""Spreads independent pieces of work over the cores. ONNX Runtime and OpenCV let other threads run."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Given = TypeVar("Given")
Made = TypeVar("Made")

_MOST_THREADS = 4  # More would mostly wait for Python's lock.


def map_in_threads(
    work: Callable[[Given], Made], items: Sequence[Given], threads: int | None = None
) -> list[Made]:
    """The results, in the items' order. By default there is a thread for each core."""
    threads = min(threads or os.cpu_count() or 1, _MOST_THREADS, len(items))
    if threads < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))
