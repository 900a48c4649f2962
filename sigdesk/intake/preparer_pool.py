"""Prepares a desk's waiting orders on several cores."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Self

from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.orders import Order
from sigdesk.documents.renderer import Renderer
from sigdesk.errors import SigdeskError
from sigdesk.intake.preparing import Preparer


class PreparerPool:
    """Prepares several orders at once, each on a thread with a renderer of its own.

    The threads share the models, which run outside Python's lock. Open the desk with `threads=1`.
    """

    def __init__(self, desk: Desk, workers: int, ocr: bool = True) -> None:
        self._renderers = [Renderer() for _ in range(workers)]
        self._preparers = [Preparer(desk, renderer, ocr) for renderer in self._renderers]
        self._threads = ThreadPoolExecutor(workers, "sigdesk-preparer")

    def prepare_waiting(self) -> Iterator[Order]:
        """Yields each order once it is prepared, until none is left."""
        running = {self._threads.submit(preparer.prepare_next): preparer for preparer in self._preparers}
        while running:
            finished = wait(running, return_when=FIRST_COMPLETED).done.pop()
            del running[finished]
            if finished.exception():
                wait(running)  # A caller that tries again must find every preparer free.
            if order := finished.result():
                idle = [preparer for preparer in self._preparers if preparer not in running.values()]
                running |= {self._threads.submit(preparer.prepare_next): preparer for preparer in idle}
                yield order

    def abandon(self) -> None:
        """Gives the orders in hand back to the queue, unprepared."""
        for preparer in self._preparers:
            with suppress(SigdeskError):  # The claim lapses by itself if the desk cannot be reached.
                preparer.abandon()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.abandon()
        self._threads.shutdown(cancel_futures=True)
        for renderer in self._renderers:
            renderer.close()
