"""Spreads independent pieces of work over the cores. ONNX Runtime and OpenCV let other threads run."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Given = TypeVar("Given")
Made = TypeVar("Made")

_MOST_THREADS = 4  # More would mostly wait for Python's lock.
_NAME = "sigdesk-map"


def map_in_threads(
    work: Callable[[Given], Made], items: Sequence[Given], threads: int | None = None
) -> list[Made]:
    """The results, in the items' order. By default there is a thread for each core."""
    threads = min(threads or os.cpu_count() or 1, _MOST_THREADS, len(items))
    # Work that is already spread over the cores gains nothing by being spread again.
    if threads < 2 or threading.current_thread().name.startswith(_NAME):
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads, _NAME) as pool:
        return list(pool.map(work, items))
