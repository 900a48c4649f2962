"""What processes that work in the background share."""

import sys
import time
from collections.abc import Callable
from typing import NoReturn

import psutil

from sigdesk.bugs import report_bug
from sigdesk.errors import SigdeskError

IDLE_SECONDS = 0.3
RETRY_SECONDS = 5.0


def give_way() -> None:
    """Lowers this process's priority, and that of the threads and processes that it starts from now on."""
    process = psutil.Process()
    process.nice(psutil.IDLE_PRIORITY_CLASS if sys.platform == "win32" else max(process.nice(), 15))
    import cv2

    cv2.setNumThreads(1)


def keep_working(step: Callable[[], object], report: Callable[[str], None], pause: float) -> NoReturn:
    """Repeats a step, with a pause whenever it had nothing to do, and outlasts a lost server or a full disk.

    `report` gets each new problem once, and "" when it is over.
    """
    last = ""
    while True:
        try:
            problem, seconds = "", 0.0 if step() else pause
        except (SigdeskError, OSError) as error:
            problem, seconds = str(error), RETRY_SECONDS
        except Exception as error:
            problem, seconds = report_bug(error), RETRY_SECONDS
        if problem != last:
            report(last := problem)
        time.sleep(seconds)
