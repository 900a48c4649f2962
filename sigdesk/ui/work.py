"""Background work, written as coroutines that run on the window's thread and await other threads.

    async def _search(self, text):
        rows = await self.session.desk(lambda desk: ...)   # on the desk's thread
        self.table.set_rows(rows)                          # back on the window's

    self.tasks.start(self._search(text), "search")

A task started under a name replaces the one before it, whose result is then dropped unseen.
"""

from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import Future
from functools import cache
from typing import Any, Generic, TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from sigdesk.bugs import report_bug
from sigdesk.errors import SigdeskError

T = TypeVar("T")
Task = Coroutine[Any, Any, Any]
USER_ERRORS = (SigdeskError, OSError)


def for_the_user(error: Exception) -> Exception:
    """Returns an error that the user can mend as it is. It logs a bug, and returns a message about it."""
    return error if isinstance(error, USER_ERRORS) else SigdeskError(report_bug(error))


class Pending(Generic[T]):
    """A job that is under way on another thread. Await it inside a task."""

    def __init__(self, future: "Future[T]") -> None:
        self.future = future

    @classmethod
    def done(cls, result: T) -> "Pending[T]":
        future: Future[T] = Future()
        future.set_result(result)
        return cls(future)

    @classmethod
    def never(cls) -> "Pending[T]":
        """A job that never runs. It ends the task that awaits it."""
        future: Future[T] = Future()
        future.cancel()
        return cls(future)

    def __await__(self) -> Generator["Future[T]", None, T]:
        yield self.future
        return self.future.result()


class UserReply(Future[T]):
    """A result that the user gives, in a dialog."""


def painted() -> Pending[None]:
    """Awaiting this waits until the window has drawn what was changed so far."""
    done: Future[None] = Future()
    QTimer.singleShot(0, lambda: None if done.cancelled() else done.set_result(None))
    return Pending(done)


class _Relay(QObject):
    """Carries calls from any thread to the window's."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.waiting: dict[Task, Future[Any]] = {}
        self.posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, call: Callable[[], object]) -> None:
        call()


@cache
def _relay() -> _Relay:
    return _Relay()


def is_idle(but_for_dialogs: bool = False) -> bool:
    """Whether no task is waiting for a result."""
    return all(
        but_for_dialogs and isinstance(future, UserReply) and not future.done()
        for future in _relay().waiting.values()
    )


class Tasks(QObject):
    """A widget's tasks. They end with it, and their errors for the user go to `on_error`."""

    def __init__(self, owner: QObject, on_error: Callable[[Exception], object]) -> None:
        super().__init__(owner)
        self._on_error = on_error
        self._relay = _relay()
        self._latest: dict[str, Task] = {}
        self._awaited: dict[Task, Future[Any]] = {}

    def start(self, task: Task, name: str | None = None) -> None:
        """Starts a task, and cancels any with the same name. Give a write no name, or it may never run."""
        if name is not None:
            self.cancel(name)
            self._latest[name] = task
        self._step(task)

    def starter(self, work: Callable[..., Task], *arguments: object) -> Callable[[], None]:
        """Makes a handler that starts `work` each time it is called."""
        return lambda: self.start(work(*arguments))

    def cancel(self, name: str) -> None:
        task = self._latest.pop(name, None)
        if task in self._awaited:
            self._awaited.pop(task).cancel()

    def is_running(self, name: str) -> bool:
        return self._latest.get(name) in self._awaited

    def from_any_thread(self, call: Callable[..., object]) -> Callable[..., None]:
        """Wraps `call` so that a job can report its progress through it."""
        return lambda *values: self._relay.posted.emit(lambda: shiboken6.isValid(self) and call(*values))

    def _step(self, task: Task) -> None:
        try:
            future = task.send(None)
        except StopIteration:
            return
        except Exception as error:
            self._on_error(for_the_user(error))
            return
        self._awaited[task] = future
        self._relay.waiting[task] = future
        future.add_done_callback(lambda _: self._relay.posted.emit(lambda: self._resume(task)))

    def _resume(self, task: Task) -> None:
        del self._relay.waiting[task]
        future = self._awaited.pop(task, None)
        if future is None or future.cancelled() or not shiboken6.isValid(self):
            task.close()
        else:
            self._step(task)
