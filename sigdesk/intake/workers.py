"""Helps background work: how many cores to use, a low priority, and a loop that outlasts failures."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from typing import NoReturn

import psutil

from sigdesk.bugs import report_bug
from sigdesk.errors import SigdeskError

IDLE_SECONDS = 0.3
RETRY_SECONDS = 5.0
_MAX_WORKERS = 4  # More threads would mostly wait for Python's lock.


def usual_workers() -> int:
    """One thread for each core that this process may use, up to a few."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_WORKERS)


def give_way() -> None:
    """Lowers this process's priority, and that of the threads and processes that it starts from now on."""
    process = psutil.Process()
    process.nice(psutil.IDLE_PRIORITY_CLASS if sys.platform == "win32" else max(process.nice(), 15))
    import cv2

    cv2.setNumThreads(1)


def keep_working(
    work: Callable[[], Iterable[object]], report: Callable[[str], None], pause: float
) -> NoReturn:
    """Runs `work` again and again, with a pause in between, and outlasts a lost server or a full disk.

    `work` yields after each thing that it does. `report` gets each new problem once, and "" when it ends.
    """
    last = ""

    def report_change(problem: str) -> None:
        nonlocal last
        if problem != last:
            report(last := problem)

    while True:
        try:
            for _ in work():
                report_change("")
            problem = ""
        except (SigdeskError, OSError) as error:
            problem = str(error)
        except Exception as error:
            problem = report_bug(error)
        report_change(problem)
        time.sleep(RETRY_SECONDS if problem else pause)
