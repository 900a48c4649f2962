"""Holds the open desk, and the worker threads that use it, so that the window's thread never waits."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from sigdesk.desk.desk import Desk
from sigdesk.desk.records.queue import Counts
from sigdesk.desk.rules.permissions import Permission
from sigdesk.documents.renderer import Renderer
from sigdesk.heap import hand_back_memory
from sigdesk.intake.background import BackgroundPreparer
from sigdesk.language import tr
from sigdesk.store.errors import ConnectionLost
from sigdesk.ui.work import USER_ERRORS, Pending, Tasks, for_the_user

if TYPE_CHECKING:
    from sigdesk.vision.verifier import Verifier

T = TypeVar("T")
POLL_MS, QUICK_POLL_MS = 1500, 200
QUIET_SECONDS = 15  # screens read again this often, since claims and specimens expire with no log entry
THREADS = {"desk": 1, "models": 1, "pages": 1, "ahead": 1, "search": 1, "background": 4}


class Session(QObject):
    failed = Signal(object)  # an error for the user
    recovered = Signal()  # the last error no longer holds
    said = Signal(str, str)  # words, and their tone
    connection_changed = Signal(bool)
    changed = Signal()  # the desk has changed, here or elsewhere: a screen that is showing reads it again

    def __init__(self, desk: Desk, renderer: Renderer | None = None) -> None:
        super().__init__()
        self._desk = desk
        self.name, self.login, self.roles = desk.name, desk.login, desk.roles.mine()
        self.address, self.shared = desk.store.name, desk.store.shared
        self.notices = list(desk.notices)
        self._preparer = BackgroundPreparer(desk.location)
        self._preparer_problem = ""
        self.renderer = renderer or Renderer()
        self.connected = True
        self.counts = Counts()
        self._last_entry, self._changed_at = -1, 0.0
        self._workers = {
            worker: ThreadPoolExecutor(count, f"sigdesk-{worker}") for worker, count in THREADS.items()
        }
        self._closed = False
        self._tasks = Tasks(self, self.report)
        self._poller = QTimer(self, interval=POLL_MS)
        self._poller.timeout.connect(self.recount)
        self._poller.start()
        self._trimmer = QTimer(self, interval=POLL_MS)
        self._trimmer.timeout.connect(lambda: self._submit("ahead", hand_back_memory))
        self._trimmer.start()
        self.recount()

    def desk(self, job: Callable[[Desk], T]) -> Pending[T]:
        """Runs short reads and writes, in the order in which they were asked for."""
        return self._submit("desk", lambda: job(self._desk))

    def search(self, job: Callable[[Desk], T]) -> Pending[T]:
        """Runs queries that must not hold up a decision, such as those that follow typing."""
        return self._submit("search", lambda: job(self._desk))

    def scoring(self, job: Callable[[Desk], T]) -> Pending[T]:
        """Runs calls on the desk that use the models while the operator waits."""
        return self._submit("models", lambda: job(self._desk))

    def models(self, job: Callable[["Verifier"], T]) -> Pending[T]:
        return self.scoring(lambda desk: job(desk.verifier))

    def pages(self, job: Callable[[Renderer], T]) -> Pending[T]:
        """Opens and draws files while the operator waits."""
        return self._submit("pages", lambda: job(self.renderer))

    def opening(self, job: Callable[[Desk, Renderer], T]) -> Pending[T]:
        """Opens and draws a file that is on the desk, while the operator waits."""
        return self.pages(lambda renderer: job(self._desk, renderer))

    def ahead(self, job: Callable[[Desk], T]) -> Pending[T]:
        """Prepares what the operator will want soon, such as the next order and thumbnails."""
        return self._submit("ahead", lambda: job(self._desk))

    def background(self, job: Callable[[Desk], T]) -> Pending[T]:
        """Runs long jobs, such as an export, which must hold up nothing else."""
        return self._submit("background", lambda: job(self._desk))

    def may(self, permission: Permission) -> bool:
        """Whether to offer a control. The desk checks the permission again at each call."""
        return permission.is_held_by(self.roles)

    def say(self, text: str) -> None:
        self.said.emit(text, "")

    def prompt(self, text: str) -> None:
        """Says in amber why a key did not do the usual thing."""
        self.said.emit(text, "warn")

    def report(self, error: Exception) -> None:
        if isinstance(error, ConnectionLost):
            self._set_connected(False)
        elif not self._closed:
            self.failed.emit(error)

    def clear_report(self) -> None:
        self.recovered.emit()

    def reconnection(self) -> Pending[None]:
        """Awaiting this waits until a lost desk can be reached again."""
        back: Future[None] = Future()
        self.connection_changed.connect(lambda: back.set_result(None), Qt.ConnectionType.SingleShotConnection)
        return Pending(back)

    def recount(self) -> None:
        """Polls the desk for a change now, which also finds out whether it can be reached."""
        if not self._tasks.is_running("count"):
            self._tasks.start(self._count(), "count")

    def expect_change(self, soon: bool) -> None:
        """Polls more often while the operator waits for a change."""
        if (interval := QUICK_POLL_MS if soon else POLL_MS) != self._poller.interval():
            self._poller.setInterval(interval)

    def close(self) -> None:
        """Lets the writes that were asked for finish, and drops the rest."""
        self._closed = True
        self._poller.stop()
        self._trimmer.stop()
        self._preparer.stop()
        for worker in ("pages", "ahead", "models", "search"):
            self._workers[worker].shutdown(wait=False, cancel_futures=True)
        self.renderer.close()
        for threads in self._workers.values():
            threads.shutdown()
        self.renderer.close()

    async def _count(self) -> None:
        def count(desk: Desk) -> tuple[Counts, int]:
            # A role can be taken away while the window is open, so the permission is checked each time.
            _, counts, head = desk.store.together(
                lambda: desk.require(Permission.READ), desk.queue.counts, desk.store.head
            )
            return counts, head.seq

        counts, last_entry = await self.search(count)
        self._set_connected(True)
        self._keep_preparing(counts)
        now = time.monotonic()
        if (counts, last_entry) != (self.counts, self._last_entry) or now - self._changed_at > QUIET_SECONDS:
            self.counts, self._last_entry, self._changed_at = counts, last_entry, now
            self.changed.emit()

    def _keep_preparing(self, counts: Counts) -> None:
        if counts.unprepared and self.may(Permission.RECEIVE) and not self._closed:
            self._preparer.start()
        problem, before = self._preparer.check(), self._preparer_problem
        self._preparer_problem = problem
        if problem and problem != before:
            self.prompt(tr("Orders are not being prepared: {}").format(problem))

    def _set_connected(self, connected: bool) -> None:
        if connected != self.connected:
            self.connected = connected
            self.connection_changed.emit(connected)

    def _submit(self, worker: str, job: Callable[[], T]) -> Pending[T]:
        return Pending.never() if self._closed else Pending(self._workers[worker].submit(_logged, job))


def _logged(job: Callable[[], T]) -> T:
    """Runs a job and logs any bug in it, since no task may be waiting for its result."""
    try:
        return job()
    except USER_ERRORS:
        raise
    except Exception as error:
        raise for_the_user(error) from error
