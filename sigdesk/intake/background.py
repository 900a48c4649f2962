"""Prepares orders ahead in a process of low priority, so that the window always comes first."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Self

from sigdesk.errors import SigdeskError
from sigdesk.heap import hand_back_memory
from sigdesk.intake.workers import IDLE_SECONDS, RETRY_SECONDS, give_way, keep_working


class BackgroundPreparer:
    """Starts and watches that process, which finds new orders by itself and ends when its parent does."""

    def __init__(self, location: str, ocr: bool = True, workers: int = 1) -> None:
        self._arguments = (location, ocr, workers)
        self._worker: tuple[BaseProcess, Connection] | None = None
        self._started = 0.0
        self._problem = ""

    def start(self) -> None:
        if self._worker is None:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_work, args=(theirs, *self._arguments), daemon=True)
            process.start()
            theirs.close()
            self._worker, self._started = (process, ours), time.monotonic()  # type: ignore[assignment, unused-ignore]

    def check(self) -> str:
        """Restarts a crashed process, and says why nothing is being prepared, or "". It never waits."""
        if self._worker is not None:
            process, connection = self._worker
            with suppress(EOFError, OSError):
                while connection.poll():
                    self._problem = connection.recv()
            if not process.is_alive() and time.monotonic() - self._started > RETRY_SECONDS:
                self.stop()
                self.start()
        return self._problem

    def stop(self) -> None:
        if self._worker is not None:
            (process, connection), self._worker = self._worker, None
            connection.close()
            process.join(0.5)
            process.kill()
            process.join()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def _work(parent: Connection, location: str, ocr: bool, workers: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    give_way()
    from sigdesk.desk.desk import Desk
    from sigdesk.intake.preparer_pool import PreparerPool

    multiprocessing.current_process().daemon = False  # or it could not start its renderer
    try:
        pool = PreparerPool(Desk(location, threads=1), workers, ocr)
    except (SigdeskError, OSError) as error:
        with suppress(OSError):
            parent.send(str(error))
        return

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            parent.poll(None)
        pool.abandon()
        os._exit(0)

    def step() -> Iterator[object]:
        for order in pool.prepare_waiting():
            hand_back_memory()
            yield order

    def report(problem: str) -> None:
        with suppress(OSError):
            parent.send(problem)

    report("")
    threading.Thread(target=end_with_parent, daemon=True).start()
    keep_working(step, report, IDLE_SECONDS)
